"""One line recogniser for many scripts, with a light network that tells which script a line is in."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from ocrcli.plugin import Plugin, Recogniser, Task, Weights
from ocrcli.weights import read_catalog

if TYPE_CHECKING:
    from ocrcli.engines import Engine
    from ocrcli.training.contract import Trainer


def load(weights: Weights, task: Task, engine: Engine) -> Recogniser:
    from ocrcli_scripts import loading

    return loading.load(weights, engine)


def export(weights: Weights, folder: Path) -> None:
    from ocrcli_scripts import loading

    loading.export(weights, folder)


def trainer() -> type[Trainer]:
    from ocrcli_scripts.training import ScriptsTrainer

    return ScriptsTrainer


plugin = Plugin(frozenset({Task.SPOT}), read_catalog("scripts"), load, export, trainer, detector="dbnet")
