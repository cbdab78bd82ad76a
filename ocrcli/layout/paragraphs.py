"""Groups rows into paragraphs and headings with a small network. `recipes/paragraphs` trains it."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
import safetensors.numpy

from ocrcli.arrays import Array
from ocrcli.layout.parts import Part
from ocrcli.layout.patterns import BULLETS
from ocrcli.layout.row_features import features_of
from ocrcli.layout.text_rows import Row
from ocrcli.results import Kind

WEIGHTS = Path(__file__).with_suffix(".safetensors")
MIN_HEADING_LOGIT = -1  # real pages have more headings, and odder ones, than those that it learned from


def paragraphs_of(columns: Sequence[Sequence[Row]]) -> list[list[Part]]:
    """The paragraphs and headings of each stretch of rows. All of a page's are judged together."""
    if not columns:
        return []
    edges, found = np.cumsum([len(rows) for rows in columns[:-1]], dtype=int), []
    for rows, logits in zip(columns, np.split(_logits(features_of(columns)), edges), strict=True):
        inner = (n for n in range(1, len(rows)) if logits[n, 0] > 0 or rows[n].text.startswith((*BULLETS,)))
        starts = [0, *inner, len(rows)]
        found.append([_part(rows[start:stop], logits[start:stop]) for start, stop in pairwise(starts)])
    return found


def _part(rows: Sequence[Row], logits: Array) -> Part:
    return Part(Kind.HEADING if logits[:, 1].mean() > MIN_HEADING_LOGIT else Kind.PARAGRAPH, rows)


def _logits(values: Array) -> Array:
    """For each row, that it starts a block and that it is a heading. Layers see its neighbours too."""
    *hidden, (weight, bias) = _layers()
    for kernel, shift in hidden:
        padded = np.pad(values.astype(np.float32), ((1, 1), (0, 0)))
        values = np.maximum(np.hstack([padded[:-2], padded[1:-1], padded[2:]]) @ kernel + shift, 0)
    return np.asarray(values @ weight + bias)


@cache
def _layers() -> list[tuple[Array, Array]]:
    """Each matrix has its bias as its last row."""
    matrices = (each.astype(np.float32) for _, each in sorted(safetensors.numpy.load_file(WEIGHTS).items()))
    return [(each[:-1], each[-1]) for each in matrices]
