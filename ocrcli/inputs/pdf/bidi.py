"""Puts a PDF's right-to-left lines into the order of typing, from where their glyphs stand."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from statistics import mode

import cv2
import numpy as np

from ocrcli.arrays import Array
from ocrcli.inputs.pdf.glyphs import NON_JOINER, Glyph
from ocrcli.writing.bidi import as_typed, has_right_to_left, is_right_to_left
from ocrcli.writing.scripts import main_script

_PAIRS = {each: pair for pair in ("()", "[]", "{}", "<>", "«»", "‹›", "≤≥") for each in pair}
_PRESENTATION_FORMS = re.compile("[\ufb1d-\ufdf2\ufe70-\ufefc]")
_ENDS_OF_CLAUSES = ".,;:!?،؛؟"


def as_shown(glyph: Glyph, ink_of: Callable[[Glyph], Array]) -> Glyph:
    """Gives a bracket the character that it looks like, and a presentation form its plain letter.

    Some programs give a mirrored bracket the character that was typed, and others the one that it looks like.
    PDFium then mirrors some of them again, so only the picture tells.
    """
    if (pair := _PAIRS.get(glyph.text)) and (bulge := _bulge(ink_of(glyph))):
        return replace(glyph, text=pair[bulge > 0])
    glyph.text = _PRESENTATION_FORMS.sub(
        lambda form: unicodedata.normalize("NFKC", form[0]).strip(), glyph.text
    )
    return glyph


def _bulge(ink: Array) -> float:
    """How far the middle of the tallest stroke is to the right of its ends. Other strokes are neighbours'."""
    count, labels, boxes, _ = cv2.connectedComponentsWithStats((ink > ink.max() / 3).astype(np.uint8))
    if count < 2:
        return 0
    ys, xs = np.nonzero(labels == 1 + boxes[1:, cv2.CC_STAT_HEIGHT].argmax())
    return -float(np.polyfit(ys, xs, 2)[0]) if len(set(ys)) > 2 else 0


def in_seen_order(row: Sequence[Glyph]) -> list[Glyph]:
    """From left to right. Stacked letters overlap, but still start in that order."""

    def place(glyph: Glyph) -> tuple[float, float]:
        if glyph.text in (" ", NON_JOINER):
            return round(glyph.start - glyph.size / 50, 1), 0
        return round(glyph.middle if glyph.is_mark else glyph.start, 1), glyph.stop

    row = sorted(row, key=place)
    joiners = set()
    for left, glyph, right in zip(row, row[1:], row[2:], strict=False):
        # Shapers draw a joiner or a non-joiner as a space that takes no room.
        takes_no_room = glyph.text == " " and right.start - glyph.start < glyph.size / 50
        if takes_no_room and main_script(left.text) == main_script(right.text) == "Arab":
            if glyph.start - left.stop < glyph.size / 50 and left.ink[2] < right.ink[0]:
                glyph.text, glyph.stop = NON_JOINER, glyph.start
            else:
                joiners.add(glyph)
    return [glyph for glyph in row if glyph not in joiners]


def in_typed_order(
    words: Sequence[Sequence[Glyph]], page_is_leftward: bool
) -> Iterator[tuple[int, list[Glyph]]]:
    """Reorders a line whose words are given from left to right.

    Each word comes with the index of the given one that has most of its glyphs, since a full stop after Latin
    words stands at their other end.
    """
    places = [each for at, word in enumerate(words) for each in (None, *((at, glyph) for glyph in word))][1:]
    seen = [place[1].text if place else " " for place in places]
    typed = ((places[index], text) for index, text in as_typed(seen, _is_leftward(seen, page_is_leftward)))
    for _, members in groupby(typed, lambda each: each[0] is None):
        if word := [(place[0], replace(place[1], text=text)) for place, text in members if place]:
            yield mode(at for at, _ in word), [glyph for _, glyph in word]


def _is_leftward(seen: Sequence[str], page_is_leftward: bool) -> bool:
    """Guesses whether the line's paragraph runs from right to left, which a PDF does not state."""
    ends_left, ends_right = (seen[at] in _ENDS_OF_CLAUSES for at in (0, -1))
    if ends_left != ends_right:
        return ends_left
    rightmost = next((each for each in reversed(seen) if each[0].isalpha()), "")
    return is_right_to_left("".join(seen)) or (page_is_leftward and has_right_to_left(rightmost))
