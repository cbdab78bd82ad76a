"""Reads bands, and tells their scripts."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from ocrcli.arrays import Array, Pixels
from ocrcli.engines import Network
from ocrcli.engines.lazy import Lazy
from ocrcli.geometry.band import Band
from ocrcli.lines.row_recogniser import Framing, Place, RowRecogniser, reading_of
from ocrcli.nn.rows import STEP
from ocrcli.plugin import Reading, Recogniser, ScriptFinder, Stretch
from ocrcli.writing.beam_search import Peak, decoded
from ocrcli.writing.codes import Codes
from ocrcli.writing.ctc import runs_of
from ocrcli.writing.ngrams import Ngrams
from ocrcli.writing.scripts import COMMON, LATIN, VIETNAMESE, script_of, scripts_in
from ocrcli_scripts.settings import SCRIPTS

FRAMING = Framing(margin_along=0.18, margin_across=0.18, stretch=1.15, pads=True)
WORD_FRAMES = 3  # a script with a smaller summed probability is a stray beside a likelier one
STRAY_WEIGHT = 0.01
MIN_SCRIPT_SCORE = 0.7  # a line gets the beam search if a stretch in one of our scripts scores more


class ScriptsRecogniser(ScriptFinder):
    gives_positions = True
    named = frozenset(SCRIPTS)

    def __init__(self, load: Callable[[str], Network], classes: Sequence[str], ngrams: Path | None) -> None:
        """Each network is loaded when it is first needed."""
        self._classes, self._ngrams_path = classes, ngrams
        self._reader, self._scout = Lazy(partial(load, "reader")), Lazy(partial(load, "scout"))
        self.scripts = scripts_in(classes)
        self._wanted = self.scripts - {LATIN} | {VIETNAMESE}

    def read(self, image: Pixels, bands: Sequence[Band]) -> list[Reading]:
        return [
            reading_of(self._spelled(characters), place, self._classes)
            for place, (characters, _) in FRAMING.outputs(self._reader(), image, bands)
        ]

    def with_characters(self, characters: str) -> Recogniser:
        recogniser = RowRecogniser(self._reader(), self._classes, FRAMING, self._spelled, 0)
        return recogniser.with_characters(characters)

    def examine(self, image: Pixels, bands: Sequence[Band]) -> list[tuple[Reading, list[Stretch]]]:
        found = []
        for place, (characters, scripts) in FRAMING.outputs(self._reader(), image, bands):
            stretches = _stretches(scripts, place)
            # The search is slowest on scribbles, and wasted on lines that another recogniser will read.
            is_ours = any(each.score > MIN_SCRIPT_SCORE for each in stretches if each.script in self._wanted)
            peaks = self._spelled(characters) if is_ours else decoded(characters, None)
            found.append((reading_of(peaks, place, self._classes), stretches))
        return found

    def glance(self, image: Pixels, bands: Sequence[Band]) -> list[list[Stretch]]:
        found = FRAMING.outputs(self._scout(), image, bands, shrink=2)
        return [_stretches(scripts, place) for place, (scripts,) in found]

    def _spelled(self, frames: Array) -> Sequence[Peak]:
        return decoded(self._codes.fixed(self._without_strays(frames)), self._ngrams)

    def _without_strays(self, frames: Array) -> Array:
        """A doubtful letter may be taken for one of a script of which the line has no word."""
        amounts = frames.sum(axis=0) @ self._script_classes
        is_stray = amounts < min(amounts.max(initial=0), WORD_FRAMES)
        return np.where(self._script_classes @ is_stray, STRAY_WEIGHT * frames, frames)

    @cached_property
    def _script_classes(self) -> Array:
        """(classes, scripts). Latin and Greek are left out, since any text may have a letter of them."""
        own = np.array([script_of(name) if name else COMMON for name in self._classes])
        return np.asarray(own[:, None] == np.array(sorted(set(own) - {COMMON, LATIN, "Grek"}), str))

    @cached_property
    def _codes(self) -> Codes:
        return Codes(self._classes)

    @cached_property
    def _ngrams(self) -> Ngrams | None:
        return Ngrams(self._ngrams_path, self._classes) if self._ngrams_path else None


def _stretches(frames: Array, place: Place) -> list[Stretch]:
    likeliest = frames.argmax(-1)
    starts, stops = runs_of(likeliest)
    # Leave out the probability of COMMON. It shows doubt about where a word ends, not about its script.
    named = frames.max(-1) / np.maximum(1 - frames[:, SCRIPTS.index(COMMON)], 1e-3)
    scores = np.minimum(np.add.reduceat(named, starts) / (stops - starts), 1)
    scripts = [SCRIPTS[index] for index in likeliest[starts]]
    stretches = map(
        Stretch, scripts, place(starts * STEP).tolist(), place(stops * STEP).tolist(), scores.tolist()
    )
    return [stretch for stretch in stretches if stretch.script != COMMON]
