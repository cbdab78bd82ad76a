"""Cuts a picture into the windows that a network is run on."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely

from ocrcli.arrays import Array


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


def merged_boxes(boxes: Array) -> Array:
    """(N, 4) left, top, right, bottom. Boxes that overlap or touch become the one box around them."""
    while len(boxes):
        # Grown a little, so that boxes which share only a corner join too.
        union = shapely.union_all(shapely.box(*(boxes + np.array([-0.1, -0.1, 0.1, 0.1])).T))
        merged = np.rint(shapely.bounds(shapely.get_parts(union))).astype(int)
        if len(merged) == len(boxes):
            break
        boxes = merged
    return boxes
