"""A picture with its text marked: what every network learns from."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ocrcli.arrays import Array, Pixels
from ocrcli.geometry.band import Band


@dataclass(frozen=True, slots=True)
class Mark:
    band: Band
    text: str | None  # None: to be found, but not to be read
    ignore: bool = False  # neither text nor ground
    caseless: bool = False  # the label is in capitals, whatever the picture shows

    def moved(self, matrix: Array) -> Self:
        sides = (side @ matrix[:, :2].T + matrix[:, 2] for side in (self.band.top, self.band.bottom))
        return replace(self, band=Band(*sides))

    def is_within(self, width: int, height: int) -> bool:
        """A label's margin may stick out."""
        points, slack = np.vstack([self.band.top, self.band.bottom]), 0.15 * self.band.height
        return bool((points >= -slack).all() and (points <= (width + slack, height + slack)).all())


@dataclass(frozen=True, slots=True, eq=False)
class Scene:
    pixels: Pixels
    marks: list[Mark]
    on_paper: bool = False  # or on a screen; else it is a photo of a scene
