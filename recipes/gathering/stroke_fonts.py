"""Makes fonts of block capitals and figures: python recipes/gathering/stroke_fonts.py MATERIAL

Published fonts have few ways to write a figure with a ballpoint, or to print one with 5 x 7 dots.
"""

import sys
import tomllib
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import shapely
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from numpy.random import Generator

from ocrcli.arrays import Points
from ocrcli.training.chance import log_uniform, one_of

SKELETONS: dict[str, list[str]] = tomllib.loads(Path(__file__).with_name("skeletons.toml").read_text("utf-8"))
PENS, PRINTERS = 300, 40  # fonts of each kind
EM, STEP = 1000, 115  # in font units: the second is from one row of the grid to the next
Draw = Callable[
    [list[str]], tuple[shapely.Geometry, float]
]  # from a character's forms to its ink and advance


def points_of(stroke: str) -> Points:
    return np.array([list(map(int, point)) for point in stroke.strip(" ~").split()], float)


def rounded(points: Points) -> Points:
    """Cuts the corners three times (Chaikin 1974)."""
    for _ in range(3):
        cut = (
            np.stack([3 * points[:-1] + points[1:], points[:-1] + 3 * points[1:]], axis=1).reshape(-1, 2) / 4
        )
        points = np.vstack([points[0], cut, points[-1]])
    return points


def by_pen(rng: Generator, style: tuple[float, ...], forms: list[str]) -> tuple[shapely.Geometry, float]:
    width, nib, shake, gap = style
    # Strokes that share a point of the grid still meet there, or nearly.
    shifts, size = rng.normal(0, shake, (8, 7, 2)), STEP * np.array([width, 1]) * rng.normal(1, 0.08, 2)
    strokes = []
    for stroke in one_of(rng, forms).split(","):
        points = points_of(stroke)
        points += shifts[tuple(points.astype(int).T)] + rng.normal(0, shake / 3, points.shape)
        strokes.append(shapely.LineString((rounded(points) if "~" in stroke else points) * size))
    ink = shapely.MultiLineString(strokes).buffer(nib, quad_segs=3)
    left, bottom, right, _ = ink.bounds
    return shapely.transform(ink, lambda at: at - (left - gap, min(bottom + 40, 0))), right - left + 2 * gap


def by_dots(rng: Generator, style: tuple[float, ...], forms: list[str]) -> tuple[shapely.Geometry, float]:
    width, radius, columns = style
    dots = [
        np.linspace(start, stop, int(np.abs(stop - start).max()) + 1).round()
        for stroke in one_of(rng, forms[:2]).split(",")
        for start, stop in pairwise(points_of(stroke))
    ]
    ink = shapely.MultiPoint((np.vstack(dots) + 0.5) * (width * STEP, STEP)).buffer(radius, quad_segs=3)
    return ink, columns * width * STEP


def write_font(path: Path, draw: Draw) -> None:
    """Small letters are drawn as capitals."""
    drawn = {f"uni{ord(character):04X}": draw(forms) for character, forms in SKELETONS.items()}
    drawn = {".notdef": (shapely.Polygon(), EM), "uni0020": (shapely.Polygon(), drawn["uni0030"][1])} | drawn
    glyphs = {}
    for name, (ink, _) in drawn.items():
        pen = TTGlyphPen(None)
        for ring in shapely.get_rings(shapely.get_parts(shapely.normalize(ink))):
            first, *rest = map(tuple, np.rint(ring.coords[:-1]).astype(int).tolist())
            pen.moveTo(first)
            for point in rest:
                pen.lineTo(point)
            pen.closePath()
        glyphs[name] = pen.glyph()
    font = FontBuilder(EM)
    font.setupGlyphOrder(list(drawn))
    font.setupCharacterMap(
        {ord(case): f"uni{ord(c):04X}" for c in (" ", *SKELETONS) for case in (c, c.lower())}
    )
    font.setupGlyf(glyphs)
    font.setupHorizontalMetrics({name: (round(drawn[name][1]), glyphs[name].xMin) for name in drawn})
    font.setupHorizontalHeader(ascent=EM, descent=0)
    font.setupPost()
    path.parent.mkdir(parents=True, exist_ok=True)
    font.save(path)


def main(material: Path) -> None:
    rng = np.random.default_rng(0)
    for number in range(PENS):
        hand = (
            log_uniform(rng, 0.7, 1.5),
            log_uniform(rng, 20, 48),
            rng.uniform(0.12, 0.36),
            rng.uniform(20, 110),
        )
        write_font(material / f"pens/handwriting/{number}.ttf", partial(by_pen, rng, hand))
    for number in range(PRINTERS):
        printer = rng.uniform(0.75, 1.15), STEP * rng.uniform(0.36, 0.62), one_of(rng, (6, 6, 7))
        write_font(material / f"dots/grid/{number}.ttf", partial(by_dots, rng, printer))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
