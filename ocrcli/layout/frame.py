"""The page's own coordinates: turned, and mirrored if need be, so that lines run rightwards and downwards."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from ocrcli.arrays import Array, Points
from ocrcli.geometry.band import Band
from ocrcli.geometry.polygons import as_polygon, corners, rotation_matrix
from ocrcli.layout.runs import Stroke, TextRun
from ocrcli.results import Polygon, Region


@dataclass(frozen=True, slots=True, eq=False)
class Frame:
    matrix: Array  # (3, 3), from the picture's pixels
    mirrored: bool

    @classmethod
    def turned(cls, angle: float, mirrored: bool) -> Self:
        matrix = np.eye(3)
        matrix[:2, :2] = rotation_matrix(angle).T
        return cls(np.diag([-1.0 if mirrored else 1, 1, 1]) @ matrix, mirrored)

    def corrected(self, homography: Array) -> Self:
        return type(self)(homography @ self.matrix, self.mirrored)

    def points(self, polygon: Polygon | Points) -> Points:
        return _projected(polygon, self.matrix)

    def outline(self, left: float, top: float, right: float, bottom: float) -> Polygon:
        """A box in the picture's pixels, clockwise from its top left as the text stands."""
        left, right = (right, left) if self.mirrored else (left, right)
        box = (left, top), (right, top), (right, bottom), (left, bottom)
        return as_polygon(_projected(box, np.linalg.inv(self.matrix)))

    def stroke(self, region: Region) -> Stroke:
        points = np.array(region.polygon, float)
        if region.vertical:
            points = np.roll(corners(region.polygon), -1, axis=0)
        elif len(points) % 2:
            points = corners(region.polygon)
        band = Band.within(self.points(points))
        return Stroke(
            band.centre[::-1] if self.mirrored else band.centre, max(band.height, 1.0), region.text or ""
        )

    def words(self, index: int, region: Region) -> list[TextRun]:
        """The region's words in the order of its text, each with its own box."""
        words = region.as_words()
        points = self.points(tuple(point for word in words for point in word.polygon))
        starts = np.cumsum([0, *(len(word.polygon) for word in words[:-1])])
        boxes = np.hstack([np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)])
        return [TextRun((index,), word.text, *box) for word, box in zip(words, boxes.tolist(), strict=True)]


def _projected(points: Polygon | Points, matrix: Array) -> Points:
    return np.asarray(cv2.perspectiveTransform(np.array([points], float), matrix)[0], float)
