"""What a PDF's page paints, and in which order."""

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pikepdf
import pypdfium2.raw as raw

from ocrcli.arrays import Array
from ocrcli.inputs.page import MIN_OPACITY

GLYPH_SEGMENTS = 12  # a path with fewer is a rule or a box, not an outlined letter
BOX_SEGMENTS = 5
MIN_BOX_POINTS = 4  # a thinner box is a rule, which can neither hold nor hide a word
SHORT_RULE_POINTS, MOST_SHORT_RULES = 16, 2000  # a page with more has a chart or a map
_TILING_COLOUR = (191, 191, 191)  # PDFium tells of a tiling pattern only by giving this as its colour
_FILLING = (
    raw.FPDF_TEXTRENDERMODE_FILL,
    raw.FPDF_TEXTRENDERMODE_FILL_CLIP,
    raw.FPDF_TEXTRENDERMODE_FILL_STROKE,
    raw.FPDF_TEXTRENDERMODE_FILL_STROKE_CLIP,
)
_STROKING = (raw.FPDF_TEXTRENDERMODE_STROKE, raw.FPDF_TEXTRENDERMODE_STROKE_CLIP, *_FILLING[2:])
_UNWRITTEN = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP, raw.FPDF_ANNOT_HIGHLIGHT)

Area = tuple[float, ...]  # its place in the order of painting, then left, bottom, right and top


@dataclass(frozen=True, slots=True, eq=False)
class ActualText:
    """The characters that some glyphs stand for together, as a ligature or a syllable does."""

    text: str


@dataclass(frozen=True, slots=True, eq=False)
class TextObject:
    handle: Any
    order: int
    font: int
    invisible: bool
    actual: ActualText | None
    content_id: int | None  # the MCID by which the structure tree refers to it
    to_page: Array  # the matrix of the forms that hold it

    def bounds(self) -> tuple[float, float, float, float]:
        return _on_page(self.handle, self.to_page)


@dataclass(slots=True)
class PageObjects:
    texts: dict[int, TextObject] = field(default_factory=dict)  # by address
    pictures: list[Area] = field(default_factory=list)  # images, and areas filled with a pattern
    boxes: list[Area] = field(default_factory=list)  # filled with an opaque colour
    short_rules: list[tuple[float, float, float, float]] = field(default_factory=list)  # level ones
    has_drawings: bool = False  # anything but text that may show words
    _actual_texts: dict[int, ActualText] = field(default_factory=dict)  # by the mark's address
    _fonts: dict[int, int] = field(default_factory=dict)

    @classmethod
    def of(cls, page: Any) -> "PageObjects":
        """Also removes the ActualText marks from the loaded page, since PDFium repeats and misplaces them."""
        objects = cls(has_drawings=_is_annotated(page))
        for index in range(raw.FPDFPage_CountObjects(page)):
            objects._add(raw.FPDFPage_GetObject(page, index), np.eye(3), False, None)
        for text in objects.texts.values():
            for mark in list(_marks(text.handle)) if text.actual else ():
                if address_of(mark) in objects._actual_texts:
                    raw.FPDFPageObj_RemoveMark(text.handle, mark)
        return objects

    def hide_text(self) -> None:
        """Makes all text invisible in the next rendering of the loaded page."""
        for text in self.texts.values():
            if not text.invisible:
                raw.FPDFTextObj_SetTextRenderMode(text.handle, raw.FPDF_TEXTRENDERMODE_INVISIBLE)

    @property
    def _order(self) -> int:
        return len(self.texts) + len(self.pictures) + len(self.boxes)

    def _add(self, item: Any, matrix: Array, transparent: bool, content_id: int | None) -> None:
        """The other arguments are inherited from the forms that hold it."""
        kind = raw.FPDFPageObj_GetType(item)
        if kind == raw.FPDF_PAGEOBJ_PATH:
            self._add_path(item, matrix)
            return
        if kind == raw.FPDF_PAGEOBJ_IMAGE:
            self.pictures.append((self._order, *_on_page(item, matrix)))
            self.has_drawings = True
            return
        if content_id is None and (own_id := raw.FPDFPageObj_GetMarkedContentID(item)) >= 0:
            content_id = own_id
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            font = self._fonts.setdefault(address_of(raw.FPDFTextObj_GetFont(item)), len(self._fonts))
            self.texts[address_of(item)] = TextObject(
                item,
                self._order,
                font,
                transparent or _is_invisible(item),
                self._actual(item),
                content_id,
                matrix,
            )
        elif kind == raw.FPDF_PAGEOBJ_FORM:
            raw.FPDFPageObj_GetMatrix(item, own := raw.FS_MATRIX())
            matrix = matrix @ np.array([[own.a, own.c, own.e], [own.b, own.d, own.f], [0, 0, 1]])
            transparent = transparent or _is_transparent(raw.FPDFPageObj_GetFillColor, item)
            for index in range(raw.FPDFFormObj_CountObjects(item)):
                self._add(raw.FPDFFormObj_GetObject(item, index), matrix, transparent, content_id)

    def _add_path(self, path: Any, matrix: Array) -> None:
        segments = raw.FPDFPath_CountSegments(path)
        self.has_drawings |= segments >= GLYPH_SEGMENTS
        raw.FPDFPath_GetDrawMode(path, fill := ctypes.c_int(), ctypes.c_int())
        if not fill.value and segments > BOX_SEGMENTS:
            return
        area = _, left, bottom, right, top = self._order, *_on_page(path, matrix)
        if 2 * (top - bottom) < right - left < SHORT_RULE_POINTS and len(self.short_rules) < MOST_SHORT_RULES:
            self.short_rules.append((left, bottom, right, top))
        if not fill.value or min(right - left, top - bottom) < MIN_BOX_POINTS:
            return
        colour = _colour(raw.FPDFPageObj_GetFillColor, path)
        if colour[:3] == _TILING_COLOUR:
            self.pictures.append(area)
            self.has_drawings = True
        elif raw.FPDFPageObj_HasTransparency(path):
            self.has_drawings |= colour[3] == 255  # then it has a soft mask or a blend mode
        elif segments <= BOX_SEGMENTS:
            self.boxes.append(area)

    def _actual(self, text: Any) -> ActualText | None:
        """The same object for all text within one mark. An outer mark overrides an inner one."""
        found = []
        for mark in _marks(text):
            if (key := address_of(mark)) not in self._actual_texts and (written := _actual_text(mark)):
                self._actual_texts[key] = ActualText(written)
            if key in self._actual_texts:
                found.append(self._actual_texts[key])
        return found[0] if found else None


def address_of(handle: Any) -> int:
    return ctypes.addressof(handle.contents) if handle else 0


def _marks(item: Any) -> Iterator[Any]:
    return (raw.FPDFPageObj_GetMark(item, index) for index in range(raw.FPDFPageObj_CountMarks(item)))


def _actual_text(mark: Any) -> str:
    size = ctypes.c_ulong()
    if not raw.FPDFPageObjMark_GetParamBlobValue(mark, b"ActualText", None, 0, size):
        return ""
    data = (ctypes.c_ubyte * size.value)()
    raw.FPDFPageObjMark_GetParamBlobValue(mark, b"ActualText", data, size.value, size)
    return str(pikepdf.String(bytes(data)))


def _on_page(item: Any, matrix: Array) -> tuple[float, float, float, float]:
    """Its left, bottom, right and top."""
    raw.FPDFPageObj_GetBounds(item, *(sides := [ctypes.c_float() for _ in range(4)]))
    left, bottom, right, top = (side.value for side in sides)
    xs, ys, _ = (matrix @ ((left, right, left, right), (bottom, bottom, top, top), (1, 1, 1, 1))).tolist()
    return min(xs), min(ys), max(xs), max(ys)


def _colour(getter: Any, item: Any) -> tuple[int, ...]:
    """Red, green, blue and opacity, each up to 255. Opaque black if none was set."""
    getter(item, *(channels := [ctypes.c_uint(value) for value in (0, 0, 0, 255)]))
    return tuple(channel.value for channel in channels)


def _is_transparent(getter: Any, item: Any) -> bool:
    return _colour(getter, item)[3] < 255 * MIN_OPACITY


def _is_invisible(text: Any) -> bool:
    mode = raw.FPDFTextObj_GetTextRenderMode(text)
    is_filled = mode in _FILLING and not _is_transparent(raw.FPDFPageObj_GetFillColor, text)
    return not is_filled and (mode not in _STROKING or _is_transparent(raw.FPDFPageObj_GetStrokeColor, text))


def _is_annotated(page: Any) -> bool:
    kinds = set()
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        kinds.add(raw.FPDFAnnot_GetSubtype(annotation))
        raw.FPDFPage_CloseAnnot(annotation)
    return not kinds.issubset(_UNWRITTEN)
