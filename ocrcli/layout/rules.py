"""Finds ruling lines and the edges of shaded cells, and the perspective that they show."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
import shapely

from ocrcli.arrays import Array
from ocrcli.layout.grey_page import GreyPage
from ocrcli.layout.runs import TextRun

EDGE_LEVELS = 10  # the least step in grey at a rule's edge
NOISY_LEVELS = 5  # a page with more noise than this also gets a search for faint rules
FAINT_SHARE = 0.4  # of the least step, which a faint rule must reach on average
# Lengths, in line heights.
STROKE_HEIGHTS = 1.1  # the longest stroke of a letter; a longer straight edge may be a rule
CROSSING_HEIGHTS = 0.4  # the widest gap that a crossing rule leaves
AVERAGED_HEIGHTS = 1.0  # a noisy page is averaged over this length
MIN_FAINT_HEIGHTS = 2  # of a faint rule's edge
MIN_LEVEL_HEIGHTS = 2  # of a level rule
MIN_SLOPE = 0.003  # rules that slope more make the page be straightened again


@dataclass(frozen=True, slots=True)
class Rule:
    at: float  # the y of a level rule or the x of an upright one, at its middle
    start: float
    stop: float
    slope: float = 0

    @property
    def length(self) -> float:
        return self.stop - self.start


@dataclass(frozen=True, slots=True)
class Rules:
    level: Sequence[Rule] = ()
    upright: Sequence[Rule] = ()

    @classmethod
    def on(cls, page: GreyPage, lines: Sequence[TextRun]) -> Self:
        unit = page.line_height * page.scale
        free, unlettered = np.ones_like(page.grey), np.ones_like(page.grey)
        for line in lines:
            free[page.window(line, -0.08)] = 0
            if line.height > STROKE_HEIGHTS * page.line_height:
                unlettered[page.window(line)] = 0
        level = _lines(page.grey, free, unit, MIN_LEVEL_HEIGHTS)
        upright = _lines(cv2.transpose(page.grey), cv2.transpose(unlettered), unit, STROKE_HEIGHTS)
        (x, y), scale = page.origin.tolist(), page.scale
        level = [Rule(r.at / scale + y, r.start / scale + x, r.stop / scale + x, r.slope) for r in level]
        # Underlines, and the serifs of a line's letters, are no longer than that line.
        written = shapely.STRtree([_around(line) for line in lines])
        strokes = shapely.linestrings(np.reshape([(r.start, r.at, r.stop, r.at) for r in level], (-1, 2, 2)))
        lettering = set(written.query(strokes, "within")[0].tolist())
        return cls(
            [rule for index, rule in enumerate(level) if index not in lettering],
            [Rule(r.at / scale + x, r.start / scale + y, r.stop / scale + y, r.slope) for r in upright],
        )

    def within(self, box: TextRun, slack: float) -> Self:
        def inside(rules: Sequence[Rule], low: float, high: float, start: float, stop: float) -> list[Rule]:
            near = (rule for rule in rules if low - slack <= rule.at <= high + slack)
            return [rule for rule in near if min(rule.stop, stop) - max(rule.start, start) > slack]

        level = inside(self.level, box.top, box.bottom, box.left, box.right)
        return type(self)(level, inside(self.upright, box.left, box.right, box.top, box.bottom))

    def straightening(self, page: TextRun, line_height: float) -> Array | None:
        """The homography that makes the long rules level and upright, unless they are so already."""
        centre = np.array([page.left + page.right, page.top + page.bottom]) / 2
        tilt, fanning = _slopes(self.level, centre[1], page.height, line_height)
        lean, converging = _slopes(self.upright, centre[0], page.width, line_height)
        steepest = max(
            abs(tilt) + abs(fanning) * page.height / 2, abs(lean) + abs(converging) * page.width / 2
        )
        if steepest < MIN_SLOPE:
            return None
        centred = np.array([[1, 0, -centre[0]], [0, 1, -centre[1]], [0, 0, 1]])
        if abs(fanning) * page.width + abs(converging) * page.height > 1:  # no page looks like that
            return None
        return np.asarray(np.array([[1, -lean, 0], [-tilt, 1, 0], [fanning, converging, 1]]) @ centred)


def _around(line: TextRun) -> shapely.Geometry:
    along, across = 0.4 * line.height, 0.25 * line.height
    return shapely.box(line.left - along, line.top - across, line.right + along, line.bottom + across)


def _lines(grey: Array, allowed: Array, unit: float, shortest: float) -> list[Rule]:
    """The rules along the rows of `grey`, in pixels. The two edges of a thin line become one rule."""

    def along(length: float) -> Array:
        return np.ones((1, int(length * unit) | 1), np.uint8)

    slope = cv2.Sobel(grey, cv2.CV_16S, 0, 1)  # four times the difference
    noise = float(np.median(np.abs(slope[::7, ::7])))
    least = max(4 * EDGE_LEVELS, round(4 * noise))  # an integer, which compares faster
    edges = [(edge.view(np.uint8) & allowed, STROKE_HEIGHTS) for edge in (slope > least, slope < -least)]
    if noise > NOISY_LEVELS:  # noise breaks up a faint rule, but averaging along it restores it
        # Letters have edges across the row too, and rules don't.
        crosswise = np.abs(cv2.Sobel(grey, cv2.CV_16S, 1, 0)) > 1.5 * least
        clear = allowed & (1 - cv2.dilate(crosswise.view(np.uint8), np.ones((5, 5), np.uint8)))
        mean = cv2.blur(
            slope.clip(-least, least).astype(np.int16) * clear, along(AVERAGED_HEIGHTS).shape[::-1]
        )
        faint = mean > FAINT_SHARE * least, mean < -FAINT_SHARE * least
        edges += [(edge.view(np.uint8), MIN_FAINT_HEIGHTS) for edge in faint]
    found = np.zeros_like(grey)
    for edge, length in edges:
        # For speed, test every fourth pixel first. Few rows have an edge that long.
        sampled = np.ones((1, max(int(length * unit) // 4, 1)), np.uint8)
        if len(rows := np.flatnonzero(cv2.erode(edge[:, ::4], sampled).any(axis=1))):
            found[rows] |= cv2.morphologyEx(edge[rows], cv2.MORPH_OPEN, along(length))
    if not found.any():
        return []
    found = cv2.morphologyEx(found, cv2.MORPH_CLOSE, np.ones((5, int(CROSSING_HEIGHTS * unit) | 1), np.uint8))
    rules = []
    for contour in cv2.findContours(found, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]:
        x, _, width, _ = cv2.boundingRect(contour)
        if width >= shortest * unit and cv2.contourArea(contour) < 0.55 * unit * width:  # thicker is texture
            xs, ys = contour[:, 0].T
            first, last = (float(ys[np.abs(xs - end) < 2].mean()) for end in (x + 3, x + width - 4))
            rules.append(Rule(float(ys.mean()) + 0.5, x, x + width, (last - first) / width))
    return rules


def _slopes(rules: Sequence[Rule], centre: float, side: float, line_height: float) -> tuple[float, float]:
    """The slope at the centre, and how fast it changes across the rules. Zeros if they don't agree."""
    long = [rule for rule in rules if rule.length > 5 * line_height]
    if len(long) < 2:
        return 0, 0
    places, slopes, lengths = np.array([(rule.at - centre, rule.slope, rule.length) for rule in long]).T
    if len(long) > 2 and np.ptp(places) > side / 5:
        change, slope = np.polyfit(places, slopes, 1, w=lengths)
    else:
        change, slope = 0, np.average(slopes, weights=lengths**2) * (lengths.max() > side / 3)
    strays = np.abs(slope + change * places - slopes) * lengths > line_height / 5
    return (0, 0) if strays.mean() > 0.25 else (float(slope), float(change))
