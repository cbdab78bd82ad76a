"""Finds the dividers between a table's columns and rows, which are rules or white space."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

import numpy as np

from ocrcli.arrays import Array
from ocrcli.layout.patterns import is_figure
from ocrcli.layout.rows import grouped, rows_of
from ocrcli.layout.rules import Rule
from ocrcli.layout.runs import enclosing
from ocrcli.layout.tables.phrases import Phrase

STEPS_A_HEIGHT = 6  # the resolution of the profile in which gaps between columns are sought
VALLEY_SHARE = 0.3  # the share of a column's rows that may reach across the gap beside it
HEADER_LINES = 5
GROUP_LINES = 3  # of a header, which may name groups of columns


@dataclass(frozen=True, slots=True)
class Divider:
    low: float  # text crosses the divider if it reaches from below `low` to above `high`
    high: float
    rules: Sequence[Rule] = ()  # the pieces in which it is drawn

    @property
    def at(self) -> float:
        return (self.low + self.high) / 2

    def share(self, start: float, stop: float) -> float:
        """How much of it is drawn between the two."""
        drawn = sum(max(min(rule.stop, stop) - max(rule.start, start), 0) for rule in self.rules)
        return min(drawn / max(stop - start, 1e-6), 1)


def drawn(rules: Sequence[Rule], unit: float, start: float, stop: float) -> list[Divider]:
    """The dividers between `start` and `stop`. Rules in line with each other, and double rules, make one."""
    groups = grouped(
        sorted(rules, key=lambda rule: rule.at),
        lambda group, rule: rule.at - group[-1].at > unit / 2 or rule.at - group[0].at > unit,
    )
    places = (max(group, key=lambda rule: rule.length).at for group in groups)
    dividers = (
        Divider(at - unit / 2, at + unit / 2, group) for at, group in zip(places, groups, strict=True)
    )
    return [divider for divider in dividers if start < divider.at < stop]


def gutters(rows: Sequence[Sequence[Phrase]], unit: float) -> list[Divider]:
    """The gaps that nearly all rows leave open."""
    rows = [row for row in rows if len(row) > 1]
    if not rows:
        return []
    # The first rows may be heads that stand over several columns each, and so over their gaps.
    most = max(map(len, rows))
    rows = rows[next(n for n, row in enumerate(rows) if n == GROUP_LINES or 2 * len(row) > most) :]
    left, step = min(each.left for row in rows for each in row), unit / STEPS_A_HEIGHT
    profile = np.zeros(int((max(each.right for row in rows for each in row) - left) / step) + 2, int)
    for each in (each for row in rows for each in row):
        profile[round((each.left - left) / step) + 1 : round((each.right - left) / step)] += 1
    found = [Divider(left + low * step, left + high * step) for low, high in _valleys(profile)]
    # Drop a gap if no row has text on both sides of it, as when a head stands left of its figures.
    places = [divider.at for divider in found]
    used = [set(np.searchsorted(places, [(each.left + each.right) / 2 for each in row])) for row in rows]
    kept, group = [], {0}
    for index, divider in enumerate(found, 1):
        if any(index in columns and columns & group for columns in used):
            kept.append(divider)
            group = set()
        group.add(index)
    return kept


def _valleys(profile: Array) -> list[tuple[int, int]]:
    valleys, waiting = [], [(0, len(profile))]
    while waiting:
        start, stop = waiting.pop()
        part = profile[start:stop]
        if len(part) < 3:
            continue
        walls = np.minimum(np.maximum.accumulate(part), np.maximum.accumulate(part[::-1])[::-1])
        deep = (walls > part) & (part <= np.maximum(VALLEY_SHARE * walls, (walls > 1)))
        if deep.any():
            low = high = int(np.where(deep, part, part.max() + 1).argmin())
            while part[high] == part[low]:
                high += 1
            valleys.append((start + low, start + high))
            waiting += [(start, start + low), (start + high, stop)]
    return sorted(valleys)


def records(
    cells: Sequence[tuple[Phrase, int, int]], is_ruled: bool, is_head: bool, unit: float
) -> list[float]:
    """The ys at which rows start between two rules. Each phrase comes with its first and last column.

    With `is_ruled`, most rows have rules, so several lines between two rules are usually one row.
    """
    columns = {id(phrase): (first, last) for phrase, first, last in cells}
    lines = rows_of([phrase for phrase, _, _ in cells])
    if len(lines) < 2:
        return []
    texts = [{columns[id(phrase)][0]: phrase.text for phrase in reversed(line)} for line in lines]
    figures = [{column for column, text in line.items() if column and is_figure(text)} for line in texts]
    stacked = [n for n in Counter(column for line in figures for column in line).values() if n > 1]
    filled = {column for line in texts for column in line}
    is_listed = all(0 in line and own for line, own in zip(texts, figures, strict=True))
    has_records = bool(stacked) and (not is_ruled or is_listed or 2 * len(stacked) >= len(filled) > 1)
    middles = [median(phrase.middle for phrase in line) for line in lines]
    if is_head and len(lines) <= HEADER_LINES and max(stacked, default=0) < 3:
        spanning = [any(len(set(columns[id(phrase)])) > 1 for phrase in line) for line in lines]
        starts = [n for n in range(1, len(lines)) if spanning[n - 1] and not spanning[n] and not is_ruled]
    elif is_ruled and not has_records:
        # A blank line also starts a row, if a new label follows it.
        blank = 1.6 * max(min(b - a for a, b in pairwise(middles)), unit)
        labelled = [n for n in range(1, len(lines)) if 0 in texts[n] and len(texts[n]) > 1]
        starts = [n for n in labelled if middles[n] - middles[n - 1] > blank]
    else:
        starts = _row_starts(texts, figures, middles, unit)
    return [(enclosing(lines[n - 1]).middle + enclosing(lines[n]).middle) / 2 for n in starts]


def _row_starts(
    texts: Sequence[dict[int, str]], figures: Sequence[set[int]], middles: Sequence[float], unit: float
) -> list[int]:
    pitches = [b - a for a, b in pairwise(middles)]
    usual = sorted(pitches)[2 * len(pitches) // 3]
    first = min(column for line in texts for column in line)
    starts, taken = [], set(figures[0])
    for number, (line, pitch) in enumerate(zip(texts[1:], pitches, strict=True), 1):
        label = line.get(first, "")
        label_above = texts[number - 1].get(first, "")
        wraps = label[:1].islower() or label[:1] == "(" or label_above.endswith((",", "-"))
        is_close = pitch < 0.8 * usual and pitch < 1.4 * unit
        is_apart = pitch > 1.15 * min(pitches) and pitch > 1.6 * unit
        if taken & figures[number] or not (is_close or ((wraps or not label) and not is_apart)):
            starts.append(number)
            taken = set()
        taken |= figures[number]
    return starts
