"""Splits a screenshot where its background changes from top to bottom, as beside a list of files."""

from collections.abc import Sequence

import numpy as np

from ocrcli.layout.grey_page import GreyPage
from ocrcli.layout.rows import rows_of
from ocrcli.layout.runs import TextRun

EDGE_LEVELS = 4  # the least step in grey at a pane's edge
SAMPLED_ROWS = 64  # of pixels
EDGE_SHARE = 0.8  # of the sampled rows, which must show that step
TABLE_SHARE = 0.8  # of the rows of text: if so many continue across the edge, it is a table's shaded column
MIN_PANE_LINES = 3


def panes_of(runs: Sequence[TextRun], page: GreyPage) -> list[list[TextRun]]:
    rows = page.grey[:: max(len(page.grey) // SAMPLED_ROWS, 1)].astype(np.int16)
    edges = np.flatnonzero((np.abs(rows[:, 3:] - rows[:, :-3]) >= EDGE_LEVELS).mean(axis=0) > EDGE_SHARE)
    panes, rest = [], list(runs)
    for x in (edges[np.diff(edges, prepend=-9) > 3] + 2) / page.scale + page.origin[0]:
        left, right = [run for run in rest if run.right < x], [run for run in rest if run.left > x]
        if len(left) + len(right) == len(rest) and min(len(left), len(right)) >= MIN_PANE_LINES:
            rows_of_both = rows_of(rest)
            shared = sum(row[0].right < x < row[-1].left for row in rows_of_both)
            if shared < TABLE_SHARE * len(rows_of_both):
                panes.append(left)
                rest = right
    return [*panes, rest]
