"""DB box formation: from a probability map to bands. The map marks each line's shrunk core, its kernel."""

import cmath
import math
from collections.abc import Iterator

import cv2
import numpy as np

from ocrcli.arrays import Array
from ocrcli.geometry.band import Band
from ocrcli.plugin import Detection
from ocrcli_dbnet import curves

MIN_THICKNESS = 2  # map pixels
CURVE_GAIN = 0.8  # a curve must be this much thinner than the rectangle around it
FILL = 0.85  # a kernel that fills this much of its rectangle is straight
SLENDER = 3  # in thicknesses: a shorter kernel shows no slope of its own
LEVEL = 1.08  # a level rectangle is preferred unless it is this much larger
UNCLIP = 1.2  # hugs the ink; the recogniser adds margins of its own


def form_bands(
    probability: Array, pixel_threshold: float, region_threshold: float, shrink_ratio: float | None = None
) -> Iterator[Detection]:
    """`probability` is (H, W) uint8, with 255 for certain text."""
    mask = (probability > pixel_threshold * 255).view(np.uint8)
    outlines, nesting = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    for index, outline in enumerate(outlines):
        x, y, width, height = cv2.boundingRect(outline)
        if nesting[0, index, 3] >= 0 or min(width, height) <= MIN_THICKNESS:  # a hole, or a speck
            continue
        inside = np.zeros((height, width), np.uint8)
        cv2.drawContours(
            inside, outlines, index, 1, cv2.FILLED, hierarchy=nesting, maxLevel=1, offset=(-x, -y)
        )
        score = cv2.mean(probability[y : y + height, x : x + width], inside)[0] / 255
        if score < region_threshold:
            continue
        band = _rectangle(outline)
        if band.height < MIN_THICKNESS:
            continue
        guides: tuple[Band, ...] = ()
        if band.height > 5 and cv2.countNonZero(inside) < FILL * (band.length + 1) * (band.height + 1):
            pixels = np.reshape(cv2.findNonZero(inside), (-1, 2)) + np.array([x + 0.5, y + 0.5])
            rectangle, is_slender = band, band.length > SLENDER * band.height
            curve = curves.straight(pixels, band) if shrink_ratio and is_slender else None
            curve = curve or curves.follow(pixels, band, CURVE_GAIN * band.height)
            if curve and curve.height >= MIN_THICKNESS:
                band = curve
            if shrink_ratio is None:  # the kernels that we train lie on their curves already
                around = (band.grown(1.5 * band.height, 1.2 * band.height),) if band.curved else ()
                guides = tuple(curves.edge_guides(pixels, rectangle)) or around
        yield Detection(_unclipped(band, shrink_ratio), score, guides)


def shrink_distance(line: Band, ratio: float) -> float:
    """From a line's edge to its kernel's: a multiple of its area over its perimeter."""
    return (1 - ratio**2) * line.length * line.height / (2 * (line.length + line.height))


def _unclipped(kernel: Band, ratio: float | None) -> Band:
    """Undoes the shrinking: exactly if its ratio is known, and else by the paper's rule of thumb."""
    area, half_perimeter = kernel.length * kernel.height, kernel.length + kernel.height
    if ratio is None:
        distance = UNCLIP * area / (2 * half_perimeter)
    else:  # the root of d = shrink_distance(kernel grown by d)
        a, b, c = 4 * (1 + ratio**2), 2 * ratio**2 * half_perimeter, (ratio**2 - 1) * area
        distance = (math.sqrt(b * b - 4 * a * c) - b) / (2 * a)
    return kernel.grown(distance, distance)


def _rectangle(outline: Array) -> Band:
    centre, (length, thickness), degrees = cv2.minAreaRect(outline)
    x, y, width, height = cv2.boundingRect(outline)
    if (width - 1) * (height - 1) < LEVEL * length * thickness:  # or one descender would tilt a level word
        centre, length, thickness, degrees = (
            (x + (width - 1) / 2, y + (height - 1) / 2),
            width - 1,
            height - 1,
            0,
        )
    if length < thickness:
        length, thickness, degrees = thickness, length, degrees + 90
    middle, half = complex(*centre) + 0.5 + 0.5j, cmath.rect(length / 2, math.radians(degrees))
    ends = np.array([(end.real, end.imag) for end in (middle - half, middle + half)])
    return Band.around(ends, float(thickness))
