"""Cuts words out of the picture for the word reader."""

import math
from collections.abc import Sequence

import numpy as np

from ocrcli.arrays import Array, Pixels, Points
from ocrcli.geometry.band import Band
from ocrcli.geometry.bezier import bernstein, trace
from ocrcli.nn.levels import levelled
from ocrcli.nn.rows import HEIGHT

WIDTH = 192  # pixels of a strip; a longer word is squeezed
LONGEST = 24  # characters that stay legible in it
STRETCH = 1.5  # of a short word
# Margins, in the word's heights. Curves often stop a letter short, so the reader learns where a word ends.
ALONG, ACROSS = 0.6, 0.16
REACH = 0.3  # in the word's heights, from the middle of a letter to its edge
OUTLINE_POINTS = 20  # on each side


def band_of(curve: Points) -> Band:
    return Band(trace(curve[:4], OUTLINE_POINTS), trace(curve[:3:-1], OUTLINE_POINTS))


def strips_of(image: Pixels, bands: Sequence[Band]) -> Array:
    """uint8 (K, HEIGHT, WIDTH)."""
    strips = np.zeros((len(bands), HEIGHT, WIDTH), np.uint8)
    for strip, band in zip(strips, bands, strict=True):
        if min(band.length, band.height) >= 1:
            width = _width(band)
            strip[:, :width] = levelled(
                band.with_margins(ALONG, ACROSS).straighten_grey(image, width, HEIGHT)
            )
    return strips


def lengthened(curve: Points, is_letter: Array) -> Points:
    """Extends the curve over letters read in its margins. `is_letter` has a flag for each frame."""
    band = band_of(curve)
    if not is_letter.any() or min(band.length, band.height) < 1:
        return curve
    margin, reach = np.array([ALONG, REACH]) * band.height / band.length
    shares = (np.flatnonzero(is_letter)[[0, -1]] + 0.5) / len(is_letter) * WIDTH / _width(band)
    first, last = shares.clip(0, 1) * (1 + 2 * margin) - margin
    start, stop = min(first - reach, 0), max(last + reach, 1)
    section = np.linalg.solve(bernstein(np.linspace(0, 1, 4)), bernstein(np.linspace(start, stop, 4)))
    return np.vstack([section @ curve[:4], (section @ curve[:3:-1])[::-1]])


def _width(band: Band) -> int:
    aspect = (band.length / band.height + 2 * ALONG) / (1 + 2 * ACROSS)
    return min(math.ceil(STRETCH * HEIGHT * aspect), WIDTH)
