"""The steps of the line pipeline, in order."""

import copy
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Self

from ocrcli.arrays import Pixels
from ocrcli.geometry.polygons import as_polygon
from ocrcli.geometry.turning import read_turned
from ocrcli.lines import curves, cutoff, direction, overlaps, rings, scales
from ocrcli.lines.letter_runs import with_capital_runs
from ocrcli.lines.line import DOCUMENT_LINES, Line, read_lines
from ocrcli.lines.lone_line import line_of
from ocrcli.lines.scripts.routing import Router
from ocrcli.lines.scripts.strays import without_stray_han
from ocrcli.lines.second_opinion import with_second_opinion
from ocrcli.lines.show_through import without_show_through
from ocrcli.lines.whole_lines import with_whole_lines_read
from ocrcli.lines.words import as_region
from ocrcli.plugin import Detection, Detector, Model, Recogniser, Scripts
from ocrcli.results import Region
from ocrcli.writing.scripts import COMMON, script_of

#: Takes the page, its lines, the scale at which they were found, and whether the page is paper.
_Finish = Callable[[Pixels, list[Detection], float, bool], list[Region]]


class LineModel(Model):
    """Without a recogniser it only detects."""

    reads_any_direction = True

    def __init__(self, detector: Detector, recogniser: Recogniser | None = None) -> None:
        self.detector, self.recogniser = detector, recogniser
        self._other_scripts: Scripts | None = None
        self._min_score: float | None = None
        self._second: Callable[[], Recogniser] | None = None
        self._line_reader: Callable[[], Recogniser] | None = None

    def with_min_score(self, score: float) -> Self:
        model = copy.copy(self)
        model._min_score = score
        return model

    def with_scripts(self, scripts: Scripts) -> Self:
        model = copy.copy(self)
        model._other_scripts = scripts
        return model

    def with_second_opinion(self, load: Callable[[], Recogniser], *, whole_lines: bool = False) -> Self:
        """It may have one recogniser for doubtful words, and after that one for whole lines."""
        model = copy.copy(self)
        if whole_lines:
            model._line_reader = load
        else:
            model._second = load if self.recogniser and self.recogniser.gives_positions else None
        return model

    def with_characters(self, characters: str) -> Self:
        """The characters name the script, so no line is routed."""
        assert self.recogniser, "loaded for detection only"
        scripts, model = set(map(script_of, filter(str.isalpha, characters))) - {COMMON}, copy.copy(self)
        others = [*self._other_scripts.extras, self._other_scripts.finder] if self._other_scripts else []
        best = max([self.recogniser, *others], key=lambda each: len(each.scripts & scripts))
        model.recogniser = best.with_characters(characters)
        model._other_scripts = model._second = model._line_reader = None
        return model

    def overview(self, image: Pixels) -> list[Detection]:
        """The lines that a first look finds. `detect` and `spot` take them, and then don't look again."""
        found = self.detector.find(image, scales.overview_scale(self.detector, image))
        return scales.with_large_text(self.detector, image, found)

    def detect(self, image: Pixels, overview: list[Detection] | None = None) -> Sequence[Region]:
        return self._survey(image, self._outline, overview)

    def spot(self, image: Pixels, overview: list[Detection] | None = None) -> Sequence[Region]:
        return self._survey(image, self._read, overview)

    def spot_line(self, image: Pixels) -> Sequence[Region]:
        if not (band := line_of(image)):
            return []
        (line,) = self._checked(image, self.read(image, [Detection(band, 1)]), True)
        is_read = line.reading.text and line.reading.score >= (self._min_score or 0)
        region = as_region(line, False) if is_read else _unread(line.found, line.reading.script)
        return [replace(region, on_paper=True)]

    def read(self, image: Pixels, found: Sequence[Detection]) -> list[Line]:
        """Reads lines that something else has found, each in the direction that it was given."""
        return read_lines(self._routed(image, found, on_paper=False), image, found)

    def _routed(self, image: Pixels, found: Sequence[Detection], on_paper: bool) -> Recogniser:
        assert self.recogniser, "loaded for detection only"
        is_document = on_paper and len(found) >= DOCUMENT_LINES
        main = self.recogniser.for_documents() if is_document else self.recogniser
        if not self._other_scripts:
            return main
        way = direction.page_axis(found)
        return Router(main, self._other_scripts, image, [direction.aligned(item, way).band for item in found])

    def _survey(self, image: Pixels, finish: _Finish, overview: list[Detection] | None) -> list[Region]:
        found = self.overview(image) if overview is None else overview
        if not self.detector.finds_any_direction and scales.is_sideways(self.detector, image, found):
            return read_turned(
                lambda level: self._closer(level, finish, self.overview(level)), image, math.pi / 2
            )
        return self._closer(image, finish, found)

    def _closer(self, image: Pixels, finish: _Finish, overview: list[Detection]) -> list[Region]:
        found, scale = scales.with_small_text(self.detector, image, overview)
        on_paper = cutoff.is_on_paper(image, found)
        return [replace(region, on_paper=on_paper) for region in finish(image, found, scale, on_paper)]

    def _outline(self, image: Pixels, found: list[Detection], scale: float, on_paper: bool) -> list[Region]:
        known = list(filter(scales.is_line, found))
        found += filter(scales.is_line, scales.small_print(self.detector, image, scale, known))
        found = [each for item in found for each in curves.traced_by_length(self.detector, image, item)]
        found.sort(key=lambda item: -item.score * item.band.length / item.band.height)
        found = [found[index] for index in overlaps.distinct(found)]
        way = direction.page_axis(found, short_lines_vote=False)
        return [_unread(direction.aligned(item, way)) for item in found]

    def _read(self, image: Pixels, found: list[Detection], scale: float, on_paper: bool) -> list[Region]:
        recogniser = self._routed(image, found, on_paper)
        lines, way = direction.read_in_direction(recogniser, image, found)
        lines = [each for line in lines for each in self._look_again(recogniser, image, line, way)]
        lines = [rings.completed(recogniser, image, line) for line in lines]
        known = [line.found for line in lines if scales.is_settled(line, scale)]
        more = scales.small_print(self.detector, image, scale, known)
        if len(more) > len(known):  # the first look saw too little to tell the direction
            extra, way = direction.read_in_direction(recogniser, image, more)
        else:
            extra = read_lines(recogniser, image, [direction.aligned(item, way) for item in more])
        # These go first, or one that reads well would displace the lines that it overlaps.
        lines = cutoff.without_specks(cutoff.without_rules_and_barcodes(image, lines + extra))
        lines = overlaps.best_readings(lines)
        if on_paper and self.recogniser:
            lines = without_show_through(self.recogniser, image, lines)
        lines = [line for line in self._checked(image, lines, on_paper) if not cutoff.is_rule(line)]
        if on_paper:
            lines = with_capital_runs(image, without_stray_han(lines))
        texts, unread = cutoff.sifted(recogniser, lines, on_paper, self._min_score)
        unread = cutoff.without_corners(image, unread, texts) if on_paper else unread
        vertical = direction.vertical_lines(recogniser, image, texts)
        return [as_region(line, line in vertical) for line in texts] + [
            _unread(line.found, line.reading.script) for line in unread
        ]

    def _checked(self, image: Pixels, lines: list[Line], on_paper: bool) -> list[Line]:
        lines = with_second_opinion(self._second, image, lines, on_paper) if self._second else lines
        if self._line_reader and on_paper:  # In a photo most doubts are about clutter.
            return with_whole_lines_read(self._line_reader, image, lines)
        return lines

    def _look_again(self, recogniser: Recogniser, image: Pixels, line: Line, way: float) -> list[Line]:
        """Along its curve if it has one, and the other way round if it is doubtful."""

        def either_way(each: Line) -> Line:
            return direction.other_way_round(recogniser, image, each, way)

        def read(found: Sequence[Detection]) -> list[Line]:
            return list(map(either_way, read_lines(recogniser, image, found)))

        return curves.traced_by_reading(self.detector, image, line, read) or [either_way(line)]


def _unread(item: Detection, script: str | None = None) -> Region:
    return Region(as_polygon(item.band.outline()), item.score, script=script)
