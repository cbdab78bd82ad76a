"""Divides a printed page or a screenshot into paragraphs, tables and code, from its regions and pixels."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby
from statistics import median

from ocrcli.arrays import Pixels
from ocrcli.geometry.polygons import extent
from ocrcli.layout.blocks import Part
from ocrcli.layout.checkboxes import with_checkboxes
from ocrcli.layout.code import code_spans
from ocrcli.layout.columns import columns_of
from ocrcli.layout.frame import Frame
from ocrcli.layout.grey_page import GreyPage
from ocrcli.layout.gutters import cut_at_gutters
from ocrcli.layout.initials import with_initials
from ocrcli.layout.panes import panes_of
from ocrcli.layout.paragraphs import Row, paragraphs_of
from ocrcli.layout.roles import belong_together, roles_of, usual_type
from ocrcli.layout.rows import rows_of
from ocrcli.layout.rules import Rules
from ocrcli.layout.runs import TextRun, enclosing, join_runs
from ocrcli.layout.tables.finding import Found, TableFinder
from ocrcli.layout.tables.phrases import Phrase, phrases_of
from ocrcli.results import UNREAD, Kind, Region


class DocumentLayout:
    def __init__(
        self, regions: Sequence[Region], frame: Frame, pixels: Pixels, find_checkboxes: bool
    ) -> None:
        # An unread region may be a picture, so it does not count towards the usual line height.
        read = [region for region in regions if region.text != UNREAD] or regions
        self._unit = unit = max(median(extent(region.polygon)[1] for region in read), 1)
        self._place(regions, frame)
        self._look(pixels)
        if (homography := self._rules.straightening(self._page.box, unit)) is not None:
            self._place(regions, frame.corrected(homography))
            self._look(pixels)
        if find_checkboxes:
            self._change(with_checkboxes(self.regions, self._words, self._page, self.frame))
        self._change(cut_at_gutters(self.regions, self._words, self._page))
        self._change(with_initials(self.regions, self.frame, unit))
        self._tables: dict[TextRun, Found] = {}  # by the run that stands for each

    def _place(self, regions: Sequence[Region], frame: Frame) -> None:
        self.regions, self.frame = regions, frame
        self._words = [frame.words(index, region) for index, region in enumerate(regions)]

    def _change(self, regions: list[Region]) -> None:
        if regions != list(self.regions):
            self._place(regions, self.frame)

    def _look(self, pixels: Pixels) -> None:
        self._page = GreyPage.of(pixels, self.frame, self._unit)
        self._rules = Rules.on(self._page, [enclosing(words) for words in self._words])

    def parts(self) -> list[Part]:
        finder = TableFinder(self._rules, self._unit, cache(self._phrases))
        runs = join_runs(list(map(self.frame.stroke, self.regions)))
        runs = self._with_tables(runs, finder.ruled(runs))
        columns = [column for pane in panes_of(runs, self._page) for column in columns_of(pane)]
        parts = [part for column in columns for part in self._in_column(column, finder)]
        return self._with_roles(parts)

    def _with_roles(self, parts: list[Part]) -> list[Part]:
        prose = {index: part.rows for index, part in enumerate(parts) if part.kind is Kind.PARAGRAPH}
        if not prose:
            return parts
        rows = [row for paragraph in prose.values() for row in paragraph]
        body = usual_type([row for row in rows if UNREAD not in row.text] or rows)
        others = [part.box for part in parts if part.kind is not Kind.PARAGRAPH]
        roles = roles_of(list(prose.values()), others, self._page.box, body)
        for index, (kind, level) in zip(prose, roles, strict=True):
            parts[index] = replace(parts[index], kind=kind, level=level)
        joined = parts[:1]
        for part in parts[1:]:
            last, kinds = joined[-1], (joined[-1].kind, part.kind)
            if last.rows and part.rows and belong_together(last.rows, part.rows, kinds, body):
                part = replace(joined.pop(), rows=[*last.rows, *part.rows])
            joined.append(part)
        return joined

    def _phrases(self, run: TextRun) -> list[Phrase]:
        words = [word for index in run.members for word in self._words[index]]
        # The words of a rotated column head stand above each other, and still make one phrase.
        return [Phrase.of(words)] if enclosing(words).height > 2 * run.height else phrases_of(words)

    def _with_tables(self, runs: Sequence[TextRun], tables: Iterator[Found]) -> list[TextRun]:
        """Replaces each table's runs with one run along its top, so that it is ordered like a line."""
        taken, stand_ins = set(), []
        for table, members in tables:
            stand_ins.append(replace(table.box, bottom=table.box.top + self._unit))
            self._tables[stand_ins[-1]] = table, members
            taken.update(members)
        return [run for run in runs if run not in taken] + stand_ins

    def _in_column(self, runs: Sequence[TextRun], finder: TableFinder) -> Iterator[Part]:
        for item in self._around_tables(runs):
            if isinstance(item, Part):
                yield item
                continue
            code = {number: span for span in code_spans(item) for number in span}
            for span, numbers in groupby(range(len(item)), code.get):
                rows = [item[number] for number in numbers]
                if span:
                    yield Part(Kind.CODE, self._typed(rows))
                    continue
                rest = [run for row in rows for run in row]
                for each in self._around_tables(self._with_tables(rest, finder.unruled(rest))):
                    if isinstance(each, Part):
                        yield each
                    else:
                        yield from (Part(Kind.PARAGRAPH, own) for own in paragraphs_of(self._typed(each)))

    def _around_tables(self, runs: Sequence[TextRun]) -> Iterator[Part | list[list[TextRun]]]:
        """The tables, and the rows before, between and after them."""
        rows: list[list[TextRun]] = []
        for row in rows_of(runs):
            if text := [run for run in row if run not in self._tables]:
                rows.append(text)
            for table, members in (self._tables[run] for run in row if run in self._tables):
                yield from [rows] * bool(rows)
                yield Part(Kind.TABLE, (), table=table, members=members)
                rows = []
        yield from [rows] * bool(rows)

    def _typed(self, rows: Sequence[Sequence[TextRun]]) -> list[Row]:
        return [Row(row, self._page.type_of(row)) for row in rows]
