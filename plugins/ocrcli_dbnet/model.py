"""The stages in order."""

import math
from collections.abc import Sequence

import numpy as np

from ocrcli.arrays import Pixels
from ocrcli.geometry.polygons import as_polygon
from ocrcli.pipeline.framing import Run
from ocrcli.pipeline.turning import read_turned
from ocrcli.plugin import Model
from ocrcli.results import Region
from ocrcli_dbnet.detector import Detector
from ocrcli_dbnet.direction import aligned, page_axis, read_in_direction, vertical_lines
from ocrcli_dbnet.lines import Line, read_lines
from ocrcli_dbnet.recogniser import Recogniser
from ocrcli_dbnet.scales import is_line, is_sideways, overlooked, survey
from ocrcli_dbnet.second_look import best_readings, mend_breaks, reconsider, retried, trace_curves
from ocrcli_dbnet.words import as_region

# The confidence that a reading of so many characters needs. Clutter passes for a letter or two but not
# for a sentence, and a long line of bad print is still worth having.
LENGTHS = (1, 10, 30)
CONFIDENCES = (0.9, 0.85, 0.6)


class DbNet(Model):
    reads_any_direction = True

    def __init__(
        self,
        detector: Detector,
        recogniser: Recogniser | None,
        leniency: float = 0,
        *,
        level_only: bool = False,
    ) -> None:
        """`level_only`: the detector has not learned text that runs up or down."""
        self._detector, self._recogniser = detector, recogniser
        self._leniency, self._level_only = leniency, level_only

    def detect(self, image: Pixels) -> Sequence[Region]:
        return self._level(self._detect, image)

    def spot(self, image: Pixels) -> Sequence[Region]:
        return self._level(self._spot, image)

    def _level(self, run: Run, image: Pixels) -> Sequence[Region]:
        sideways = self._level_only and is_sideways(self._detector, image)
        return read_turned(run, image, math.pi / 2) if sideways else run(image)

    def _detect(self, image: Pixels) -> list[Region]:
        found, scale = survey(self._detector, image)
        found += filter(is_line, overlooked(self._detector, image, scale, list(filter(is_line, found))))
        found = trace_curves(self._detector, image, found)
        axis = page_axis(found)
        return [Region(as_polygon(aligned(item, axis).band.outline()), item.score) for item in found]

    def _spot(self, image: Pixels) -> list[Region]:
        detector, recogniser = self._detector, self._recogniser
        assert recogniser, "loaded for detection only"
        found, scale = survey(detector, image)
        lines, direction = read_in_direction(recogniser, image, found)
        lines = retried(recogniser, image, reconsider(detector, recogniser, image, lines, direction))
        more = overlooked(detector, image, scale, [line.found for line in lines if self._is_text(line)])
        extra = read_lines(recogniser, image, [aligned(item, direction) for item in more if item.score > 0.6])
        lines += extra
        lines = list(filter(self._is_text, mend_breaks(recogniser, image, best_readings(lines))))
        vertical = vertical_lines(recogniser, image, lines)
        return [as_region(line, line in vertical) for line in lines]

    def _is_text(self, line: Line) -> bool:
        length, band = len(line.reading.text), line.found.band
        rule = length == 1 and band.length > 2 * band.height  # an edge or a stroke, read as a dash
        needed = np.interp(length, LENGTHS, CONFIDENCES) - self._leniency
        return bool(length and not rule and line.reading.score >= needed)
