"""Looks again at curved and doubtful lines only: along their curve, the other way round, and wider."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely

from ocrcli.arrays import Pixels
from ocrcli.geometry.polygons import shape, uncovered
from ocrcli_dbnet.detector import Detector
from ocrcli_dbnet.direction import FEW, FLIP_MARGIN, SQUAT, flipped
from ocrcli_dbnet.kernels import Detection
from ocrcli_dbnet.lines import Line, read_lines, total_evidence
from ocrcli_dbnet.recogniser import Recogniser

SURE = 0.98
DOUBTFUL = 0.88  # upside-down text can read nearly this well
PROBE_LENGTH = 4  # in heights
WORTH_A_RETRY = (0.65, 0.95)  # scores
RETRY_LENGTH = 8  # in heights
AS_GOOD = 0.9  # a traced curve has the better outline, so it need only read about as well


def trace_curves(detector: Detector, image: Pixels, found: Sequence[Detection]) -> list[Detection]:
    """With no recogniser to judge, the guide that shows the longest line wins, if it shows enough."""
    traced = []
    for item in found:
        best = max(_tracings(detector, image, item), key=_length, default=[])
        traced += best if _length(best) > 0.7 * item.band.length else [item]
    traced.sort(key=lambda item: -item.score * item.band.length / item.band.height)
    return [traced[index] for index in _distinct(traced)]


def reconsider(
    detector: Detector, recogniser: Recogniser, image: Pixels, lines: Sequence[Line], direction: float
) -> list[Line]:
    def either_way(line: Line) -> Line:
        band, score = line.found.band, line.reading.score
        across = abs(math.sin(band.angle - direction)) > 0.7
        if score >= (SURE if across else DOUBTFUL) or band.length < (SQUAT if across else 2.5) * band.height:
            return line
        if not across and sum(map(str.isalnum, line.reading.text)) < 2:  # a rule or a row of dots
            return line
        share = PROBE_LENGTH * band.height / band.length
        if share < 0.6:  # most doubtful lines are only badly printed, and a part shows that
            (probe,) = recogniser.read(image, [band.flipped().section(0, share)])
            if probe.score < score:
                return line
        (other,) = read_lines(recogniser, image, [flipped(line.found)])
        return other if other.reading.evidence > total_evidence([line]) + FLIP_MARGIN else line

    result: list[Line] = []
    for line in lines:
        options = (
            [either_way(each) for each in read_lines(recogniser, image, tracing)]
            for tracing in _tracings(detector, image, line.found)
        )
        best = max(options, key=total_evidence, default=[])
        better = total_evidence(best) > AS_GOOD * total_evidence([line])
        result += best if better else [either_way(line)]
    return result


def retried(recogniser: Recogniser, image: Pixels, lines: Sequence[Line]) -> list[Line]:
    """A photo's blurred words often read better when cropped closer and wider. Print gains nothing."""
    result = list(lines)
    for index, line in enumerate(lines if len(lines) <= FEW else ()):
        band = line.found.band
        if (
            WORTH_A_RETRY[0] < line.reading.score < WORTH_A_RETRY[1]
            and band.length < RETRY_LENGTH * band.height
        ):
            (reading,) = recogniser.read(image, [band.grown(0, -0.1 * band.height)], stretch=1.2)
            result[index] = max(line, replace(line, reading=reading), key=lambda each: each.reading.evidence)
    return result


def best_readings(lines: Sequence[Line]) -> list[Line]:
    """Of lines found more than once, the one that reads best."""
    ranked = sorted(lines, key=lambda line: -line.reading.evidence)
    return [ranked[index] for index in _distinct([line.found for line in ranked])]


def mend_breaks(recogniser: Recogniser, image: Pixels, lines: Sequence[Line]) -> list[Line]:
    """Where one line's end overlaps another's start, both read the character there: make them one."""
    mended = dict(enumerate(lines))
    bands = [line.found.band for line in lines]
    outlines = shapely.STRtree([shape(band.outline()) for band in bands])
    starts = shapely.points(np.reshape([band.centre[0] for band in bands], (-1, 2)))
    taken_into: dict[int, int] = {}
    for second, first in outlines.query(starts, "within").T.tolist():
        while first in taken_into:
            first = taken_into[first]
        if first == second or second in taken_into:
            continue
        a, b = mended[first].found, mended[second].found
        overlap = math.dist(a.band.centre[-1], b.band.centre[0])
        in_line = (a.band.centre[-1] - a.band.centre[-2]) @ (b.band.centre[1] - b.band.centre[0]) > 0
        short = overlap < min(3 * a.band.height, a.band.length, b.band.length)
        if in_line and short and 2 / 3 < a.band.height / b.band.height < 3 / 2:
            (whole,) = read_lines(
                recogniser, image, [Detection(a.band.joined(b.band, overlap), min(a.score, b.score))]
            )
            if whole.reading.evidence > 0.8 * total_evidence([mended[first], mended[second]]):
                mended[first], taken_into[second] = whole, first
                del mended[second]
    return list(mended.values())


def _tracings(detector: Detector, image: Pixels, item: Detection) -> list[list[Detection]]:
    """For each guide, the lines along it that the detection could stand for."""
    tracings = []
    for guide in item.guides:
        own = shape(item.band.grown(item.band.height / 4, item.band.height / 4).outline())
        found = [(each, shape(each.band.outline())) for each in detector.find_along(image, guide)]
        near = [each for each, outline in found if outline.intersection(own).area > 0.3 * outline.area]
        tracings.append([replace(each, band=each.band.facing(item.band.angle)) for each in near])
    return tracings


def _distinct(ranked: Sequence[Detection]) -> list[int]:
    return uncovered([shape(item.band.outline()) for item in ranked], 0.6)


def _length(found: Sequence[Detection]) -> float:
    return sum(item.band.length for item in found)
