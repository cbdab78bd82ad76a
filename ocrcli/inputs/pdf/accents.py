"""Joins accents and vowel points that are glyphs of their own to the letters that they stand on."""

import unicodedata
from bisect import bisect
from collections.abc import Sequence
from itertools import pairwise

from ocrcli.inputs.pdf.glyphs import NON_JOINER, Glyph, enclosing, merged
from ocrcli.writing.scripts import clusters
from ocrcli.writing.syllables import has_syllabic_script

NEAR_GLYPHS = 4  # on each side of an accent, among which its letter is sought
NEAR_SYLLABLES = 4  # a repeated piece is sought among this many of the latest syllables
TOUCHING_EMS = 0.05  # glyphs with a smaller gap touch
UNLIKE_EMS = 0.05  # glyphs whose widths differ by more have different shapes
LEAN_EMS = 0.25  # how far beside its letter a mark may stand
_COMBINING = dict(
    zip(
        "`ˋ´ˊ^ˆ~˜¯ˉ˘˙¨˚˝ˇ¸˛΄",
        "\u0300\u0300\u0301\u0301\u0302\u0302\u0303\u0303\u0304\u0304\u0306\u0307\u0308\u030a\u030b\u030c"
        "\u0327\u0328\u0301",
        strict=True,
    )
)
_BELOW = {".": "\u0323", ",": "\u0326", "¯": "\u0331", "ˉ": "\u0331"}  # TeX lowers these under a letter
_DOTTED = str.maketrans("ıȷ", "ij")  # TeX takes the dot off to make room for the accent
_ACCENTS = {*_COMBINING, *map(chr, range(0x300, 0x370))}
_ABOVE = 230  # the combining class


def with_accents(row: list[Glyph]) -> list[Glyph]:
    """Joins Latin, Greek and Cyrillic accents to their letters. One that is over no letter stays as it is."""
    accents = [
        glyph
        for before, glyph in zip([row[0], *row], row, strict=False)
        if glyph.text in _ACCENTS or (glyph.text in _BELOW and glyph.ink[3] < before.baseline)
    ]
    if not accents:
        return row
    # PDFium may put an accent after the rest of its word, or further on.
    letters = sorted((glyph for glyph in row if glyph.text not in _ACCENTS), key=lambda glyph: glyph.start)
    joined = set()
    for accent in sorted(accents, key=lambda glyph: glyph.ink[1]):
        at = bisect(letters, accent.middle, key=lambda glyph: glyph.start)
        for letter in letters[max(at - NEAR_GLYPHS, 0) : at + 1]:
            if letter.ink[0] < accent.middle < letter.ink[2] and (mark := _as_mark(accent, letter)):
                is_above = unicodedata.combining(mark) == _ABOVE
                plain = letter.text.translate(_DOTTED) if is_above else letter.text
                _attach(accent, letter, unicodedata.normalize("NFC", plain + mark))
                joined.add(accent)
                break
    for before, glyph in pairwise(row):
        if before in joined:
            glyph.spaced = None
    return [glyph for glyph in row if glyph not in joined]


def without_repeats(row: Sequence[Glyph]) -> list[Glyph]:
    """Merges the pieces of a syllable. If Typst raises or lowers one, it gives each the whole text."""
    syllables: list[list[Glyph]] = []
    for glyph in row:
        near = syllables[-NEAR_SYLLABLES:] if len(glyph.text) > 1 else []
        if own := next((pieces for pieces in near if _is_piece(glyph, pieces, pieces is near[-1])), None):
            own.append(glyph)
        else:
            syllables.append([glyph])
    return [merged(pieces[0].text, pieces) if len(pieces) > 1 else pieces[0] for pieces in syllables]


def with_points(row: Sequence[Glyph]) -> list[Glyph]:
    """Joins vowel points to their letters, in a row of right-to-left text that is sorted by position."""
    kept = []
    for index, glyph in enumerate(row):
        is_point = glyph.is_mark and glyph.text != NON_JOINER
        near = row[max(index - NEAR_GLYPHS, 0) : index + NEAR_GLYPHS + 1] if is_point else ()
        if letters := [each for each in near if each.text[0].isalpha()]:
            letter = _painted_next(glyph, letters) or min(letters, key=lambda each: _distance(glyph, each))
            _attach(glyph, letter, _pointed(letter, glyph))
        else:
            kept.append(glyph)
    return kept


def _is_piece(glyph: Glyph, pieces: Sequence[Glyph], is_next: bool) -> bool:
    first = pieces[0]
    if sorted(first.text) != sorted(glyph.text) or first.source is glyph.source:
        return False
    left, _, right, _ = enclosing(pieces)
    is_above = min(glyph.ink[3], first.ink[3]) < max(glyph.ink[1], first.ink[1])
    reach = glyph.size / 2 if is_above else 0
    if left - reach < glyph.middle < right + reach or glyph.ink[0] < first.middle < glyph.ink[2]:
        return True
    # A syllable that was really typed twice has two glyphs of the same width.
    difference = abs((glyph.ink[2] - glyph.ink[0]) - (first.ink[2] - first.ink[0]))
    touches = is_next and glyph.start < max(piece.stop for piece in pieces) + TOUCHING_EMS * glyph.size
    return touches and has_syllabic_script(glyph.text) and difference > UNLIKE_EMS * glyph.size


def _as_mark(accent: Glyph, letter: Glyph) -> str | None:
    if accent.is_mark and not letter.text.isspace():
        return accent.text
    if not letter.text.isalpha():
        return None
    is_below = accent.ink[3] < letter.baseline
    return (_BELOW.get(accent.text) if is_below else None) or _COMBINING.get(accent.text)


def _painted_next(mark: Glyph, letters: Sequence[Glyph]) -> Glyph | None:
    """The letter that is painted after the mark. That is its own, even if it leans over another."""
    orders = [letter.source.order for letter in letters]
    if orders != sorted(orders) or mark.source.order in orders:
        return None
    letter = next((letter for letter in letters if letter.source.order > mark.source.order), None)
    return letter if letter and _distance(mark, letter)[0] < LEAN_EMS * letter.size else None


def _distance(mark: Glyph, letter: Glyph) -> tuple[float, float]:
    return max(letter.start - mark.middle, mark.middle - letter.stop, 0), abs(letter.middle - mark.middle)


def _pointed(letter: Glyph, mark: Glyph) -> str:
    """The letter's text with the mark added. In a ligature, the mark's position picks the letter."""
    parts = clusters(letter.text)
    share = (letter.stop - mark.middle) / max(letter.stop - letter.start, 1e-6)
    parts[min(max(int(share * len(parts)), 0), len(parts) - 1)] += mark.text
    return unicodedata.normalize("NFC", "".join(parts))


def _attach(mark: Glyph, letter: Glyph, text: str) -> None:
    letter.text, letter.ink, letter.guessed = text, enclosing([letter, mark]), letter.guessed or mark.guessed
