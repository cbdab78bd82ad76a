"""Fits curves to the pixels of a kernel."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.polynomial import Polynomial

from ocrcli.arrays import Array, Points
from ocrcli.geometry.band import CURVE_POINTS, Band
from ocrcli.geometry.polygons import circle_centre, rotation_matrix

EDGE_POINTS = 16
MIN_BOW = 0.1  # how far an edge must bulge, in kernel thicknesses
MAX_ROUGHNESS = 0.25  # how far it may stray from a circle, as a share of the bulge
# How far a guide reaches from the edge, in kernel thicknesses.
INWARDS = 1.2
OUTWARDS = 1.4
ONWARDS = 3

STRAIGHT_PIECES = 7  # the most whose middles show whether a kernel bends
LEAST_BEND = 0.15  # of its thickness, by which one of those must stray from a straight line
LEAST_RISE = 0.3  # of its thickness, by which its middle must rise against its rectangle

_Fit = tuple[Points, float]  # a centre line, and the thickness around it


def straight(pixels: Points, rectangle: Band) -> Band | None:
    """The band along the kernel's middle, if that is straight. A ragged kernel fills its rectangle badly."""
    axes = rotation_matrix(rectangle.angle)
    along, across = (pixels[:: 1 + len(pixels) // 2000] @ axes).T
    start, stop, middle, level = along.min(), along.max(), along.mean(), across.mean()
    along, across = along - middle, across - level
    slope = along @ across / (along @ along)
    across -= slope * along
    thickness = max(math.sqrt(12 * (across @ across) / len(across)), 1.0)
    count = min(max(int((stop - start) / thickness / 3), 3), STRAIGHT_PIECES)
    pieces = ((along + middle - start) * (count / (stop - start + 1e-6))).astype(int)
    bends = np.bincount(pieces, across) / np.maximum(np.bincount(pieces), 1)
    is_solid = len(pixels) > 0.75 * thickness * (stop - start)  # A ring is even on both sides too.
    if not is_solid or np.abs(bends).max() > LEAST_BEND * thickness:
        return None
    # Tall letters at one end tilt the kernel of a level line a little.
    slope *= abs(slope) * (stop - start) > LEAST_RISE * thickness
    ends = np.array([[end, level + slope * (end - middle)] for end in (start, stop)])
    return Band.around(ends @ axes.T, thickness)


def follow(pixels: Points, rectangle: Band, thickest: float) -> Band | None:
    """The thinner of two fits: a wave along the rectangle, and an arc, which may close into a ring."""
    if rectangle.length < 2.4 * rectangle.height and len(pixels) > rectangle.length * rectangle.height * 0.6:
        return None  # a blob
    pixels = pixels[:: 1 + len(pixels) // 1000]
    fits = [fit for fit in (_wave(pixels, rectangle), _arc(pixels)) if fit and fit[1] < thickest]
    if not fits:
        return None
    best = _along(*min(fits, key=lambda fit: fit[1]))
    return best.smoothed(best.turning) if best.length >= 3 * best.height else None  # or it shows no bend


def _wave(pixels: Points, rectangle: Band) -> _Fit | None:
    axes = rotation_matrix(rectangle.angle)
    along, across = (pixels @ axes).T
    if not (middle := _middle(along, across, 1.0)):
        return None
    steps = np.linspace(along.min(), along.max(), CURVE_POINTS)
    offsets = (across - middle(along)) / np.hypot(1, middle.deriv()(along))
    return np.column_stack([steps, middle(steps)]) @ axes.T, _thickness(offsets)


def _arc(pixels: Points) -> _Fit | None:
    hub = circle_centre(pixels)
    angle, radius = _polar(pixels - hub)
    if radius.mean() < 4 * radius.std() or not (middle := _middle(angle, radius, radius.mean())):
        return None
    steps = np.linspace(angle.min(), angle.max(), CURVE_POINTS)
    return hub + middle(steps)[:, None] * _directions(steps), _thickness(radius - middle(angle))


def edge_guides(pixels: Points, rectangle: Band) -> Iterator[Band]:
    """An arc along each long side of the kernel that bulges.

    A detector that learned from boxes marks curved text with a fat kernel on the inside of the curve.
    Only the kernel's outer edge then follows the text.
    """
    axes = rotation_matrix(rectangle.angle)
    along, across = (pixels @ axes).T
    column = ((along - along.min()) / (np.ptp(along) + 1e-6) * EDGE_POINTS).astype(int)
    centres = along.min() + (np.arange(EDGE_POINTS) + 0.5) / EDGE_POINTS * np.ptp(along)
    counts = np.bincount(column, minlength=EDGE_POINTS)
    if rectangle.length < max(EDGE_POINTS, 1.2 * rectangle.height) or not counts.all():
        return
    thickness = float(np.median(counts)) * EDGE_POINTS / rectangle.length
    for side in (-1, 1):
        reach = np.full(EDGE_POINTS, -np.inf)
        np.maximum.at(reach, column, side * across)
        edge = (np.column_stack([centres, side * reach]) @ axes.T)[1:-1]
        bow = np.polyfit(np.linspace(-1, 1, len(edge)), reach[1:-1], 2)[0]
        if -bow < max(MIN_BOW * thickness, 2):
            continue
        hub = circle_centre(edge)
        distances = np.hypot(*(edge - hub).T)
        radius = float(distances.mean())
        near = pixels[np.hypot(*(pixels - hub).T) > radius / 2]
        if distances.std() > MAX_ROUGHNESS * -bow or len(near) == 0:
            continue
        angle, _ = _polar(near - hub)
        spare = min(ONWARDS * thickness / radius, (math.tau - np.ptp(angle)) / 2)
        steps = _directions(np.linspace(angle.min() - spare, angle.max() + spare, CURVE_POINTS))
        inner = max(radius - INWARDS * thickness, 0.4 * radius)
        yield Band(hub + (radius + OUTWARDS * thickness) * steps, hub + inner * steps)


def _polar(offsets: Points) -> tuple[Array, Array]:
    """Angles that start after the widest gap, and radii. A closed ring is opened at the bottom."""
    radius, angle = np.hypot(*offsets.T), np.arctan2(offsets[:, 1], offsets[:, 0])
    ordered = np.sort(angle)
    gaps = np.diff(ordered, append=ordered[0] + math.tau)
    closed = gaps.max() < math.radians(2)
    start = math.pi / 2 if closed else ordered[gaps.argmax()] + gaps.max() / 2
    return (angle - start) % math.tau + start, radius


def _directions(angles: Array) -> Points:
    return np.column_stack([np.cos(angles), np.sin(angles)])


def _middle(along: Array, across: Array, pixels_per_step: float) -> Polynomial | None:
    """The centre line, as flexible as the kernel is slender."""
    length = np.ptp(along) * pixels_per_step
    if length < 12 or len(along) < 24:
        return None
    middle = Polynomial.fit(along, across, 2)
    slenderness = length / _thickness(across - middle(along))
    degree = min(2 + int(slenderness / 10), 6)
    return middle if degree == 2 else Polynomial.fit(along, across, degree)


def _thickness(offsets: Array) -> float:
    return max(math.sqrt(12) * float(offsets.std()), 1.0)  # of an evenly filled strip


def _along(centre: Points, thickness: float) -> Band:
    distance = np.concatenate([[0], np.hypot(*np.diff(centre, axis=0).T).cumsum()])
    even = np.linspace(0, distance[-1], CURVE_POINTS)
    centre = np.column_stack([np.interp(even, distance, axis) for axis in centre.T])
    return Band.around(centre, thickness)
