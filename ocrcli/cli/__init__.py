"""The `ocr` command. Commands import what is heavy only when they run."""

from typing import NoReturn

from ocrcli.cli.terminal import run_and_exit


def main() -> NoReturn:
    from ocrcli.cli.app import run  # `ocr-tesseract` uses this package too, and starts sooner without Typer.

    run_and_exit(run)
