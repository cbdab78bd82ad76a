"""A line of text as the strip between its top and its bottom, and how to straighten it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np
from numpy.typing import ArrayLike

from ocrcli.arrays import Array, Pixels, Points
from ocrcli.geometry import bezier
from ocrcli.geometry.canvas import resized

CURVE_POINTS = 49  # on each side of a curved band
OUTLINE_STEP = math.radians(12)  # a curved outline gets a vertex for each such turn


@dataclass(frozen=True, eq=False)
class Band:
    """Both sides run in reading direction, with matching points at even steps. A straight band has two.

    Nearly all bands are straight, and for so few points plain arithmetic is several times as fast as NumPy.
    """

    top: Points
    bottom: Points

    @classmethod
    def around(cls, centre: Points, thickness: float | Array) -> Self:
        if len(centre) == 2 and isinstance(thickness, float):
            (x0, y0), (x1, y1) = centre.tolist()
            half = np.array([y0 - y1, x1 - x0]) * (thickness / 2 / max(math.hypot(x1 - x0, y1 - y0), 1e-9))
            return cls(centre - half, centre + half)
        along = centre[1:] - centre[:1] if len(centre) == 2 else np.gradient(centre, axis=0, edge_order=2)
        down = _unit(along)[:, ::-1] * (-1, 1) * np.reshape(thickness, (-1, 1)) / 2
        return cls(centre - down, centre + down)

    @classmethod
    def over(cls, image: Array) -> Self:
        """The whole picture, read from left to right."""
        height, width = image.shape[:2]
        return cls(np.array([[0.0, 0], [width, 0]]), np.array([[0.0, height], [width, height]]))

    @classmethod
    def within(cls, outline: ArrayLike) -> Self:
        """The band that has this outline, as the method `outline` gives it."""
        points = np.asarray(outline)
        half = len(points) // 2
        return cls(points[:half], points[::-1][:half])

    @property
    def curved(self) -> bool:
        return len(self.top) > 2

    @cached_property
    def centre(self) -> Points:
        return np.add(self.top, self.bottom) / 2

    @cached_property
    def length(self) -> float:
        if not self.curved:
            return math.dist(*self.centre.tolist())
        return float(np.hypot(*np.diff(self.centre, axis=0).T).sum())

    @cached_property
    def height(self) -> float:
        if not self.curved:
            return sum(map(math.dist, self.top.tolist(), self.bottom.tolist())) / 2
        return float(np.hypot(*(self.bottom - self.top).T).mean())

    @cached_property
    def angle(self) -> float:
        """Radians clockwise from the x axis to the line from start to end."""
        x, y = (self.centre[-1] - self.centre[0]).tolist()
        return math.atan2(y, x)

    @cached_property
    def turning(self) -> float:
        """Radians through which the line bends, left and right added up."""
        if not self.curved:
            return 0
        x, y = np.diff(self.centre, axis=0).T
        return float(np.abs(np.diff(np.unwrap(np.arctan2(y, x)))).sum())

    def scaled(self, factor: ArrayLike, offset: ArrayLike = 0) -> Self:
        return type(self)(*(np.add(np.multiply(side, factor), offset) for side in (self.top, self.bottom)))

    def flipped(self) -> Self:
        """The same strip, read from its other end."""
        return type(self)(self.bottom[::-1], self.top[::-1])

    def facing(self, direction: float) -> Self:
        """Flipped if that brings its angle nearer to `direction`."""
        return self if math.cos(self.angle - direction) >= 0 else self.flipped()

    def quarter_turned(self) -> Self:
        """The same quadrilateral, read from its top side to its bottom side."""
        return type(self)(np.array([self.top[-1], self.bottom[-1]]), np.array([self.top[0], self.bottom[0]]))

    def grown(self, along: float, across: float) -> Self:
        """Longer by `along` at each end, and higher by `across` on each side."""
        down = _unit(self.bottom - self.top) * across
        share = along / self.length
        return type(self)(self.top - down, self.bottom + down).section(-share, 1 + share)

    def with_margins(self, along: float, across: float) -> Self:
        """As `grown`, but in heights of the band."""
        return self.grown(along * self.height, across * self.height)

    def section(self, start: float, stop: float) -> Self:
        """The part between two shares of the length. Past 0 and 1 the ends go on straight."""
        if not self.curved:
            weights = np.array([[1 - start, start], [1 - stop, stop]])
            return type(self)(weights @ self.top, weights @ self.bottom)
        u = np.linspace(start, stop, len(self.top))
        return type(self)(_at(self.top, u), _at(self.bottom, u))

    def embed(self, inner: Self) -> Self:
        """A band given in shares of this one's length and height, in this one's coordinates."""
        u = np.linspace(0, 1, max(len(self.top), len(inner.top)))
        return type(self)(self.at(*_at(inner.top, u).T), self.at(*_at(inner.bottom, u).T))

    def at(self, along: Array, across: Array) -> Points:
        """The points at those shares of the length and the height."""
        top, bottom = _at(self.top, along), _at(self.bottom, along)
        points: Points = top + across[:, None] * (bottom - top)
        return points

    def smoothed(self, turning: float) -> Self:
        """Both sides as Bezier curves, a piece for each quarter turn, which a cubic follows closely."""
        if not self.curved:
            return self
        pieces = min(int(turning / (math.pi / 2)) + 1, 8)
        return type(self)(bezier.smooth(self.top, pieces), bezier.smooth(self.bottom, pieces))

    def outline(self) -> Points:
        """Clockwise from the top left: four points if it hardly bends, else more."""
        if not self.curved:
            return np.concatenate([self.top, self.bottom[::-1]])
        steps = max(1, round(self.turning / OUTLINE_STEP))
        u = np.linspace(0, 1, steps + 1)
        return np.vstack([_at(self.top, u), _at(self.bottom, u[::-1])])

    def straighten(self, image: Pixels, width: int, height: int, *, grey: bool = False) -> Pixels:
        """Sample the strip into a rectangle, as BezierAlign does with features."""
        if width > 4096:  # OpenCV maps at most 32,767 pixels a side
            half = width // 2
            parts = ((0, half / width, half), (half / width, 1, width - half))
            return np.hstack(
                [self.section(a, b).straighten(image, n, height, grey=grey) for a, b, n in parts]
            )
        xs, ys = zip(*self.top.tolist(), *self.bottom.tolist(), strict=True)
        (left, right), (top, bottom) = _window(xs, image.shape[1]), _window(ys, image.shape[0])
        patch = image[top:bottom, left:right]
        patch = cv2.cvtColor(patch, cv2.COLOR_RGB2GRAY) if grey else patch
        if (shrink := 1.25 * height / self.height) < 0.8:  # averaged first, or thin strokes would alias
            patch = resized(patch, *(max(round(side * shrink), 1) for side in (right - left, bottom - top)))
        scale = np.array([patch.shape[1] / (right - left), patch.shape[0] / (bottom - top)])
        offset = scale * (left, top) + 0.5
        return _sampled(patch, self.top * scale - offset, self.bottom * scale - offset, width, height)

    def straighten_grey(self, image: Pixels, width: int, height: int) -> Array:
        return self.straighten(image, width, height, grey=True)


def _window(places: Sequence[float], size: int) -> tuple[int, int]:
    """The pixels that sampling at those places needs: at least one, and all within the picture."""
    start = min(max(math.floor(min(places)) - 2, 0), size - 1)
    return start, min(max(math.ceil(max(places)) + 2, start + 1), size)


def _sampled(patch: Array, top: Points, bottom: Points, width: int, height: int) -> Array:
    down = bottom - top
    if len(top) == 2 and math.dist(*down.tolist()) < 0.05:  # a parallelogram needs no map of every pixel
        (x, y), (along_x, along_y), (down_x, down_y) = top[0].tolist(), top[1] - top[0], down[0].tolist()
        a, b, c, d = along_x / width, down_x / height, along_y / width, down_y / height
        matrix = np.array([[a, b, x + (a + b) / 2], [c, d, y + (c + d) / 2]])
        flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(patch, matrix, (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    u = (np.arange(width) + 0.5) / width
    v = (np.arange(height, dtype=np.float32)[:, None] + 0.5) / height
    start, down = _at(top, u).astype("f4"), _at(down, u).astype("f4")
    columns, rows = (start[:, axis] + v * down[:, axis] for axis in (0, 1))
    return cv2.remap(patch, columns, rows, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)


def _unit(vectors: Points) -> Points:
    unit: Points = vectors / np.maximum(np.hypot(*vectors.T), 1e-9)[:, None]
    return unit


def _at(line: Points, u: Array) -> Points:
    position = u * (len(line) - 1)
    index = np.minimum(np.maximum(position, 0), len(line) - 2).astype(int)
    points: Points = line[index] + (position - index)[:, None] * (line[index + 1] - line[index])
    return points
