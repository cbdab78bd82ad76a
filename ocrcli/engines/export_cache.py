"""ONNX exports of PyTorch networks, made once and kept."""

import os
import pickle
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from filelock import FileLock

from ocrcli.engines.base import Build, Stage
from ocrcli.errors import PluginError, WeightsError, describe
from ocrcli.files import cache_folder


def exported(key: str, build: Build, stages: Mapping[str, Stage]) -> Path:
    """The folder with the stages' files. A child makes them, so torch's memory is given back afterwards."""
    folder = cache_folder() / "exports" / key
    if folder.is_dir():
        return folder
    scratch = folder.with_name(
        f"{key}.{os.getpid()}.part"
    )  # a killed run's child may still be writing its own
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(f"{key}.lock")):
            if not folder.is_dir():
                for stale in folder.parent.glob(f"{key}.*.part"):
                    shutil.rmtree(stale, ignore_errors=True)
                scratch.mkdir()
                _export_in_child(pickle.dumps((build, dict(stages), scratch)), scratch)
                scratch.rename(folder)
    except OSError as error:
        hint = "Set OCR_CACHE_DIR to a folder with space."
        raise WeightsError(
            f"Can't keep the converted model in {folder.parent}: {describe(error)}.", hint
        ) from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    return folder


def _export_in_child(request: bytes, folder: Path) -> None:
    command = [sys.executable, "-P", "-m", "ocrcli.engines.onnx_export"]
    child = subprocess.run(command, input=request, capture_output=True, check=False)
    if (folder / "error").exists():
        raise pickle.loads((folder / "error").read_bytes())
    if child.returncode:
        cause = (
            child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            or f"exit code {child.returncode}"
        )
        raise PluginError(f"The model can't be converted for the CPU: {cause}.")
