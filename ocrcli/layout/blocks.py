"""Turns the parts of a page into the result's blocks, and numbers their regions."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, groupby, pairwise

from ocrcli.layout.code import indented
from ocrcli.layout.frame import Frame
from ocrcli.layout.paragraphs import Row, is_full
from ocrcli.layout.patterns import BULLET
from ocrcli.layout.reflow import Vocabulary, reflowed
from ocrcli.layout.rows import rows_of
from ocrcli.layout.runs import TextRun, enclosing
from ocrcli.layout.tables.grid import GridCell, Table
from ocrcli.results import Block, Cell, Kind, Region

_LEADER = re.compile(r"(?:[.…] ?){2,} \w+$")  # as in a table of contents


@dataclass(frozen=True, slots=True, eq=False)
class Part:
    kind: Kind
    rows: Sequence[Row]
    level: int | None = None
    table: Table | None = None
    members: Sequence[TextRun] = ()  # the runs in its table

    @property
    def box(self) -> TextRun:
        return self.table.box if self.table else enclosing([row.box for row in self.rows])


def finished(
    parts: Sequence[Part], regions: Sequence[Region], frame: Frame
) -> tuple[list[Region], list[Block]]:
    vocabulary, numbers = Vocabulary(region.text or "" for region in regions), count()
    ordered, blocks = [], []
    for number, part in enumerate(parts):
        lines = list(_lines(part))
        for line, at in zip(lines, numbers, strict=False):
            ordered += [replace(regions[index], block=number, line=at) for index in line]
        if part.table:
            cells = tuple(_cell(cell, part.table, frame, vocabulary) for cell in part.table.cells)
            box = part.box
            blocks.append(
                Block(part.kind, frame.outline(box.left, box.top, box.right, box.bottom), cells=cells)
            )
        else:
            points = frame.points(tuple(p for line in lines for i in line for p in regions[i].polygon))
            outline = frame.outline(*points.min(axis=0), *points.max(axis=0))
            blocks.append(Block(part.kind, outline, _text(part, vocabulary) or None, part.level))
    return ordered, blocks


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


def _cell(cell: GridCell, table: Table, frame: Frame, vocabulary: Vocabulary) -> Cell:
    rows, columns = cell.rows, cell.columns
    box = table.xs[columns.start], table.ys[rows.start], table.xs[columns.stop], table.ys[rows.stop]
    text = reflowed((" ".join(phrase.text for phrase in row) for row in rows_of(cell.phrases)), vocabulary)
    return Cell(frame.outline(*box), text, rows.start, columns.start, len(rows), len(columns))


def _text(part: Part, vocabulary: Vocabulary) -> str:
    """Joins wrapped lines. Lines that were broken on purpose, as in an address, stay apart."""
    rows = part.rows
    if part.kind is Kind.CODE:
        return indented([list(row.runs) for row in rows])
    lines, right = [[rows[0].text]], part.box.right
    is_prose = 2 * sum(row.text[:1].islower() for row in rows[1:]) >= len(rows) - 1
    is_prose &= 3 * sum(" " in row.text for row in rows) > len(rows)
    for before, row in pairwise(rows):
        wraps = (before.is_long or is_prose) and is_full(before, row, right) and len(before.runs) < 3
        wraps &= not _LEADER.search(before.text)
        if part.kind is Kind.PARAGRAPH and not (wraps or (is_prose and row.text[:1].islower())):
            lines.append([])
        lines[-1].append(row.text)
    text = "\n".join(reflowed(line, vocabulary) for line in lines)
    bullet = BULLET.match(text) if part.kind is Kind.LIST_ITEM else None
    return text[bullet.end() :] if bullet else text
