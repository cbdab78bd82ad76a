"""`abcnetv2:best`: ABCNet and a line model together. One finds more curves, and the other reads better.

Every likely word that either finds is a candidate, read by the line model's recogniser. Where candidates
overlap, the one with the highest merit stays. A look is one pass of a model over the page, at one size.
"""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import shapely

from ocrcli.arrays import Pixels
from ocrcli.geometry.band import Band
from ocrcli.geometry.polygons import overlapping, shape, without_overlaps
from ocrcli.lines import LineModel, as_region
from ocrcli.plugin import Detection, Model, Scripts
from ocrcli.results import Region
from ocrcli.writing.scripts import COMMON, LATIN, is_vietnamese, main_script
from ocrcli_abcnetv2.model import AbcNet

# A candidate's merit is its reading's score plus the following. It is kept as text from a merit of 1.
SAME_TEXT_BONUS = 0.05  # for each of up to two other looks that read the same text there
SPOTTER_BONUS = 0.1  # if the spotter's own recogniser agrees
OUTLINE_WEIGHT, USUAL_OUTLINE = 0.6, 0.6  # for the detection score above the usual one
LETTER_BONUS, USUAL_LETTERS = 0.02, 4  # for each letter above the usual, since clutter reads as short words
PIECE_PENALTY, WHOLE_SCORE = 0.08, 0.9  # if it is only part of a word that another candidate reads that well
WEAKEST_WEIGHT = 0.3  # of the least sure character, in a reading's score
LINE_OUTLINE = 0.7  # stands for the line model's detection scores, which are on another scale
NEAR_SHARE = 0.3  # of the smaller outline: candidates with more in common can support each other
SAME_SHARE = 0.4  # and of those with more than this, only one stays
MIN_OUTLINE, MIN_TEXT_SCORE = 0.55, 0.6  # a spotter's word below both is clutter, and is not read
PHRASE_WORDS, PHRASE_SCORE = 3, 0.97  # a line of so many words that reads so well keeps them all
FIRM_OUTLINE = 0.7  # the detection score above which a word that stays unread is still listed
DOCUMENT_LINES = 16  # paper with so many is left to the line model


@dataclass(frozen=True, slots=True)
class _Candidate:
    region: Region
    look: int  # 0 is the line model's
    score: float  # before the support of other candidates
    second_reading: str = ""
    is_vouched: bool = False  # it stays unless a better one covers it


class EnsembleModel(Model):
    reads_any_direction = True

    def __init__(self, spotter: AbcNet, lines: LineModel) -> None:
        self._spotter, self._lines = spotter, lines
        self._min_score: float | None = None

    def with_min_score(self, score: float) -> Self:
        model = copy.copy(self)
        model._lines, model._min_score = self._lines.with_min_score(score), score
        return model

    def with_scripts(self, scripts: Scripts) -> Self:
        model = copy.copy(self)
        model._lines = self._lines.with_scripts(scripts)
        return model

    def detect(self, image: Pixels) -> Sequence[Region]:
        """Reads the page too, since only reading tells text from clutter."""
        return [
            Region(each.polygon, each.score, bezier=each.bezier) for each in self.spot(image) if each.text
        ]

    def spot(self, image: Pixels) -> Sequence[Region]:
        lines = self._lines.spot(image)
        if len(lines) >= DOCUMENT_LINES and lines[0].on_paper:
            return lines
        # The spotter knows only Latin letters, and would cut other scripts into pieces.
        foreign = list(filter(_is_foreign, lines))
        candidates = [word for line in lines if not _is_foreign(line) for word in _words_of(line)]
        candidates += self._spotted(image)
        ranked = sorted(zip(_merits(candidates), candidates, strict=True), key=lambda pair: -pair[0])
        read = [each.region for merit, each in ranked if self._is_text(each, merit)]
        doubtful = [line for line in lines if line.text is None] + [
            Region(each.region.polygon, each.region.score, script=each.region.script)
            for _, each in ranked
            if each.look == 0 or each.region.score > FIRM_OUTLINE
        ]
        return without_overlaps(foreign + read + doubtful, SAME_SHARE)

    def _is_text(self, candidate: _Candidate, merit: float) -> bool:
        if self._min_score is None or not candidate.region.text:
            return merit >= 1 or candidate.is_vouched
        return (candidate.region.text_score or 0) >= self._min_score

    def _spotted(self, image: Pixels) -> Iterator[_Candidate]:
        found = [
            (look, region, band)
            for look, regions in enumerate(self._spotter.looks(image), 1)
            for region in regions
            if self._min_score is not None
            or region.score >= MIN_OUTLINE
            or (region.text_score or 0) >= MIN_TEXT_SCORE
            if min((band := Band.within(region.polygon)).length, band.height) > 2
        ]
        lines = self._lines.read(image, [Detection(band, region.score) for _, region, band in found])
        for (look, region, _), line in zip(found, lines, strict=True):
            reading = line.reading
            if not reading.text:
                yield _Candidate(Region(region.polygon, region.score, script=reading.script), look, 0)
                continue
            own = replace(as_region(line, vertical=False), polygon=region.polygon, bezier=region.bezier)
            score = (1 - WEAKEST_WEIGHT) * reading.score + WEAKEST_WEIGHT * min(reading.ink_scores)
            score += OUTLINE_WEIGHT * (region.score - USUAL_OUTLINE)
            yield _Candidate(own, look, score, _plain(region.text))


def _is_foreign(line: Region) -> bool:
    text = line.text or ""
    return bool(line.script) or main_script(text) not in (LATIN, COMMON) or is_vietnamese(text)


def _words_of(line: Region) -> Iterator[_Candidate]:
    words = line.as_words() if line.text else ()
    is_phrase = len(words) >= PHRASE_WORDS and (line.text_score or 0) > PHRASE_SCORE
    for word in words:
        region = Region(word.polygon, line.score, word.text, word.text_score, (word,), vertical=line.vertical)
        score = word.text_score + OUTLINE_WEIGHT * (LINE_OUTLINE - USUAL_OUTLINE)
        yield _Candidate(region, 0, score, is_vouched=is_phrase)


def _merits(candidates: Sequence[_Candidate]) -> Iterator[float]:
    tree = shapely.STRtree([shape(each.region.polygon) for each in candidates])
    for each, outline in zip(candidates, tree.geometries, strict=True):
        text = _plain(each.region.text)
        near = [candidates[index] for index in overlapping(outline, tree, NEAR_SHARE)]
        seconds = {other.look for other in near if _plain(other.region.text) == text} - {each.look}
        confirmed = bool(text) and any(other.second_reading == text for other in near)
        letters = min(len(text), 2 * USUAL_LETTERS) - USUAL_LETTERS
        support = SAME_TEXT_BONUS * min(len(seconds), 2) + SPOTTER_BONUS * confirmed + LETTER_BONUS * letters
        yield each.score + support - PIECE_PENALTY * any(_has_piece(other, text) for other in near)


def _has_piece(whole: _Candidate, piece: str) -> bool:
    text = _plain(whole.region.text)
    return (
        piece in text and piece != text and len(whole.region.words or ()) == 1 and whole.score > WHOLE_SCORE
    )


def _plain(text: str | None) -> str:
    return "".join(filter(str.isalnum, (text or "").casefold()))
