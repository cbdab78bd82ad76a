"""Reads bands, and tells their scripts."""

import threading
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path

import cv2
import numpy as np

from ocrcli.arrays import Array, Pixels
from ocrcli.engines import Network
from ocrcli.geometry.band import Band
from ocrcli.nn.levels import levelled
from ocrcli.plugin import Reading, ScriptFinder, Stretch
from ocrcli.writing.beam_search import decoded
from ocrcli.writing.ngrams import Ngrams
from ocrcli.writing.scripts import COMMON, LATIN, VIETNAMESE, is_attached, scripts_in
from ocrcli_scripts.rows import FRAME, HEIGHT, STEP, packed
from ocrcli_scripts.settings import SCRIPTS

MARGIN = 0.18  # in heights of the band. Detectors leave out marks above and below.
STRETCH = 1.15  # of a strip's natural width
PLAUSIBLE = 0.7  # a stretch's score
ROW = 4096  # pixels
ROW_STEP = 512  # rows are padded to multiples of it, since each new shape costs an engine time

Place = Callable[[Array], Array]  # from a strip's columns to shares of its band's length


class ScriptsRecogniser(ScriptFinder):
    gives_positions = True
    named = frozenset(SCRIPTS)

    def __init__(self, load: Callable[[str], Network], classes: Sequence[str], ngrams: Path | None) -> None:
        """Each network is loaded when it is first needed."""
        self._load, self._classes, self._ngrams_path = load, classes, ngrams
        self._networks: dict[str, Network] = {}
        self._loading = threading.Lock()
        self.scripts = scripts_in(classes)
        self._wanted = self.scripts - {LATIN} | {VIETNAMESE}

    def read(self, image: Pixels, bands: Sequence[Band]) -> list[Reading]:
        found = {
            index: self._decode(characters, place, self._ngrams)
            for index, place, (characters, _) in self._run("reader", image, bands, 1)
        }
        return [found[index] for index in range(len(bands))]

    def examine(self, image: Pixels, bands: Sequence[Band]) -> list[tuple[Reading, list[Stretch]]]:
        found = {}
        for index, place, (characters, scripts) in self._run("reader", image, bands, 1):
            stretches = _stretches(scripts, place)
            # The search is slowest on scribbles, and wasted on lines that another recogniser will read.
            is_ours = any(each.score > PLAUSIBLE for each in stretches if each.script in self._wanted)
            found[index] = self._decode(characters, place, self._ngrams if is_ours else None), stretches
        return [found[index] for index in range(len(bands))]

    def glance(self, image: Pixels, bands: Sequence[Band]) -> list[list[Stretch]]:
        found = {
            i: _stretches(scripts, place) for i, place, (scripts,) in self._run("scout", image, bands, 2)
        }
        return [found[index] for index in range(len(bands))]

    def _run(
        self, name: str, image: Pixels, bands: Sequence[Band], shrink: int
    ) -> Iterator[tuple[int, Place, list[Array]]]:
        """Each band's index, where its strip's columns lie, and its part of each output."""
        with self._loading:
            if name not in self._networks:
                self._networks[name] = self._load(name)
        framed = [band.grown(MARGIN * band.height, MARGIN * band.height) for band in bands]
        widths = [max(round(STRETCH * HEIGHT * band.length / band.height / 2), 4) * 2 for band in framed]
        rows = defaultdict(list)
        for index, (row, first) in enumerate(packed(widths, ROW)):
            rows[row].append((index, first))
        for members in rows.values():
            length = -(-max(first + widths[index] + STEP for index, first in members) // ROW_STEP) * ROW_STEP
            pixels = np.zeros((1, HEIGHT // shrink, length // shrink), np.uint8)
            for index, first in members:
                strip = framed[index].straighten(image, widths[index] // shrink, HEIGHT // shrink)
                grey = levelled(cv2.cvtColor(strip, cv2.COLOR_RGB2GRAY))
                pixels[0, :, first // shrink :][:, : grey.shape[1]] = grey
            outputs = [(output[0], length // output.shape[1]) for output in self._networks[name](pixels)]
            for index, first in members:
                stop = first + widths[index]
                place = partial(_along, framed[index].length / bands[index].length, widths[index])
                yield index, place, [out[first // step : -(-stop // step)] for out, step in outputs]

    @cached_property
    def _ngrams(self) -> Ngrams | None:
        return Ngrams(self._ngrams_path, self._classes) if self._ngrams_path else None

    def _decode(self, frames: Array, place: Place, ngrams: Ngrams | None) -> Reading:
        marks = decoded(frames, ngrams)
        middles = place((np.array([frame for _, frame, _ in marks]) + 0.5) * FRAME).tolist()
        characters: list[str] = []
        scores: list[float] = []
        positions: list[float] = []
        for (index, _, score), middle in zip(marks, middles, strict=True):
            character = self._classes[index]
            if is_attached(character) and characters and characters[-1] != " ":
                characters[-1] = unicodedata.normalize("NFC", characters[-1] + character)
                scores[-1] = min(scores[-1], score)
            else:
                characters.append(character)
                scores.append(score)
                positions.append(middle)
        return Reading(tuple(characters), tuple(scores), tuple(positions))


def _along(growth: float, width: int, columns: Array) -> Array:
    return (columns / width - 0.5) * growth + 0.5


def _stretches(frames: Array, place: Place) -> list[Stretch]:
    likeliest = frames.argmax(-1)
    starts = np.flatnonzero(np.diff(likeliest, prepend=-1))
    best, stops = likeliest[starts].tolist(), np.append(starts[1:], len(frames))
    # Where a word ends is unsure, and says nothing about its script.
    named = frames.max(-1) / np.maximum(1 - frames[:, SCRIPTS.index(COMMON)], 1e-3)
    scores = np.minimum(np.add.reduceat(named, starts) / (stops - starts), 1)
    columns = zip(
        best, place(starts * STEP).tolist(), place(stops * STEP).tolist(), scores.tolist(), strict=True
    )
    return [Stretch(SCRIPTS[index], *rest) for index, *rest in columns if SCRIPTS[index] != COMMON]
