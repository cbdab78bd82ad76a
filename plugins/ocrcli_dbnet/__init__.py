"""A DB text detector (Liao et al. 2020) with a CTC line recogniser."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from ocrcli.plugin import Model, Plugin, Task, Weights
from ocrcli.weights import read_catalog

if TYPE_CHECKING:
    from ocrcli.engines import Engine
    from ocrcli.training.contract import Trainer


def load(weights: Weights, task: Task, engine: Engine) -> Model:
    from ocrcli_dbnet import loading

    return loading.load(weights, task, engine)


def export(weights: Weights, folder: Path) -> None:
    from ocrcli_dbnet import loading

    loading.export(weights, folder)


def export_int8(weights: Weights, folder: Path) -> None:
    from ocrcli_dbnet import loading

    loading.export_int8(weights, folder)


def trainer() -> type[Trainer]:
    from ocrcli_dbnet.training import DbNetTrainer

    return DbNetTrainer


plugin = Plugin(frozenset(Task), read_catalog("dbnet"), load, export, trainer, export_int8=export_int8)
