"""Joins regions that follow on from each other, such as the words of a line or of a ring."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from ocrcli.arrays import Points

WORD_ASPECT = 8  # anything longer is a line already, and its neighbour may be in the next column
WORD_GAP_HEIGHTS = 0.7  # the widest gap between two level words of one run
CURVE_GAP_HEIGHTS = 2.0  # the same for slanted or curved text
SLANT = math.radians(12)  # steeper text counts as slanted


@dataclass(frozen=True, slots=True)
class TextRun:
    """Regions that are read one after another, and their box on the straightened page."""

    members: tuple[int, ...]
    text: str
    left: float
    top: float
    right: float
    bottom: float

    @property
    def height(self) -> float:
        return max(self.bottom - self.top, 1e-6)

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2


def enclosing(runs: Sequence[TextRun]) -> TextRun:
    """One run with the text of all, and the box around them."""
    members = tuple(dict.fromkeys(index for run in runs for index in run.members))
    boxes = ((run.left, run.top, run.right, run.bottom) for run in runs)
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return TextRun(
        members, " ".join(run.text for run in runs), min(lefts), min(tops), max(rights), max(bottoms)
    )


@dataclass(frozen=True, slots=True)
class Stroke:
    """A region's centre line in reading direction, on the straightened page."""

    centre: Points
    height: float
    text: str

    def angle(self, at_end: bool) -> float:
        x, y = self.centre[-1] - self.centre[-2] if at_end else self.centre[1] - self.centre[0]
        return math.atan2(y, x)


def join_runs(strokes: Sequence[Stroke]) -> list[TextRun]:
    following = _links(strokes)
    followers = set(following.values())
    # Chains with a first word come first. The rest are closed rings, and each starts at its left.
    firsts = sorted(range(len(strokes)), key=lambda index: (index in followers, strokes[index].centre[0, 0]))
    runs, seen = [], set[int]()
    for first in firsts:
        members, index = [], first
        while index >= 0 and index not in seen:
            seen.add(index)
            members.append(index)
            index = following.get(index, -1)
        if members:
            runs.append(_run(members, [strokes[index] for index in members]))
    return runs


def _links(strokes: Sequence[Stroke]) -> dict[int, int]:
    starts = shapely.STRtree(shapely.points([stroke.centre[0] for stroke in strokes]))
    ends = shapely.points([stroke.centre[-1] for stroke in strokes])
    near = starts.query(ends, "dwithin", [CURVE_GAP_HEIGHTS * stroke.height for stroke in strokes])
    pairs = [(_gap(strokes[a], strokes[b]), a, b) for a, b in near.T.tolist() if a != b]
    following, taken = {}, set()
    for gap, a, b in sorted(pairs):
        if gap < math.inf and a not in following and b not in taken:
            following[a] = b
            taken.add(b)
    return following


def _gap(a: Stroke, b: Stroke) -> float:
    """From the end of one to the start of the other, in heights; infinite if `b` can't follow `a`."""
    leaving, entering = a.angle(at_end=True), b.angle(at_end=False)
    turn = math.remainder(entering - leaving, math.tau)
    height = max(a.height, b.height)
    x, y = (b.centre[0] - a.centre[-1]) / height
    way = leaving + turn / 2
    ahead, aside = x * math.cos(way) + y * math.sin(way), y * math.cos(way) - x * math.sin(way)
    if max(abs(leaving), abs(entering)) > SLANT:
        reach = CURVE_GAP_HEIGHTS
    elif all(math.dist(s.centre[0], s.centre[-1]) < WORD_ASPECT * s.height for s in (a, b)):
        reach = WORD_GAP_HEIGHTS
    else:
        return math.inf
    overlap = min(1.0, math.dist(a.centre[0], a.centre[-1]) / height / 2)
    alike = abs(turn) < math.radians(75) and height < 2 * min(a.height, b.height)
    return math.hypot(x, y) if alike and abs(aside) < 0.5 and -overlap < ahead < reach else math.inf


def _run(members: Sequence[int], strokes: Sequence[Stroke]) -> TextRun:
    centre = np.vstack([stroke.centre for stroke in strokes])
    half = max(stroke.height for stroke in strokes) / 2
    (left, highest), (right, lowest) = centre.min(axis=0), centre.max(axis=0)
    ends = (centre[0, 1] + centre[-1, 1]) / 2
    if abs(centre[-1, 1] - centre[0, 1]) > max(right - left, 2 * half):  # across the page's direction
        box = left - half, highest, right + half, highest + 2 * half
    else:
        # Place an arch at its top and a bowl at its bottom, so that the text inside is read between them.
        bow = (ends - highest) - (lowest - ends)
        ring = lowest - highest > 2 * half and math.dist(centre[0], centre[-1]) < (right - left) / 2
        y = highest if bow > half or ring else lowest if bow < -half else ends
        box = left, y - half, right, y + half
    return TextRun(tuple(members), " ".join(stroke.text for stroke in strokes), *map(float, box))
