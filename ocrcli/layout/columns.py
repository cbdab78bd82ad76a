"""Splits a page at the gutters between columns of prose. A table's gaps are not gutters."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import median

from ocrcli.layout.patterns import is_marker
from ocrcli.layout.rows import rows_of
from ocrcli.layout.runs import TextRun, enclosing

EDGES_TRIED = 12  # the most common left edges, which are tried as gutters
PROSE_ASPECT = 7.5  # width over height: about four words
NARROW_ASPECT = 5  # is enough for three lines that show no sign of a form
RECENT_STACKS = 24  # a line is tried under only so many stacks, so that large tables stay fast


@dataclass(eq=False)
class Stack:
    """Lines of about one width that follow each other closely. No cut goes through a stack."""

    lines: list[TextRun]

    @cached_property
    def box(self) -> TextRun:
        return enclosing(self.lines)

    @property
    def is_paragraph(self) -> bool:
        return len(self.lines) > 2 and _is_prose(self.lines)

    def takes(self, run: TextRun) -> bool:
        last = self.lines[-1]
        low, high = sorted((last.height, run.height))
        if not -low / 2 < run.top - last.bottom < low or high > 1.5 * low:
            return False
        has_ended = len(self.lines) > 1 and last.width < 0.6 * self.lines[-2].width
        slack = max(last.width / 4, 2 * low)
        is_within = last.left - slack < run.left < last.right and last.left < run.right < last.right + slack
        return (
            is_within and not has_ended and run.left < last.left + max(slack, (last.width - run.width) / 1.8)
        )


Split = tuple[list[Stack], list[Stack], list[Stack], list[Stack]]  # above, left, right, below


def columns_of(
    runs: Sequence[TextRun], is_code: Callable[[TextRun], bool] = lambda _: False
) -> Iterator[list[TextRun]]:
    """Groups to be read row by row, one group after another."""
    waiting = [stacks_of(runs)]
    while waiting:
        group = waiting.pop()
        splits = sorted(_splits(group), key=_rank)
        # The gaps in a listing are no gutters.
        splits = [each for each in splits if not all(map(is_code, _flat(each[1] + each[2])))]
        if split := next((parts for parts in splits if _are_columns(*parts[1:3])), None):
            waiting += [part for part in reversed(split) if part]
        elif group:
            yield _flat(group)


def stacks_of(runs: Sequence[TextRun]) -> list[Stack]:
    stacks: list[Stack] = []
    for run in sorted(runs, key=lambda run: (run.middle, run.left)):
        if stack := next((each for each in stacks[: -RECENT_STACKS - 1 : -1] if each.takes(run)), None):
            stack.lines.append(run)
            stacks.append(stacks.pop(stacks.index(stack, max(len(stacks) - RECENT_STACKS, 0))))
        else:
            stacks.append(Stack([run]))
    return stacks


def _splits(stacks: list[Stack]) -> Iterator[Split]:
    runs = _flat(stacks)
    if len(runs) < 5 or sum(run.width > PROSE_ASPECT * run.height for run in runs) < 2:
        return
    height = median(run.height for run in runs)
    edges = defaultdict(list)
    for run in runs:
        edges[round(run.left / height)].append(run.left)
    for lefts in sorted(edges.values(), key=len, reverse=True)[:EDGES_TRIED]:
        x = min(lefts) - height / 10
        crossing = {each for each in stacks if each.box.left + height < x < each.box.right - 0.7 * height}
        walls, bands = sorted(each.box.middle for each in crossing), defaultdict(list)
        for stack in (each for each in stacks if each not in crossing):
            bands[bisect(walls, stack.box.middle)].append(stack)
        for band in (_without_margins(each, height) for each in bands.values() if len(each) > 1):
            left = [each for each in band if each.box.left + each.box.right < 2 * x]
            right = [each for each in band if each.box.left + each.box.right >= 2 * x]
            if len(_flat(left)) > 1 and len(_flat(right)) > 1:
                taken = set(band)
                rest, middle = [each for each in stacks if each not in taken], band[0].box.middle
                above = [each for each in rest if each.box.middle < middle]
                yield above, left, right, [each for each in rest if each.box.middle >= middle]


def _rank(split: Split) -> tuple[float, int]:
    """A page is divided from its top, and at its longest gutters first."""
    _, left, right, _ = split
    return min(each.box.top for each in left + right), -min(len(_flat(left)), len(_flat(right)))


def _without_margins(band: list[Stack], height: float) -> list[Stack]:
    """Leave out a header or a footer that happens to have a gap over the gutter."""
    top, bottom = min(each.box.top for each in band), max(each.box.bottom for each in band)
    inner = [each for each in band if each.box.bottom > top + 2 * height]
    if inner and min(each.box.top for each in inner) > top + 2.5 * height:
        band = inner
    inner = [each for each in band if each.box.top < bottom - 2 * height]
    return inner if inner and max(each.box.bottom for each in inner) < bottom - 2.5 * height else band


def _are_columns(left: list[Stack], right: list[Stack]) -> bool:
    shares = _prose_share(left), _prose_share(right)
    if max(shares) < 0.25:
        return False
    sides = rows_of(_flat(left)), rows_of(_flat(right))
    if any(map(_is_tabular, sides)) or all(is_marker(row[-1].text) for row in sides[0]):
        return False
    before, after = [row[-1] for row in sides[0]], [row[0] for row in sides[1]]
    if shares[0] > 0.5 and len(after) > 1 and _is_long(after) and _is_prose(before):
        widest = max(run.width for run in before)
        if median(run.left for run in after) - median(run.left for run in before) < 1.8 * widest:
            return True
    # In a table, both sides share their rows. A sidebar or a list beside prose has its own line spacing.
    low, high = sorted(median(run.height for run in side) for side in (before, after))
    pairs = (row for row in rows_of(before + after) if len(row) == 2)
    level = sum(min(abs(a.top - b.top), abs(a.bottom - b.bottom)) < low / 4 for a, b in pairs)
    fewer = min(len(before), len(after))
    return fewer >= (2 if high > 1.5 * low else 4) and level < 0.6 * fewer


def _is_long(lines: list[TextRun]) -> bool:
    is_plain = len(lines) > 2 and not any(sign in line.text for line in lines for sign in ":：☐☑")
    return median(line.width / line.height for line in lines) >= (NARROW_ASPECT if is_plain else PROSE_ASPECT)


def _prose_share(stacks: list[Stack]) -> float:
    stacked = (each.lines for each in stacks if len(each.lines) > 1)
    return sum(len(lines) for lines in stacked if _is_prose(lines)) / len(_flat(stacks))


def _is_prose(lines: list[TextRun]) -> bool:
    """Long lines that follow each other closely. A form's labels and a table's cells start with capitals."""
    if len(lines) < 2 or not _is_long(lines):
        return False
    labels = sum(line.text.endswith((":", "：")) for line in lines)
    capitals = sum(line.text[:1].isupper() and not line.text.isupper() for line in lines)
    are_cells = capitals >= max(0.9 * len(lines), 3) or 2 * labels >= len(lines)
    return median((b.top - a.bottom) / a.height for a, b in pairwise(lines)) < 1 and not are_cells


def _is_tabular(rows: list[list[TextRun]]) -> bool:
    def is_figure(run: TextRun) -> bool:
        return 2 * sum(map(str.isdigit, run.text)) > sum(map(str.isalpha, run.text))

    return 2 * sum(any(map(is_figure, row)) for row in rows) > len(rows)


def _flat(stacks: list[Stack]) -> list[TextRun]:
    return [run for stack in stacks for run in stack.lines]
