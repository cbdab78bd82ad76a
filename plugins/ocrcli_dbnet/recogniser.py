"""Reads bands with a CTC network."""

import copy
import math
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ocrcli.arrays import Array, Pixels
from ocrcli.engines import Engine, Network
from ocrcli.engines.lazy import Lazy
from ocrcli.errors import WeightsError
from ocrcli.geometry.band import Band
from ocrcli.plugin import Reading, Recogniser
from ocrcli.writing.bidi import has_right_to_left
from ocrcli.writing.ctc import best_path
from ocrcli.writing.scripts import scripts_in
from ocrcli_dbnet.preprocessing import HEIGHT, MIN_PADDING, PADDING, STRIDE, Preprocessing, levelled
from ocrcli_dbnet.sizes import next_size

WINDOW = 2048  # a longer strip is read in overlapping windows
OVERLAP = 256
BATCH_WIDTH = 320  # wider strips make smaller batches
MAX_SERIAL_BATCHES = 8  # a page with more is spread over the engine's streams
LINES_AT_ONCE = 256  # bounds the memory for strips
SPACE_PROBABILITY = 0.1  # summed over the frames between two characters, it puts a space there
_OPENING, _CLOSING = "([{«", ")]}»"
_MIRRORED = dict(zip(_OPENING + _CLOSING, _CLOSING + _OPENING, strict=True))


class CtcRecogniser(Recogniser):
    gives_positions = True

    def __init__(
        self,
        network: Network,
        classes: Sequence[str],
        engine: Engine,
        preprocessing: Preprocessing,
        score_offset: float = 0,
        least_score: float = Recogniser.least_score,
        load_quicker: Callable[[], Network] | None = None,
    ) -> None:
        """Load the networks with `best_class`. `load_quicker` is called when the first document comes."""
        self._quicker = Lazy(load_quicker) if load_quicker else None
        self._network, self._alphabet, self.preprocessing = network, classes, preprocessing
        self.score_offset, self.least_score = score_offset, least_score
        self.scripts = scripts_in(classes)
        self._batch_size = engine.batch_size
        # On a GPU padding is nearly free, and each pass is dear.
        self._width_step = 16 if engine.device == "cpu" else BATCH_WIDTH
        self._threads = ThreadPoolExecutor(engine.streams)

    def for_documents(self) -> Recogniser:
        if not self._quicker:
            return self
        twin = copy.copy(self)
        twin._network = self._quicker()
        return twin

    def read(self, image: Pixels, bands: Sequence[Band]) -> list[Reading]:
        groups = (bands[first : first + LINES_AT_ONCE] for first in range(0, len(bands), LINES_AT_ONCE))
        return [reading for group in groups for reading in self._read(image, group)]

    def _read(self, image: Pixels, bands: Sequence[Band]) -> Iterator[Reading]:
        """A strip that turns out to have too few frames for its text is read again, wider."""
        cut = self.preprocessing
        framed = [band.with_margins(cut.margin_along, cut.margin_across) for band in bands]
        strips = [cut.strip(image, band) for band in framed]
        readings = self._read_strips(strips)
        wider = {}
        for index, (strip, reading) in enumerate(zip(strips, readings, strict=True)):
            if (frames := _frames_a_letter(reading, strip.shape[1])) < cut.least_frames:
                wider[index] = cut.widened(image, framed[index], strip.shape[1] * cut.least_frames / frames)
        for index, reading in zip(wider, self._read_strips(list(wider.values())), strict=True):
            readings[index] = reading
        for band, frame, reading in zip(bands, framed, readings, strict=True):
            ratio = frame.length / band.length
            yield replace(reading, positions=tuple((at - 0.5) * ratio + 0.5 for at in reading.positions))

    def _read_strips(self, strips: Sequence[Pixels]) -> list[Reading]:
        starts = [range(0, max(strip.shape[1] - OVERLAP, 1), WINDOW - OVERLAP) for strip in strips]
        windows = [strip[:, x : x + WINDOW] for strip, xs in zip(strips, starts, strict=True) for x in xs]
        frames = iter(self._frames(windows))
        return [
            self._decode(join_windows([next(frames) for _ in xs]), strip.shape[1])
            for strip, xs in zip(strips, starts, strict=True)
        ]

    def _frames(self, windows: Sequence[Pixels]) -> list[Array]:
        """For each window, a row a frame: the best class, its probability, and that of a space."""
        by_width = defaultdict(list)
        for index, window in enumerate(windows):
            by_width[min(next_size(window.shape[1] + MIN_PADDING, self._width_step), WINDOW)].append(index)
        jobs = [
            (width, group)
            for width, indices in by_width.items()
            for group in _batches(indices, self._batch_size * BATCH_WIDTH // max(width, BATCH_WIDTH))
        ]
        # A crowded page takes any stream that is idle, so it does not hold up the end of a job.
        spread = self._threads.map if len(jobs) > MAX_SERIAL_BATCHES else map
        results = spread(lambda job: self._run(job[0], [windows[index] for index in job[1]]), jobs)
        frames: dict[int, Array] = {}
        for (_, group), result in zip(jobs, results, strict=True):
            frames.update(zip(group, result, strict=True))
        return [frames[index] for index in range(len(windows))]

    def _run(self, width: int, windows: Sequence[Pixels]) -> Array:
        batch = np.full((len(windows), HEIGHT, width, 3), PADDING, np.uint8)
        for row, window in zip(batch, windows, strict=True):
            row[:, : window.shape[1]] = levelled(window) if self.preprocessing.levels else window
        *columns, (classes,) = self._network(batch)
        if classes != len(self._alphabet):
            raise WeightsError(
                f"The recogniser has {classes} classes, but its inference.yml has {len(self._alphabet)}.",
                "Use the two files of one model.",
            )
        return np.stack(columns, axis=-1)

    def _decode(self, frames: Array, width: int) -> Reading:
        classes, scores, spaces = frames[:, 0].astype(int), frames[:, 1], frames[:, 2]
        # A space often loses narrowly to the blank in each of the frames that it spreads over.
        space = len(self._alphabet) - 1
        for left, right in pairwise(np.flatnonzero(classes)):
            gap = spaces[left + 1 : right]
            if gap.sum() > SPACE_PROBABILITY and space not in (classes[left], classes[right]):
                classes[left + 1 + gap.argmax()] = space
        peaks, middles = best_path(classes, scores)
        return Reading(
            as_they_look([self._alphabet[index] for index in classes[peaks]]),
            tuple(scores[peaks].tolist()),
            tuple(np.minimum(middles * STRIDE / width, 1).tolist()),
        )


def as_they_look(characters: Sequence[str]) -> tuple[str, ...]:
    """A network that learned from reversed text names brackets as typed, so they seem inside out."""
    brackets = [character for character in characters if character in _MIRRORED]
    inside_out = brackets and brackets[0] in _CLOSING and brackets[-1] in _OPENING
    if inside_out and has_right_to_left("".join(characters)):
        return tuple(_MIRRORED.get(character, character) for character in characters)
    return tuple(characters)


def _batches(indices: list[int], most: int) -> Iterator[list[int]]:
    """Splits into batches whose sizes are powers of four, so that the engine meets few shapes."""
    while indices:
        size = 4 ** int(math.log2(max(min(len(indices), most), 1)) // 2)
        yield indices[:size]
        indices = indices[size:]


def _frames_a_letter(reading: Reading, width: int) -> float:
    """The mean step from one letter to the next within words. Han and kana are too wide to run short."""
    letters = [
        not each.isspace() and unicodedata.east_asian_width(each[0]) not in "WF"
        for each in reading.characters
    ]
    steps = [
        (after - before) * width / STRIDE
        for pair, (before, after) in zip(pairwise(letters), pairwise(reading.positions), strict=True)
        if all(pair)
    ]
    # Divide by two more steps than were seen, since letters may have been lost already.
    return max(sum(steps) / (len(steps) + 2), 1) if len(steps) > 4 else math.inf


def join_windows(windows: Sequence[Array]) -> Array:
    """Join overlapping windows' frames where both see a gap, so no character is doubled or lost."""
    shared = OVERLAP // STRIDE
    parts = [windows[0]]
    for following in windows[1:]:
        blank = (parts[-1][-shared:, 0] == 0) & (following[:shared, 0] == 0)
        cut = int(np.argmin(np.abs(np.arange(shared) - shared / 2) + shared * ~blank))
        parts[-1:] = [parts[-1][: cut - shared], following[cut:]]
    return np.concatenate(parts)
