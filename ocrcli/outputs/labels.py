"""Places labels where they cover neither writing nor each other."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import shapely
from PIL import Image, ImageDraw

from ocrcli.geometry.polygons import bounds, shape
from ocrcli.outputs.fonts import set_in_type
from ocrcli.results import Polygon

PADDING = 2


@dataclass(frozen=True, slots=True)
class Label:
    text: str
    size: int
    x: float = 0
    y: float = 0

    @property
    def width(self) -> float:
        return set_in_type(self.text).width * self.size + 2 * PADDING

    @property
    def height(self) -> int:
        return math.ceil(1.3 * self.size)

    @property
    def outline(self) -> shapely.Geometry:
        return shapely.box(self.x, self.y, self.x + self.width, self.y + self.height)

    def draw(self, canvas: ImageDraw.ImageDraw, ink: str, background: str | None = None) -> None:
        if background:
            canvas.rectangle((self.x, self.y, self.x + self.width, self.y + self.height), background)
        cover, left, top = set_in_type(self.text).ink(self.size)
        if cover.size:
            corner = round(self.x) + PADDING + left, round(self.y) + self.size + top
            canvas.bitmap(corner, Image.fromarray(cover), ink)


def beside(labels: Sequence[Label], polygons: Sequence[Polygon], width: int, height: int) -> Iterator[Label]:
    """Each label next to its polygon, where it covers least."""
    outlines = [shape(polygon) for polygon in polygons]
    writing = shapely.STRtree(outlines)
    taken: list[shapely.Geometry] = []
    for label, polygon, outline in zip(labels, polygons, outlines, strict=True):
        left, top, right, bottom = bounds(polygon)
        w, h, gap = label.width, label.height, 3
        centred, level = (left + right - w) / 2, (top + bottom - h) / 2
        wanted = [(x, y) for x in (centred, left, right - w) for y in (top - h - gap, bottom + gap)]
        wanted += [(right + gap, level), (left - w - gap, level), (centred, level)]
        places = np.maximum(np.minimum(wanted, (width - w, height - h)), 0)
        boxes = shapely.box(*places.T, *(places + np.array([w, h])).T)
        reach = shapely.envelope(shapely.GeometryCollection(list(boxes)))
        others = [each for each, near in zip(taken, shapely.intersects(reach, taken), strict=True) if near]
        # Covering a label loses its text, so that counts double.
        covered = [*writing.geometries[writing.query(reach)], *others, *others]
        costs = shapely.area(shapely.intersection(boxes[:, None], covered)).sum(axis=1)
        costs += w * h / 2 * (shapely.distance(boxes, outline) >= h)
        best = int(costs.argmin())
        taken.append(boxes[best])
        yield Label(label.text, label.size, *places[best].tolist())


def covered_share(labels: Sequence[Label], polygons: Sequence[Polygon]) -> float:
    """How much of the writing the placed labels hide."""
    writing = shapely.union_all([shape(polygon) for polygon in polygons])
    hidden = writing.intersection(shapely.union_all([label.outline for label in labels]))
    return float(hidden.area / max(writing.area, 1))


def on_sheet(labels: Sequence[Label], polygons: Sequence[Polygon]) -> list[Label]:
    """On a blank copy of the page: each label where its text is, moved right or down until it is clear."""
    placed: list[Label] = []
    taken: list[tuple[float, float, float, float]] = []
    for label, polygon in zip(labels, polygons, strict=True):
        left, top, _, bottom = bounds(polygon)
        middle = polygon[len(polygon) // 4][1] + label.height / 2 if len(polygon) > 8 else (top + bottom) / 2
        x, y, w, h = left, max(middle - label.height / 2, 0), label.width, label.height
        while hit := next(
            (b for b in taken if b[0] < x + w and x < b[2] and b[1] < y + h and y < b[3]), None
        ):
            x, y = (hit[2], y) if hit[2] - left < hit[3] - y else (x, hit[3])
        placed.append(Label(label.text, label.size, x, y))
        taken.append((x, y, x + w, y + h))
    return placed
