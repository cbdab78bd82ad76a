"""ONNX exports of PyTorch networks, made once, kept, and checked on every use."""

import logging
import pickle
import shutil
import subprocess
from collections.abc import Collection, Mapping
from pathlib import Path

from filelock import FileLock

from ocrcli.engines.base import Build, Stage
from ocrcli.errors import PluginError, WeightsError, describe
from ocrcli.files import cache_folder, is_sealed, scratch_folder, seal
from ocrcli.processes.children import send, start_child


def exported(key: str, build: Build, stages: Mapping[str, Stage], wanted: Collection[str]) -> Path:
    """The folder of ONNX files. A child process exports them, so that torch's memory is freed afterwards."""
    folder = cache_folder() / "exports" / key

    def is_sound() -> bool:
        return all(is_sealed(folder / f"{name}.onnx") for name in wanted)

    if is_sound():
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(f"{key}.lock")):
            if not is_sound():
                logging.getLogger(__name__).info(
                    "Converting the model for the CPU, once. It takes up to a minute."
                )
                for stale in (folder, *folder.parent.glob(f"{key}.*.part")):
                    shutil.rmtree(stale, ignore_errors=True)
                with scratch_folder(folder.parent, f"{key}.") as scratch:
                    _export_in_child(build, stages, scratch)
                    for path in list(scratch.iterdir()):
                        seal(path)
                    scratch.rename(folder)
    except OSError as error:
        hint = "Set OCR_CACHE_DIR to a folder with space."
        raise WeightsError(
            f"Can't keep the converted model in {folder.parent}: {describe(error)}.", hint
        ) from error
    return folder


def _export_in_child(build: Build, stages: Mapping[str, Stage], folder: Path) -> None:
    with start_child("ocrcli.engines.onnx_export", subprocess.DEVNULL, subprocess.PIPE) as child:
        send(child, (build, dict(stages), folder))
        assert child.stderr
        log = child.stderr.read().decode(errors="replace")
        code = child.wait()
    if (folder / "error").exists():
        raise pickle.loads((folder / "error").read_bytes())
    if code:
        cause = log.strip().rpartition("\n")[2] or f"exit code {code}"
        raise PluginError(f"The model can't be converted for the CPU: {cause}.")
