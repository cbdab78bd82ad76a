"""Rows within one column."""

from collections.abc import Sequence
from typing import TypeVar

from ocrcli.layout.runs import Run

R = TypeVar("R", bound=Run)

NEAR = 64  # runs of a row, the latest, among which the nearest is sought


def rows_of(runs: Sequence[R]) -> list[list[R]]:
    """Top to bottom, each from left to right."""
    rows: list[list[R]] = []
    for run in sorted(runs, key=lambda run: (run.middle, run.left)):
        if rows and _fits(run, rows[-1]):
            rows[-1].append(run)
        else:
            rows.append([run])
    return [sorted(row, key=lambda run: run.left) for row in rows]


def _fits(run: Run, row: Sequence[Run]) -> bool:
    """Judged by its nearest neighbour, since a photographed row may sag."""
    last = row[-1]
    if run.top == last.top and run.bottom == last.bottom and run.left >= last.right:  # as typed words are
        return True
    nearest = min(row[-NEAR:], key=lambda other: max(other.left - run.right, run.left - other.right))
    shared = min(run.bottom, nearest.bottom) - max(run.top, nearest.top)
    stacked = min(run.right, nearest.right) - max(run.left, nearest.left) > min(run.width, nearest.width) / 2
    return shared > min(run.height, nearest.height) / 2 and not stacked
