"""The words that a PDF's page holds as text, and what else is drawn on it."""

import ctypes
import math
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pypdfium2.raw as raw

from ocrcli.arrays import Array
from ocrcli.inputs.page import PdfPage, TypedWord

GLYPH_SEGMENTS = 12  # a path with fewer is a rule or a box, not an outlined letter
MOST_PICTURES = 200  # the largest, of a page that is made of tiles
GAP = 1.2  # in line heights: a wider one ends a line, as between columns
_INVISIBLE = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)
_UNWRITTEN = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP, raw.FPDF_ANNOT_HIGHLIGHT)
_LINE_END_HYPHENS = "\x02\ufffe"  # PDFium's
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\xad": "-"})


@dataclass(slots=True)
class _Drawing:
    """A page's objects, numbered in the order in which they are painted."""

    texts: dict[int, int] = field(default_factory=dict)  # by address
    pictures: list[tuple[float, ...]] = field(default_factory=list)  # order, left, bottom, right, top
    has_outlines: bool = False

    def add(self, item: Any, matrix: Array) -> None:
        kind, order = raw.FPDFPageObj_GetType(item), len(self.texts) + len(self.pictures)
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            self.texts[ctypes.addressof(item.contents)] = order
        elif kind == raw.FPDF_PAGEOBJ_PATH:
            self.has_outlines = self.has_outlines or raw.FPDFPath_CountSegments(item) >= GLYPH_SEGMENTS
        elif kind in (raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_FORM):
            raw.FPDFPageObj_GetMatrix(item, own := raw.FS_MATRIX())
            matrix = matrix @ np.array([[own.a, own.c, own.e], [own.b, own.d, own.f], [0, 0, 1]])
            if kind == raw.FPDF_PAGEOBJ_IMAGE:
                corners = (matrix @ np.array([[0, 1, 0, 1], [0, 0, 1, 1], [1, 1, 1, 1]]))[:2]
                self.pictures.append((order, *corners.min(axis=1), *corners.max(axis=1)))
            else:
                for index in range(raw.FPDFFormObj_CountObjects(item)):
                    self.add(raw.FPDFFormObj_GetObject(item, index), matrix)


@dataclass(frozen=True, slots=True)
class _Word:
    text: str
    angle: float  # anticlockwise, in the page's own coordinates
    box: tuple[float, float, float, float]  # start, bottom, stop and top, along that angle
    source: Any  # its text object


def content_of(page: Any, to_pdf: Array) -> PdfPage:
    drawing = _Drawing()
    for index in range(raw.FPDFPage_CountObjects(page)):
        drawing.add(raw.FPDFPage_GetObject(page, index), np.eye(3))
    largest = sorted(drawing.pictures, key=lambda each: (each[1] - each[3]) * (each[4] - each[2]))
    pictures = largest[:MOST_PICTURES]
    to_pixels = np.linalg.inv(np.vstack([to_pdf, (0, 0, 1)]))[:2]
    words, fonts = [], dict[int, int]()
    with closing(page.get_textpage()) as text:
        for number, line in enumerate(_lines(_words(text.raw))):
            bottom, top = min(word.box[1] for word in line), max(word.box[3] for word in line)
            cos, sin = math.cos(line[0].angle), math.sin(line[0].angle)
            boxes = [[(a, top), (b, top), (b, bottom), (a, bottom)] for a, _, b, _ in (w.box for w in line)]
            corners = np.array(boxes) @ np.array([[cos, sin], [-sin, cos]])
            polygons = (corners @ to_pixels[:, :2].T + to_pixels[:, 2]).tolist()
            for word, (x, y), polygon in zip(line, corners.mean(axis=1).tolist(), polygons, strict=True):
                order = drawing.texts.get(ctypes.addressof(word.source.contents), 0)
                over = [at for at, left, low, right, high in pictures if left < x < right and low < y < high]
                font = ctypes.cast(raw.FPDFTextObj_GetFont(word.source), ctypes.c_void_p).value or 0
                words.append(
                    TypedWord(
                        word.text,
                        tuple(map(tuple, polygon)),
                        number,
                        fonts.setdefault(font, len(fonts)),
                        invisible=raw.FPDFTextObj_GetTextRenderMode(word.source) in _INVISIBLE,
                        under_picture=any(at > order for at in over),
                        over_picture=bool(over),
                    )
                )
    return PdfPage(to_pdf, words, bool(pictures) or drawing.has_outlines or _is_annotated(page))


def _is_annotated(page: Any) -> bool:
    kinds = set()
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        kinds.add(raw.FPDFAnnot_GetSubtype(annotation))
        raw.FPDFPage_CloseAnnot(annotation)
    return not kinds.issubset(_UNWRITTEN)


def _words(text: Any) -> Iterator[_Word]:
    """In PDFium's order. It adds the spaces and line ends that the page only shows."""
    codes = (raw.FPDFText_GetUnicode(text, index) for index in range(raw.FPDFText_CountChars(text)))
    characters = [chr(code) if 0 < code < 0x110000 else "\ufffd" for code in codes]
    start = 0
    for index, character in enumerate([*characters, " "]):
        hyphen = character in _LINE_END_HYPHENS and raw.FPDFText_IsHyphen(text, index) == 1
        if hyphen or character in " \t\r\n\xa0\u2002\u2003\u2009\u3000":
            written = "".join(characters[start:index]) + "-" * hyphen
            if written and (source := raw.FPDFText_GetTextObject(text, start)):
                yield _placed(text, range(start, index + hyphen), written, source)
            start = index + 1


def _placed(text: Any, indices: range, written: str, source: Any) -> _Word:
    left, right, bottom, top = (ctypes.c_double() for _ in range(4))
    raw.FPDFText_GetMatrix(text, indices[0], matrix := raw.FS_MATRIX())
    angle = round(math.atan2(matrix.b, matrix.a), 2) if abs(matrix.b) > 1e-6 or matrix.a < 0 else 0.0
    cos, sin = math.cos(angle), math.sin(angle)
    alongs, acrosses = [], []
    for index in indices:
        raw.FPDFText_GetCharBox(text, index, left, right, bottom, top)
        for x, y in ((left.value, bottom.value), (right.value, top.value)):
            alongs.append(x * cos + y * sin)
            acrosses.append(y * cos - x * sin)
    if sin * cos:  # a slanted letter's box shows its extent by its other corners too
        alongs.append(left.value * cos + top.value * sin)
        acrosses += [top.value * cos - left.value * sin, bottom.value * cos - right.value * sin]
    # A character beyond U+FFFF may come as two halves.
    whole = written.encode("utf-16", "surrogatepass").decode("utf-16", "replace").translate(_LIGATURES)
    return _Word(whole, angle, (min(alongs), min(acrosses), max(alongs), max(acrosses)), source)


def _lines(words: Iterator[_Word]) -> Iterator[list[_Word]]:
    line: list[_Word] = []
    bottom = top = 0.0
    for word in words:
        start, low, stop, high = word.box
        if line:
            height = max(top - bottom, high - low)
            gap = max(start - line[-1].box[2], line[-1].box[0] - stop)
            level = max(top, high) - min(bottom, low) < 1.6 * height
            if word.angle != line[-1].angle or gap > GAP * height or gap < -height or not level:
                yield line
                line = []
        bottom, top = (min(bottom, low), max(top, high)) if line else (low, high)
        line.append(word)
    if line:
        yield line
