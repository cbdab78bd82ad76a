"""The page network's further maps, which tell of each line its direction, its height and its background."""

import math
from dataclasses import dataclass

import numpy as np

from ocrcli.arrays import Array
from ocrcli.geometry.band import Band

#: The way that the text runs as a vector, which is short where the network is unsure; the text's height in
#: octaves above `USUAL_HEIGHT`; and the logit of its being on paper or on a screen.
TRAITS = ("rightwards", "downwards", "octaves", "paper")
CELL = 8  # pixels a side of each cell of the maps
USUAL_HEIGHT = 16  # pixels


@dataclass(frozen=True, slots=True)
class Traits:
    direction: complex
    height: float
    paper: float  # a probability


def traits_along(band: Band, maps: Array) -> Traits:
    """`maps` are (4, H/8, W/8). Each is averaged along the middle of the band."""
    points = 2 * int(band.length / CELL) + 3
    knots = np.arange(len(band.centre)) * ((points - 1) / (len(band.centre) - 1))
    middle = np.interp(np.arange(points), knots, band.centre @ (1, 1j))
    cells = middle[1::2] / CELL
    places = np.ravel_multi_index((cells.imag.astype(int), cells.real.astype(int)), maps.shape[1:], "clip")
    seen = maps.reshape(len(TRAITS), -1)[:, places]
    rightwards, downwards, octaves, paper = (seen.sum(axis=1) / len(places)).tolist()
    way = complex(rightwards, downwards)
    if band.curved:  # Each is taken as if the line were straight, or those round a ring would cancel.
        turns = np.exp(1j * (band.angle - np.angle(np.diff(middle[::2]))))
        way = complex(((seen[0] + 1j * seen[1]) * turns).mean())
    return Traits(way, USUAL_HEIGHT * 2 ** min(max(octaves, -4), 6), (1 + math.tanh(paper / 2)) / 2)
