"""Follows text round a circle to its real ends. The detector finds such text in pieces, or as one blob."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ocrcli.arrays import Array, Pixels, Points
from ocrcli.geometry.band import CURVE_POINTS, Band
from ocrcli.geometry.polygons import circle_centre
from ocrcli.lines.ink import EDGE, HEIGHT, Ink
from ocrcli.lines.line import SLACK, Line, is_short, read_lines
from ocrcli.plugin import Recogniser

HEIGHTS = 5  # a band is about this many standard deviations of its ink high
SMALLEST_BLOB = 100  # pixels across, of a lone letter that may really be a ring of words
BLOB_HEIGHTS = 8  # such a ring is about this many times as high as its letters
FEWEST_LETTERS = 8  # on such a ring
LARGEST_RADIUS = 64  # in heights of the text
INKED_SHARE = 0.9  # the most of a circle that text covers
FITS = 3  # each follows the ink a little further round


@dataclass(frozen=True, slots=True)
class _Circle:
    hub: Array
    radius: float
    spread: float  # of the points that it was fitted to

    @classmethod
    def through(cls, points: Points) -> "_Circle":
        hub = circle_centre(points)
        radii = np.hypot(*(points - hub).T)
        return cls(hub, float(radii.mean()), float(radii.std()))

    def arc(self, start: float, stop: float, height: float) -> Band:
        steps = np.linspace(start, stop, CURVE_POINTS)
        return Band.around(self.hub + self.radius * np.column_stack([np.cos(steps), np.sin(steps)]), height)


def completed(recogniser: Recogniser, image: Pixels, line: Line) -> Line:
    band = line.band
    if band.turning > math.pi / 2:
        circle, height = _Circle.through(band.centre), band.height
        angles = np.unwrap(np.arctan2(*(band.centre - circle.hub).T[::-1]))
        middle, turn = angles[len(angles) // 2], math.copysign(math.tau, angles[-1] - angles[0])
    elif is_short(band) and len(line.reading.text) < 2 and band.height > SMALLEST_BLOB:
        ink = Ink.of(image, band, band.height / BLOB_HEIGHTS)  # a ring of words can pass for one large O
        if ink.whole.sum() < FEWEST_LETTERS:
            return line
        circle, middle, turn = _Circle.through(ink.points(ink.whole)), -math.pi / 2, math.tau
        height = HEIGHTS * circle.spread
    else:
        return line
    if not (0 < height < circle.radius and circle.spread < 2 * SLACK * height):  # a wave or a picture
        return line
    for _ in range(FITS):
        ink = _ink_round(image, circle, middle, turn, height)
        if ink.whole.sum() < 2:
            return line
        circle = _Circle.through(ink.points(ink.whole))
        if not height < circle.radius < LARGEST_RADIUS * height:
            return line
    whole = _between_gaps(image, circle, middle, turn, height)
    # A band that closes the ring may start anywhere, and read letters twice.
    once_round = min(INKED_SHARE * math.tau * circle.radius / band.length, 1)
    if once_round == 1 and whole.length < band.length + SLACK * height:
        return line
    (other,) = read_lines(recogniser, image, [replace(line.found, band=whole)])
    return other if other.evidence > max(line.evidence, 0) * once_round else line


def _ink_round(image: Pixels, circle: _Circle, start: float, turn: float, height: float) -> Ink:
    return Ink.of(image, circle.arc(start, start + turn, (1 + 2 * SLACK) * height), height)


def _between_gaps(image: Pixels, circle: _Circle, middle: float, turn: float, height: float) -> Band:
    """The text around the angle `middle`. It ends at gaps wider than a space, or else at the widest one."""
    ink, slack = _ink_round(image, circle, middle, turn, height), round(SLACK * HEIGHT)
    width = ink.labels.shape[1]
    inked = np.array([0, *np.flatnonzero((ink.contrast[2 * slack : -2 * slack] > EDGE).any(axis=0)), width])
    gaps = np.diff(inked)
    ends, margin = np.flatnonzero(gaps >= min(gaps.max(), HEIGHT)), min(gaps.max() / 2, slack)
    start, stop = (inked[ends[-1] + 1] - margin) / width - 1, (inked[ends[0]] + margin) / width
    return circle.arc(middle + turn * start, middle + turn * stop, height)
