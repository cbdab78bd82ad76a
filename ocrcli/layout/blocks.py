"""Turns the parts of a page into the result's blocks, and numbers their regions."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, groupby, pairwise

from ocrcli.layout.code import indented
from ocrcli.layout.frame import Frame
from ocrcli.layout.levels import HeadingLevels
from ocrcli.layout.parts import Part
from ocrcli.layout.patterns import BULLET, LABEL, LEADER
from ocrcli.layout.reflow import Vocabulary, reflowed
from ocrcli.layout.rows import rows_of
from ocrcli.layout.tables.grid import Table
from ocrcli.layout.text_rows import is_full
from ocrcli.results import Block, Cell, Kind, Region


def finished(
    parts: Sequence[Part], regions: Sequence[Region], frame: Frame
) -> tuple[list[Region], list[Block]]:
    vocabulary, numbers = Vocabulary(region.text or "" for region in regions), count()
    ordered, blocks, boxes = [], [], []
    around = frame.boxes([region.polygon for region in regions])
    for number, part in enumerate(parts):
        lines = list(_lines(part))
        for line, at in zip(lines, numbers, strict=False):
            ordered += [replace(regions[index], block=number, line=at) for index in line]
        if table := part.table:
            blocks.append(Block(part.kind, (), cells=tuple(_cells(table, frame, vocabulary))))
            boxes.append((table.xs[0], table.ys[0], table.xs[-1], table.ys[-1]))
        else:
            own, text = around[[index for line in lines for index in line]], _text(part, vocabulary) or None
            size = part.type.size if part.kind is Kind.HEADING else None
            blocks.append(Block(part.kind, (), text, part.level, size=size, continues=part.continues))
            boxes.append((*own[:, :2].min(axis=0), *own[:, 2:].max(axis=0)))
    (levels := HeadingLevels()).add(blocks)
    placed = zip(levels.ranked(blocks), frame.outlines(boxes), strict=True)
    return ordered, [replace(block, polygon=outline) for block, outline in placed]


def _lines(part: Part) -> Iterator[list[int]]:
    """The regions of each line. A table's row is one line, read cell by cell."""
    if not part.table:
        yield from ([index for run in row.runs for index in run.members] for row in part.rows)
        return
    waiting = {index: None for run in part.members for index in run.members}
    lines = []
    for _, cells in groupby(part.table.cells, lambda cell: cell.rows[0]):
        phrases = (phrase for cell in cells for row in rows_of(cell.phrases) for phrase in row)
        lines.append([i for phrase in phrases for i in phrase.members if waiting.pop(i, 0) is None])
    yield from filter(None, [*lines, list(waiting)])  # leader dots are in no cell


def _cells(table: Table, frame: Frame, vocabulary: Vocabulary) -> Iterator[Cell]:
    xs, ys = table.xs, table.ys
    boxes = [
        (xs[c.columns.start], ys[c.rows.start], xs[c.columns.stop], ys[c.rows.stop]) for c in table.cells
    ]
    for cell, outline in zip(table.cells, frame.outlines(boxes), strict=True):
        text = reflowed((" ".join(each.text for each in row) for row in rows_of(cell.phrases)), vocabulary)
        yield Cell(outline, text, cell.rows.start, cell.columns.start, len(cell.rows), len(cell.columns))


def _text(part: Part, vocabulary: Vocabulary) -> str:
    """Joins wrapped lines. Lines that were broken on purpose, as in an address, stay apart."""
    rows = part.rows
    if part.kind is Kind.CODE:
        return indented([list(row.runs) for row in rows])
    if part.kind in (Kind.FIGURE, Kind.FORMULA):
        return "\n".join(row.text for row in rows)
    lines, right = [[rows[0].text]], part.box.right
    is_prose = 2 * sum(row.text[:1].islower() for row in rows[1:]) >= len(rows) - 1
    is_prose &= 3 * sum(" " in row.text for row in rows) > len(rows)
    for before, row in pairwise(rows):
        is_cut_off = is_full(before, row, right) or before.text.endswith("-")
        wraps = (before.is_long or is_prose) and is_cut_off and len(before.runs) < 3
        wraps &= not LEADER.search(before.text)
        wraps &= not (LABEL.match(row.text) and ":" in before.text)  # the next field of a form
        wraps &= is_prose or not before.text[-1:].isdigit()
        if part.kind is Kind.PARAGRAPH and not (wraps or (is_prose and row.text[:1].islower())):
            lines.append([])
        lines[-1].append(row.text)
    text = "\n".join(reflowed(line, vocabulary) for line in lines)
    bullet = BULLET.match(text) if part.kind is Kind.LIST_ITEM else None
    return text[bullet.end() :] if bullet else text
