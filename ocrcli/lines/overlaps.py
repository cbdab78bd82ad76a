"""Lines that were found more than once."""

from collections.abc import Sequence

import numpy as np
import shapely

from ocrcli.geometry.polygons import shape, shapes, uncovered
from ocrcli.lines.line import FIRM_DETECTION, Line
from ocrcli.plugin import Detection

SAME = 0.6  # the share of the smaller outline that two findings of one line have in common


def distinct(ranked: Sequence[Detection]) -> list[int]:
    """Indices of the detections that no earlier one repeats."""
    return uncovered(shapes(item.band.outline() for item in ranked), SAME)


def best_readings(lines: Sequence[Line]) -> list[Line]:
    """Of lines found more than once, the one that reads best."""
    ranked = sorted(lines, key=lambda line: -line.evidence)
    kept = [ranked[index] for index in distinct([line.found for line in ranked])]
    sure = shapely.STRtree(shapes(line.band.outline() for line in kept if line.found.score > FIRM_DETECTION))

    def straddles(line: Line) -> bool:
        """A weak detection across several rows repeats them, though it repeats no single one."""
        outline = shape(line.band.outline())
        common = shapely.area(shapely.intersection(outline, sure.geometries[sure.query(outline)]))
        return bool(common.sum() > SAME * outline.area)

    return _trimmed([line for line in kept if line.found.score > FIRM_DETECTION or not straddles(line)])


def _trimmed(lines: list[Line]) -> list[Line]:
    """Where one line runs on into the next in its row, the one that reads worse gives up what both have."""
    outlines = shapely.STRtree(shapes(line.band.outline() for line in lines))
    ends = np.reshape([line.band.centre[[0, -1]] for line in lines], (-1, 2))
    trimmed = list(lines)
    for end, other in outlines.query(shapely.points(ends), "within").T.tolist():
        line, rival = trimmed[end // 2], lines[other]
        if other == end // 2 or line.reading.score >= rival.reading.score or not line.reading.text:
            continue
        positions = np.array(line.reading.positions)
        middles = line.band.at(positions, np.full(len(positions), 0.5))
        own = ~shapely.contains_xy(outlines.geometries[other], middles)
        own = np.flatnonzero(own & [not each.isspace() for each in line.reading.characters])
        if len(own):
            trimmed[end // 2] = line.part(own[0], own[-1] + 1)
    return trimmed
