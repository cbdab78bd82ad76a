"""Chooses a model for each page, from the page network's first look at it."""

import copy
from collections.abc import Callable, Sequence
from typing import Self

from ocrcli.arrays import Pixels
from ocrcli.engines.lazy import Lazy
from ocrcli.lines import LineModel, is_on_paper, is_short
from ocrcli.plugin import Detection, Model, Recogniser, Scripts
from ocrcli.results import Region
from ocrcli.writing.scripts import HAN_AND_KANA, LATIN
from ocrcli_auto.signs import read_signs

SAMPLED_LINES, SAMPLED_HEIGHTS = 8, 10  # so many lines are glanced at for Han, over this length each
HAN_SCORE = 0.85
RIGHT_OR_DOWN = 0.5  # radians
MUCH_HAN = 0.15  # the share of them from which the heavy model takes the whole page


class AutoModel(Model):
    reads_any_direction = True

    def __init__(
        self, paper: LineModel, signs: Callable[[], Model], heavy: Callable[[], LineModel] | None
    ) -> None:
        """`signs` and `heavy` load their models. Without `heavy`, Chinese and Japanese are left unread."""
        self._signs, self._heavy = Lazy(signs), Lazy(heavy) if heavy else None
        self._paper = paper.with_second_opinion(self._checker) if heavy else paper
        self._scripts: Scripts | None = None
        self._min_score: float | None = None
        self._is_held = False

    def with_scripts(self, scripts: Scripts) -> Self:
        model = copy.copy(self)
        model._paper, model._scripts = self._paper.with_scripts(scripts), scripts
        return model

    def with_min_score(self, score: float) -> Self:
        model = copy.copy(self)
        model._paper, model._min_score = self._paper.with_min_score(score), score
        return model

    def with_second_opinion(self, load: Callable[[], Recogniser], *, whole_lines: bool = False) -> Self:
        model = copy.copy(self)
        model._paper = self._paper.with_second_opinion(load, whole_lines=whole_lines)
        return model

    def with_characters(self, characters: str) -> Self:
        """Only the line reader can be held to them, so it reads every page."""
        model = copy.copy(self)
        model._paper, model._is_held = self._paper.with_characters(characters), True
        return model

    def spot_line(self, image: Pixels) -> Sequence[Region]:
        is_heavy = not self._is_held and self._is_named_for_heavy()
        return (self._heavy_model() if is_heavy else self._paper).spot_line(image)

    def detect(self, image: Pixels) -> Sequence[Region]:
        found = self._paper.overview(image)
        if self._heavy and not is_on_paper(image, found):
            return self._heavy_model().detect(image)
        return self._paper.detect(image, found)

    def spot(self, image: Pixels) -> Sequence[Region]:
        if self._is_held:
            return self._paper.spot(image)
        if self._is_named_for_heavy():
            return self._heavy_model().spot(image)
        found = self._paper.overview(image)
        if self._heavy and self._has_much_han(image, found):
            lines = self._heavy_model().spot(image)
            # Signs in China and Japan have Latin words too, and the spotter reads those better.
            return lines if is_on_paper(image, found) else self._with_signs(image, lines)
        lines = self._paper.spot(image, found)
        # Han that is turned, or stands in columns, is not always told for what it is.
        may_be_han = (line.on_paper and (not line.script or line.script in HAN_AND_KANA) for line in lines)
        is_unreadable = self._min_score is None and all(line.text is None for line in lines)
        if self._heavy and is_unreadable and any(may_be_han):
            return self._heavy_model().spot(image)
        if lines[0].on_paper if lines else is_on_paper(image, found):
            return lines
        return self._with_signs(image, lines)

    def _with_signs(self, image: Pixels, lines: Sequence[Region]) -> list[Region]:
        return read_signs(self._signs(), self._checker, image, lines, self._min_score)

    def _heavy_model(self) -> LineModel:
        assert self._heavy
        model = self._heavy().with_scripts(self._scripts) if self._scripts else self._heavy()
        return model if self._min_score is None else model.with_min_score(self._min_score)

    def _checker(self) -> Recogniser:
        """The best recogniser that there is, in its quickest form."""
        recogniser = (self._heavy() if self._heavy else self._paper).recogniser
        assert recogniser
        return recogniser.for_documents()

    def _is_named_for_heavy(self) -> bool:
        """Whether the user has named a script that the heavy model was chosen to read."""
        named = set(self._scripts.expected) - {LATIN} if self._scripts else set()
        recogniser = self._heavy().recogniser if named and self._heavy else None
        return bool(recogniser and named & recogniser.scripts)

    def _has_much_han(self, image: Pixels, found: Sequence[Detection]) -> bool:
        bands = [item.band for item in found if not is_short(item.band)] or [item.band for item in found]
        if not (self._scripts and bands):
            return False
        sample = [
            band.section(0, min(SAMPLED_HEIGHTS * band.height / band.length, 1)).facing(RIGHT_OR_DOWN)
            for band in bands[:: -(-len(bands) // SAMPLED_LINES)]
        ]
        seen = zip(sample, self._scripts.finder.glance(image, sample), strict=True)
        han = sum(
            (each.stop - each.start) * band.length / band.height
            for band, stretches in seen
            for each in stretches
            if each.script in HAN_AND_KANA and each.score > HAN_SCORE
        )
        return han > MUCH_HAN * sum(band.length / band.height for band in sample)
