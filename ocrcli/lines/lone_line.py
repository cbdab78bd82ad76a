"""Finds the text in a picture that is known to be one line."""

import cv2
import numpy as np

from ocrcli.arrays import Pixels
from ocrcli.geometry.band import Band
from ocrcli.lines.detail import CONTRAST

MARGIN = 0.08  # in heights of the ink, as a detector leaves it
THINNEST = 0.25  # of the ink's length or the picture's height, whichever is less: a dash has a letter's box
SPECK = 0.05  # of the usual mark's area


def line_of(image: Pixels) -> Band | None:
    """The band around its ink, without specks and the edges of other lines. None if it is blank."""
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    if np.ptp(grey) < CONTRAST:
        return None
    _, light = cv2.threshold(grey, 0, 1, cv2.THRESH_OTSU)
    is_ground_light = 2 * cv2.countNonZero(light) > light.size
    left, top, width, height, area = cv2.connectedComponentsWithStats(light ^ is_ground_light)[2][1:].T
    right, bottom = left + width, top + height
    # A mark that is cut by the top or the bottom, and stays near it, belongs to another line.
    is_stray = ((top == 0) & (3 * bottom < len(grey))) | ((bottom == len(grey)) & (3 * top > 2 * len(grey)))
    if not (own := ~is_stray & (area > SPECK * np.median(area))).any():
        return None
    start, stop, high, low = left[own].min(), right[own].max(), top[own].min(), bottom[own].max()
    thickness = max(low - high, THINNEST * min(stop - start, len(grey)))
    centre = np.array([[start, (high + low) / 2], [stop, (high + low) / 2]])
    return Band.around(centre, thickness).with_margins(MARGIN, MARGIN)
