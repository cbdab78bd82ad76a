"""The words that a PDF's page holds as text, and whether anything hides them."""

import math
import string
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from itertools import zip_longest
from typing import Any

import cv2
import numpy as np

from ocrcli.arrays import Array, Pixels
from ocrcli.inputs.page import PdfPage, TypedWord
from ocrcli.inputs.pdf.glyphs import Box, Glyph, glyphs_of
from ocrcli.inputs.pdf.objects import Area, PageObjects
from ocrcli.inputs.pdf.underscores import with_underscores
from ocrcli.inputs.pdf.words import GlyphWord, lines_of

MOST_AREAS = 200  # only the largest areas are checked, since a page may be made of many tiles
GLYPH_PIXELS = 24
MIN_LETTERS = 5  # fewer different letters may have one width by chance
# Nearly every font without a Unicode map has these at their places in ASCII.
_SAFE_GUESSES = frozenset(string.ascii_letters + string.digits + ".,:;!?()[]/%&+=-'*@#")


def content_of(page: Any, to_pdf: Array, pixels: Pixels, render: Callable[[], Pixels]) -> PdfPage:
    """`render` draws the page again as `pixels` was drawn. The loaded page is changed, so close it next."""
    objects = PageObjects.of(page)
    to_pixels = np.linalg.inv(np.vstack([to_pdf, (0, 0, 1)]))[:2]
    with closing(page.get_textpage()) as text:
        glyphs = glyphs_of(text.raw, objects)
    fixed, scale = _fonts_of_fixed_pitch(glyphs), math.hypot(*to_pixels[:, 0])
    glyphs = list(with_underscores(glyphs, objects.short_rules))
    lines = list(lines_of(glyphs, partial(_ink, pixels, to_pixels)))
    if not lines:
        return PdfPage(to_pdf, [], objects.has_drawings)
    words = [(number, word) for number, line in enumerate(lines) for word in line]
    corners = np.concatenate([_corners(_as_high_as_the_line(line), line[0].angle) for line in lines])
    polygons = corners @ to_pixels[:, :2].T + to_pixels[:, 2]
    glyphs = [_main_glyph(word) for _, word in words]
    orders = np.array([glyph.source.order for glyph in glyphs])
    top_picture = _topmost(objects.pictures, corners.mean(axis=1))
    hidden = np.maximum(top_picture, _topmost(objects.boxes, corners.mean(axis=1))) > orders
    # Over a picture, ink does not prove that the text shows. So render the page without text, and compare.
    doubted = (top_picture >= 0) & ~hidden & [not glyph.source.invisible for glyph in glyphs]
    if doubted.any():
        objects.hide_text()
        painted = cv2.absdiff(pixels, render())
        hidden[doubted] = [not _holds_any(painted, polygon) for polygon in polygons[doubted]]
    typed = [
        TypedWord(
            word.text,
            tuple(map(tuple, polygon)),
            number,
            glyph.source.font,
            invisible=glyph.source.invisible,
            hidden=is_hidden,
            over_picture=picture >= 0,
            guessed="".join([g.text for g in word.glyphs if g.guessed and g.text not in _SAFE_GUESSES]),
            content_id=glyph.source.content_id,
            size=glyph.size * scale,
            fixed_pitch=glyph.source.font in fixed,
        )
        for (number, word), glyph, polygon, is_hidden, picture in zip(
            words, glyphs, polygons.tolist(), hidden.tolist(), top_picture.tolist(), strict=True
        )
    ]
    return PdfPage(to_pdf, typed, objects.has_drawings)


def _fonts_of_fixed_pitch(glyphs: Sequence[Glyph]) -> set[int]:
    """A font's own flag for this is often wrong, so the widths of its letters on this page are compared."""
    samples, widths = dict[tuple[int, str], float](), defaultdict(list)
    for glyph, following in zip_longest(glyphs, glyphs[1:]):
        if glyph.stop - glyph.ink[2] > glyph.size / 1000:
            samples[glyph.source.font, glyph.text] = (glyph.stop - glyph.start) / glyph.size
        elif following and glyph.middle < following.start <= glyph.stop:  # It overhangs, as italics do.
            samples[glyph.source.font, glyph.text] = (following.start - glyph.start) / glyph.size
    for (font, text), width in samples.items():
        if len(text) == 1 and text.isascii() and not (text.isdigit() or text.isspace()):
            widths[font].append(width)
    return {font for font, own in widths.items() if len(own) >= MIN_LETTERS and max(own) < 1.08 * min(own)}


def _main_glyph(word: GlyphWord) -> Glyph:
    """The first letter, since the brackets around a word may be in another font."""
    return next((glyph for glyph in word.glyphs if glyph.text[0].isalpha()), word.glyphs[0])


def _as_high_as_the_line(line: Sequence[GlyphWord]) -> list[Box]:
    bottom, top = min(word.box[1] for word in line), max(word.box[3] for word in line)
    return [(word.box[0], bottom, word.box[2], top) for word in line]


def _corners(boxes: Sequence[Box], angle: float) -> Array:
    """In the page's coordinates, clockwise from the top left."""
    cos, sin = math.cos(angle), math.sin(angle)
    along_angle = np.array(boxes)[:, [[0, 3], [2, 3], [2, 1], [0, 1]]]
    corners: Array = along_angle @ np.array([[cos, sin], [-sin, cos]])
    return corners


def _topmost(areas: Sequence[Area], points: Array) -> Array:
    """For each point, when the last area that holds it was painted, or -1."""
    orders, (x, y) = np.full(len(points), -1), points.T
    largest = sorted(areas, key=lambda area: (area[1] - area[3]) * (area[4] - area[2]))[:MOST_AREAS]
    for order, left, bottom, right, top in sorted(largest):
        orders[(left < x) & (x < right) & (bottom < y) & (y < top)] = order
    return orders


def _holds_any(image: Pixels, polygon: Array) -> bool:
    (left, top), (right, bottom) = np.maximum([polygon.min(axis=0), polygon.max(axis=0) + 1], 0).astype(int)
    return bool(image[top:bottom, left:right].any())


def _ink(pixels: Pixels, to_pixels: Array, glyph: Glyph) -> Array:
    """How far each pixel of the glyph's box is from the colour above and below it."""
    left, bottom, right, top = glyph.ink
    margin = (top - bottom) / 8
    corners = _corners([(left, bottom - margin, right, top + margin)], glyph.angle)[0, :3]
    square = GLYPH_PIXELS * np.array([(0, 0), (1, 0), (1, 1)], np.float32)
    placed = (corners @ to_pixels[:, :2].T + to_pixels[:, 2] - 0.5).astype(np.float32)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    patch = cv2.warpAffine(pixels, cv2.getAffineTransform(square, placed), (GLYPH_PIXELS,) * 2, flags=flags)
    ink: Array = np.abs(patch - np.median(patch[[0, -1]], axis=(0, 1))).sum(axis=2)
    return ink
