"""Bends flat ink, and shows it in perspective."""

from dataclasses import dataclass

import cv2
import numpy as np

from ocrcli.arrays import Array, Points
from ocrcli.geometry.band import Band
from ocrcli.geometry.canvas import resized
from ocrcli.training.synthetic.typeset import Box

SIDE_POINTS = 9


@dataclass(frozen=True, slots=True, eq=False)
class Pose:
    centre: Array  # of the flat ink
    homography: Array  # from the bent ink, centred on the origin, to the picture
    radius: float = 0  # of an arc: over the top if positive, along the bottom if negative
    wave: tuple[float, float, float] = (0, 0, 0)  # amplitude, frequency and phase

    def place(self, points: Points) -> Points:
        x, y = (points - self.centre).T
        y = y + self._rise(x)
        if radius := self.radius:
            x, y = (radius - y) * np.sin(x / radius), radius - (radius - y) * np.cos(x / radius)
        projected = np.column_stack([x, y, np.ones_like(x)]) @ self.homography.T
        placed: Points = projected[:, :2] / projected[:, 2:]
        return placed

    def band(self, box: Box) -> Band:
        count = SIDE_POINTS if self.radius or self.wave[0] else 2
        x = np.tile(np.linspace(box.left, box.right, count), 2)
        points = self.place(np.column_stack([x, np.repeat([box.top, box.bottom], count)]))
        return Band(points[:count], points[count:])

    def draw(self, ink: Array, low: Array, high: Array) -> Array:
        """The ink as it shows between two corners of the picture."""
        size = np.array(ink.shape[::-1])
        shrink = np.minimum(1.2 * np.hypot(*self.homography[:2, :2]), 1)  # averaged first, against aliasing
        small = resized(ink, *np.ceil(size * shrink).astype(int))
        across, down = (np.arange(a, b, dtype=np.float32) + 0.5 for a, b in zip(low, high, strict=True))
        inverse = np.linalg.inv(self.homography).tolist()
        x, y, depth = (a * across + (b * down + c)[:, None] for a, b, c in inverse)
        x, y = x / depth, y / depth
        if radius := self.radius:
            x, inwards = x / radius, 1 - y / radius
            x, y = radius * np.arctan2(x, inwards), radius * (1 - cv2.magnitude(x, inwards))
        y = y - self._rise(x)
        factors = (small.shape[::-1] / size).tolist()
        maps = ((v + c) * f - 0.5 for v, c, f in zip((x, y), self.centre.tolist(), factors, strict=True))
        return cv2.remap(small, next(maps), next(maps), cv2.INTER_LINEAR)

    def _rise(self, x: Array) -> Array | float:
        amplitude, frequency, phase = self.wave
        return amplitude * np.sin(frequency * x + phase) if amplitude else 0
