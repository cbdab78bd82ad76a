"""Finds tables: first the ruled ones on the whole page, then the unruled ones within each column."""

import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, pairwise
from statistics import median

import numpy as np
import shapely

from ocrcli.layout.code import code_spans
from ocrcli.layout.patterns import CAPTION, LABEL, NOTE, is_figure, is_marker
from ocrcli.layout.rows import grouped, rows_of
from ocrcli.layout.rules import Rule, Rules
from ocrcli.layout.runs import TextRun, enclosing
from ocrcli.layout.tables.grid import Table, table_of
from ocrcli.layout.tables.lines import drawn
from ocrcli.layout.tables.phrases import Phrase
from ocrcli.writing.scripts import is_cjk

Found = tuple[Table, list[TextRun]]  # with the runs in it
PhraseRow = list[Phrase]

STACKS_TRIED = 12  # the longest stacks of rules
STACKS_COLLECTED = 48  # bounds the time on a page full of rules; most of these have only one rule
PROSE_SHARE = 0.62  # of a table's width: a wider phrase is prose
ROW_GAP_HEIGHTS = 2.6  # the widest gap between two rows, or twice that between rules
LABEL_HEIGHTS = 11  # text that starts this near to a table's left edge is a label, not a column of prose
HEAD_LINES = 4  # lines above the first full row that may belong to the table
HEAD_HEIGHTS = 4  # a lower grid with no rule inside it is only a table's head
RECEIPT_HEIGHTS = 32  # the widest that a receipt's text is
ITEM_LINES = 4  # the most that one item of a receipt takes
MIN_PRICES = 3
MIN_TOP_LINES = 3  # above the first price
_PRICED = re.compile(r"\S .*\d[.,]\d\d ?\D{0,3}$")
_DATUM = re.compile(r":|\d\d[-./]\d")  # no head of a receipt's columns has one


class TableFinder:
    def __init__(self, rules: Rules, unit: float, phrases: Callable[[TextRun], list[Phrase]]) -> None:
        self._rules, self._unit, self._phrases = rules, unit, phrases

    def ruled(self, runs: Sequence[TextRun]) -> Iterator[Found]:
        free = list(runs)  # in no table yet

        def candidates() -> Iterator[Found]:
            yield from filter(None, (self._in_grid(box, free) for box in self._grids()))
            yield from self._items(free)
            for stack in self._stacks():
                start, stop = min(rule.start for rule in stack), max(rule.stop for rule in stack)
                near = [
                    run for run in free if run.right > start + self._unit and run.left < stop - self._unit
                ]
                yield from self._aligned(near, start, stop, [rule.at for rule in stack])

        for table, members in candidates():
            if not self._is_labelled(table, free):
                yield table, members
                taken = set(members)
                free[:] = [run for run in free if run not in taken]

    def unruled(self, runs: Sequence[TextRun]) -> Iterator[Found]:
        box = enclosing(runs)
        return self._aligned(runs, box.left, box.right, [])

    def _items(self, runs: Sequence[TextRun]) -> Iterator[Found]:
        """A receipt's items and totals. Its dividers and its other lines say little about where they are."""
        rows = rows_of(runs) if runs and _may_be_receipt(runs, self._unit) else []
        texts = [enclosing(row).text for row in rows]
        priced = (n for n, text in enumerate(texts) if _PRICED.search(text))
        for own in grouped(priced, lambda group, n: n - group[-1] > ITEM_LINES):
            # A shop's name comes first. Without one, this is a table that was cropped from a page.
            if len(own) < MIN_PRICES or own[0] < MIN_TOP_LINES:
                continue
            above = range(own[0] - 1, max(own[0] - ITEM_LINES, 0), -1)
            heads = (n for n in above if len(rows[n]) > 1 and not _DATUM.search(texts[n]))
            lines = rows[next(heads, own[0]) : own[-1] + 1]
            members = [run for row in lines for run in row]
            box = enclosing(phrases := [each for run in members for each in self._phrases(run)])
            # Each line is a row, as if there were rules between them.
            rules = [Rule((a[0].middle + b[0].middle) / 2, box.left, box.right) for a, b in pairwise(lines)]
            table = table_of(phrases, box, Rules(rules), self._unit, is_grid=False)
            yield from [(table, members)] * (len(table.xs) > 2)

    def _is_labelled(self, table: Table, runs: Sequence[TextRun]) -> bool:
        """Whether its rows have labels outside its rules, as the fields of a form do."""
        box, reach = table.box, LABEL_HEIGHTS * self._unit
        beside = (run for run in runs if box.left - reach < run.left and run.right < box.left)
        rows = {bisect(table.ys, run.middle) for run in beside if box.top < run.middle < box.bottom}
        return len(rows) > 0.6 * (len(table.ys) - 1)

    def _grids(self) -> list[TextRun]:
        """The boxes around rules that cross or touch."""
        level, upright = self._rules.level, self._rules.upright
        strokes = [shapely.box(r.start, r.at, r.stop, r.at) for r in level]
        strokes += [shapely.box(r.at, r.start, r.at, r.stop) for r in upright]
        slack = self._unit / 4
        grown = shapely.box(*(shapely.bounds(strokes).reshape(-1, 4) + slack * np.array([-1, -1, 1, 1])).T)
        nets = shapely.bounds(shapely.get_parts(shapely.union_all(grown))).reshape(-1, 4)
        boxes = [TextRun((), "", *net) for net in (nets - slack * np.array([-1, -1, 1, 1])).tolist()]
        boxes = [box for box in boxes if min(box.width / 2, box.height) > 2 * self._unit]
        return sorted(boxes, key=lambda box: box.width * box.height)

    def _in_grid(self, box: TextRun, runs: Sequence[TextRun]) -> Found | None:
        unit, rules = self._unit, self._rules.within(box, self._unit / 2)
        inner = drawn(rules.upright, unit, box.left + unit, box.right - unit)
        if not inner:
            return None
        # A title above the columns and notes below them may share the table's frame.
        top = min(rule.start for each in inner for rule in each.rules)
        bottom = max(rule.stop for each in inner for rule in each.rules)
        inside = [run for run in runs if _holds(box, run)]
        above = [run for run in inside if run.middle < top]
        below = [run for run in inside if run.middle > bottom]
        top = top if any(CAPTION.match(run.text) for run in above) else box.top
        has_notes = any(NOTE.match(run.text) or run.width > PROSE_SHARE * box.width for run in below)
        bottom = bottom if has_notes else box.bottom
        box = TextRun((), "", box.left, top, box.right, bottom)
        inside = [run for run in inside if _holds(box, run)]
        # One shaded band with upright rules is only the head of a table.
        is_band = box.height < HEAD_HEIGHTS * unit and not any(
            top + unit < r.at < bottom - unit for r in rules.level
        )
        if is_band or len(inside) < 3 or max(each.share(top, bottom) for each in inner) < 0.5:
            return None
        phrases = [phrase for run in inside for phrase in self._phrases(run)]
        table = table_of(phrases, box, rules, unit, is_grid=True)
        drawn_share = median(each.share(top, bottom) for each in inner)
        return (table, inside) if drawn_share > 0.45 and _is_grid_of_text(table) else None

    def _stacks(self) -> list[list[Rule]]:
        """Groups of level rules with about the same ends, as above and below a table."""
        stacks: list[list[Rule]] = []
        slack = 1.5 * self._unit
        long = (rule for rule in self._rules.level if rule.length > 6 * self._unit)
        for rule in sorted(long, key=lambda rule: -rule.length):
            alike = (s for s in stacks if abs(s[0].start - rule.start) + abs(s[0].stop - rule.stop) < slack)
            if stack := next(alike, None):
                stack.append(rule)
            elif len(stacks) < STACKS_COLLECTED:
                stacks.append([rule])
        return [sorted(stack, key=lambda rule: rule.at) for stack in stacks if len(stack) > 1][:STACKS_TRIED]

    def _aligned(
        self, runs: Sequence[TextRun], left: float, right: float, rules: Sequence[float]
    ) -> Iterator[Found]:
        """Tables of aligned text between `left` and `right`. Given `rules`, as ys, each needs two of them."""
        unit, owners = self._unit, {phrase: run for run in runs for phrase in self._phrases(run)}
        for rows in self._stretches(rows_of(list(owners)), left, right, rules):
            rows = _trimmed(rows, rules, unit)
            if not rows:
                continue
            phrases = [phrase for row in rows for phrase in row]
            text = enclosing(phrases)
            own = [at for at in rules if text.top - 2 * unit < at < text.bottom + 2 * unit]
            if rules and len(own) < 2:
                continue
            sides = (min(left, text.left), max(right, text.right)) if rules else (text.left, text.right)
            box = TextRun((), "", sides[0], min([text.top, *own]), sides[1], max([text.bottom, *own]))
            table = table_of(phrases, box, self._rules.within(box, unit / 2), unit, is_grid=False)
            members = list(dict.fromkeys(owners[phrase] for phrase in phrases))
            # A listing may have a frame, and its letters stand in columns.
            if _is_aligned_text(table, bool(rules), unit) and not (
                rules and any(code_spans(rows_of(members)))
            ):
                yield table, members

    def _stretches(
        self, rows: list[PhraseRow], left: float, right: float, rules: Sequence[float]
    ) -> Iterator[list[PhraseRow]]:
        """Rows that follow each other with no prose, caption or wide gap between."""
        unit, width = self._unit, right - left

        def is_prose(row: PhraseRow) -> bool:
            if CAPTION.match(row[0].text) or row[0].left < left - unit or row[-1].right > right + unit:
                return True
            long = [each.width for each in row if each.width > 0.25 * width and len(each.text) > 24]
            in_columns = len(long) > 1 and sum(long) > 0.85 * width and min(long) > 0.8 * max(long)
            words = [each for each in row if not is_marker(each.text)]
            across = (
                len(words) == 1 and words[0].width > PROSE_SHARE * width and words[0].left < left + width / 5
            )
            return in_columns or (across and len(row) < 3 and _is_sentence(words[0]))

        def is_apart(stretch: list[PhraseRow], row: PhraseRow) -> bool:
            ruled = bool(rules) and rules[0] < row[0].middle < rules[-1]
            return enclosing(row).top - enclosing(stretch[-1]).bottom > ROW_GAP_HEIGHTS * unit * (1 + ruled)

        for prose, group in groupby(rows, is_prose):
            if not prose:
                yield from grouped(group, is_apart)


def _may_be_receipt(runs: Sequence[TextRun], unit: float) -> bool:
    """It is narrow, and unlike a small book's page it has hardly a line that goes on with a sentence."""
    box, wrapped = enclosing(runs), sum(run.text[:1].islower() and run.text.count(" ") > 4 for run in runs)
    return box.width < min(RECEIPT_HEIGHTS * unit, 1.2 * box.height) and wrapped < 4


def _is_sentence(phrase: Phrase) -> bool:
    """Tells a sentence from two cells that nearly touch, which are as wide but have fewer words."""
    return len(phrase.words) > 5 or is_cjk(phrase.text) or phrase.text.endswith((".", ":"))


def _trimmed(rows: list[PhraseRow], rules: Sequence[float], unit: float) -> list[PhraseRow]:
    """Keeps the rows from the first with several cells to the last, with the heads and wrapped lines."""
    full = [n for n, row in enumerate(rows) if len(row) > 1 and not NOTE.match(row[0].text)]
    if len(full) < 2:
        return []
    boxes = list(map(enclosing, rows))
    near = [at for at in rules if boxes[0].top - 2 * unit < at < boxes[-1].bottom + 2 * unit]
    if len(near) > 1 and (between := [n for n in full if near[0] < boxes[n].middle < near[-1]]):
        usual = median(len(rows[n]) for n in between)
        full = [n for n in full if n in between or len(rows[n]) > 0.7 * usual]
    first, last = full[0], full[-1]
    margin = min(rows[n][0].left for n in full) + 2 * unit

    def belongs(number: int, neighbour: int) -> bool:
        a, b = sorted((boxes[number], boxes[neighbour]), key=lambda box: box.top)
        if len(near) > 1 and near[0] < boxes[number].middle < near[-1]:
            return not NOTE.match(rows[number][0].text)
        wraps = number > neighbour and rows[number][0].text[:1].islower()
        parted = any(a.middle < at < b.middle for at in near)
        return (boxes[number].left > margin or wraps) and b.top - a.bottom < 0.8 * unit and not parted

    while first > max(full[0] - HEAD_LINES, 0) and belongs(first - 1, first):
        first -= 1
    while last + 1 < len(rows) and belongs(last + 1, last):
        last += 1
    return rows[first : last + 1]


def _is_grid_of_text(table: Table) -> bool:
    """Whether the grid is a table or a form, and not a chart or ruled columns of prose."""
    filled = table.filled
    by_row = Counter(cell.rows[0] for cell in filled)
    full = sum(count > 1 for count in by_row.values())
    is_prose = len(by_row) < 4 and median(len(cell.phrases) for cell in filled) > 12
    is_form = by_row[0] == len(table.xs) - 1 and len(by_row) == len(table.ys) - 1 > 2  # to be filled in
    is_dense = full > 1 and sum(len(cell.rows) * len(cell.columns) for cell in filled) > 0.4 * _places(table)
    return (is_form or is_dense) and len(table.xs) > 2 and not is_prose and not _is_chart(table)


def _is_chart(table: Table) -> bool:
    """A chart's grid lacks the words that head most of a table's columns or rows."""
    worded = [cell for cell in table.filled if any(map(str.isalpha, enclosing(cell.phrases).text))]
    heads = {column for cell in worded if cell.rows[0] < 2 for column in cell.columns}
    labels = {row for cell in worded if cell.columns[0] < 2 for row in cell.rows}
    is_full = len(table.filled) > 0.85 * len(table.cells) and len(table.cells) > 0.85 * _places(table)
    return not is_full and 2 * len(heads) < len(table.xs) - 1 and 2 * len(labels) < len(table.ys) - 1


def _places(table: Table) -> int:
    return (len(table.xs) - 1) * (len(table.ys) - 1)


def _is_aligned_text(table: Table, is_ruled: bool, unit: float) -> bool:
    filled, columns = table.filled, defaultdict(list)
    full = sum(count > 1 for count in Counter(cell.rows[0] for cell in filled).values())
    for cell in filled:
        if len(cell.columns) == 1:
            columns[cell.columns[0]].append(enclosing(cell.phrases))
    if len(columns) < 2 or full < (2 if is_ruled else 3) or 2 * len(filled) < len(table.cells):
        return False
    long_cells = sum(len(cell.phrases) > 12 for cell in filled)
    if table.crossings > 0.2 * len(filled) or long_cells > len(filled) / 3:
        return False
    texts = [enclosing(cell.phrases).text for cell in filled if cell.rows[0]]
    if sum(bool(LABEL.search(text)) and ":" in text[:-1] for text in texts) > max(len(texts) / 4, 1):
        return False  # a form, whose labels share their cells with their values
    first, *others = (columns[index] for index in sorted(columns))
    figures = sum(is_figure(cell.text) for column in others for cell in column) / sum(map(len, others))
    is_list = (
        len(others) == 1 and figures < 0.5 and 2 * sum(is_marker(cell.text) for cell in first) > len(first)
    )
    if is_list and not (is_ruled and not is_marker(first[0].text)):
        return False  # Between rules, a head over the numbers makes it a table.
    in_line = sum(_in_line(column, unit) for column in columns.values()) / sum(map(len, columns.values()))
    wraps = sum(len(rows_of(cell.phrases)) > 1 for cell in filled) > len(filled) / 3 and figures < 0.2
    if is_ruled or wraps or _is_chart(table):
        return is_ruled and in_line > 0.6 and not _is_chart(table)
    return in_line > 0.8 and len(filled) > 0.65 * len(table.cells) and full >= (4 if len(others) == 1 else 3)


def _in_line(cells: Sequence[TextRun], unit: float) -> int:
    """How many share their left edge, their middle or their right edge."""
    edges = np.array([(cell.left, (cell.left + cell.right) / 2, cell.right) for cell in cells])
    return int((np.abs(edges - np.median(edges, axis=0)) < 0.8 * unit).sum(axis=0).max()) * (len(cells) > 1)


def _holds(box: TextRun, run: TextRun) -> bool:
    return box.left < (run.left + run.right) / 2 < box.right and box.top < run.middle < box.bottom
