"""The page network's further maps, which tell of each line its direction, its height and its background."""

import numpy as np

from ocrcli.arrays import Array
from ocrcli.geometry.band import Band

#: The way that the text runs as a vector, which is short where the network is unsure; the text's height in
#: octaves above `USUAL_HEIGHT`; and the logit of its being on paper or on a screen.
TRAITS = ("rightwards", "downwards", "octaves", "paper")
CELL = 8  # pixels a side of each cell of the maps
USUAL_HEIGHT = 16  # pixels


def traits_along(maps: Array, band: Band) -> Array:
    """The means of `maps` (4, H/8, W/8) along the band's middle."""
    count = int(band.length / CELL) + 1
    x, y = (band.at((np.arange(count) + 0.5) / count, np.full(count, 0.5)) / CELL).astype(int).T
    means: Array = maps[:, y.clip(0, maps.shape[1] - 1), x.clip(0, maps.shape[2] - 1)].mean(axis=1)
    return means
