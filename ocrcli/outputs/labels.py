"""Places labels where they cover neither writing nor each other."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import shapely
from PIL import ImageDraw

from ocrcli.geometry.polygons import bounds, shape
from ocrcli.outputs.fonts import with_fonts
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
        return sum(font.getlength(piece) for piece, font in with_fonts(self.text, self.size)) + 2 * PADDING

    @property
    def height(self) -> int:
        return math.ceil(1.3 * self.size)

    def draw(self, canvas: ImageDraw.ImageDraw, ink: str, ground: str | None = None) -> None:
        if ground:
            canvas.rectangle((self.x, self.y, self.x + self.width, self.y + self.height), ground)
        x = self.x + PADDING
        for piece, font in with_fonts(self.text, self.size):
            canvas.text((x, self.y + self.size), piece, ink, font, anchor="ls")
            x += font.getlength(piece)


def beside(
    labels: Sequence[Label], polygons: Sequence[Polygon], width: int, height: int
) -> list[Label] | None:
    """Each label next to its polygon, or None if one of them finds no free place."""
    outlines = [shape(polygon) for polygon in polygons]
    writing = shapely.STRtree(outlines)
    placed: list[Label] = []
    taken: list[shapely.Geometry] = []
    for label, polygon, outline in zip(labels, polygons, outlines, strict=True):
        left, top, right, bottom = bounds(polygon)
        w, h, gap = label.width, label.height, 3
        centred = min(max((left + right - w) / 2, 0), width - w)
        level = (top + bottom - h) / 2
        places = [(x, y) for x in (centred, left, right - w) for y in (top - h - gap, bottom + gap)]
        places += [(right + gap, level), (left - w - gap, level), (centred, level)]
        for x, y in places:
            box = shapely.box(x, y, x + w, y + h)
            inside = x >= 0 and y >= 0 and x + w <= width and y + h <= height
            free = not writing.query(box, "intersects").size and not shapely.intersects(box, taken).any()
            if inside and free and box.distance(outline) < h:
                placed.append(Label(label.text, label.size, x, y))
                taken.append(box)
                break
        else:
            return None
    return placed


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
