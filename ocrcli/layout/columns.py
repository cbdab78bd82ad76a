"""Splits a page at the gutters between columns of prose. A table's gaps are not gutters."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from statistics import median

from ocrcli.layout.rows import rows_of
from ocrcli.layout.runs import TextRun

EDGES_TRIED = 12  # the most common left edges, which are tried as gutters
PROSE_ASPECT = 7.5  # width over height: about four words

Split = tuple[list[TextRun], list[TextRun], list[TextRun], list[TextRun]]  # above, left, right, below


def columns_of(runs: Sequence[TextRun]) -> Iterator[list[TextRun]]:
    """Groups to be read row by row, one group after another."""
    waiting = [list(runs)]
    while waiting:
        group = waiting.pop()
        split = max(_splits(group), key=lambda parts: min(len(parts[1]), len(parts[2])), default=None)
        if split:
            waiting += [part for part in reversed(split) if part]
        else:
            yield group


def _splits(runs: list[TextRun]) -> Iterator[Split]:
    if len(runs) < 5:
        return
    height = median(run.height for run in runs)
    edges = defaultdict(list)
    for run in runs:
        edges[round(run.left / height)].append(run.left)
    rows = rows_of(runs)
    for lefts in sorted(edges.values(), key=len, reverse=True)[:EDGES_TRIED]:
        x = min(lefts) - height / 10

        def is_crossed(number: int, x: float = x) -> bool:
            return any(run.left + height / 2 < x < run.right - 0.7 * height for run in rows[number])

        for crossed, numbers in groupby(range(len(rows)), is_crossed):
            if crossed:
                continue
            first, stop = _without_margins(rows, list(numbers), height)
            left = [[run for run in row if run.left + height / 2 < x] for row in rows[first:stop]]
            right = [[run for run in row if run.left + height / 2 >= x] for row in rows[first:stop]]
            if _are_columns(left, right):
                yield _flat(rows[:first]), _flat(left), _flat(right), _flat(rows[stop:])


def _without_margins(rows: list[list[TextRun]], numbers: list[int], height: float) -> tuple[int, int]:
    """Leave out a header or a footer that happens to have a gap over the gutter."""

    def is_apart(number: int) -> bool:
        gap = min(run.top for run in rows[number]) - max(run.bottom for run in rows[number - 1])
        return gap > 1.5 * height

    first, stop = numbers[0], numbers[-1] + 1
    if stop - first > 3 and is_apart(first + 1):
        first += 1
    if stop - first > 3 and is_apart(stop - 1):
        stop -= 1
    return first, stop


def _are_columns(left: list[list[TextRun]], right: list[list[TextRun]]) -> bool:
    before, after = [row[-1] for row in left if row], [row[0] for row in right if row]
    if len(before) < 3 or len(after) < 2 or _is_tabular(left) or _is_tabular(right):
        return False
    if _is_prose(before) and _is_long(after):
        widest = max(run.width for run in before)
        return median(run.left for run in after) - median(run.left for run in before) < 1.8 * widest
    # In a table, both sides share their rows. A sidebar or a list beside prose has its own line spacing.
    pairs = ((a[-1], b[0]) for a, b in zip(left, right, strict=True) if a and b)
    level = sum(abs(a.middle - b.middle) < a.height / 4 for a, b in pairs)
    fewer = min(len(before), len(after))
    return fewer >= 4 and level < 0.6 * fewer and (_is_prose(before) or _is_prose(after))


def _is_long(lines: list[TextRun]) -> bool:
    return median(line.width / line.height for line in lines) >= PROSE_ASPECT


def _is_prose(lines: list[TextRun]) -> bool:
    """Long lines that fill their column and follow each other closely. Labels of a form don't."""
    widths = sorted(line.width for line in lines)
    filled = median(widths) >= 0.8 * widths[len(widths) * 9 // 10]
    gaps = [(b.top - a.bottom) / a.height for a, b in pairwise(lines)]
    labels = sum(line.text.endswith((":", "：")) for line in lines)
    capitals = sum(line.text[:1].isupper() for line in lines)  # table cells usually start with one
    are_cells = capitals >= max(0.9 * len(lines), 4) or 2 * labels >= len(lines)
    return _is_long(lines) and filled and median(gaps) < 1 and not are_cells


def _is_tabular(rows: list[list[TextRun]]) -> bool:
    def is_figure(run: TextRun) -> bool:
        return 2 * sum(map(str.isdigit, run.text)) > sum(map(str.isalpha, run.text))

    filled = [row for row in rows if row]
    return 2 * sum(any(map(is_figure, row)) for row in filled) > len(filled)


def _flat(rows: list[list[TextRun]]) -> list[TextRun]:
    return [run for row in rows for run in row]
