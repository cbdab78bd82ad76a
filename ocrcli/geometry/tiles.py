"""Cuts a length into overlapping spans."""

import math
from itertools import pairwise
from typing import NamedTuple


class Span(NamedTuple):
    start: int
    stop: int
    own_start: int  # the part that is nearer to this span's middle than to a neighbour's
    own_stop: int


def spans(length: int, size: int, overlap: int, multiple: int = 1) -> list[Span]:
    """The fewest equal spans of about `size` at most. All but the last start at a `multiple`."""
    if length <= size:
        return [Span(0, length, 0, length)]
    count = math.ceil((length - overlap) / (size - overlap))
    step = math.ceil((length - overlap) / count / multiple) * multiple
    starts = [*range(0, length - step - overlap, step), length - step - overlap]
    seams = [0, *((a + step + overlap + b) // 2 for a, b in pairwise(starts)), length]
    return [
        Span(start, start + step + overlap, *own) for start, own in zip(starts, pairwise(seams), strict=True)
    ]
