"""The page's own coordinates: turned, flattened and mirrored if need be, so that lines run rightwards."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain, pairwise
from statistics import median
from typing import Self

import numpy as np

from ocrcli.arrays import Array, Points
from ocrcli.geometry.polygons import as_polygon, corners, rotation_matrix
from ocrcli.layout.bends import Bend, Segment
from ocrcli.layout.runs import Stroke, TextRun, flush_chains
from ocrcli.results import Polygon, Region

LINE_ASPECT = 4  # a shorter region does not show its slope well
MIN_LINES = 6  # fewer lines don't show a page's shape
MIN_MARGIN_LINES = 6
MIN_MARGIN_PAIRS = 12  # of lines, whose ends show how the margins lean
LINE_ERROR_HEIGHTS = 0.15  # by which the end of a line's outline is usually off
LINE_DEGREES, MARGIN_DEGREES = (
    (4, 3),
    (3, 1),
)  # of the polynomials that level lines and that set margins upright


@dataclass(frozen=True, slots=True, eq=False)
class Frame:
    matrix: Array  # (2, 2), from the picture's pixels
    mirrored: bool
    bends: tuple[Bend, ...] = ()

    @classmethod
    def turned(cls, angle: float, mirrored: bool) -> Self:
        return cls(np.diag([-1.0 if mirrored else 1, 1]) @ rotation_matrix(angle).T, mirrored)

    def bent(self, *bends: Bend | None) -> Self:
        more = tuple(filter(None, bends))
        return replace(self, bends=self.bends + more) if more else self

    def flattened(self, strokes: Sequence[Stroke]) -> Self:
        """The frame in which these lines are level and straight, and their margins are upright."""
        lines = [each for each in strokes if each.length > LINE_ASPECT * each.height]
        if len(lines) < MIN_LINES:
            return self
        error = LINE_ERROR_HEIGHTS * median(each.height for each in lines)
        level = Bend.fitted(
            [pair for each in lines for pair in pairwise(each.centre)], 1, LINE_DEGREES, error
        )
        margins: list[Segment] = []
        for end in (0, -1):
            points = np.array([each.centre[end] for each in lines])
            edge = as_polygon(level.applied(points) if level else points)
            for own in flush_chains(edge, [each.height for each in lines]):
                if len(own) >= MIN_MARGIN_LINES:
                    margins += [(edge[a], edge[b]) for a, b in zip(own, own[len(own) // 2 :], strict=False)]
        # Ragged lines may form one leaning margin by chance.
        upright = Bend.fitted(margins, 0, MARGIN_DEGREES, error) if len(margins) >= MIN_MARGIN_PAIRS else None
        return self.bent(level, upright)

    def points(self, polygon: Sequence[Sequence[float]] | Points) -> Points:
        points: Points = np.array(polygon, float) @ self.matrix.T
        for bend in self.bends:
            points = bend.applied(points)
        return points

    def in_picture(self, points: Points) -> Points:
        for bend in reversed(self.bends):
            points = bend.undone(points)
        return points @ self.matrix

    def outlines(self, boxes: Sequence[Sequence[float]] | Array) -> list[Polygon]:
        """Boxes in the picture's pixels, each clockwise from its top left as the text stands."""
        order = [2, 1, 0, 1, 0, 3, 2, 3] if self.mirrored else [0, 1, 2, 1, 2, 3, 0, 3]
        points = self.in_picture(np.array(boxes, float)[:, order].reshape(-1, 2))
        return list(map(as_polygon, points.reshape(-1, 4, 2)))

    def boxes(self, polygons: Sequence[Polygon]) -> Array:
        """The left, top, right and bottom of each."""
        points = self.points(list(chain.from_iterable(polygons)))
        starts = [0, *accumulate(map(len, polygons[:-1]))]
        return np.hstack([np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)])

    def strokes(self, regions: Sequence[Region]) -> list[Stroke]:
        outlines = list(map(_sides, regions))
        points = iter(self.points(list(chain.from_iterable(outlines))).tolist())
        strokes = []
        for region, outline in zip(regions, outlines, strict=True):
            own = [next(points) for _ in outline]
            rungs = list(zip(own[: len(own) // 2], reversed(own), strict=False))
            centre = [((x0 + x1) / 2, (y0 + y1) / 2) for (x0, y0), (x1, y1) in rungs]
            height = max(sum(math.dist(*rung) for rung in rungs) / len(rungs), 1)
            strokes.append(Stroke(centre[::-1] if self.mirrored else centre, height, region.text or ""))
        return strokes

    def words(self, regions: Sequence[Region]) -> list[list[TextRun]]:
        """Each region's words in the order of its text, each with its own box."""
        words = [region.as_words() for region in regions]
        boxes: Iterator[list[float]] = iter(self.boxes([w.polygon for own in words for w in own]).tolist())
        return [[TextRun((n,), word.text, *next(boxes)) for word in own] for n, own in enumerate(words)]


def _sides(region: Region) -> Polygon:
    """Its outline with as many points on both sides, starting where its text starts."""
    if region.vertical:
        return as_polygon(np.roll(corners(region.polygon), -1, axis=0))
    return as_polygon(corners(region.polygon)) if len(region.polygon) % 2 else region.polygon
