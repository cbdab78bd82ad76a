"""Gives each page to the models that suit it. It has no network of its own."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ocrcli.plugin import Model, Plugin, Task, Weights
from ocrcli.weights import read_catalog

if TYPE_CHECKING:
    from ocrcli.engines import Engine


def load(weights: Weights, task: Task, engine: Engine) -> Model:
    from ocrcli_auto.model import AutoModel

    return AutoModel(weights.parts["paper"](), weights.parts["signs"], weights.parts.get("heavy"))


plugin = Plugin(frozenset(Task), read_catalog("auto"), load)
