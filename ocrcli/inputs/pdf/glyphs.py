"""The glyphs of a PDF's page, each with its characters and its place."""

import ctypes
import math
import unicodedata
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import pypdfium2.raw as raw

from ocrcli.inputs.pdf.objects import ActualText, PageObjects, TextObject, address_of
from ocrcli.writing.bidi import has_right_to_left

SPACES = " \t\r\n\xa0\u2002\u2003\u2009\u3000"
NON_JOINER = "\u200c"
X_HEIGHT_EMS = 0.45
OVERPRINT_OBJECTS = 5  # how far back PDFium looks for the same text in the same place
_LINE_END_HYPHENS = "\x02\ufffe"  # what PDFium gives for a hyphen at a line's end
_ALLAH = unicodedata.normalize("NFKC", "\ufdf2")
_JOINING_RIGHT_ONLY = "اأإآدذرزوةى"

Box = tuple[float, float, float, float]  # left, bottom, right and top


@dataclass(slots=True, eq=False)
class Glyph:
    """Lengths are in the page's units, along and across the glyph's own angle."""

    text: str
    source: TextObject
    angle: float  # anticlockwise
    size: float  # of an em
    start: float
    stop: float  # where the next glyph would start, or else where its ink ends
    baseline: float
    ink: Box
    guessed: bool  # its font gives it no Unicode, so `text` is only its code
    #: Whether PDFium sees a space or a line end before it. None if the gap must be measured instead.
    spaced: bool | None
    follows_blank: bool = False  # the text object before its own shows nothing, and is most likely a space

    @property
    def middle(self) -> float:
        return (self.ink[0] + self.ink[2]) / 2

    @property
    def is_mark(self) -> bool:
        """Whether it is a combining mark or a format character, which takes no room."""
        return _is_nonspacing(self.text)

    def is_level_with(self, other: "Glyph") -> bool:
        """Whether it has ink at the height of the other's small letters."""
        return self.ink[3] > other.baseline and self.ink[1] < other.baseline + X_HEIGHT_EMS * other.size


def glyphs_of(text_page: Any, objects: PageObjects) -> list[Glyph]:
    """In PDFium's order, which is the page's for lines, but not always for the glyphs within one."""
    glyphs: list[Glyph] = []
    for glyph in _characters(text_page, objects):
        last = glyphs[-1] if glyphs else None
        if last and last.ink == glyph.ink and last.source is glyph.source and not glyph.spaced:
            last.text += glyph.text  # a ligature
        else:
            glyphs.append(glyph)
    for glyph in glyphs:
        if len(glyph.text) > 1:
            glyph.text = _ligature(glyph.text)
    return _with_actual_texts(_with_omitted(glyphs, objects))


def enclosing(glyphs: Sequence[Glyph]) -> Box:
    lefts, bottoms, rights, tops = zip(*(glyph.ink for glyph in glyphs), strict=True)
    return min(lefts), min(bottoms), max(rights), max(tops)


def merged(text: str, group: Sequence[Glyph]) -> Glyph:
    """One glyph in place of several."""
    bases = _on_the_line(group)
    return replace(
        group[0],
        text=text,
        start=min(glyph.start for glyph in bases),
        stop=max(glyph.stop for glyph in bases),
        baseline=bases[0].baseline,
        ink=enclosing(group),
        guessed=False,
        spaced=group[0].spaced if len(group) == 1 else None,
    )


@lru_cache(4096)
def _is_nonspacing(text: str) -> bool:
    return all(unicodedata.category(character) in ("Mn", "Cf") and character != "\xad" for character in text)


def _characters(page: Any, objects: PageObjects) -> Iterator[Glyph]:
    x, y, left, right, bottom, top = (ctypes.c_double() for _ in range(6))
    loose, matrix = raw.FS_RECTF(), raw.FS_MATRIX()
    source, spaced, angle, size = None, True, 0.0, 0.0
    for index in range(raw.FPDFText_CountChars(page)):
        code = raw.FPDFText_GetUnicode(page, index)
        text = chr(code) if 0 < code < 0x110000 else "\ufffd"
        own = objects.texts.get(address_of(raw.FPDFText_GetTextObject(page, index)))
        if own is None:
            spaced = True
            continue
        if own is not source:
            source = own
            raw.FPDFText_GetMatrix(page, index, matrix)
            angle = round(math.atan2(matrix.b, matrix.a), 2) if abs(matrix.b) > 1e-6 or matrix.a < 0 else 0.0
            size = abs(raw.FPDFText_GetFontSize(page, index)) * math.hypot(matrix.c, matrix.d)
        raw.FPDFText_GetCharOrigin(page, index, x, y)
        raw.FPDFText_GetCharBox(page, index, left, right, bottom, top)
        raw.FPDFText_GetLooseCharBox(page, index, loose)
        start, stop, baseline = x.value, loose.right, y.value
        ink = left.value, bottom.value, right.value, top.value
        if angle:
            start, baseline, *_ = _turned((start, baseline, start, baseline), angle)
            stop = _turned((loose.left, loose.bottom, loose.right, loose.top), angle)[2]
            ink = _turned(ink, angle)
        if text in SPACES and (stop - start < size / 20 or raw.FPDFText_IsGenerated(page, index)):
            spaced = True  # PDFium generated this space, so its position means nothing
            continue
        if text == " " and ink[3] - ink[1] > size / 10 and raw.FPDFText_HasUnicodeMapError(page, index):
            text = "\ufffd"  # it has ink, so it is an unmapped glyph whose code happens to be 32
        ends_line = text in _LINE_END_HYPHENS and raw.FPDFText_IsHyphen(page, index) == 1
        guessed = raw.FPDFText_HasUnicodeMapError(page, index) == 1
        # A Type 3 font may state any size, so a glyph counts as at least as large as its ink.
        em = size if 2 * size > abs(ink[3] - ink[1]) else max(ink[3] - ink[1], 1e-6)
        yield Glyph("-" if ends_line else text, own, angle, em, start, stop, baseline, ink, guessed, spaced)
        spaced = ends_line


def _turned(box: Box, angle: float) -> Box:
    cos, sin = math.cos(angle), math.sin(angle)
    corners = [(x, y) for x in box[::2] for y in box[1::2]]
    alongs, acrosses = [x * cos + y * sin for x, y in corners], [y * cos - x * sin for x, y in corners]
    return min(alongs), min(acrosses), max(alongs), max(acrosses)


def _ligature(text: str) -> str:
    """The characters of one glyph, in the order of typing."""
    if not has_right_to_left(text):
        return text
    if NON_JOINER in text:  # Typst gives it to the letter after it
        return NON_JOINER + text.replace(NON_JOINER, "")[::-1]
    # PDFium reverses them, unless it spelled them out of one presentation form. No ligature starts with a
    # mark, or with a letter that doesn't join the next.
    is_spelled_out = text == _ALLAH or text[-1] in _JOINING_RIGHT_ONLY or _is_nonspacing(text[-1])
    return text if is_spelled_out and not _is_nonspacing(text[0]) else text[::-1]


def _with_omitted(glyphs: list[Glyph], objects: PageObjects) -> list[Glyph]:
    """Restores glyphs that PDFium dropped as spaces. Blank and overprinted objects stay dropped."""
    by_source = defaultdict[TextObject, list[Glyph]](list)
    for glyph in glyphs:
        by_source[glyph.source].append(glyph)
    if len(by_source) in (0, len(objects.texts)):
        return glyphs
    recovered = defaultdict[Glyph, list[Glyph]](list)  # by the glyph that they follow
    recent, follows_blank = deque([by_source[glyphs[0].source]], OVERPRINT_OBJECTS), False
    for source in objects.texts.values():
        if own := by_source.get(source):
            recent.append(own)
            for glyph in own:
                glyph.follows_blank = follows_blank
            follows_blank = False
            continue
        before = recent[-1][-1]
        ink = left, bottom, right, _ = _turned(source.bounds(), before.angle)
        is_blank = right - left < before.size / 20
        if is_blank and not source.actual:
            follows_blank = True
        elif is_blank or _is_new_glyph(ink, before.size, recent):
            baseline = before.baseline if abs(bottom - before.baseline) < before.size else bottom
            glyph = Glyph(
                "\ufffd", source, before.angle, before.size, left, right, baseline, ink, False, None
            )
            recovered[before].append(glyph)
    return [each for glyph in glyphs for each in (glyph, *recovered.get(glyph, ()))]


def _is_new_glyph(ink: Box, size: float, recent: Iterable[Sequence[Glyph]]) -> bool:
    left, bottom, right, top = ink
    x, y = (left + right) / 2, (bottom + top) / 2
    is_repeat = any(box[0] < x < box[2] and box[1] < y < box[3] for box in map(enclosing, recent))
    return max(right - left, top - bottom) < 2 * size and not is_repeat


def _with_actual_texts(glyphs: list[Glyph]) -> list[Glyph]:
    """Merges the glyphs under one ActualText mark into one glyph with that text."""
    groups = defaultdict[ActualText, list[Glyph]](list)
    for glyph in glyphs:
        if glyph.source.actual:
            groups[glyph.source.actual].append(glyph)
    if not groups:
        return glyphs
    # An ActualText of several words or lines gives no position for each, and may differ from what shows.
    wholes = {
        actual: merged(_printable(actual.text), group)
        for actual, group in groups.items()
        if len(actual.text.split()) < 2 and _is_one_word(group)
    }
    kept, follows_merged = [], False
    for glyph in glyphs:
        actual = glyph.source.actual
        if actual and actual in wholes:
            follows_merged = len(groups[actual]) > 1 or glyph.spaced is None
            if glyph is groups[actual][0]:
                kept.append(wholes[actual])
        else:
            glyph.spaced = None if follows_merged else glyph.spaced
            follows_merged = False
            kept.append(glyph)
    return kept


def _is_one_word(group: Sequence[Glyph]) -> bool:
    baselines = [glyph.baseline for glyph in _on_the_line(group)]
    return max(baselines) - min(baselines) < 0.9 * group[0].size


def _printable(text: str) -> str:
    return "".join(character for character in text.strip() if unicodedata.category(character) != "Cc") or " "


def _on_the_line(group: Sequence[Glyph]) -> Sequence[Glyph]:
    """The group without dots and marks above and below, whose positions say nothing about its width."""
    main = max(group, key=lambda glyph: (glyph.ink[2] - glyph.ink[0]) * (glyph.ink[3] - glyph.ink[1]))
    return [glyph for glyph in group if glyph.is_level_with(main)] or group
