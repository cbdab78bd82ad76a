"""Cuts the regions that a detector drew across the narrow gutter between two columns of prose."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby, pairwise
from statistics import fmean, median

import numpy as np

from ocrcli.arrays import Array
from ocrcli.geometry.polygons import spanning
from ocrcli.layout.grey_page import GreyPage
from ocrcli.layout.patterns import is_figure
from ocrcli.layout.rows import rows_of
from ocrcli.layout.runs import TextRun
from ocrcli.results import Region

MIN_ROWS = 5  # a gutter runs through at least this many rows
SURE_ROWS = 10  # so many aligned rows are a gutter even if it is no wider than a space
ROWS_AT_ONCE = 5  # whose pixels are compared together; few, since a page may be bent
FLUSH_HEIGHTS = 0.3  # how far a line's start may be from its column's edge
MIN_COLUMN_HEIGHTS = 7  # the least width of a column
MIN_BLANK_HEIGHTS = 0.3  # the least width of the blank paper that runs straight down a gutter
END_GAP_SHARE = 0.7  # of a gutter's usual width, which its first and last rows must have
EDGES_TRIED = 12


def after_gutters(words: Sequence[Sequence[TextRun]], page: GreyPage) -> Iterator[TextRun]:
    """The words that start a column. `words` are each region's, on the straightened page."""
    unit = page.line_height
    if any(own[-1].right - own[0].left > 2 * MIN_COLUMN_HEIGHTS * unit for own in words):
        yield from _after_gutters(rows_of([word for own in words for word in own]), page)


def cut_before(
    starts: Iterable[TextRun], regions: Sequence[Region], words: Sequence[Sequence[TextRun]]
) -> list[Region]:
    cuts = defaultdict(set)
    for word in starts:
        cuts[word.members[0]].add(words[word.members[0]].index(word))
    return [part for index, region in enumerate(regions) for part in _cut(region, sorted(cuts[index] - {0}))]


def _after_gutters(rows: list[list[TextRun]], page: GreyPage) -> Iterator[TextRun]:
    unit = page.line_height
    step = FLUSH_HEIGHTS * unit
    pairs = [(a, b) for row in rows for a, b in pairwise(row)]
    starts = Counter(round(b.left / step) for _, b in pairs)
    inner = {round(b.left / step) + near for a, b in pairs if a.members == b.members for near in (-1, 0, 1)}
    votes = {at: starts[at - 1] + 1.5 * starts[at] + starts[at + 1] for at in inner}
    for edge in (at * step for at in sorted(votes, key=lambda at: (-votes[at], at))[:EDGES_TRIED]):
        # The first word of each row that lies mostly past the edge.
        found = [(row, bisect(row, edge, key=lambda word: (word.left + word.right) / 2)) for row in rows]
        for crossed, group in groupby(found, partial(_crosses, edge, 2.5 * step)):
            clear = [] if crossed else [(row, at) for row, at in group if 0 < at < len(row)]
            flush = [(row, at) for row, at in clear if abs(row[at].left - edge) <= 1.5 * step]
            is_gutter = len(flush) >= max(MIN_ROWS, 0.6 * len(clear)) and _is_prose(flush, unit)
            if is_gutter and _is_open([row[at] for row, at in flush], edge, page):
                # A line across both columns, just above or below them, may have a space over the gutter.
                gaps = [row[at].left - row[at - 1].right for row, at in clear]
                first, last = (gaps[end] < END_GAP_SHARE * median(gaps) for end in (0, -1))
                yield from (row[at] for row, at in clear[first : len(clear) - last])


def _crosses(x: float, slack: float, found: tuple[list[TextRun], int]) -> bool:
    row, at = found
    return (at < len(row) and row[at].left < x - slack) or (at > 0 and row[at - 1].right > x + slack / 2)


def _is_prose(rows: Sequence[tuple[list[TextRun], int]], unit: float) -> bool:
    """Needs words on both sides, and a gap wider than a space, since typewritten lines align by chance."""
    sides = (min(row[at].left - row[0].left, row[-1].right - row[at].left) for row, at in rows)
    wide = sum(side > MIN_COLUMN_HEIGHTS * unit for side in sides)
    figures = fmean(is_figure(word.text) for row, _ in rows for word in row)
    filled = median(sum(word.width for word in row) / (row[-1].right - row[0].left) for row, _ in rows)
    spaces = sorted(b.left - a.right for row, _ in rows for a, b in pairwise(row))
    gaps = sorted(row[at].left - row[at - 1].right for row, at in rows)
    is_wider = gaps[len(gaps) // 4] > min(1.25 * spaces[len(spaces) // 2], 0.7 * unit)
    return wide > 0.7 * len(rows) and figures < 0.3 and filled > 0.7 and (is_wider or len(rows) >= SURE_ROWS)


def _is_open(starts: Sequence[TextRun], edge: float, page: GreyPage) -> bool:
    """Whether a straight blank strip runs down the gap. Spaces that line up by chance make a winding one."""
    unit = page.line_height
    blank = []
    for word in starts:
        patch = page.grey[page.window(replace(word, left=edge - 1.5 * unit, right=edge + unit), -0.15)]
        if patch.size:
            # Test for evenness, not brightness, so that a rule between the columns counts as blank.
            blank.append(np.ptp(patch, axis=0) <= 0.4 * np.ptp(patch))
    firsts = range(len(blank) - ROWS_AT_ONCE + 1)
    widths = [_widest(np.all(blank[first : first + ROWS_AT_ONCE], axis=0)) for first in firsts]
    return median(widths or [0]) >= MIN_BLANK_HEIGHTS * unit * page.scale


def _widest(blank: Array) -> int:
    return max((len(list(run)) for is_blank, run in groupby(blank) if is_blank), default=0)


def _cut(region: Region, starts: Sequence[int]) -> Iterator[Region]:
    if not starts or not region.words or len(region.polygon) > 4:
        yield region
        return
    for start, stop in pairwise([0, *starts, len(region.words)]):
        words = region.words[start:stop]
        yield replace(
            region,
            polygon=spanning([words[0].polygon, words[-1].polygon], region.polygon),
            text=" ".join(word.text for word in words),
            text_score=fmean(word.text_score for word in words),
            words=words,
        )
