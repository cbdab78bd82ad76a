"""Splits a screenshot where its background changes from top to bottom, as beside a list of files."""

from collections.abc import Sequence

import numpy as np

from ocrcli.layout.rows import rows_of
from ocrcli.layout.runs import Run
from ocrcli.layout.sheet import Sheet

STEP = 4  # grey levels
SAMPLES = 64  # rows of pixels
THROUGH = 0.8  # the share of them that must show the step
LEAST = 3  # lines in a pane


def panes_of(runs: Sequence[Run], sheet: Sheet) -> list[list[Run]]:
    rows = sheet.grey[:: max(len(sheet.grey) // SAMPLES, 1)].astype(np.int16)
    edges = np.flatnonzero((np.abs(rows[:, 3:] - rows[:, :-3]) >= STEP).mean(axis=0) > THROUGH)
    panes, rest = [], list(runs)
    for x in (edges[np.diff(edges, prepend=-9) > 3] + 2) / sheet.scale + sheet.origin[0]:
        left, right = [run for run in rest if run.right < x], [run for run in rest if run.left > x]
        if len(left) + len(right) == len(rest) and min(len(left), len(right)) >= LEAST:
            rows_of_both = rows_of(rest)
            shared = sum(row[0].right < x < row[-1].left for row in rows_of_both)
            if shared < THROUGH * len(rows_of_both):  # or else it is a table's shaded column
                panes.append(left)
                rest = right
    return [*panes, rest]
