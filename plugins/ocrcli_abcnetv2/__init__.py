"""ABCNet v2 (Liu et al., arXiv 2105.03620): finds text as bands between two Bezier curves, and reads them."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from ocrcli.plugin import Model, Plugin, Task, Weights
from ocrcli.weights import read_catalog

if TYPE_CHECKING:
    from ocrcli.engines import Engine
    from ocrcli.training.contract import Trainer


def load(weights: Weights, task: Task, engine: Engine) -> Model:
    from ocrcli_abcnetv2 import loading

    return loading.load(weights, task, engine)


def export(weights: Weights, folder: Path) -> None:
    from ocrcli_abcnetv2 import loading

    loading.export(weights, folder)


def trainer() -> type[Trainer]:
    from ocrcli_abcnetv2.training import AbcNetTrainer

    return AbcNetTrainer


plugin = Plugin(frozenset(Task), read_catalog("abcnetv2"), load, export, trainer)
