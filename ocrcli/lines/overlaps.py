"""Lines that were found more than once."""

from collections.abc import Sequence

import shapely

from ocrcli.geometry.polygons import shape, uncovered
from ocrcli.lines.line import FIRM_DETECTION, Line
from ocrcli.plugin import Detection

SAME = 0.6  # the share of the smaller outline that two findings of one line have in common


def distinct(ranked: Sequence[Detection]) -> list[int]:
    """Indices of the detections that no earlier one repeats."""
    return uncovered([shape(item.band.outline()) for item in ranked], SAME)


def best_readings(lines: Sequence[Line]) -> list[Line]:
    """Of lines found more than once, the one that reads best."""
    ranked = sorted(lines, key=lambda line: -line.evidence)
    kept = [ranked[index] for index in distinct([line.found for line in ranked])]
    sure = shapely.STRtree([shape(line.band.outline()) for line in kept if line.found.score > FIRM_DETECTION])

    def straddles(line: Line) -> bool:
        """A weak detection across several rows repeats them, though it repeats no single one."""
        outline = shape(line.band.outline())
        common = shapely.area(shapely.intersection(outline, sure.geometries[sure.query(outline)]))
        return bool(common.sum() > SAME * outline.area)

    return [line for line in kept if line.found.score > FIRM_DETECTION or not straddles(line)]
