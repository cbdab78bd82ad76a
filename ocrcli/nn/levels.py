"""The grey strips that a `Trunk` takes. Importing it loads no torch."""

import cv2
import numpy as np

from ocrcli.arrays import Array

MIDDLE, DEVIATION = 128, 48  # of a levelled strip
MAX_GAIN = 8  # of contrast


def levelled(strip: Array) -> Array:
    """Normalises brightness and contrast. No pixel becomes 0, since that value marks padding."""
    mean, deviation = (float(value[0, 0]) for value in cv2.meanStdDev(strip))
    gain = min(DEVIATION / max(deviation, 1), MAX_GAIN)
    return np.maximum(cv2.addWeighted(strip, gain, strip, 0, MIDDLE - gain * mean), 1)
