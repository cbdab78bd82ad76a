"""Cuts words out of the picture for the word reader."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from ocrcli.arrays import Array, Pixels, Points
from ocrcli.geometry.band import Band
from ocrcli.geometry.bezier import trace
from ocrcli.nn.levels import levelled

HEIGHT, WIDTH = 48, 160  # a longer word is squeezed
LONGEST = 24  # characters that stay legible in it
STRETCH = 1.5  # of a short word
ALONG, ACROSS = 0.2, 0.16  # margins, in the word's heights, for what its curves cut off
OUTLINE_POINTS = 20  # on each side


def band_of(curve: Points) -> Band:
    return Band(trace(curve[:4], OUTLINE_POINTS), trace(curve[:3:-1], OUTLINE_POINTS))


def strips_of(image: Pixels, bands: Sequence[Band]) -> Array:
    """uint8 (K, HEIGHT, WIDTH)."""
    strips = np.zeros((len(bands), HEIGHT, WIDTH), np.uint8)
    for strip, band in zip(strips, bands, strict=True):
        if min(band.length, band.height) >= 1:
            framed = band.grown(ALONG * band.height, ACROSS * band.height)
            width = min(math.ceil(STRETCH * HEIGHT * framed.length / framed.height), WIDTH)
            word = framed.straighten(image, width, HEIGHT)
            strip[:, :width] = levelled(cv2.cvtColor(word, cv2.COLOR_RGB2GRAY))
    return strips
