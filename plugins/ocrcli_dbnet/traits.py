"""The page network's further maps, which tell of each line its direction, its height and its background."""

import cmath
import math
from dataclasses import replace

import numpy as np

from ocrcli.arrays import Array
from ocrcli.plugin import Detection

#: The way that the text runs as a vector, which is short where the network is unsure; the text's height in
#: octaves above `USUAL_HEIGHT`; and the logit of its being on paper or on a screen.
TRAITS = ("rightwards", "downwards", "octaves", "paper")
CELL = 8  # pixels a side of each cell of the maps
USUAL_HEIGHT = 16  # pixels


def with_traits(item: Detection, maps: Array) -> Detection:
    """`maps` are (4, H/8, W/8). Each is averaged along the middle of the line."""
    band, count = item.band, int(item.band.length / CELL) + 1
    middle = band.at(np.linspace(0, 1, 2 * count + 1), np.full(2 * count + 1, 0.5))
    x, y = (middle[1::2] / CELL).astype(int).T
    rightwards, downwards, octaves, paper = maps[
        :, y.clip(0, maps.shape[1] - 1), x.clip(0, maps.shape[2] - 1)
    ]
    ways = rightwards + 1j * downwards
    if band.curved:  # each is taken as if the line were straight, or those round a ring would cancel
        steps = np.diff(middle[::2] @ (1, 1j))
        ways = ways * np.conj(steps) / np.abs(steps).clip(1e-6) * cmath.rect(1, band.angle)
    elif (share := HEIGHT_SHARE) and abs(
        ways.mean().real * math.cos(band.angle) + ways.mean().imag * math.sin(band.angle)
    ) > 0.3:
        band = band.grown(
            0,
            share
            * (
                np.clip(USUAL_HEIGHT * 2 ** float(octaves.mean()), 0.7 * band.height, 1.4 * band.height)
                - band.height
            )
            / 2,
        )
    on_paper = (1 + math.tanh(paper.mean() / 2)) / 2
    return replace(item, band=band, direction=complex(ways.mean()), paper=on_paper)


HEIGHT_SHARE = 0.0
