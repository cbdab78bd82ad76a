"""Tells whether the table at the top of a page goes on from the one at the foot of the page before."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, islice, takewhile

from ocrcli.layout.patterns import is_figure
from ocrcli.results import Cell

MAX_HEAD_ROWS = 4
WIDTH_TOLERANCE = 0.08  # of the table's width, by which a column's width may differ between pages


def continued(table: Sequence[Cell], part: Sequence[Cell]) -> list[Cell]:
    """The cells that `part` adds to the table, less a repeated head. A table of its own adds none."""
    if _columns(table) != _columns(part):
        return []
    own, head = _first_rows(part), _first_rows(table)
    repeated = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(own, head, strict=False))))
    last = list(takewhile(lambda cell: cell.row == table[-1].row, reversed(table)))[::-1]
    if not repeated:
        # Words above a column of figures are a new head.
        if any(is_figure(cell.text) for cell in last[1:]) and not any(map(is_figure, own[0][1:])):
            return []
        before, after = _widths(last), _widths([cell for cell in part if cell.row == part[-1].row])
        slack = WIDTH_TOLERANCE * sum(before)
        if len(before) != len(after) or any(abs(a - b) > slack for a, b in zip(before, after, strict=True)):
            return []
    if any(cell.row < repeated < cell.row + cell.row_span for cell in part):
        return []
    shift = max(cell.row + cell.row_span for cell in last) - repeated
    return [replace(cell, row=cell.row + shift) for cell in part if cell.row >= repeated]


def _columns(cells: Sequence[Cell]) -> int:
    return sum(cell.column_span for cell in takewhile(lambda cell: not cell.row, cells))


def _first_rows(cells: Sequence[Cell]) -> list[list[str]]:
    """Less spaces and case, since two readings of one head often differ in those."""
    rows = islice(groupby(cells, lambda cell: cell.row), MAX_HEAD_ROWS)
    return [["".join(cell.text.casefold().split()) for cell in row] for _, row in rows]


def _widths(row: Sequence[Cell]) -> list[float]:
    return [math.dist(*cell.polygon[:2]) for cell in row]
