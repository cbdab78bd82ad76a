"""Cubic Bezier curves: evaluation and least-squares fitting."""

from functools import lru_cache

import numpy as np

from ocrcli.arrays import Array, Points


def bernstein(u: Array) -> Array:
    """(N,) positions from 0 to 1 -> (N, 4) weights of the control points."""
    return np.stack([(1 - u) ** 3, 3 * u * (1 - u) ** 2, 3 * u**2 * (1 - u), u**3], axis=-1)


def trace(controls: Points, count: int) -> Points:
    """`count` points of the curve, evenly spaced in its parameter, both ends included."""
    return _even_weights(count) @ controls


@lru_cache(maxsize=16)
def _even_weights(count: int) -> Array:
    return bernstein(np.linspace(0, 1, count))


def fit(points: Points) -> Points:
    """The curve with the same ends that passes closest to points taken at even parameter steps."""
    weights = bernstein(np.linspace(0, 1, len(points)))
    ends = points[[0, -1]]
    inner = np.linalg.lstsq(weights[:, 1:3], points - weights[:, [0, 3]] @ ends, rcond=None)[0]
    return np.vstack([ends[0], inner, ends[1]])


def smooth(points: Points, pieces: int) -> Points:
    """Each point moved onto a chain of `pieces` curves fitted through them all."""
    smoothed = points.copy()
    joints = np.linspace(0, len(points) - 1, pieces + 1).round().astype(int)
    for start, stop in zip(joints[:-1], joints[1:] + 1, strict=True):
        smoothed[start:stop] = trace(fit(points[start:stop]), stop - start)
    return smoothed
