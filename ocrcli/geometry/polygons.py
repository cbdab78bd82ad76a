"""Measures of result polygons."""

import math
from collections.abc import Callable, Iterable, Sequence

import numpy as np
import shapely

from ocrcli.arrays import Array, Points
from ocrcli.results import Polygon, Region

Box = tuple[float, float, float, float]  # left, top, right, bottom


def as_polygon(points: Points) -> Polygon:
    return tuple((x, y) for x, y in points.tolist())


def bounds(points: Iterable[tuple[float, float]]) -> Box:
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def corners(polygon: Polygon) -> Points:
    """The text's own top left, top right, bottom right and bottom left."""
    half = (len(polygon) + 1) // 2
    return np.array([polygon[0], polygon[half - 1], polygon[half], polygon[-1]])


def extent(polygon: Polygon) -> tuple[float, float]:
    """Width along the top side, and height across it."""
    top = polygon[: (len(polygon) + 1) // 2]
    width = sum(map(math.dist, top, top[1:]))
    return width, (math.dist(top[0], polygon[-1]) + math.dist(top[-1], polygon[len(top)])) / 2


def elongation(polygon: Polygon) -> float:
    """Its longer side over its shorter one: about the length of its text, in letter heights."""
    return max(sides := extent(polygon)) / max(min(sides), 1)


def spanning(words: Sequence[Polygon], line: Polygon) -> Polygon:
    """The quadrilateral from the first to the last of these words, in the direction of `line`'s top side."""
    (x0, y0), (x1, y1) = line[:2]
    places = [(x1 - x0) * word[0][0] + (y1 - y0) * word[0][1] for word in words]
    first, last = words[places.index(min(places))], words[places.index(max(places))]
    return first[0], last[len(last) // 2 - 1], last[len(last) // 2], first[-1]


def heading(polygon: Polygon) -> float:
    """Radians clockwise by which the text is turned."""
    top_left, top_right, bottom_right, bottom_left = corners(polygon)
    x, y = top_right - top_left + bottom_right - bottom_left
    return math.atan2(y, x)


def dominant_angle(angles: Array, weights: Array, period: float) -> float:
    """The angle with the most weight near it, refined by those neighbours. Outliers don't pull it."""
    candidates = angles[np.argsort(-weights, kind="stable")[:64]]
    offsets = (angles - candidates[:, None] + period / 2) % period - period / 2
    near = (np.abs(offsets) < math.radians(15)) * weights
    best = near.sum(axis=1).argmax()
    angle = candidates[best] + (offsets[best] * near[best]).sum() / max(near[best].sum(), 1e-9)
    return float((angle + period / 2) % period - period / 2)


def rotation_matrix(angle: float) -> Array:
    """Turns column vectors clockwise on screen; `points @ matrix` undoes that turn."""
    return np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])


def circle_centre(points: Points) -> Array:
    mean = points.mean(axis=0)
    terms = np.column_stack([2 * (points - mean), np.ones(len(points))])
    centre: Array = mean + np.linalg.lstsq(terms, ((points - mean) ** 2).sum(axis=1), rcond=None)[0][:2]
    return centre


def affine(matrix: Array) -> Callable[[Polygon], Polygon]:
    """A (2, 3) matrix as a move for `Region.moved`."""
    return lambda polygon: as_polygon(np.array(polygon) @ matrix[:, :2].T + matrix[:, 2])


def shifted(region: Region, x: float, y: float) -> Region:
    return region.moved(affine(np.array([[1, 0, x], [0, 1, y]])))


def shape(points: Polygon | Points) -> shapely.Geometry:
    """A shape that is safe to intersect, even where a tight curve crosses itself."""
    return shapely.make_valid(shapely.Polygon(points))


def shapes(outlines: Iterable[Polygon | Points]) -> Array:
    """As `shape`, for many at once."""
    if not (rings := list(outlines)):
        return np.empty(0, object)
    owners = np.repeat(np.arange(len(rings)), [len(ring) for ring in rings])
    return np.asarray(
        shapely.make_valid(shapely.polygons(shapely.linearrings(np.vstack(rings), indices=owners)))
    )


def overlapping(outline: shapely.Geometry, tree: shapely.STRtree, share: float) -> list[int]:
    """Indices of the tree's shapes that share more than `share` of the smaller area with `outline`."""
    near = tree.query(outline)
    common = shapely.area(shapely.intersection(outline, others := tree.geometries[near]))
    return list(map(int, near[common > share * np.minimum(outline.area, shapely.area(others))]))


def without_overlaps(ranked: Sequence[Region], share: float) -> list[Region]:
    return [ranked[index] for index in uncovered(shapes(region.polygon for region in ranked), share)]


def uncovered(shapes: Sequence[shapely.Geometry] | Array, share: float) -> list[int]:
    """Indices of the shapes, best first, that stay when each drops the later ones it overlaps.

    Two shapes overlap if they have more than `share` of the smaller one in common.
    """
    tree = shapely.STRtree(shapes)
    areas = shapely.area(tree.geometries)
    alive = np.ones(len(shapes), bool)
    for index, item in enumerate(shapes):
        if alive[index]:
            near = tree.query(item)
            if not len(near := near[(near > index) & alive[near]]):
                continue
            common = shapely.area(shapely.intersection(item, tree.geometries[near]))
            alive[near[common > share * np.minimum(areas[near], areas[index])]] = False
    return [int(index) for index in np.flatnonzero(alive)]
