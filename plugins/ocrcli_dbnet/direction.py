"""Decides which way lines read. The map shows only their axis; the recogniser's confidence tells the rest."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ocrcli.arrays import Pixels
from ocrcli.geometry.polygons import dominant_angle
from ocrcli.layout.scripts import is_cjk
from ocrcli_dbnet.kernels import Detection
from ocrcli_dbnet.lines import Line, read_lines, total_evidence
from ocrcli_dbnet.recogniser import HEIGHT, Recogniser, with_margins

SQUAT = 1.5  # a band this short for its height shows no axis
PROBES = 4
FEW = 16  # lines, as in a photo: few enough to be read at their full width
UPRIGHT = 0.97  # upside-down text does not read this well
FLIP_MARGIN = 0.5  # of evidence: upside down is the rarer case, so it must be clearly better


def page_axis(found: Sequence[Detection]) -> float:
    """The way most text runs, taken to be rightwards or downwards."""
    long = [item.band for item in found if item.band.length > SQUAT * item.band.height]
    if not long:
        return 0.0
    angles, weights = np.array([(band.angle, band.length / band.height) for band in long]).T
    axis = dominant_angle(angles, weights, math.pi)
    return axis + math.pi if axis < -math.radians(60) else axis


def aligned(item: Detection, direction: float) -> Detection:
    band = item.band
    squat = not band.curved and band.length < SQUAT * band.height
    if squat and abs(math.sin(band.angle - direction)) > math.sqrt(0.5):
        band = band.quarter_turned()
    # A line at right angles to the page's direction is first taken to read rightwards or downwards.
    across = abs(math.sin(band.angle - direction)) > 0.95
    return replace(item, band=band.facing(math.radians(20) if across else direction))


def flipped(item: Detection) -> Detection:
    return replace(item, band=item.band.flipped())


def read_in_direction(
    recogniser: Recogniser, image: Pixels, found: Sequence[Detection]
) -> tuple[list[Line], float]:
    """Read all lines the way the page runs, and say which way that is. An upright page pays nothing."""
    direction = page_axis(found)
    stretch = 1 if len(found) <= FEW else None
    ordered = sorted(found, key=lambda item: -item.score * min(item.band.length / item.band.height, 8))
    probes = read_lines(recogniser, image, [aligned(item, direction) for item in ordered[:PROBES]], stretch)
    # Figures such as 1881 and 900 read well either way, so they prove nothing.
    if not any(
        line.reading.score >= UPRIGHT and sum(map(str.isalpha, line.reading.text)) > 3 for line in probes
    ):
        turned = read_lines(recogniser, image, [flipped(line.found) for line in probes])
        if total_evidence(turned) > total_evidence(probes) + FLIP_MARGIN:
            probes, direction = turned, direction + math.pi
    rest = [aligned(item, direction) for item in ordered[PROBES:]]
    return probes + read_lines(recogniser, image, rest, stretch), direction


def vertical_lines(recogniser: Recogniser, image: Pixels, lines: Sequence[Line]) -> set[Line]:
    """The Chinese and Japanese lines whose characters stand upright, one below the other.

    The recogniser reads such a column as well as a level line on a turned page, so the two are told apart by
    turning each character. Only a real column's characters come upright when turned clockwise.
    """
    vertical: set[Line] = set()
    for way in (math.pi / 2, math.pi, -math.pi / 2):
        running = [line for line in lines if math.cos(line.found.band.angle - way) > math.sqrt(0.5)]
        group = [line for line in running if is_cjk(line.reading.text)]
        probe = max(group, key=lambda line: line.reading.evidence, default=None)
        if probe and len(probe.reading.text) > 1:
            cells = _cells(image, probe)
            strips = [np.hstack([np.rot90(cell, turns) for cell in cells]) for turns in (-1, 1)]
            clockwise, anticlockwise = recogniser.read_strips(strips)
            if clockwise.evidence > anticlockwise.evidence:
                vertical.update(running if 2 * len(group) > len(running) else group)
    return vertical


def _cells(image: Pixels, line: Line) -> list[Pixels]:
    band, positions = with_margins(line.found.band), line.reading.positions[:8]
    half = max(float(np.median(np.diff(positions))), 1e-3) / 2
    return [band.section(at - half, at + half).straighten(image, HEIGHT, HEIGHT) for at in positions]
