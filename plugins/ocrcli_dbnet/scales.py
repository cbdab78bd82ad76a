"""Chooses the scales at which to look: a cheap overview first, then closer only where text may be small."""

import math
from collections.abc import Sequence

import numpy as np
import shapely

from ocrcli.arrays import Pixels
from ocrcli.geometry.polygons import shape
from ocrcli_dbnet.detail import Window, unexplained_detail
from ocrcli_dbnet.detector import Detector
from ocrcli_dbnet.kernels import Detection

OVERVIEW_AREA = 400_000
MAX_ENLARGEMENT = 1.5
# Heights of a line as the network sees it, in pixels.
SMALL = 10  # below this, lines break up and merge
EASY = 16
HUGE = 160  # above this, words fall into letters
MANY = 8  # small lines that make the whole page worth a closer look
BLIND_SCALE = 0.3  # below this, a page of ordinary print may leave no trace
SEARCH_SCALE = 0.4
SPARSE = 0.15  # leftover marks that cover less of the page than this are looked at in full size


def find_at_all_scales(detector: Detector, image: Pixels) -> list[Detection]:
    area = image.shape[0] * image.shape[1]
    scale = min(MAX_ENLARGEMENT, math.sqrt(OVERVIEW_AREA / area))
    found = latest = detector.find(image, scale)
    if not found or any(item.band.height * scale > HUGE for item in found):
        distant = detector.find(image, scale / 3)
        found = _merged([item for item in distant if item.band.height * scale > HUGE / 2], found)

    while closer := _closer_scale(latest, scale):
        settled = _settled(found, EASY / scale)
        latest = _find_in(detector, image, unexplained_detail(image, closer, settled), closer)
        found, scale = _merged(settled, latest, found), closer

    if scale < 0.8:  # a footnote or a caption, alone on plain ground
        settled = _settled(found, SMALL / scale)
        windows = unexplained_detail(image, 1, settled)
        if sum((right - left) * (bottom - top) for left, top, right, bottom in windows) < SPARSE * area:
            found = _merged(settled, _find_in(detector, image, windows, 1), found)
    return found


def _closer_scale(found: Sequence[Detection], scale: float) -> float | None:
    small = [item.band.height for item in found if item.band.height * scale < SMALL]
    wanted = min(1, EASY / float(np.median(small))) if len(small) >= MANY else 0
    closer = max(wanted, SEARCH_SCALE if scale < BLIND_SCALE else 0)
    return closer if closer > 1.2 * scale else None


def _settled(found: Sequence[Detection], height: float) -> list[Detection]:
    return [item for item in found if item.band.height >= height and (item.score > 0.7 or item.guides)]


def _find_in(detector: Detector, image: Pixels, windows: Sequence[Window], scale: float) -> list[Detection]:
    return [
        item.scaled(1, (left, top))
        for left, top, right, bottom in windows
        for item in detector.find(image[top:bottom, left:right], scale)
    ]


def _merged(*groups: Sequence[Detection]) -> list[Detection]:
    """Each group gives way where an earlier one has text."""
    merged = list(groups[0])
    for group in groups[1:]:
        taken = shapely.STRtree([shape(item.band.outline()) for item in merged])
        for item in group:
            outline = shape(item.band.outline())
            common = shapely.area(shapely.intersection(outline, taken.geometries[taken.query(outline)]))
            if common.sum() < 0.4 * outline.area:
                merged.append(item)
    return merged
