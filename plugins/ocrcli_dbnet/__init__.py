"""A DB text detector (Liao et al. 2020) with a CTC line recogniser."""

from __future__ import annotations

import shutil
from pathlib import Path
from typing import TYPE_CHECKING

from ocrcli.plugin import Model, Plugin, Task, Weights
from ocrcli.weights import read_catalog

if TYPE_CHECKING:
    from ocrcli.engines import Engine


def load(weights: Weights, task: Task, engine: Engine) -> Model:
    from ocrcli_dbnet.model import DbNet

    return DbNet(weights, task, engine)


def export(weights: Weights, folder: Path) -> None:
    for name, path in weights.files.items():  # published as ONNX already
        shutil.copyfile(path, folder / name)


plugin = Plugin(frozenset(Task), read_catalog("dbnet"), load, export)
