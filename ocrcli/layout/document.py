"""Divides a printed page or a screenshot into its parts, from its regions and pixels."""

from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby
from statistics import median

from ocrcli.arrays import Pixels
from ocrcli.geometry.polygons import extent
from ocrcli.layout.bullets import with_bullets
from ocrcli.layout.code import code_spans, typed_code_spans
from ocrcli.layout.columns import columns_of
from ocrcli.layout.fields import with_fields
from ocrcli.layout.figures import figures_among
from ocrcli.layout.formulas import formula_spans
from ocrcli.layout.frame import Frame
from ocrcli.layout.grey_page import GreyPage, Type
from ocrcli.layout.gutters import after_gutters, cut_before
from ocrcli.layout.initials import with_initials
from ocrcli.layout.line_numbers import line_numbers
from ocrcli.layout.panes import panes_of
from ocrcli.layout.paragraphs import paragraphs_of
from ocrcli.layout.parts import Part
from ocrcli.layout.patterns import is_figure
from ocrcli.layout.roles import MARGIN_SHARE, is_whole_page, with_roles
from ocrcli.layout.rows import rows_of
from ocrcli.layout.rules import Rules
from ocrcli.layout.runs import TextRun, enclosing, join_runs
from ocrcli.layout.tables.finding import Found, TableFinder
from ocrcli.layout.tables.phrases import Phrase, phrases_of
from ocrcli.layout.text_rows import Row
from ocrcli.results import UNREAD, Kind, Region

RunRows = list[list[TextRun]]


class DocumentLayout:
    def __init__(self, regions: Sequence[Region], frame: Frame, pixels: Pixels) -> None:
        # An unread region may be a picture, so it does not count towards the usual line height.
        read = [region for region in regions if region.text != UNREAD] or regions
        self._unit = unit = max(median(extent(region.polygon)[1] for region in read), 1)
        self._place(regions, frame)
        lines = list(map(enclosing, self._words))
        self._page = GreyPage.of(pixels, frame, enclosing(lines), unit)
        self._rules = Rules.on(self._page, lines)
        for axis in (1, 0):
            if bend := self._rules.bend(axis, unit):
                frame, self._rules = frame.bent(bend), self._rules.bent(bend)
        if frame is not self.frame:
            self._place(regions, frame)
            self._page = GreyPage.of(pixels, frame, enclosing(lines), unit)
        self._numbers = line_numbers(self._words, self._rules, unit)
        texts = [word for number in self._numbers for word in self._words[number.members[0]][1:2]]
        self._change(cut_before([*texts, *after_gutters(self._words, self._page)], regions, self._words))
        self._change(with_initials(self.regions, self._words, unit))
        self._wholes: dict[TextRun, Part] = {}  # tables and figures, by the run that stands for each
        # Where a PDF's prose has letters of one width too, that does not tell code.
        self._has_plain_type = any(
            r.face and not r.face.fixed_pitch and len(r.text or "") > 40 for r in regions
        )

    def _place(self, regions: Sequence[Region], frame: Frame) -> None:
        self.regions, self.frame, self._words = regions, frame, frame.words(regions)

    def _change(self, regions: list[Region]) -> None:
        if len(regions) != len(self.regions):
            self._place(regions, self.frame)
            self._numbers = line_numbers(self._words, self._rules, self._unit)

    def parts(self) -> list[Part]:
        finder = TableFinder(self._rules, self._unit, cache(self._phrases))
        numbers = [number for number in self._numbers if len(self._words[number.members[0]]) == 1]
        runs = join_runs(self.frame.strokes(self.regions), without={each.members[0] for each in numbers})
        runs = self._with_wholes(runs, map(_table, finder.ruled(runs)))
        figures = figures_among([run for run in runs if run not in self._wholes], self._page)
        runs = self._with_wholes(runs, (_unmeasured(Kind.FIGURE, rows_of(each)) for each in figures))
        panes = panes_of(with_fields(runs), self._page)
        columns = [column for pane in panes for column in columns_of(pane, self._is_code)]
        stretches = [part for each in columns for part in self._in_column(each, finder)]
        grouped = iter(paragraphs_of([each.rows for each in stretches if each.kind is Kind.PARAGRAPH]))
        divided = (next(grouped) if each.kind is Kind.PARAGRAPH else [each] for each in stretches)
        parts = with_roles([part for own in divided for part in own], self._page.box)
        return parts + ([_unmeasured(Kind.LINE_NUMBERS, [numbers])] if numbers else [])

    def _phrases(self, run: TextRun) -> list[Phrase]:
        words = [word for index in run.members for word in self._words[index]]
        # The words of a rotated column head stand above each other, and still make one phrase.
        return [Phrase.of(words)] if enclosing(words).height > 2 * run.height else phrases_of(words)

    def _with_wholes(self, runs: Sequence[TextRun], wholes: Iterable[Part]) -> list[TextRun]:
        """Replaces the runs of each with one run along its top, so that it is ordered like a line."""
        taken, stand_ins = set[TextRun](), []
        for part in wholes:
            stand_ins.append(replace(part.box, text="", bottom=part.box.top + self._unit))
            self._wholes[stand_ins[-1]] = part
            taken.update(part.members, *(row.runs for row in part.rows))
        return [run for run in runs if run not in taken] + stand_ins

    def _in_column(self, runs: Sequence[TextRun], finder: TableFinder) -> Iterator[Part]:
        for item in self._around_wholes(runs):
            if isinstance(item, Part):
                yield item
                continue
            spans = {n: (Kind.FORMULA, span) for span in formula_spans(item) for n in span}
            spans |= {n: (Kind.CODE, span) for span in self._code_spans(item) for n in span}
            for found, numbers in groupby(range(len(item)), spans.get):
                rows = [item[number] for number in numbers]
                yield from [_unmeasured(found[0], rows)] if found else self._in_text(rows, finder)

    def _in_text(self, rows: RunRows, finder: TableFinder) -> Iterator[Part]:
        runs = [run for row in rows for run in row]
        for each in self._around_wholes(self._with_wholes(runs, map(_table, finder.unruled(runs)))):
            if not isinstance(each, Part):
                yield self._text(each)
            elif each.table and self._is_foot(each):
                xs = each.table.xs
                placed = sorted(
                    ((bisect(xs, run.left + self._unit), run) for run in each.members), key=_first
                )
                for _, own in groupby(placed, _first):
                    yield self._text(rows_of([run for _, run in own]))
            else:
                yield each

    def _is_foot(self, table: Part) -> bool:
        """Whether it is the small print at the foot of a letter, whose columns are read one by one."""
        page, runs = self._page.box, table.members
        is_low = is_whole_page(page, self._unit) and page.bottom - table.box.top < MARGIN_SHARE * page.height
        return is_low and 4 * sum(is_figure(run.text) for run in runs) < len(runs)

    def _around_wholes(self, runs: Sequence[TextRun]) -> Iterator[Part | RunRows]:
        """The tables and figures, and the rows between them. Rows beside one come before it."""
        rows: RunRows = []
        waiting: list[Part] = []
        for row in rows_of(runs):
            text = [run for run in row if run not in self._wholes]
            if text and waiting and not any(_is_beside(enclosing(text), part.box) for part in waiting):
                yield from [rows] * bool(rows)
                yield from waiting
                rows, waiting = [], []
            rows += [text] * bool(text)
            waiting += [self._wholes[run] for run in row if run in self._wholes]
        yield from [rows] * bool(rows)
        yield from waiting

    def _text(self, rows: RunRows) -> Part:
        """Rows that are yet to be divided into paragraphs."""
        return Part(Kind.PARAGRAPH, list(map(self._measured, with_bullets(rows, self._page))))

    def _measured(self, row: list[TextRun]) -> Row:
        ink, face = self._page.type_of(row), self.regions[max(row, key=lambda run: run.width).members[0]].face
        return Row(row, ink._replace(size=face.size) if face else ink)

    def _is_code(self, run: TextRun) -> bool:
        regions = (self.regions[index] for index in run.members)
        fixed = sum(len(each.text or "") + 1 for each in regions if each.face and each.face.fixed_pitch)
        return self._has_plain_type and fixed > 0.8 * len(run.text)

    def _code_spans(self, rows: RunRows) -> Iterator[range]:
        if not self._has_plain_type:
            return code_spans(rows)
        return typed_code_spans(rows, [all(map(self._is_code, row)) for row in rows])


def _is_beside(text: TextRun, box: TextRun) -> bool:
    return text.middle < box.bottom and (text.right < box.left or text.left > box.right)


def _table(found: Found) -> Part:
    return Part(Kind.TABLE, (), table=found[0], members=found[1])


def _unmeasured(kind: Kind, rows: RunRows) -> Part:
    return Part(kind, [Row(row, Type.around(row[0])) for row in rows])


def _first(pair: tuple[int, TextRun]) -> int:
    return pair[0]
