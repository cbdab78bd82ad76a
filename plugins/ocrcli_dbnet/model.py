"""The stages in order."""

import numpy as np

from ocrcli.arrays import Pixels
from ocrcli.engines import Engine
from ocrcli.geometry.polygons import as_polygon
from ocrcli.plugin import Model, Task, Weights
from ocrcli.results import Region
from ocrcli_dbnet.detector import Detector
from ocrcli_dbnet.direction import aligned, page_axis, read_in_direction, vertical_lines
from ocrcli_dbnet.recogniser import Reading, Recogniser
from ocrcli_dbnet.scales import find_at_all_scales
from ocrcli_dbnet.second_look import mend_breaks, reconsider, trace_curves
from ocrcli_dbnet.words import as_region

# The confidence that a reading of so many characters needs. Clutter passes for a letter or two but not
# for a sentence, and a long line of bad print is still worth having.
LENGTHS = (1, 10, 30)
CONFIDENCES = (0.9, 0.85, 0.6)


class DbNet(Model):
    reads_any_direction = True

    def __init__(self, weights: Weights, task: Task, engine: Engine) -> None:
        self._detector = Detector(weights, engine)
        self._recogniser = Recogniser(weights, engine) if task is Task.SPOT else None

    def detect(self, image: Pixels) -> list[Region]:
        found = trace_curves(self._detector, image, find_at_all_scales(self._detector, image))
        axis = page_axis(found)
        return [Region(as_polygon(aligned(item, axis).band.outline()), item.score) for item in found]

    def spot(self, image: Pixels) -> list[Region]:
        assert self._recogniser, "loaded for detection only"
        found = find_at_all_scales(self._detector, image)
        lines, direction = read_in_direction(self._recogniser, image, found)
        lines = reconsider(self._detector, self._recogniser, image, lines, direction)
        lines = mend_breaks(self._recogniser, image, lines)
        lines = [line for line in lines if _is_text(line.reading)]
        vertical = vertical_lines(self._recogniser, image, lines)
        return [as_region(line, line in vertical) for line in lines]


def _is_text(reading: Reading) -> bool:
    return bool(reading.score >= np.interp(len(reading.text), LENGTHS, CONFIDENCES))
