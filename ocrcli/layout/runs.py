"""Joins regions that follow on from each other, such as the words of a line or of a ring."""

import math
from collections.abc import Container, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from statistics import median

import shapely

from ocrcli.results import Point

WORD_ASPECT = 8  # anything longer is a line already, and its neighbour may be in the next column
WORD_GAP_HEIGHTS = 0.7  # the widest gap between two level pieces of one run
MIN_GUTTER_HEIGHTS = 0.15  # the least gap between the outlines of two columns' lines
MIN_COLUMN_LINES = 3
SURE_COLUMN_LINES = 5  # so many flush lines in a row start a column even if their outlines touch the last one
FLUSH_HEIGHTS = 0.5  # how far a line's end may be from that of the line above, at a margin
PITCH_HEIGHTS = 3.2  # how far down the next line of a margin may be; an indented one may be between
CURVE_GAP_HEIGHTS = 2.0  # the same for slanted or curved text
SLANT = math.radians(12)  # steeper text counts as slanted


@dataclass(frozen=True, slots=True, eq=False)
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
        return self.bottom - self.top or 1e-6

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2


def enclosing(runs: Sequence[TextRun]) -> TextRun:
    """One run with the text of all, and the box around them."""
    fields = [(run.members, run.text, run.left, run.top, run.right, run.bottom) for run in runs]
    members, texts, lefts, tops, rights, bottoms = zip(*fields, strict=True)
    distinct = tuple(dict.fromkeys(chain.from_iterable(members)))
    return TextRun(distinct, " ".join(texts), min(lefts), min(tops), max(rights), max(bottoms))


@dataclass(frozen=True, slots=True)
class Stroke:
    """A region's centre line in reading direction, on the straightened page."""

    centre: Sequence[Point]
    height: float
    text: str

    @property
    def length(self) -> float:
        return math.dist(self.centre[0], self.centre[-1])

    def angle(self, at_end: bool) -> float:
        (x0, y0), (x1, y1) = self.centre[-2:] if at_end else self.centre[:2]
        return math.atan2(y1 - y0, x1 - x0)


def join_runs(strokes: Sequence[Stroke], without: Container[int] = ()) -> list[TextRun]:
    links = [(gap, a, b) for gap, a, b in _links(strokes) if a not in without and b not in without]
    order = sorted(
        (n for n in range(len(strokes)) if n not in without), key=lambda n: strokes[n].centre[0][0]
    )
    return [run_of(members, [strokes[index] for index in members]) for members in _chains(links, order)]


def flush_chains(points: Sequence[Point], heights: Sequence[float]) -> list[list[int]]:
    """Groups the ends of lines that stand one below another, as at a margin. Each group runs downwards."""
    steps = []
    for a, b in _near(points, points, [PITCH_HEIGHTS * height for height in heights]):
        aside, down = points[b][0] - points[a][0], points[b][1] - points[a][1]
        if abs(aside) < FLUSH_HEIGHTS * min(heights[a], heights[b]) < down:
            steps.append((down, a, b))
    return _chains(steps, range(len(points)))


def _near(points: Sequence[Point], others: Sequence[Point], reaches: Sequence[float]) -> list[list[int]]:
    pairs = shapely.STRtree(shapely.points(others)).query(shapely.points(points), "dwithin", reaches)
    return list(pairs.T.tolist())


def _chains(links: Sequence[tuple[float, int, int]], order: Sequence[int]) -> list[list[int]]:
    """Takes the shortest links first. A closed ring starts at the member that is first in `order`."""
    following, followers = {}, set()
    for _, a, b in sorted(links):
        if a not in following and b not in followers:
            following[a] = b
            followers.add(b)
    chains, seen = [], set[int]()
    for index in sorted(order, key=followers.__contains__):
        members = []
        while index >= 0 and index not in seen:
            seen.add(index)
            members.append(index)
            index = following.get(index, -1)
        chains += [members] * bool(members)
    return chains


def _links(strokes: Sequence[Stroke]) -> list[tuple[float, int, int]]:
    starts, ends = ([each.centre[at] for each in strokes] for at in (0, -1))
    heights = [each.height for each in strokes]
    near = _near(ends, starts, [CURVE_GAP_HEIGHTS * height for height in heights])
    links = [(gap, a, b) for a, b in near if a != b and (gap := _gap(strokes[a], strokes[b])) < math.inf]
    long = {n for n, each in enumerate(strokes) if each.length > WORD_ASPECT * each.height}
    lines = [(a, b, (starts[b][0] - ends[a][0]) / heights[b]) for _, a, b in links if long & {a, b}]
    if not lines:
        return links
    firsts = _at_gutters(starts, heights, {b: gap for _, b, gap in lines})
    lasts = _at_gutters(ends, heights, {a: gap for a, _, gap in lines})
    return [(gap, a, b) for gap, a, b in links if not (long & {a, b} and (a in lasts or b in firsts))]


def _at_gutters(points: Sequence[Point], heights: Sequence[float], gaps: dict[int, float]) -> set[int]:
    """The ends of lines that stand at a column's edge. `gaps` are to the text beside them, in heights."""
    found = set[int]()
    for own in (own for own in flush_chains(points, heights) if len(own) >= MIN_COLUMN_LINES):
        for at, end in enumerate(own):
            if median(gaps.get(other, 1) for other in own[max(at - 1, 0) : at + 2]) > MIN_GUTTER_HEIGHTS:
                found.add(end)
        breaks = [n for n, end in enumerate(own) if points[end][1] - points[own[n - 1]][1] > 2 * heights[end]]
        for start, stop in pairwise([0, *breaks, len(own)]):
            found.update(own[start:stop] if stop - start >= SURE_COLUMN_LINES else ())
    return found


def _gap(a: Stroke, b: Stroke) -> float:
    """From the end of one to the start of the other, in heights; infinite if `b` can't follow `a`."""
    leaving, entering = a.angle(at_end=True), b.angle(at_end=False)
    turn = math.remainder(entering - leaving, math.tau)
    height = max(a.height, b.height)
    x, y = ((start - end) / height for start, end in zip(b.centre[0], a.centre[-1], strict=True))
    way = leaving + turn / 2
    ahead, aside = x * math.cos(way) + y * math.sin(way), y * math.cos(way) - x * math.sin(way)
    reach = CURVE_GAP_HEIGHTS if max(abs(leaving), abs(entering)) > SLANT else WORD_GAP_HEIGHTS
    overlap = min(1.0, a.length / height / 2)
    alike = abs(turn) < math.radians(75) and height < 2 * min(a.height, b.height)
    return math.hypot(x, y) if alike and abs(aside) < 0.5 and -overlap < ahead < reach else math.inf


def run_of(members: Sequence[int], strokes: Sequence[Stroke]) -> TextRun:
    xs, ys = zip(*(point for stroke in strokes for point in stroke.centre), strict=True)
    half = max(stroke.height for stroke in strokes) / 2
    left, highest, right, lowest, ends = min(xs), min(ys), max(xs), max(ys), (ys[0] + ys[-1]) / 2
    if abs(ys[-1] - ys[0]) > max(right - left, 2 * half):  # across the page's direction
        box = left - half, highest, right + half, highest + 2 * half
    else:
        # Place an arch at its top and a bowl at its bottom, so that the text inside is read between them.
        bow = (ends - highest) - (lowest - ends)
        ring = lowest - highest > 2 * half and math.hypot(xs[-1] - xs[0], ys[-1] - ys[0]) < (right - left) / 2
        y = highest if bow > half or ring else lowest if bow < -half else ends
        box = left, y - half, right, y + half
    return TextRun(tuple(members), " ".join(stroke.text for stroke in strokes), *box)
