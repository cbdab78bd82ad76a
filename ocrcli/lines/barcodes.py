"""Tells barcodes from text. Detectors find them as lines, and recognisers read their bars as letters."""

import cv2
import numpy as np

from ocrcli.arrays import Array, Pixels
from ocrcli.geometry.band import Band

STRIP_HEIGHT = 48
MIN_BARS = 14  # the shortest postal barcodes have more, and no run of I or l has as many
BAR_FILL = 0.75  # the least share of a bar's box that is ink, which allows for blur and slant
BARS_SHARE = 0.85  # the least share of all ink that is in bars


def is_barcode(image: Pixels, band: Band) -> bool:
    width = round(STRIP_HEIGHT * band.length / band.height)
    if width < 2 * MIN_BARS:
        return False
    grey = band.straighten_grey(image, width, STRIP_HEIGHT)
    _, light = cv2.threshold(grey, 0, 1, cv2.THRESH_OTSU)
    return _is_bars(1 - light) or _is_bars(light)


def _is_bars(ink: Array) -> bool:
    widths, heights, areas = cv2.connectedComponentsWithStats(ink)[2][1:, 2:].T
    # A slanted bar leaves a column or so of its box empty.
    bars = (heights > widths) & (areas > BAR_FILL * heights * np.maximum(widths - 1, 1))
    return bool(bars.sum() >= MIN_BARS and areas[bars].sum() > BARS_SHARE * areas.sum())
