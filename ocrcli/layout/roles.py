"""Tells headings, list items, captions and running heads from plain paragraphs."""

import re
from collections.abc import Sequence
from dataclasses import astuple

import numpy as np

from ocrcli.layout.grey_page import Type
from ocrcli.layout.paragraphs import Row
from ocrcli.layout.patterns import BULLET, CAPTION, ENUMERATOR, NOTE, SECTION, ends_sentence
from ocrcli.layout.runs import TextRun, enclosing
from ocrcli.results import UNREAD, Kind

Paragraph = Sequence[Row]
Role = tuple[Kind, int | None]  # with a heading's level or an item's depth

HEADING_SIZE_RATIO, HEADING_WEIGHT_RATIO = 1.22, 1.18  # to the body text; either makes a heading
MAX_HEADING_CHARACTERS = 140
MARGIN_SHARE = 0.11  # of a page's height, in which running heads and feet stand
MIN_PAGE_EMS = 30  # a lower picture is a crop or a slide, and has no running heads and feet stand
MIN_PAGE_EMS = 30  # that would fit on a page; a crop or a slide has no running head
_PAGE_NUMBER = re.compile(r"^\W*(?:page )?(?:\d{1,5}|[ivxl]+)(?: |\W*$)|[ /-]\d{1,5}\W*$", re.IGNORECASE)


def roles_of(
    paragraphs: Sequence[Paragraph], others: Sequence[TextRun], page: TextRun, body: Type
) -> list[Role]:
    """`others` are the boxes of the page's tables and code."""
    boxes = [enclosing([row.box for row in paragraph]) for paragraph in paragraphs]
    running = _running(paragraphs, boxes, others, page, body)
    kinds = [
        running.get(index) or _kind(paragraph, boxes[index], boxes[index + 1 : index + 2], body)
        for index, paragraph in enumerate(paragraphs)
    ]
    sizes = [
        usual_type(each).size for each, kind in zip(paragraphs, kinds, strict=True) if kind is Kind.HEADING
    ]
    roles: list[Role] = []
    margins: list[float] = []  # of the list that is open
    for paragraph, box, kind in zip(paragraphs, boxes, kinds, strict=True):
        left = paragraph[0].box.left
        # An item far to the right is in the next column.
        near = [at for at in margins if body.size / 2 < left - at < 10 * body.size]
        margins = [*near, left] if kind is Kind.LIST_ITEM else []
        level = _level(box.text, usual_type(paragraph).size, sizes) if kind is Kind.HEADING else len(margins)
        roles.append((kind, level or None))
    return roles


def belong_together(a: Paragraph, b: Paragraph, kinds: tuple[Kind, Kind], body: Type) -> bool:
    """Whether both are lines of one large title, or scattered small labels of one figure."""
    first, second = usual_type(a), usual_type(b)
    if kinds == (Kind.HEADING, Kind.HEADING):
        is_near = 0 < b[0].type.baseline - a[-1].type.baseline < 1.6 * max(first.size, second.size)
        return is_near and min(first.size, second.size) > 1.4 * body.size and not SECTION.match(b[0].text)
    is_label = all(len(row.text) < 45 and not ends_sentence(row.text) for row in (a[-1], *b))
    return kinds == (Kind.PARAGRAPH,) * 2 and is_label and max(first.size, second.size) < 0.85 * body.size


def usual_type(paragraph: Paragraph) -> Type:
    """The median type of the rows, weighted by their length."""
    lengths = [len(row.text) // 8 + 1 for row in paragraph]
    measures = np.repeat([astuple(row.type) for row in paragraph], lengths, axis=0)
    return Type(*np.maximum(np.median(measures, axis=0), 1e-3).tolist())


def _kind(paragraph: Paragraph, box: TextRun, following: Sequence[TextRun], body: Type) -> Kind:
    if CAPTION.match(box.text) and not re.match(r"\S+ \S+ [a-z]+s ", box.text):  # not "Table 2 shows"
        return Kind.CAPTION
    if not (has_bullet := BULLET.match(box.text)) and _is_heading(paragraph, box, following, body):
        return Kind.HEADING
    return Kind.LIST_ITEM if has_bullet or ENUMERATOR.match(box.text) else Kind.PARAGRAPH


def _is_heading(paragraph: Paragraph, box: TextRun, following: Sequence[TextRun], body: Type) -> bool:
    text, own = box.text, usual_type(paragraph)
    letters = sum(map(str.isalpha, text))
    in_parts = any(
        len(row.runs) > 2 or row.box.width > 1.6 * sum(r.width for r in row.runs) for row in paragraph
    )
    if (
        len(paragraph) > 4
        or len(text) > MAX_HEADING_CHARACTERS
        or letters < max(2, len(text) / 2.5)
        or in_parts
    ):
        return False
    if NOTE.match(text) or text[0].islower() or text[0] in "☐☑" or text.endswith((",", ";", "，")):
        return False
    if UNREAD in text:  # its type was measured on what may be a picture
        return False
    size, weight = own.size / body.size, own.weight / body.weight
    if size > 1.5:
        return True
    if text.endswith((".", "。", "?)", "]")) or len(paragraph) > 3 or size < 0.8 or not following:
        return False
    leads = len(following[0].text) > 40
    numbered = bool(SECTION.match(text)) and not ENUMERATOR.match(text)
    stands_out = numbered or text.isupper() or min(size, weight) > 1.08
    return (
        size > HEADING_SIZE_RATIO
        or weight > HEADING_WEIGHT_RATIO
        or (leads and len(text) < 60 and stands_out)
    )


def _level(text: str, size: float, sizes: Sequence[float]) -> int:
    """A heading's level, from the rank of its size among the page's headings, or from its section number."""
    rank, last = 0, float("inf")
    for other in sorted(sizes, reverse=True):
        if other >= size and other < last / 1.12:
            rank, last = rank + 1, other
    number = re.match(r"\w{1,2}((?:\.\d+)+)", text)
    return min(max(rank, 1 + number[1].count(".") if number else 1), 6)


def _running(
    paragraphs: Sequence[Paragraph],
    boxes: Sequence[TextRun],
    others: Sequence[TextRun],
    page: TextRun,
    body: Type,
) -> dict[int, Kind]:
    """Finds running heads and feet: the outermost single lines in a margin, set apart from the rest."""
    if page.height < MIN_PAGE_EMS * body.size or not 0.6 < page.width / page.height < 1.6:
        return {}
    found = {}
    everything = [*boxes, *others]
    for kind, way, edge in ((Kind.RUNNING_HEAD, 1, page.top), (Kind.RUNNING_FOOT, -1, page.bottom)):
        depths = [sorted((way * (box.top - edge), way * (box.bottom - edge))) for box in everything]
        reach = min(far for _, far in depths)
        outer = [index for index, (near, _) in enumerate(depths) if near < reach]
        inner = min((near for near, _ in depths if near >= reach), default=0)
        if reach > MARGIN_SHARE * page.height or inner - reach < 0.7 * body.size:
            continue
        for index in (index for index in outer if index < len(boxes) and len(paragraphs[index]) == 1):
            text, own = boxes[index].text, usual_type(paragraphs[index])
            is_plain = (
                own.size < 1.03 * body.size and own.weight < 1.1 * body.weight and text[-1:] not in ".:"
            )
            is_numbered = _PAGE_NUMBER.search(text) and own.size < 1.4 * body.size
            is_note = kind is Kind.RUNNING_FOOT and len(text) > 30 and text.endswith(".")
            is_section = SECTION.match(text) and way > 0 and not is_plain
            if (is_plain or is_numbered) and not (is_note or is_section or CAPTION.match(text)):
                found[index] = kind
    return found
