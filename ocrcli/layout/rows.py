"""Rows and paragraphs within one column."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from ocrcli.layout.runs import Run


def rows_of(runs: Sequence[Run]) -> list[list[Run]]:
    """Top to bottom, each from left to right."""
    rows: list[list[Run]] = []
    for run in sorted(runs, key=lambda run: (run.middle, run.left)):
        if rows and _fits(run, rows[-1]):
            rows[-1].append(run)
        else:
            rows.append([run])
    return [sorted(row, key=lambda run: run.left) for row in rows]


def paragraphs_of(rows: list[list[Run]]) -> list[list[list[Run]]]:
    """A paragraph ends at a wider gap than usual, at a change of size, and before an indented line."""
    lines = [_enclosing(row) for row in rows]
    gaps = [(b.top - a.bottom) / min(a.height, b.height) for a, b in pairwise(lines)]
    wide = min(max(median(gaps or [0]), 0) + 0.6, 2.0)
    paragraphs = [[rows[0]]]
    for index, gap in enumerate(gaps, 1):
        before, line, after = lines[index - 1], lines[index], lines[min(index + 1, len(lines) - 1)]
        resized = not 1 / 1.6 < line.height / before.height < 1.6
        flush = abs(after.left - before.left) < line.height / 2 and line.right > before.right + line.height
        indented = flush and 0.6 < (line.left - before.left) / line.height < 4
        if gap > wide or resized or indented:
            paragraphs.append([])
        paragraphs[-1].append(rows[index])
    return paragraphs


def _fits(run: Run, row: list[Run]) -> bool:
    """Judged by its nearest neighbour, since a photographed row may sag."""
    nearest = min(row, key=lambda other: max(other.left - run.right, run.left - other.right))
    shared = min(run.bottom, nearest.bottom) - max(run.top, nearest.top)
    stacked = min(run.right, nearest.right) - max(run.left, nearest.left) > min(run.width, nearest.width) / 2
    return shared > min(run.height, nearest.height) / 2 and not stacked


def _enclosing(row: list[Run]) -> Run:
    longest = max(row, key=lambda run: run.width)
    return Run((), "", row[0].left, longest.top, row[-1].right, longest.bottom)
