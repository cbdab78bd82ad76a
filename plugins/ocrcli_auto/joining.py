"""Joins a spotter's words into lines, which may be curved."""

import cmath
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Self

import numpy as np
import shapely

from ocrcli.geometry.polygons import as_polygon
from ocrcli.results import Polygon, Region

# These are in heights of the smaller word.
GAPS = (-0.6, 1.0)  # the least and the most from one word's end to the next one's start
OFFSET = 0.4  # the most by which that start lies above or below
STRAIGHT = 0.12  # a line whose sides keep this near to their chords gets four corners

HEIGHT_RATIO = 1.6
TURN = 0.7  # radians between the two words, where they meet


@dataclass(frozen=True, slots=True)
class _End:
    """Where a word starts or stops. Points are x + iy."""

    middle: complex
    direction: complex
    height: float

    @classmethod
    def of(cls, top: Sequence[complex], bottom: Sequence[complex], at: int) -> Self:
        first, last = (0, 1) if at == 0 else (-2, -1)
        along = top[last] + bottom[last] - top[first] - bottom[first]
        return cls((top[at] + bottom[at]) / 2, along / (abs(along) or 1), abs(top[at] - bottom[at]))


def joined_into_lines(words: Sequence[Region]) -> list[Region]:
    sides = [_sides(word.polygon) for word in words]
    starts, stops = ([_End.of(top, bottom, at) for top, bottom in sides] for at in (0, -1))
    tree = shapely.STRtree([shapely.Point(start.middle.real, start.middle.imag) for start in starts])
    links = sorted(
        (abs(starts[other].middle - stop.middle), index, other)
        for index, stop in enumerate(stops)
        for other in tree.query(shapely.Point(stop.middle.real, stop.middle.imag), "dwithin", 2 * stop.height)
        if _follows(stop, starts[other])
    )
    chains = {index: [index] for index in range(len(words))}
    for _, index, other in links:
        before, after = chains[index], chains[other]
        if before is not after and before[-1] == index and after[0] == other:
            before += after
            chains.update(dict.fromkeys(after, before))
    return [_line([words[at] for at in chain]) for index, chain in chains.items() if chain[0] == index]


def _sides(polygon: Polygon) -> tuple[list[complex], list[complex]]:
    points = [complex(x, y) for x, y in polygon]
    return points[: len(points) // 2], points[::-1][: len(points) // 2]


def _follows(stop: _End, start: _End) -> bool:
    low, high = sorted((stop.height, start.height))
    if high >= HEIGHT_RATIO * low or abs(cmath.phase(start.direction * stop.direction.conjugate())) > TURN:
        return False
    step = (start.middle - stop.middle) / low * cmath.rect(1, -cmath.phase(stop.direction + start.direction))
    return GAPS[0] < step.real < GAPS[1] and abs(step.imag) < OFFSET


def _continued(side: list[complex], following: list[complex]) -> list[complex]:
    """Two words meet at one point, since their ends may overlap."""
    return [*side[:-1], (side[-1] + following[0]) / 2, *following[1:]]


def _line(parts: Sequence[Region]) -> Region:
    tops, bottoms = zip(*(_sides(part.polygon) for part in parts), strict=True)
    top, bottom = np.array(reduce(_continued, tops)), np.array(reduce(_continued, bottoms))
    height = np.abs(top - bottom).min()
    chord = cmath.rect(1, -cmath.phase(top[-1] - top[0]))
    if all(np.ptp((side * chord).imag) < 2 * STRAIGHT * height for side in (top, bottom)):
        top, bottom = top[[0, -1]], bottom[[0, -1]]
    outline = np.concatenate([top, bottom[::-1]])
    lengths = [len(part.text or "") for part in parts]
    return Region(
        as_polygon(np.column_stack([outline.real, outline.imag])),
        float(np.average([part.score for part in parts], weights=lengths)),
        " ".join(part.text or "" for part in parts),
        float(np.average([part.text_score or 0 for part in parts], weights=lengths)),
        tuple(word for part in parts for word in part.words or ()),
    )
