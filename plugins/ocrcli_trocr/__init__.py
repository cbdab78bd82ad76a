"""TrOCR reads lines of English. `ocr models` imports this module, so it imports nothing heavy."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ocrcli.plugin import TRANSFORMERS, Plugin, Recogniser, Task, Weights
from ocrcli.weights import read_catalog

if TYPE_CHECKING:
    from ocrcli.engines import Engine


def load(weights: Weights, task: Task, engine: Engine) -> Recogniser:
    from ocrcli_trocr.recogniser import TrOcr

    return TrOcr(weights, engine)


plugin = Plugin(
    frozenset(Task), read_catalog("trocr"), load, detector="dbnet", needs=TRANSFORMERS, runs_pytorch=True
)
