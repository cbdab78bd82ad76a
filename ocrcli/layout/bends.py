"""Fits the smooth shift that takes bend and perspective out of a page, along one of its axes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.polynomial.polynomial import polyvander2d

from ocrcli.arrays import Array, Points
from ocrcli.results import Point

Segment = tuple[Point, Point]

MIN_SEGMENTS = 2
MAX_SLOPE = 0.6  # a steeper segment belongs to something else
USUAL_SLOPE = 0.05  # the size that is expected of the simplest term
DECAY = 0.7  # each further degree is expected to be smaller by this factor
MIN_SHIFT_ERRORS = 2.5  # a smaller shift, in errors of measurement, is not worth making
MAX_COST_SHARE = 0.6  # of the segments' misfit, which may be left after the shift
UNDO_STEPS = 12


@dataclass(frozen=True, slots=True, eq=False)
class Bend:
    """A polynomial that is added to one coordinate. It is zero along the page's middle."""

    axis: int  # 1 moves points up and down, and 0 sideways
    low: Points  # the corners of the area that was measured; beyond it the shift stays as at its edge
    high: Points
    degrees: tuple[int, int]  # along the segments, and across them
    weights: Array

    @classmethod
    def fitted(
        cls, segments: Sequence[Segment], axis: int, degrees: tuple[int, int], error: float
    ) -> Self | None:
        """The shift that gives both ends of most segments one coordinate, unless they have it already."""
        ends = np.reshape(segments, (-1, 2, 2))
        steps = ends[:, 1] - ends[:, 0]
        ends = ends[np.abs(steps[:, axis]) < MAX_SLOPE * np.abs(steps[:, 1 - axis])]
        misfit = before = ends[:, 1, axis] - ends[:, 0, axis]
        if np.count_nonzero(np.abs(before) > 1.5 * error) < max(MIN_SEGMENTS, len(ends) / 8):
            return None
        low, high = ends.min(axis=(0, 1)) - 20 * error, ends.max(axis=(0, 1)) + 20 * error
        orders = np.add.outer(np.arange(degrees[0]), np.arange(degrees[1] + 1)).ravel()
        expected = USUAL_SLOPE * (high - low)[1 - axis] / 2 * DECAY**orders
        bend = cls(axis, low, high, degrees, np.zeros(len(orders)))
        terms = bend._terms(ends[:, 1]) - bend._terms(ends[:, 0])
        for tolerance in (8, 4, 2, 2):  # Each round gives less weight to the segments that stray.
            weighted = terms.T / (1 + (misfit / (tolerance * error)) ** 2)
            normal = weighted @ terms + np.diag((error / expected) ** 2)
            bend.weights[:] = np.linalg.solve(normal, -weighted @ before)
            misfit = before + terms @ bend.weights
        cost, former = (np.log1p((each / error) ** 2).sum() for each in (misfit, before))
        is_large = np.ptp(bend._terms(ends.reshape(-1, 2)) @ bend.weights) > MIN_SHIFT_ERRORS * error
        return bend if is_large and cost < MAX_COST_SHARE * former else None

    def applied(self, points: Points) -> Points:
        moved = points.copy()
        moved[:, self.axis] += self._terms(points) @ self.weights
        return moved

    def undone(self, points: Points) -> Points:
        guess = points
        for _ in range(UNDO_STEPS):
            guess = guess - (miss := self.applied(guess) - points)
            if np.abs(miss).max() < 0.1:
                break
        return guess

    def _terms(self, points: Points) -> Array:
        shares = np.clip(2 * (points - self.low) / (self.high - self.low) - 1, -1, 1)
        terms = polyvander2d(shares[:, 1 - self.axis], shares[:, self.axis], self.degrees)
        return np.asarray(terms[:, self.degrees[1] + 1 :])
