"""Tells a labelled polygon's top side from its bottom side."""

import numpy as np

from ocrcli.arrays import Points
from ocrcli.geometry.band import Band

SIDE_POINTS = 17


def band_of(polygon: Points) -> Band:
    """The polygon starts at the text's top left, and runs either way round."""
    if len(polygon) > 4 and (polygon[0] == polygon[-1]).all():  # closed by repeating its start
        polygon = polygon[:-1]
    x, y = polygon.T
    if x @ np.roll(y, -1) < y @ np.roll(x, -1):
        polygon = np.roll(polygon[::-1], 1, axis=0)
    if len(polygon) <= 4:
        return Band(polygon[:2], polygon[:-3:-1])
    # The sides may differ in their number of points. The right split gives the thinnest band.
    splits = (Band(_even(polygon[:at]), _even(polygon[: at - 1 : -1])) for at in range(2, len(polygon) - 1))
    return min(splits, key=lambda band: band.height)


def _even(side: Points) -> Points:
    """Resamples the side at equal steps of its length."""
    distance = np.concatenate([[0], np.hypot(*np.diff(side, axis=0).T).cumsum()])
    steps = np.linspace(0, distance[-1], SIDE_POINTS)
    return np.column_stack([np.interp(steps, distance, axis) for axis in side.T])
