"""The entry point. `ocr models` imports this, so it imports nothing heavy."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ocrcli.plugin import Model, Plugin, Task, Weights
from ocrcli.weights import read_catalog

if TYPE_CHECKING:
    from ocrcli.engines import Engine


def load(weights: Weights, task: Task, engine: Engine) -> Model:
    from ocrcli_boxes.model import Boxes

    return Boxes(weights, engine)


plugin = Plugin(frozenset({Task.DETECT}), read_catalog("boxes", package=__name__), load)
