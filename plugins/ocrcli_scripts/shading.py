"""Shades some strips as a fax does a form's grey cells, whose dense dots would otherwise pass for Han."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from ocrcli.training.lines import Strip
from ocrcli.writing.scripts import COMMON, LATIN

SHADED = 0.12  # the share of the strips that are Latin or blank


def sometimes_shaded(rng: Generator, strip: Strip) -> Strip:
    if not set(strip.scripts) <= {LATIN, COMMON} or rng.random() > SHADED:
        return strip
    (height, width), pixels = strip.pixels.shape, strip.pixels
    across, down = rng.uniform(1.5, 4.5, 2)
    grain = rng.random((int(height / down) + 1, int(width / across) + 1), np.float32)
    grain += rng.normal(0, 0.1, (len(grain), 1))  # a fax's rows differ
    dots = cv2.resize((grain < rng.uniform(0.15, 0.45)) * np.float32(rng.uniform(0.6, 1)), (width, height))
    ink = pixels.min() if np.median(pixels) > pixels.mean() else pixels.max()
    return replace(strip, pixels=(pixels + (float(ink) - pixels) * dots).astype(np.uint8))
