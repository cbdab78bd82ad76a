"""Finds ruling lines and the edges of shaded cells, and the perspective that they show."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
import shapely

from ocrcli.arrays import Array
from ocrcli.layout.bends import Bend, Segment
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
LONG_HEIGHTS = 5  # a shorter rule does not show its slope well
ERROR_HEIGHTS = 0.06  # by which a rule's end is usually off
SAMPLES_A_HEIGHT = 6  # along a rule


@dataclass(frozen=True, slots=True)
class Rule:
    at: float  # the y of a level rule or the x of an upright one, at its middle
    start: float
    stop: float
    slope: float = 0

    @property
    def length(self) -> float:
        return self.stop - self.start

    def ends(self, axis: int) -> Segment:
        """`axis` is 1 for a level rule, and 0 for an upright one."""
        before, after = self.at - self.slope * self.length / 2, self.at + self.slope * self.length / 2
        return (
            ((self.start, before), (self.stop, after)) if axis else ((before, self.start), (after, self.stop))
        )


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
        step = max(round(unit / SAMPLES_A_HEIGHT), 1)
        along = (np.ascontiguousarray(each[:, ::step]) for each in (page.grey, free))
        down = (cv2.transpose(each[::step]) for each in (page.grey, unlettered))
        level = _lines(next(along), next(along), unit, step, MIN_LEVEL_HEIGHTS)
        upright = _lines(next(down), next(down), unit, step, STROKE_HEIGHTS)
        (x, y), scale = page.origin.tolist(), page.scale
        level = [Rule(r.at / scale + y, r.start / scale + x, r.stop / scale + x, r.slope) for r in level]
        # Underlines, and the serifs of a line's letters, are no longer than that line.
        written = shapely.STRtree(shapely.box(*np.transpose(list(map(_around, lines)))))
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

    def bend(self, axis: int, unit: float) -> Bend | None:
        """The shift that makes the long rules level, or with axis 0 upright, unless they are so already."""
        long = [rule for rule in (self.upright, self.level)[axis] if rule.length > LONG_HEIGHTS * unit]
        return Bend.fitted([rule.ends(axis) for rule in long], axis, (1, 1), ERROR_HEIGHTS * unit)

    def bent(self, bend: Bend) -> Self:
        def moved(rules: Sequence[Rule], axis: int) -> list[Rule]:
            if not rules:
                return []
            points = bend.applied(np.reshape([rule.ends(axis) for rule in rules], (-1, 2)))
            ends = points[:, [1 - axis, axis]].reshape(-1, 4).tolist()
            return [Rule((a + b) / 2, start, stop, (b - a) / (stop - start)) for start, a, stop, b in ends]

        return type(self)(moved(self.level, 1), moved(self.upright, 0))


def _around(line: TextRun) -> tuple[float, ...]:
    along, across = 0.4 * line.height, 0.25 * line.height
    return line.left - along, line.top - across, line.right + along, line.bottom + across


def _lines(grey: Array, allowed: Array, unit: float, step: int, shortest: float) -> list[Rule]:
    """The rules along the rows of `grey`, which has every `step`th column. A thin line's edges make one."""

    def along(length: float) -> Array:
        return np.ones((1, math.ceil(length * unit / step) | 1), np.uint8)

    slope = cv2.Sobel(grey, cv2.CV_16S, 0, 1, ksize=1, scale=4)  # four times the difference
    noise = float(np.median(np.abs(slope[::7, ::7])))
    least = max(4 * EDGE_LEVELS, round(4 * noise))  # an integer, which compares faster
    edges = [(edge.view(np.uint8) & allowed, STROKE_HEIGHTS) for edge in (slope > least, slope < -least)]
    if noise > NOISY_LEVELS:  # noise breaks up a faint rule, but averaging along it restores it
        # Letters have edges across the row too, and rules don't.
        crosswise = np.abs(cv2.Sobel(grey, cv2.CV_16S, 1, 0)) > 1.5 * least
        clear = allowed & (1 - cv2.dilate(crosswise.view(np.uint8), np.ones((5, 3), np.uint8)))
        mean = cv2.blur(
            slope.clip(-least, least).astype(np.int16) * clear, along(AVERAGED_HEIGHTS).shape[::-1]
        )
        faint = mean > FAINT_SHARE * least, mean < -FAINT_SHARE * least
        edges += [(edge.view(np.uint8), MIN_FAINT_HEIGHTS) for edge in faint]
    found = np.zeros_like(grey)
    for edge, length in edges:
        found |= cv2.morphologyEx(edge, cv2.MORPH_OPEN, along(length))
    if not found.any():
        return []
    found = cv2.morphologyEx(found, cv2.MORPH_CLOSE, along(CROSSING_HEIGHTS).repeat(5, axis=0))
    rules = []
    for contour in cv2.findContours(found, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]:
        x, _, width, _ = cv2.boundingRect(contour)
        # Anything thicker is texture.
        if width * step >= shortest * unit and cv2.contourArea(contour) < 0.55 * unit * width:
            dx, dy, _, y = cv2.fitLine(contour * (step, 1), cv2.DIST_L2, 0, 0.01, 0.01).ravel().tolist()
            rules.append(Rule(y + 0.5, (x - 0.5) * step, (x + width - 0.5) * step, dy / (dx or 1)))
    return rules
