"""Gathers the labels of a chart or a drawing. A figure is known by its caption or by an axis."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

import cv2
import numpy as np

from ocrcli.layout.columns import stacks_of
from ocrcli.layout.grey_page import GreyPage
from ocrcli.layout.patterns import CAPTION, FIGURE_CAPTION, NOTE, is_figure
from ocrcli.layout.runs import TextRun, enclosing

EDGE_LEVELS = 24  # the least step in grey at a drawn line
MAX_TEXT_SHARE = 0.25  # of a figure's area; a frame around text has more
MIN_TICKS = 4
# Lengths, in line heights.
MIN_SIDE_HEIGHTS = 4
CAPTION_HEIGHTS = 8  # the widest gap between a figure and its caption
LABEL_HEIGHTS = 2  # and between a figure and a label outside it
_TICK = re.compile(r"[$€£]?(-?\d{1,9}(?:\.\d+)?)%?")


def figures_among(runs: Sequence[TextRun], page: GreyPage) -> Iterator[list[TextRun]]:
    """The labels of each figure."""
    unit, ticks = page.line_height, list(_ticks(runs, page.line_height))
    if not ticks and not any(FIGURE_CAPTION.match(run.text) for run in runs):
        return
    stacks = stacks_of(runs)
    signs = ticks + [each.box for each in stacks if FIGURE_CAPTION.match(each.box.text)]
    others = (each for each in stacks if not (CAPTION.match(each.box.text) or NOTE.match(each.box.text)))
    body = float(np.median(np.repeat([run.height for run in runs], [len(run.text) + 1 for run in runs])))
    loose = (each.lines for each in others if each.lines[0].height < 0.75 * body or not each.is_paragraph)
    free, unit = [run for lines in loose for run in lines], max(unit, body)
    for drawing in _drawings(runs, page):
        covered = sum(run.width * run.height for run in runs if _gap(run, drawing) < 0)
        if covered > MAX_TEXT_SHARE * drawing.width * drawing.height:
            continue
        labels = [run for run in free if _gap(run, drawing) < -run.height / 2]
        small = [run for run in free if run.height < 0.9 * body or is_figure(run.text)]
        for _ in range(3):  # Ticks, the axis's title and a legend lie ever further out.
            box = enclosing([drawing, *labels])
            labels += [run for run in small if run not in labels and _gap(run, box) < LABEL_HEIGHTS * unit]
        if labels and any(
            _gap(sign, enclosing([drawing, *labels])) < CAPTION_HEIGHTS * unit for sign in signs
        ):
            free = [run for run in free if run not in labels]
            yield labels


def _ticks(runs: Sequence[TextRun], unit: float) -> Iterator[TextRun]:
    """The numbers along an upright axis, which fall by equal steps."""
    columns = defaultdict(list)
    for run in sorted(runs, key=lambda run: run.top):
        if number := _TICK.fullmatch(run.text.replace(",", "")):
            for shift in (0, 0.5):  # Two grids, so that no column falls on an edge of both.
                columns[shift, int(run.right / unit / 2 + shift)].append((float(number[1]), run))
    for column in columns.values():
        for step, own in groupby(pairwise(column), lambda pair: round(pair[0][0] - pair[1][0], 6)):
            if len(pairs := list(own)) >= MIN_TICKS - 1 and step > 0 and pairs[-1][1][0] < 100 * step:
                yield enclosing([run for pair in pairs for _, run in pair])


def _drawings(runs: Sequence[TextRun], page: GreyPage) -> list[TextRun]:
    """The boxes around what is drawn and is no text, the largest first."""
    edges = cv2.morphologyEx(page.grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > EDGE_LEVELS
    for run in runs:
        edges[page.window(run, 0.3)] = False
    step = max(int(page.line_height * page.scale / 2), 1)
    cells = cv2.dilate(edges.view(np.uint8), np.ones((step, step), np.uint8))[::step, ::step]
    stats = cv2.connectedComponentsWithStats(cv2.dilate(cells, np.ones((3, 3), np.uint8)))[2][1:, :4]
    corners = np.hstack([stats[:, :2] + 1, stats[:, :2] + stats[:, 2:] - 1]) * step / page.scale
    boxes = [TextRun((), "", *box) for box in (corners + np.tile(page.origin, 2)).tolist()]
    large = (box for box in boxes if min(box.width, box.height) > MIN_SIDE_HEIGHTS * page.line_height)
    return sorted(large, key=lambda box: -box.width * box.height)


def _gap(a: TextRun, b: TextRun) -> float:
    """Negative if they overlap."""
    return max(a.left - b.right, b.left - a.right, a.top - b.bottom, b.top - a.bottom)
