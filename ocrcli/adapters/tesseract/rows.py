"""Lays a page out as `--psm 6` does: one block, whose lines run across all columns."""

import math
from dataclasses import replace

from ocrcli.layout.frame import Frame
from ocrcli.layout.rows import rows_of
from ocrcli.layout.runs import enclosing
from ocrcli.results import UNREAD, Block, Kind, Page, Placeholder, Region
from ocrcli.writing.bidi import is_right_to_left


def in_rows(page: Page) -> Page:
    pieces = page.with_placeholders()
    if not pieces or any(piece.vertical for piece in pieces):
        return page
    frame = frame_of(page)
    runs = list(map(enclosing, frame.words(pieces)))
    regions: list[Region] = []
    placeholders = []
    for line, row in enumerate(rows_of(runs)):
        for piece in (pieces[run.members[0]] for run in row):
            if piece.text == UNREAD and not piece.text_score:
                placeholders.append(Placeholder(piece.polygon, 0, line, len(regions)))
            else:
                regions.append(replace(piece, block=0, line=line))
    whole = enclosing(runs)
    block = Block(Kind.PARAGRAPH, frame.outlines([(whole.left, whole.top, whole.right, whole.bottom)])[0])
    return replace(page, regions=tuple(regions), blocks=(block,), placeholders=tuple(placeholders))


def frame_of(page: Page) -> Frame:
    """In this frame the page's lines are level, and run rightwards."""
    text = "".join(region.text or "" for region in page.regions)
    return Frame.turned(math.radians(page.rotation), is_right_to_left(text))
