"""Takes a PDF's own words where the rendered page confirms them, and reads only the rest of the page."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from statistics import median_high

import cv2
import numpy as np
import shapely

from ocrcli.arrays import Pixels
from ocrcli.geometry.polygons import as_polygon, bounds, extent, shape, shapes, spanning
from ocrcli.geometry.turning import FindRegions
from ocrcli.inputs.page import PdfPage, TypedWord
from ocrcli.plugin import ScriptFinder
from ocrcli.reading.typed_check import LEGIBLE_PIXELS, confirmed
from ocrcli.results import Face, Region, Word
from ocrcli.writing.bidi import has_right_to_left

VISIBLE_LEVELS = 16  # a word whose box has a smaller range of grey is not visible
FIXED_SHARE = 0.9  # of a listing's line, which is in its own font; a sign may be from another


def with_typed_text(read: FindRegions, checker: ScriptFinder, page: PdfPage, pixels: Pixels) -> list[Region]:
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    shown = [word for word in page.words if not word.invisible and _shows(word, grey)]
    lines = list(_in_lines(shown, confirmed(checker, pixels, [word for word in shown if not word.hidden])))
    if not lines:
        return list(read(pixels))
    typed, sound = list(map(_region, lines)), [word for line in lines for word in line]
    if len(sound) == len(shown) and not page.has_drawings:
        return typed
    return typed + _not_typed(read(_without(pixels, [w for w in sound if not w.over_picture])), sound)


def _shows(word: TypedWord, grey: Pixels) -> bool:
    """False if the word is off the page, white on white, or under a box."""
    left, top, right, bottom = bounds(word.polygon)
    patch = grey[max(int(top), 0) : max(int(bottom) + 2, 0), max(int(left), 0) : max(int(right) + 2, 0)]
    darkest, lightest = cv2.minMaxLoc(patch)[:2] if patch.size else (0, 0)
    return lightest - darkest >= VISIBLE_LEVELS or (
        lightest > darkest and extent(word.polygon)[1] < LEGIBLE_PIXELS
    )


def _in_lines(words: Sequence[TypedWord], sound: Sequence[TypedWord]) -> Iterator[list[TypedWord]]:
    """Splits lines at the words that must be read. A line with too many of those is read whole."""
    known = set(map(id, sound))
    for _, members in groupby(words, lambda word: word.line):
        line = list(members)
        parts = [list(part) for is_sound, part in groupby(line, lambda word: id(word) in known) if is_sound]
        count = sum(map(len, parts))
        # The pieces of a line that runs both ways could not be put back in order.
        is_enough = 2 * count >= len(line) and not any(has_right_to_left(word.text) for word in line)
        if count == len(line) or is_enough:
            yield from parts


def _region(words: Sequence[TypedWord]) -> Region:
    text = " ".join(word.text for word in words)
    own = tuple(Word(word.polygon, word.text, 1.0) for word in words)
    sizes = [word.size for word in words for _ in word.text]
    fixed = sum(len(word.text) for word in words if word.fixed_pitch)
    face = Face(median_high(sizes), fixed > FIXED_SHARE * len(sizes))
    outline = spanning([word.polygon for word in words], words[0].polygon)
    return Region(outline, 1.0, text, 1.0, own, typed=True, face=face)


def _without(pixels: Pixels, words: Sequence[TypedWord]) -> Pixels:
    """A copy of the page with those words painted over in the colour around them."""
    rest = pixels.copy()
    grown = shapely.buffer(shapes(word.polygon for word in words), 2, join_style="mitre")
    for outline in map(shapely.get_coordinates, grown):
        if len(outline):
            x, y = np.clip(outline, 0, np.array(rest.shape[1::-1]) - 1).astype(int).T
            cv2.fillPoly(rest, [np.rint(outline).astype(np.int32)], np.median(pixels[y, x], axis=0).tolist())
    return rest


def _not_typed(regions: Sequence[Region], typed: Sequence[TypedWord]) -> list[Region]:
    """Drops read words that repeat typed ones. Print under a watermark differs in size, so it stays."""
    outlines = shapely.STRtree(shapes(word.polygon for word in typed))

    def is_new(word: Word) -> bool:
        outline, height = shape(word.polygon), max(extent(word.polygon)[1], 1)
        alike = [i for i in outlines.query(outline) if 0.5 < extent(typed[i].polygon)[1] / height < 2]
        return bool(shapely.area(outline.intersection(outlines.geometries[alike])).sum() < outline.area / 3)

    kept = []
    for region in regions:
        words = tuple(filter(is_new, region.as_words()))
        if len(words) == len(region.as_words()):
            kept.append(region)
        elif words:
            polygon = as_polygon(np.array(spanning([word.polygon for word in words], words[0].polygon)))
            kept.append(replace(region, polygon=polygon, text=" ".join(w.text for w in words), words=words))
    return kept
