"""How strips are laid side by side for the networks. A gap of zeros keeps each from seeing the next."""

from collections.abc import Sequence

import cv2
import numpy as np

from ocrcli.arrays import Array

HEIGHT = 48
FRAME = 4  # pixels for each of the reader's frames
STEP = 16  # pixels for each guess at the script; strips start at multiples of it
GAP = 32
MIDDLE, DEVIATION = 128, 48  # of a levelled strip
MAX_GAIN = 8  # of contrast


def levelled(strip: Array) -> Array:
    """With a standard brightness and contrast, and no zero."""
    mean, deviation = (float(value[0, 0]) for value in cv2.meanStdDev(strip))
    gain = min(DEVIATION / max(deviation, 1), MAX_GAIN)
    return np.maximum(cv2.addWeighted(strip, gain, strip, 0, MIDDLE - gain * mean), 1)


def room_for(width: int) -> int:
    return -(-width // STEP) * STEP + GAP


def packed(widths: Sequence[int], row_width: int) -> list[tuple[int, int]]:
    """Each strip's row and first column. A strip that is too wide gets a row to itself."""
    filled: list[int] = []
    places = [(0, 0)] * len(widths)
    for index in sorted(range(len(widths)), key=lambda index: -widths[index]):
        row = next((row for row, used in enumerate(filled) if used + widths[index] <= row_width), len(filled))
        filled += [0] * (row == len(filled))
        places[index] = row, filled[row]
        filled[row] += room_for(widths[index])
    return places
