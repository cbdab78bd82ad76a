"""Decides which way lines read.

The page network tells a page's axis. With other detectors, shapes hint at it. Reading shows the rest.
"""

import cmath
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import median

import numpy as np

from ocrcli.arrays import Pixels
from ocrcli.geometry.band import Band
from ocrcli.geometry.polygons import dominant_angle
from ocrcli.lines.line import (
    DOUBTFUL,
    SHORT_HEIGHTS,
    SURE,
    WORD_HEIGHTS,
    Line,
    evidence_of,
    is_short,
    read_lines,
    runs_across,
    runs_in,
    total_evidence,
)
from ocrcli.plugin import Detection, Recogniser
from ocrcli.writing.scripts import is_cjk

PROBED_LINES = 4  # lines that are read in each direction that the page may have
PROBED_HEIGHTS = 4  # the length of the end of a doubtful line that is tried upside down
PROBED_CHARACTERS = 8  # of a line that may be a column
CELL_PIXELS = 40  # a side of each such character, when it is cut out
WORD_LETTERS = 3  # fewer may read well either way up
TURN_MARGIN = 0.5  # of evidence: turned text is the rarer case, so it must read clearly better
TALL = 1.5  # one side over the other, from which a band is not square
TOLD = 0.45  # the certainty from which the direction that a detector tells is used
TOLD_ERROR = 0.25  # radians
QUARTER = math.pi / 2
USUAL = math.radians(25)  # text within a quarter turn of this runs rightwards or downwards


def page_axis(found: Sequence[Detection], *, short_lines_vote: bool = True) -> float:
    """The way that most text runs. It is taken to be rightwards or downwards."""
    if (told := _told_axis(found)) is not None:
        return told
    # A short band may be a tall character, and a square shows only the skew.
    found = [item for item in found if short_lines_vote or not is_short(item.band)]
    if not found:
        return 0.0
    oblong = [item.band for item in found if item.band.length > TALL * item.band.height]
    bands = [band for band in oblong if not band.curved] or oblong or [item.band for item in found]
    angles, weights = np.array([(band.angle, band.length) for band in bands]).T
    return _usual(dominant_angle(angles, weights, math.pi if oblong else QUARTER))


def _told_axis(found: Sequence[Detection]) -> float | None:
    """None unless the detector is fairly sure. Which way is up is left to the reading, which errs less."""
    ways = np.array([item.direction or 0j for item in found])
    lengths = np.array([item.band.length / item.band.height for item in found])
    if abs(ways @ lengths) <= TOLD * lengths.sum():
        return None
    axis = dominant_angle(np.angle(ways), np.abs(ways) * lengths, math.pi)
    # The map is some degrees off, and long lines are not. Without any, most short ones show the skew.
    skews = [math.remainder(item.band.angle - axis, math.pi) for item in found if not is_short(item.band)]
    of_all = [math.remainder(item.band.angle - axis, QUARTER) for item in found]
    return _usual(axis + median([skew for skew in skews if abs(skew) < TOLD_ERROR] or of_all))


def _usual(axis: float) -> float:
    return USUAL + math.remainder(axis - USUAL, math.pi)


def aligned(item: Detection, direction: float) -> Detection:
    """A short token takes the page's direction. A long line across it reads rightwards or downwards."""
    band = item.band
    if is_short(band) and runs_across(band, direction):
        band = band.quarter_turned()
    # The tightest rectangle around one character may lie along any of its strokes.
    is_askew = abs(math.remainder(band.angle - direction, math.pi)) > TOLD_ERROR
    if item.direction is not None and is_askew and is_short(band) and band.length < TALL * band.height:
        half = np.array([math.cos(direction), math.sin(direction)]) * band.length / 2
        band = Band.around(band.centre.mean(axis=0) + np.array([-half, half]), band.height)
    across = runs_in(band.facing(direction + QUARTER), direction + QUARTER)
    return replace(item, band=band.facing(USUAL if across else direction))


def read_in_direction(
    recogniser: Recogniser, image: Pixels, found: Sequence[Detection]
) -> tuple[list[Line], float]:
    """Read all lines the way the page runs, and say which way that is. An upright page pays nothing."""
    known: dict[tuple[int, float], Line] = {}

    def read(items: Sequence[Detection], way: float) -> list[Line]:
        new = [item for item in items if (id(item), way) not in known]
        lines = read_lines(recogniser, image, [aligned(item, way) for item in new])
        known.update({(id(item), way): line for item, line in zip(new, lines, strict=True)})
        return [known[id(item), way] for item in items]

    told = _told_axis(found)
    direction = _checked_axis(read, found) if told is None else told
    ordered = sorted(
        found, key=lambda item: -item.score * min(item.band.length / item.band.height, WORD_HEIGHTS)
    )
    # Digits can be so thin that they pass for lines.
    if told is None and ordered and all(map(_is_lying, read(ordered[:PROBED_LINES], direction))):
        direction = _usual(direction + QUARTER)
    probes = read(ordered[:PROBED_LINES], direction)
    # Figures such as 1881 and 900 read well either way up, so only a word settles it for the others.
    sure = [line.reading.text for line in probes if line.reading.score >= SURE and len(line.reading.text) > 1]
    if len(sure) < len(probes) and not any(sum(map(str.isalpha, text)) >= WORD_LETTERS for text in sure):
        turned = read_lines(
            recogniser, image, [replace(line.found, band=line.band.flipped()) for line in probes]
        )
        if total_evidence(turned) > total_evidence(probes) + TURN_MARGIN:
            probes, direction = turned, direction + math.pi
    return probes + read(ordered[PROBED_LINES:], direction), direction


def _checked_axis(
    read: Callable[[Sequence[Detection], float], list[Line]], found: Sequence[Detection]
) -> float:
    """Tall signs and digits, or turned column heads, can outvote the rest. Reading short tokens tells."""
    axis = page_axis(found)
    short = sorted((item for item in found if is_short(item.band)), key=lambda item: -item.band.length)
    if 2 * len(short) <= len(found):
        return axis
    level, steep = sorted((axis, _usual(axis + QUARTER)), key=abs)
    upright = read(short[:PROBED_LINES], level)
    if 2 * sum(map(_is_lying, upright)) > len(upright):
        return steep
    if axis == level or all(line.reading.score >= SURE and len(line.reading.text) > 1 for line in upright):
        return level
    turned = max(total_evidence(read(short[:PROBED_LINES], way)) for way in (steep, steep + math.pi))
    return steep if turned > total_evidence(upright) + TURN_MARGIN else level


def _is_lying(line: Line) -> bool:
    """One letter or digit is higher than wide. It also reads well on its side, so only its shape tells."""
    text = line.reading.text
    return (
        len(text) == 1 and text.isalnum() and not is_cjk(text) and line.band.length > TALL * line.band.height
    )


def other_way_round(recogniser: Recogniser, image: Pixels, line: Line, direction: float) -> Line:
    """A doubtful line may be turned against its page, and a thin one across it may be one tall character."""
    band, reading = line.band, line.reading
    across = runs_across(band, direction)
    others = []
    if across and len(reading.text) < 2 and not band.curved and band.length < 2 * SHORT_HEIGHTS * band.height:
        upright = replace(line.found, band=band.quarter_turned().facing(direction))
        (line,) = read_lines(recogniser, image, [upright])
        others = [band.flipped()]
    elif across or (band.curved and reading.score < DOUBTFUL):
        others = [band.flipped()]
    elif (told := line.found.direction) is not None:
        is_against = (told * cmath.rect(1, -band.angle)).real < -TOLD
        may_be_turned = reading.score < DOUBTFUL if is_against else not (reading.text or is_short(band))
        others = [band.flipped()] if may_be_turned else []
    elif band.height > TALL * band.length and reading.score < DOUBTFUL:  # it may be a short word on its side
        others = [band.quarter_turned(), band.quarter_turned().flipped()]
    elif not is_short(band) and reading.score < DOUBTFUL and sum(map(str.isalnum, reading.text)) > 1:
        # Most of these are only badly printed, and reading one end upside down shows that.
        (end,) = recogniser.read(
            image, [band.flipped().section(0, min(PROBED_HEIGHTS * band.height / band.length, 1))]
        )
        others = [band.flipped()] if end.score >= reading.score else []
    if line.reading.score >= SURE:
        return line
    turned = read_lines(recogniser, image, [replace(line.found, band=other) for other in others])
    best = max(turned, key=lambda each: each.evidence, default=line)
    return best if best.evidence > total_evidence([line]) + TURN_MARGIN else line


def vertical_lines(recogniser: Recogniser, image: Pixels, lines: Sequence[Line]) -> set[Line]:
    """The Chinese and Japanese lines whose characters stand upright, one below the other.

    The recogniser reads such a column as well as a level line on a turned page, so the two are told apart by
    turning each character. Only a real column's characters come upright when turned clockwise.
    """
    vertical: set[Line] = set()
    for way in (QUARTER, math.pi, -QUARTER):
        running = [line for line in lines if runs_in(line.band, way)]
        group = [line for line in running if is_cjk(line.reading.text)]
        probe = max(group, key=lambda line: line.evidence, default=None)
        if probe and len(probe.reading.text) > 1:
            cells = _cells(image, probe)
            strips = (np.hstack([np.rot90(cell, turns) for cell in cells]) for turns in (-1, 1))
            clockwise, anticlockwise = (recogniser.read(strip, [Band.over(strip)])[0] for strip in strips)
            if evidence_of(clockwise) > evidence_of(anticlockwise):
                vertical.update(running if 2 * len(group) > len(running) else group)
    return vertical


def _cells(image: Pixels, line: Line) -> list[Pixels]:
    band, positions = line.band, line.reading.positions[:PROBED_CHARACTERS]
    half = max(float(np.median(np.diff(positions))), 1 / band.length) / 2
    return [
        band.section(at - half, at + half).straighten(image, CELL_PIXELS, CELL_PIXELS) for at in positions
    ]
