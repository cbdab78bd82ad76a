"""Reads displayed formulas as LaTeX. `ocr models` imports this module, so it imports nothing heavy."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ocrcli.plugin import TRANSFORMERS, FormulaReader, Plugin, Task, Weights
from ocrcli.weights import read_catalog

if TYPE_CHECKING:
    from ocrcli.engines import Engine


def load(weights: Weights, task: Task, engine: Engine) -> FormulaReader:
    from ocrcli_formulas.reader import CodeFormula

    return CodeFormula(weights, engine)


plugin = Plugin(
    frozenset(), read_catalog("formulas"), load, reads_formulas=True, needs=TRANSFORMERS, runs_pytorch=True
)
