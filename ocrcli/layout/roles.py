"""Tells headings, list items, captions, footnotes and running heads from plain paragraphs."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from ocrcli.layout.fields import MAX_LABEL_CHARACTERS
from ocrcli.layout.grey_page import Type
from ocrcli.layout.parts import Part
from ocrcli.layout.patterns import (
    BULLET,
    CAPTION,
    ENUMERATOR,
    RAISED,
    SECTION,
    ends_sentence,
    runs_on,
)
from ocrcli.layout.runs import TextRun
from ocrcli.layout.text_rows import is_full, usual_type
from ocrcli.results import UNREAD, Kind

FOOTNOTE_SIZE_RATIO = 0.93
MAX_HEADING_ROWS = 4
MARGIN_SHARE = 0.11  # of a page's height, in which running heads and feet stand
NUMBER_MARGIN_SHARE = 0.18  # and in which a page's number alone may
MIN_PAGE_EMS = 30  # a lower picture is a crop or a slide, and has no running head
_PAGE_NUMBER = re.compile(r"^\W*(?:page )?(?:\d{1,5}|[ivxl]+)(?: |\W*$)|[ /-]\d{1,5}\W*$", re.IGNORECASE)
_NOTE_MARK = re.compile(r"(?:\d{1,3}[.)]?|[*†‡§]+\)?) ?[^\d\s.,]")
_PROSE = (Kind.PARAGRAPH, Kind.HEADING)
_BEFORE_NOTES = (Kind.PARAGRAPH, Kind.LIST_ITEM, Kind.FORMULA, Kind.CODE)  # after a table, it is the table's
_LAST = {Kind.FOOTNOTE: 1, Kind.RUNNING_FOOT: 2}  # these follow the page's text, in this order


def with_roles(parts: Sequence[Part], page: TextRun) -> list[Part]:
    prose = [part for part in parts if part.kind in _PROSE]
    if not prose:
        return list(parts)
    rows = [row for part in prose for row in part.rows]
    body = usual_type([row for row in rows if UNREAD not in row.text] or rows)
    if is_whole_page(page, body.size):
        _mark_running(parts, page, body)
    for part in prose:
        part.kind = _kind(part) if part.kind in _PROSE else part.kind
    _mark_footnotes(parts, page, body)
    joined: list[Part] = []
    for part in sorted(parts, key=lambda part: _LAST.get(part.kind, 0)):
        if joined and part.rows and _are_labels(joined[-1], part, body):
            part = replace(joined[-1], rows=[*joined.pop().rows, *part.rows])
        joined.append(part)
    _mark_flow([part for part in joined if not part.kind.interrupts], joined, body)
    return joined


def is_whole_page(page: TextRun, em: float) -> bool:
    return page.height >= MIN_PAGE_EMS * em and 0.6 < page.width / page.height < 1.6


def _mark_flow(text: Sequence[Part], parts: Sequence[Part], body: Type) -> None:
    """Sets each list item's depth, and marks the paragraphs that a column's end or a figure has divided."""
    margins: list[float] = []  # of the list that is open
    places = {part: index for index, part in enumerate(parts)}
    for before, part in zip([None, *text], text, strict=False):
        if before and before.kind in (Kind.PARAGRAPH, Kind.LIST_ITEM) and part.kind is Kind.PARAGRAPH:
            is_divided = part.box.left > before.box.right - body.size or places[part] > places[before] + 1
            is_alike = len(before.rows) > 1 and 0.85 < part.type.size / before.type.size < 1.18
            # After a short last line, only a start in lower case shows that the sentence goes on.
            is_cut_off = is_full(before.rows[-1], part.rows[0], before.box.right)
            is_divided &= is_cut_off or part.box.text[:1].islower()
            part.continues = is_divided and is_alike and runs_on(before.box.text, part.box.text)
        if not part.continues:
            left = part.rows[0].box.left
            # An item far to the right is in the next column.
            near = [at for at in margins if body.size / 2 < left - at < 10 * body.size]
            margins = [*near, left] if part.kind is Kind.LIST_ITEM else []
            part.level = len(margins) or None


def _are_labels(a: Part, b: Part, body: Type) -> bool:
    """Whether both are scattered small labels, which make one block."""
    is_label = all(len(row.text) < 45 and not ends_sentence(row.text) for row in (*a.rows[-1:], *b.rows))
    return (
        a.kind == b.kind == Kind.PARAGRAPH and is_label and max(a.type.size, b.type.size) < 0.85 * body.size
    )


def _kind(part: Part) -> Kind:
    text = part.box.text
    if CAPTION.match(text) and not re.match(r"\S+ \S+ [a-z]+s ", text):  # not "Table 2 shows"
        return Kind.CAPTION
    # The type of unread text was measured on what may be a picture.
    is_worded = sum(map(str.isalpha, text)) > 1 and UNREAD not in text and "=" not in text
    is_sentence = text[:1].islower() or text.endswith((*".,;。",)) or len(part.rows) > MAX_HEADING_ROWS
    is_sentence |= text.endswith(":") and len(text) > MAX_LABEL_CHARACTERS
    if part.kind is Kind.HEADING and is_worded and not is_sentence and not BULLET.match(text):
        return Kind.HEADING
    return Kind.LIST_ITEM if BULLET.match(text) or ENUMERATOR.match(text) else Kind.PARAGRAPH


def _mark_footnotes(parts: Sequence[Part], page: TextRun, body: Type) -> None:
    """A footnote starts with a mark, and has nothing but small print below it."""

    def is_note(part: Part) -> bool:
        is_text = part.kind in (Kind.PARAGRAPH, Kind.LIST_ITEM, Kind.FOOTNOTE)
        return is_text and (part.type.size < FOOTNOTE_SIZE_RATIO * body.size or part.box.text[:1] in RAISED)

    for before, part in pairwise(parts):
        box = part.box
        is_marked = box.text[:1] in RAISED or (_NOTE_MARK.match(box.text) and before.kind in _BEFORE_NOTES)
        if box.top > page.middle and is_marked and len(box.text) > 12 and is_note(part):
            column = (each for each in parts if each.box.left < box.right and each.box.right > box.left)
            below = [
                each for each in column if each.box.top >= box.top and each.kind is not Kind.RUNNING_FOOT
            ]
            for each in below if all(map(is_note, below)) else ():
                each.kind = Kind.FOOTNOTE


def _mark_running(parts: Sequence[Part], page: TextRun, body: Type) -> None:
    """Running heads and feet are the outermost single lines in a margin, set apart from the rest."""
    for kind, way, edge in ((Kind.RUNNING_HEAD, 1, page.top), (Kind.RUNNING_FOOT, -1, page.bottom)):
        depths = [sorted((way * (part.box.top - edge), way * (part.box.bottom - edge))) for part in parts]
        reach = min(far for _, far in depths)
        inner = min((near for near, _ in depths if near >= reach), default=0)
        for part, (near, _) in zip(parts, depths, strict=True):
            text = part.box.text
            margin = (NUMBER_MARGIN_SHARE if text.isdecimal() else MARGIN_SHARE) * page.height
            is_outer = near < reach < margin and inner - reach > 0.7 * body.size
            if not is_outer or part.kind not in _PROSE or len(part.rows) > 1:
                continue
            size, weight = part.type.size / body.size, part.type.weight / body.weight
            is_plain = size < 1.03 and weight < 1.1 and text[-1:] not in ".:"
            is_numbered = _PAGE_NUMBER.search(text) and (size < 1.4 or (way < 0 and text.isdecimal()))
            is_note = way < 0 and (text[:1] in RAISED or (len(text) > 30 and text.endswith(".")))
            is_section = SECTION.match(text) and way > 0 and not is_plain
            if (is_plain or is_numbered) and not (is_note or is_section or CAPTION.match(text)):
                part.kind = kind
