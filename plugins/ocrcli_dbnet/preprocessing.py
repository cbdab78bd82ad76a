"""How a band becomes the strip that a recognition network sees."""

from dataclasses import dataclass

import cv2
import numpy as np

from ocrcli.arrays import Pixels
from ocrcli.geometry.band import Band
from ocrcli.nn.levels import DEVIATION
from ocrcli_dbnet.sizes import nearest_size, next_size

HEIGHT = 48
STRIDE = 8  # strip pixels for each output frame
PADDING = 128  # zero once normalised, as in training
MIN_PADDING = 8
MAX_GAIN = 6  # of contrast
STROKE_WIDTH = 11  # strip pixels that a stroke needs; with fewer, double letters and ligatures lose one
SPARE_STROKES = 6  # are added to those counted, so that a short word is never squeezed


@dataclass(frozen=True, slots=True)
class Preprocessing:
    margin_along: float  # in heights of the band
    margin_across: float
    #: The least and the most of its natural width that a strip gets. Narrower strips are read faster.
    stretches: tuple[float, float]
    least_frames: float  # for each letter: a double letter needs a blank frame between its two
    levels: bool

    def strip(self, image: Pixels, band: Band) -> Pixels:
        natural = max(round(HEIGHT * band.length / band.height), 2 * STRIDE)
        strip = band.straighten(image, natural, HEIGHT)
        stretch = np.clip(STROKE_WIDTH * (_strokes(strip) + SPARE_STROKES) / natural, *self.stretches)
        width = nearest_size(stretch * natural + MIN_PADDING, 16)
        return cv2.resize(strip, (max(width - MIN_PADDING, 2 * STRIDE), HEIGHT))

    def widened(self, image: Pixels, band: Band, width: float) -> Pixels:
        return band.straighten(image, next_size(round(width) + MIN_PADDING, 16) - MIN_PADDING, HEIGHT)


PUBLISHED = Preprocessing(0.1, 0.12, stretches=(0.7, 1.1), least_frames=1.5, levels=False)
# Our CRNNs are small and need large letters, and our kernels fade towards the ends.
TRAINED = Preprocessing(0.22, 0.03, stretches=(1.2, 1.2), least_frames=1.5, levels=True)


def levelled(strip: Pixels) -> Pixels:
    """Normalises brightness and contrast, so that a small network need not learn to ignore them."""
    means, deviations = cv2.meanStdDev(strip)
    gain = min(DEVIATION / max(float(deviations.mean()), 1), MAX_GAIN)
    return cv2.transform(strip, np.column_stack([gain * np.eye(3), PADDING - gain * means]))


def _strokes(strip: Pixels) -> int:
    """The most strokes that a line along the strip crosses. A loose outline leaves some rows empty."""
    rows = cv2.cvtColor(strip[HEIGHT // 4 : -HEIGHT // 4 + 1 : 4], cv2.COLOR_RGB2GRAY).astype(np.float32)
    least = np.ptp(rows) / 16
    rising = (slopes[np.abs(slopes) > least] > 0 for slopes in rows[:, 2:] - rows[:, :-2])
    return max(int(np.count_nonzero(np.diff(row))) for row in rising) // 2
