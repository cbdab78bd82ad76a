"""Each instance's features. CoordConv runs only on the windows that instances sample."""

from collections.abc import Iterator, Sequence

import numpy as np

from ocrcli.arrays import Array
from ocrcli.engines import Network
from ocrcli.geometry.bezier import bernstein
from ocrcli.geometry.tiles import merged_boxes

LEVEL_HEIGHTS = (96, 192)  # text at least this high is pooled from the next coarser level
REACH = 4  # cells that CoordConv's four 3 x 3 convolutions see to each side
GRID = 4  # windows start and end at multiples of this, so their shapes recur
AT_ONCE = 16


def pool_levels(curves: Array) -> Array:
    """0, 1 or 2: from the finest level, which is P2 in the paper."""
    heights: Array = np.hypot(*(curves[:, 0] - curves[:, 7]).T)
    return np.digitize(heights, LEVEL_HEIGHTS)


def coordinates(rows: int, columns: int) -> Array:
    """(1, 2, rows, columns): x and y from -1 to 1."""
    grid = np.meshgrid(np.linspace(-1, 1, columns), np.linspace(-1, 1, rows))
    return np.stack(grid, dtype=np.float32)[None]


def pooled_groups(
    coordconv: Network, align: Network, maps: Sequence[Array], curves: Array, finest_stride: int = 4
) -> Iterator[tuple[Array, Array]]:
    """Indices of a few curves, and their (K, C, H, W) features, until all are done."""
    levels = pool_levels(curves)
    for level in np.unique(levels):
        features, members = maps[level], np.flatnonzero(levels == level)
        rows, columns = features.shape[2:]
        cells = curves[members] / (finest_stride << level)
        place = coordinates(rows, columns)
        boxes = _boxes(cells, np.array([columns, rows]))
        for left, top, right, bottom in merged_boxes(boxes):
            window = np.s_[..., top:bottom, left:right]
            (located,) = coordconv(features[window], place[window])
            is_inside = (boxes[:, :2] >= (left, top)) & (boxes[:, 2:] <= (right, bottom))
            inside = np.flatnonzero(is_inside.all(axis=1))
            for first in range(0, len(inside), AT_ONCE):
                group = inside[first : first + AT_ONCE]
                yield members[group], align(located, (cells[group] - (left, top)).astype(np.float32))[0]


def _boxes(cells: Array, size: Array) -> Array:
    """(K, 4): the cells that decide each instance's samples. One off the map keeps a strip of its edge."""
    weights = bernstein(np.linspace(0, 1, 129))
    points = np.concatenate([weights @ cells[:, :4], weights @ cells[:, 4:]], axis=1)
    low = np.floor(points.min(axis=1) - 0.6).clip(0, size - 1) - REACH
    high = np.floor(points.max(axis=1) - 0.4).clip(0, size - 1) + 2 + REACH
    snapped = np.floor(low / GRID) * GRID, np.ceil(high / GRID) * GRID
    return np.hstack([corner.clip(0, size) for corner in snapped]).astype(int)
