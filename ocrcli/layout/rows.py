"""Rows within one column."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from ocrcli.layout.runs import TextRun

T = TypeVar("T")
R = TypeVar("R", bound=TextRun)

RECENT_RUNS = 64  # a run's nearest neighbour is sought among only this many, so that long rows stay fast


def grouped(items: Iterable[T], is_apart: Callable[[list[T], T], bool]) -> list[list[T]]:
    """In their order. An item starts a new group if it is apart from the group before it."""
    groups: list[list[T]] = []
    for item in items:
        if not groups or is_apart(groups[-1], item):
            groups.append([])
        groups[-1].append(item)
    return groups


def rows_of(runs: Sequence[R]) -> list[list[R]]:
    """Top to bottom, each from left to right."""
    if len(runs) < 2:
        return [list(runs)] * len(runs)
    rows = grouped(sorted(runs, key=lambda run: (run.middle, run.left)), lambda row, run: not _fits(run, row))
    return [sorted(row, key=lambda run: run.left) for row in rows]


def _fits(run: TextRun, row: Sequence[TextRun]) -> bool:
    """Compares the run with its nearest neighbour in the row, since a photographed row may sag."""
    last = row[-1]
    if run.top == last.top and run.bottom == last.bottom and run.left >= last.right:  # as typed words are
        return True
    nearest = min(row[-RECENT_RUNS:], key=lambda other: max(other.left - run.right, run.left - other.right))
    shared = min(run.bottom, nearest.bottom) - max(run.top, nearest.top)
    stacked = min(run.right, nearest.right) - max(run.left, nearest.left) > min(run.width, nearest.width) / 2
    return shared > min(run.height, nearest.height) / 2 and not (
        stacked and abs(run.middle - nearest.middle) > shared / 4
    )
