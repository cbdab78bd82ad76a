"""Groups a PDF's glyphs into words and lines."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product

from ocrcli.arrays import Array
from ocrcli.inputs.pdf.bidi import in_typed_order
from ocrcli.inputs.pdf.glyphs import SPACES, Box, Glyph, enclosing
from ocrcli.inputs.pdf.rows import OVERPRINT_EMS, SHADOW_EMS, in_rows, is_on_row, is_overprint
from ocrcli.writing.bidi import has_right_to_left, is_right_to_left
from ocrcli.writing.scripts import is_cjk

SPACE_EMS = 0.13  # a wider gap is a space
SCRIPT_GAP_EMS = 0.3  # the widest that word processors leave between Latin and CJK
DIGIT_EMS = 0.7  # the height of a digit
LINE_GAP_HEIGHTS = 1.2  # a wider gap ends a line, as between columns
FIXED_PITCH_EMS = 0.5  # only a font of fixed pitch makes a narrow sign wider
_NARROW_SIGNS = frozenset("().,:;[]")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\xad": "-"})
# Fonts draw Thai's SARA AM as a ring and a stroke, with the tone mark on either side of the ring.
_SARA_AM = re.compile("\u0e4d([\u0e48-\u0e4b]?)[\u0e32\u0e33]")
_LEFTWARD_MARKER = re.compile(r"([.(])([1-9]\d?)")  # a list's number, as it stands on such a page
_TONOS = re.compile("΄([ΑΕΗΙΟΥΩ])")  # it stands before a Greek capital, not on it


@dataclass(frozen=True, slots=True)
class GlyphWord:
    glyphs: Sequence[Glyph]
    text: str
    box: Box  # along its angle

    @classmethod
    def of(cls, glyphs: Sequence[Glyph]) -> "GlyphWord":
        text = "".join([glyph.text for glyph in glyphs])
        if not text.isascii():
            # A character beyond U+FFFF may come as two halves.
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            text = _SARA_AM.sub("\\1\u0e33", text.translate(_LIGATURES))
            text = _TONOS.sub(lambda found: unicodedata.normalize("NFC", found[1] + "\u0301"), text)
        return cls(glyphs, text, enclosing(glyphs))

    @property
    def angle(self) -> float:
        return self.glyphs[0].angle


def lines_of(glyphs: Sequence[Glyph], ink_of: Callable[[Glyph], Array]) -> Iterator[list[GlyphWord]]:
    """Each line's words, in the order of typing."""
    page_text = "".join([glyph.text for glyph in glyphs])
    is_leftward = has_right_to_left(page_text) and is_right_to_left(page_text)
    ordered = in_rows(glyphs, ink_of)
    if " " in page_text:
        _close_script_gaps(ordered)
    for line in _lines(_printed_once(_words(ordered))):
        markers = []
        if is_leftward and (marker := _LEFTWARD_MARKER.fullmatch(line[-1].text)):
            markers = [replace(line.pop(), text=marker[2] + ("." if marker[1] == "." else ")"))]
        if any(has_right_to_left(word.text) for word in line):
            typed = in_typed_order([word.glyphs for word in line], is_leftward)
            line = [replace(GlyphWord.of(glyphs), box=line[index].box) for index, glyphs in typed]
        yield markers + line


def _close_script_gaps(glyphs: Sequence[Glyph]) -> None:
    """Word processors leave a gap between Latin and CJK. On a page that has real spaces, it is not one."""
    for last, glyph in pairwise(glyphs):
        if glyph.spaced and last.text.isascii() != glyph.text.isascii():
            latin, other = sorted((last.text, glyph.text))
            is_next = last.baseline == glyph.baseline and not _has_blank_between(last, glyph)
            is_narrow = 0 <= glyph.start - last.stop < SCRIPT_GAP_EMS * glyph.size
            glyph.spaced = not (
                is_next and is_narrow and latin.isalnum() and other.isalpha() and is_cjk(other)
            )


def _words(glyphs: Iterable[Glyph]) -> Iterator[GlyphWord]:
    word: list[Glyph] = []
    last = None  # the glyph that reaches furthest
    for glyph in glyphs:
        is_space = glyph.text in SPACES
        is_apart = last and (_is_apart(last, glyph) if glyph.spaced is None else glyph.spaced)
        if last and (is_space or (is_apart and not _is_padding(last, glyph))):
            yield GlyphWord.of(word)
            word, last = [], None
        if not is_space:
            word.append(glyph)
            if not last or glyph.spaced is not None or _reaches_beyond(last, glyph):
                last = glyph
    if word:
        yield GlyphWord.of(word)


def _is_padding(last: Glyph, glyph: Glyph) -> bool:
    """Listings spread their letters out. In a font of fixed pitch, a real space is as wide as a letter."""
    sign = last if last.text in _NARROW_SIGNS else glyph
    pitch = sign.stop - sign.start
    is_fixed = sign.text in _NARROW_SIGNS and pitch > FIXED_PITCH_EMS * sign.size
    is_next = last.baseline == glyph.baseline and last.source.font == glyph.source.font
    return is_fixed and is_next and 0 <= glyph.start - last.stop < 0.6 * pitch


def _reaches_beyond(last: Glyph, glyph: Glyph) -> bool:
    return glyph.stop >= last.stop and (not glyph.is_mark or glyph.is_level_with(last))


def _has_blank_between(last: Glyph, glyph: Glyph) -> bool:
    return glyph.follows_blank and glyph.source is not last.source


def _is_apart(last: Glyph, glyph: Glyph) -> bool:
    is_below = last.size == glyph.size and last.start == glyph.start  # as in vertical writing
    if not is_on_row(last, glyph) and not is_below:
        return True
    size = max(last.size, glyph.size)
    # A vowel sign may overhang most of a space.
    least = SPACE_EMS / 4 if _has_blank_between(last, glyph) else SPACE_EMS
    return not glyph.is_mark and (glyph.start - last.stop > least * size or glyph.stop < last.start - size)


def _printed_once(words: Iterable[GlyphWord]) -> Iterator[GlyphWord]:
    """Drops words that are printed over an earlier copy. A grid of cells an em wide finds those quickly."""
    seen: dict[tuple[object, ...], GlyphWord] = {}
    for word in words:
        first = word.glyphs[0]
        cell = max(round(first.size), 1)
        x, y = word.box[0] / cell, word.box[1] / cell
        kind = word.text, first.source.invisible
        cells = product((int(x - 0.5), int(x + 0.5)), (int(y - 0.5), int(y + 0.5)))
        twins = filter(None, [seen.get((kind, each)) for each in cells])
        reach = SHADOW_EMS if len(word.text) > 1 else OVERPRINT_EMS
        if not any(is_overprint(twin.glyphs[0], first, reach) for twin in twins):
            seen[kind, (int(x), int(y))] = word
            yield word


def _lines(words: Iterable[GlyphWord]) -> Iterator[list[GlyphWord]]:
    line: list[GlyphWord] = []
    bottom = top = 0.0
    for word in words:
        start, low, stop, high = word.box
        if line:
            height = max(top - bottom, high - low)
            gap = max(start - line[-1].box[2], line[-1].box[0] - stop)
            if word.text == line[-1].text == ".":  # a row of dots has no height yet, if it starts the line
                height = max(height, DIGIT_EMS * word.glyphs[0].size)
            level = max(top, high) - min(bottom, low) < 1.6 * height
            if word.angle != line[-1].angle or gap > LINE_GAP_HEIGHTS * height or gap < -height or not level:
                yield line
                line = []
        bottom, top = (min(bottom, low), max(top, high)) if line else (low, high)
        line.append(word)
    if line:
        yield line
