"""Builds a table's cells from its words and the dividers between them."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, product

from ocrcli.layout.patterns import is_figure
from ocrcli.layout.rows import rows_of
from ocrcli.layout.rules import Rules
from ocrcli.layout.runs import TextRun
from ocrcli.layout.tables.lines import Divider, drawn, gutters, records
from ocrcli.layout.tables.phrases import NARROW_GAP_HEIGHTS, Phrase, gap_between, parted, with_currency_signs

SIDE_SHARE = 0.5  # of a cell's side, which a rule must cover to separate two cells
COLUMN_SHARE = 0.25  # of the table's height, which an upright rule must cover to separate two columns
MIN_RULED_BANDS = 4  # with so many bands of text between rules, the rules separate the rows


@dataclass(slots=True, eq=False)
class GridCell:
    rows: range
    columns: range
    phrases: list[Phrase] = field(default_factory=list)


@dataclass(frozen=True, slots=True, eq=False)
class Table:
    xs: Sequence[float]  # the edges of its columns,
    ys: Sequence[float]  # and of its rows
    cells: Sequence[GridCell]  # row by row
    crossings: int  # phrases that lie across a divider

    @property
    def box(self) -> TextRun:
        return TextRun((), "", self.xs[0], self.ys[0], self.xs[-1], self.ys[-1])

    @property
    def filled(self) -> list[GridCell]:
        return [cell for cell in self.cells if cell.phrases]


def table_of(phrases: Sequence[Phrase], box: TextRun, rules: Rules, unit: float, *, is_grid: bool) -> Table:
    """With `is_grid`, upright rules separate the columns. Otherwise white space does."""
    phrases = with_currency_signs(phrases)
    columns = _ruled_columns(phrases, box, rules, unit) if is_grid else gutters(rows_of(phrases), unit)
    placed = [each for phrase in phrases for each in _in_columns(phrase, columns)]
    rows = _row_dividers(placed, box, rules, unit, is_grid)
    xs = [box.left, *(divider.at for divider in columns), box.right]
    ys = [box.top, *(divider.at for divider in rows), box.bottom]
    grid = _Grid(len(ys) - 1, len(xs) - 1)
    wide = []
    for phrase, first, last in placed:
        row = bisect(ys, phrase.middle, 1, len(ys) - 1) - 1
        grid.cells[row, first].phrases.append(phrase)
        wide += [(range(row, row + 1), range(first, last + 1))] * (last > first)
    for area in [*_unruled_areas(grid, xs, ys, columns, rows), *_underlined_heads(grid, xs, rows), *wide]:
        grid.merge(*area)
    return Table(xs, ys, list(dict.fromkeys(grid.cells.values())), len(wide))


class _Grid:
    def __init__(self, rows: int, columns: int) -> None:
        places = product(range(rows), range(columns))
        self.cells = {(r, c): GridCell(range(r, r + 1), range(c, c + 1)) for r, c in places}

    def merge(self, rows: range, columns: range) -> None:
        """Makes the area one cell, unless that would cut through another cell."""
        parts = list(dict.fromkeys(self.cells[place] for place in product(rows, columns)))
        if sum(len(part.rows) * len(part.columns) for part in parts) == len(rows) * len(columns):
            whole = GridCell(rows, columns, [phrase for part in parts for phrase in part.phrases])
            self.cells.update(dict.fromkeys(product(rows, columns), whole))


def _ruled_columns(phrases: Sequence[Phrase], box: TextRun, rules: Rules, unit: float) -> list[Divider]:
    """The upright rules, and the gaps between columns of figures that have no rule between them."""
    ruled = drawn(rules.upright, unit, box.left + unit, box.right - unit)
    ruled = [each for each in ruled if each.share(box.top, box.bottom) > COLUMN_SHARE]
    edges, parts = [each.at for each in ruled], defaultdict(list)
    for phrase in phrases:
        parts[bisect(edges, (phrase.left + phrase.right) / 2)].append(phrase)
    written = {bisect(edges, (word.left + word.right) / 2) for phrase in phrases for word in phrase.words}
    ruled = [ruled[number - 1] for number in sorted(written)[1:]]  # an empty column is only a margin
    for part in parts.values():
        lines = rows_of(part)
        several = [line for line in lines if len(line) > 1 and is_figure(line[-1].text)]
        if len(several) >= max(3, 0.3 * len(lines)):
            ruled += gutters(lines, unit)
    return sorted(ruled, key=lambda divider: divider.at)


def _in_columns(phrase: Phrase, columns: Sequence[Divider]) -> Iterator[tuple[Phrase, int, int]]:
    """The phrase with its first and last column. It is split if it spans two cells that nearly touch."""
    crossed = [each for each in columns if phrase.left < each.low and phrase.right > each.high]

    def apart(a: TextRun, b: TextRun) -> bool:
        low, high = sorted(((a.left + a.right) / 2, (b.left + b.right) / 2))
        plain = gap_between(a, b) > NARROW_GAP_HEIGHTS or (is_figure(b.text) and a.text not in "·×±")
        plain |= a.members != b.members  # The detector saw a gap between them.
        return any(low < d.at < high and (plain or d.share(a.top, a.bottom) > SIDE_SHARE) for d in crossed)

    for part in parted(phrase.words, apart) if crossed else [phrase]:
        own = [index for index, each in enumerate(columns) if each in crossed]
        own = [i for i in own if part.left < columns[i].low and part.right > columns[i].high]
        own = [i for i in own if columns[i].share(part.top, part.bottom) < SIDE_SHARE]
        middle = bisect(columns, (part.left + part.right) / 2, key=lambda divider: divider.at)
        yield (part, own[0], own[-1] + 1) if own else (part, middle, middle)


def _row_dividers(
    placed: Sequence[tuple[Phrase, int, int]], box: TextRun, rules: Rules, unit: float, is_grid: bool
) -> list[Divider]:
    ruled = drawn(rules.level, unit, box.top + unit / 2, box.bottom - unit / 2)
    ruled = [each for each in ruled if not _is_shading(each, ruled, [own[0] for own in placed], box)]
    edges, bands = [each.at for each in ruled], defaultdict(list)
    for each in placed:
        bands[bisect(edges, each[0].middle)].append(each)
    # In a grid an empty row is a row. Elsewhere it is the space between two rules.
    spaces = [b - a for a, b in pairwise([box.top, *edges, box.bottom])]
    kept = [n for n in range(len(spaces)) if n in bands or (is_grid and spaces[n] > 1.2 * unit)]
    dividers = [ruled[n - 1] for n in kept[1:]]
    is_ruled = len(bands) >= MIN_RULED_BANDS or (is_grid and len(bands) > 1)
    for number, band in bands.items():
        is_head = len(bands) > 1 and number < max(bands) and number <= min(bands) + (not is_ruled)
        dividers += [Divider(y, y) for y in records(band, is_ruled, is_head, unit)]
    return sorted(dividers, key=lambda divider: divider.at)


def _is_shading(divider: Divider, others: Sequence[Divider], phrases: Sequence[Phrase], box: TextRun) -> bool:
    """A short rule with no text under it is the edge of a cell's shading."""
    if divider.share(box.left, box.right) > SIDE_SHARE:
        return False
    end = next((each.at for each in others if each.at > divider.at), box.bottom)
    below = (each for each in phrases if divider.at < each.middle < end)
    return not any(divider.share(each.left, each.right) for each in below)


def _unruled_areas(
    grid: _Grid, xs: Sequence[float], ys: Sequence[float], columns: Sequence[Divider], rows: Sequence[Divider]
) -> Iterator[tuple[range, range]]:
    """Where a rule that is drawn elsewhere is missing, the cells on both sides are one."""

    def opens_right(row: int, column: int) -> bool:
        is_ruled = column < len(columns) and bool(columns[column].rules)
        return is_ruled and columns[column].share(*ys[row : row + 2]) < SIDE_SHARE

    def opens_down(row: int, column: int) -> bool:
        if row == len(rows) or not rows[row].rules or rows[row].share(*xs[column : column + 2]) >= 0.2:
            return False
        # No rule is sought within a line's outline, so text that sits on one hides it.
        above, below = grid.cells[row, column].phrases, grid.cells[row + 1, column].phrases
        return not (below and any(0 < each.bottom - rows[row].at < each.height / 4 for each in above))

    seen: set[tuple[int, int]] = set()
    for row, column in list(grid.cells):
        if (row, column) in seen:
            continue
        right, bottom = column, row
        while opens_right(row, right):
            right += 1
        written = [c for c in range(column, right + 1) if grid.cells[row, c].phrases]
        right = column if len(written) > 1 else right
        across = range(column, right + 1)
        while all(opens_down(bottom, c) for c in across):
            bottom += 1
        down = range(row, bottom + 1)
        # Rules under only some columns, as above a total, leave the rows of the others apart.
        written = [r for r in down if any(grid.cells[r, c].phrases for c in across)]
        is_boxed = any(columns[c].rules for c in (column - 1, right) if 0 <= c < len(columns))
        down = down if len(written) < 2 or is_boxed or (row == 0 and bottom < min(len(rows), 3)) else down[:1]
        seen.update(product(down, across))
        if len(down) * len(across) > 1:
            yield down, across


def _underlined_heads(
    grid: _Grid, xs: Sequence[float], rows: Sequence[Divider]
) -> Iterator[tuple[range, range]]:
    """A head spans the columns that the short rule under it covers."""
    middles = [(a + b) / 2 for a, b in pairwise(xs)]
    for row, divider in enumerate(rows[:3]):
        for rule in divider.rules:
            across = range(bisect(middles, rule.start), bisect(middles, rule.stop))
            written = [column for column in across if grid.cells[row, column].phrases]
            if across.start and len(across) > 1 and len(written) == 1:
                yield range(row, row + 1), across
