"""The page network's further maps, which tell of each line its direction, its height and its background."""

import cmath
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
    middle = band.at(np.linspace(0, 1, points), np.full(points, 0.5))
    x, y = (middle[1::2] / CELL).astype(int).T
    rightwards, downwards, octaves, paper = maps[
        :, y.clip(0, maps.shape[1] - 1), x.clip(0, maps.shape[2] - 1)
    ]
    ways = rightwards + 1j * downwards
    if band.curved:  # Each is taken as if the line were straight, or those round a ring would cancel.
        ways = ways * np.exp(-1j * np.angle(np.diff(middle[::2] @ (1, 1j)))) * cmath.rect(1, band.angle)
    height = USUAL_HEIGHT * 2 ** float(octaves.mean().clip(-4, 6))
    return Traits(complex(ways.mean()), height, (1 + math.tanh(paper.mean() / 2)) / 2)
