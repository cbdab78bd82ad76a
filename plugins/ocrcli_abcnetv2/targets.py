"""What each cell of each level should predict."""

import numpy as np

from ocrcli.arrays import Array
from ocrcli.geometry import bezier
from ocrcli.geometry.band import Band
from ocrcli_abcnetv2.instances import FINEST_STRIDE

RADIUS = 1.5  # in strides from a box's centre
FINEST_REACH = 64  # the largest distance to a side that P3 takes; it doubles with each level
BACKGROUND, IGNORED = -1, -2


def curve_of(band: Band) -> Array:
    """(8, 2) control points. A side's points are evenly spaced, so u is their share of its length."""
    if not band.curved:
        thirds = np.linspace(0, 1, 4)[:, None]
        return np.vstack([a + thirds * (b - a) for a, b in (band.top, band.bottom[::-1])])
    return np.vstack([bezier.fit(band.top), bezier.fit(band.bottom[::-1])])


def cells(height: int, width: int, levels: int) -> tuple[Array, Array]:
    """Every cell's centre (N, 2) and stride (N,), level by level and row by row."""
    grids = [
        np.mgrid[:height:stride, :width:stride][::-1].reshape(2, -1).T + stride / 2
        for stride in FINEST_STRIDE << np.arange(levels)
    ]
    return np.vstack(grids), np.repeat(FINEST_STRIDE << np.arange(levels), [len(grid) for grid in grids])


def assign(centres: Array, strides: Array, boxes: Array, ignored: Array) -> Array:
    """For each cell the index of its box, or BACKGROUND, or IGNORED. `boxes` is (K, 2, 2)."""
    if not len(boxes):
        return np.full(len(centres), BACKGROUND)
    x, y = centres.T[:, :, None]
    (left, top), (right, bottom) = boxes.transpose(1, 2, 0)
    distances = np.stack([x - left, y - top, right - x, bottom - y])  # (4, N, K)
    inside, farthest = distances.min(axis=0) > 0, distances.max(axis=0)
    off_centre = np.maximum(abs(x - (left + right) / 2), abs(y - (top + bottom) / 2))
    reach = (strides * FINEST_REACH / FINEST_STRIDE)[:, None]
    low = np.where(reach == FINEST_REACH, 0, reach / 2)
    high = np.where(reach == reach.max(), np.inf, reach)
    fits = (
        inside & ~ignored & (off_centre < RADIUS * strides[:, None]) & (low <= farthest) & (farthest <= high)
    )
    smallest = np.where(fits, (right - left) * (bottom - top), np.inf).argmin(axis=1)
    return np.where(fits.any(axis=1), smallest, np.where((inside & ignored).any(axis=1), IGNORED, BACKGROUND))


def cell_targets(
    height: int, width: int, levels: int, boxes: Array, curves: Array, ignored: Array
) -> tuple[Array, Array]:
    """Each cell's owner (N,), and for the positive ones the box and curve (P, 20) as the head gives them."""
    centres, strides = cells(height, width, levels)
    owners = assign(centres, strides, boxes, ignored)
    positive = owners >= 0
    own, centres = owners[positive], centres[positive, None]
    offsets = np.concatenate([(boxes[own] - centres) * [[-1], [1]], curves[own] - centres], axis=1)
    return owners, (offsets.reshape(-1, 20) / strides[positive, None]).astype(np.float32)
