"""The Python API, whose names `ocrcli` itself exports."""
