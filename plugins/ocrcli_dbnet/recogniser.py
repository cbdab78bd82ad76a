"""Straightens bands and reads them with a CTC network."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import pairwise

import cv2
import numpy as np

from ocrcli.arrays import Array, Pixels
from ocrcli.engines import Engine, Network
from ocrcli.errors import WeightsError
from ocrcli.geometry.band import Band
from ocrcli_dbnet.sizes import nearest_size, next_size

HEIGHT = 48
STRIDE = 8  # strip pixels for each output frame
WINDOW = 2048  # a longer strip is read in overlapping windows
OVERLAP = 256
BATCH_WIDTH = 320  # wider strips make smaller batches
SPREAD_FROM = 8  # batches
LINES_AT_ONCE = 256  # bounds the memory for strips
PADDING = 128  # zero once normalised, as in training
MIN_PADDING = 8
STROKE_WIDTH = 8.5  # strip pixels for each stroke (at 7.5, letters start to go missing),
ENDS = 24  # and for both ends together
# The least share of its width that a line of each height keeps. Small print blurs, which hides its strokes.
SOURCE_HEIGHTS = (15, 28)
LEAST_STRETCHES = (0.85, 0.55)
MARGIN_ALONG = 0.1  # in heights
MARGIN_ACROSS = 0.12
SPACE = 0.1  # the probability, summed over the frames between two characters, that puts a space there
DOUBT = 0.7  # a character less sure than this counts against its reading
# For the readers that we train, which are small and need large letters.
CLOSE_ALONG = 0.22  # their kernels fade towards the ends
CLOSE_ACROSS = 0.03
WIDEN = 1.2
MAX_GAIN = 6  # of contrast


@dataclass(frozen=True, slots=True)
class Reading:
    """Characters in the order of the strip, each with its confidence and its share of the strip's length."""

    characters: tuple[str, ...]
    scores: tuple[float, ...]
    positions: tuple[float, ...]

    @property
    def text(self) -> str:
        return "".join(self.characters).strip()

    @property
    def score(self) -> float:
        scores = [s for c, s in zip(self.characters, self.scores, strict=True) if not c.isspace()]
        return sum(scores) / len(scores) if scores else 0.0

    @property
    def evidence(self) -> float:
        """For choosing between readings of one line: sure characters count for it, unsure ones against."""
        return sum(s - DOUBT for c, s in zip(self.characters, self.scores, strict=True) if not c.isspace())


class Recogniser:
    def __init__(
        self, network: Network, classes: Sequence[str], engine: Engine, *, ours: bool = False
    ) -> None:
        """`network` answers as with `best_class`. Readers that we train get levelled, close, wide strips."""
        self._network, self._alphabet, self._ours = network, classes, ours
        self._batch_size = engine.batch_size
        self._threads = ThreadPoolExecutor(engine.streams)

    def read(self, image: Pixels, bands: Sequence[Band], stretch: float | None = None) -> list[Reading]:
        readings: list[Reading] = []
        for first in range(0, len(bands), LINES_AT_ONCE):
            group = bands[first : first + LINES_AT_ONCE]
            if self._ours:
                readings += self._read_closely(image, group, WIDEN * (stretch or 1))
            else:
                readings += self.read_strips([strip_of(image, with_margins(band), stretch) for band in group])
        return readings

    def _read_closely(self, image: Pixels, bands: Sequence[Band], stretch: float) -> Iterator[Reading]:
        """Positions are still given as shares of the band `with_margins`."""
        frames = [band.grown(CLOSE_ALONG * band.height, CLOSE_ACROSS * band.height) for band in bands]
        readings = self.read_strips([strip_of(image, frame, stretch) for frame in frames])
        for band, frame, reading in zip(bands, frames, readings, strict=True):
            ratio = frame.length / with_margins(band).length
            yield replace(reading, positions=tuple((at - 0.5) * ratio + 0.5 for at in reading.positions))

    def read_strips(self, strips: Sequence[Pixels]) -> list[Reading]:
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
            by_width[min(next_size(window.shape[1] + MIN_PADDING, 16), WINDOW)].append(index)
        jobs = [
            (width, group)
            for width, indices in by_width.items()
            for group in _batches(indices, self._batch_size * BATCH_WIDTH // max(width, BATCH_WIDTH))
        ]
        # A crowded page takes any stream that is idle, so it does not hold up the end of a job.
        spread = self._threads.map if len(jobs) > SPREAD_FROM else map
        results = spread(lambda job: self._run(job[0], [windows[index] for index in job[1]]), jobs)
        frames: dict[int, Array] = {}
        for (_, group), result in zip(jobs, results, strict=True):
            frames.update(zip(group, result, strict=True))
        return [frames[index] for index in range(len(windows))]

    def _run(self, width: int, windows: Sequence[Pixels]) -> Array:
        batch = np.full((len(windows), HEIGHT, width, 3), PADDING, np.uint8)
        for row, window in zip(batch, windows, strict=True):
            row[:, : window.shape[1]] = levelled(window) if self._ours else window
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
        marks = np.flatnonzero(classes)
        space = len(self._alphabet) - 1
        for left, right in pairwise(marks):
            gap = spaces[left + 1 : right]
            if gap.sum() > SPACE and space not in (classes[left], classes[right]):
                classes[left + 1 + gap.argmax()] = space
        starts = np.flatnonzero(np.diff(classes, prepend=-1))  # a run of equal frames is one character
        middles = (starts + np.append(starts[1:], len(classes))) / 2
        written = classes[starts] != 0
        return Reading(
            tuple(self._alphabet[index] for index in classes[starts][written]),
            tuple(np.maximum.reduceat(scores, starts)[written].tolist()),
            tuple(np.minimum(middles[written] * STRIDE / width, 1).tolist()),
        )


def _batches(indices: list[int], most: int) -> Iterator[list[int]]:
    """Their sizes are powers of four, which keeps the shapes few."""
    while indices:
        size = 4 ** int(math.log2(max(min(len(indices), most), 1)) // 2)
        yield indices[:size]
        indices = indices[size:]


def with_margins(band: Band) -> Band:
    """What the network is shown of a line. It reads best with some ground around the ink."""
    return band.grown(MARGIN_ALONG * band.height, MARGIN_ACROSS * band.height)


def strip_of(image: Pixels, band: Band, stretch: float | None) -> Pixels:
    """Time goes by width, so without a given `stretch` a strip is only as wide as its strokes need."""
    natural = max(round(HEIGHT * band.length / band.height), 2 * STRIDE)
    strip = band.straighten(image, natural, HEIGHT)
    if stretch is None:
        needed = (STROKE_WIDTH * _strokes(strip) + ENDS) / natural
        stretch = min(max(needed, float(np.interp(band.height, SOURCE_HEIGHTS, LEAST_STRETCHES))), 1)
    width = nearest_size(stretch * natural + MIN_PADDING, 16) - MIN_PADDING
    return cv2.resize(strip, (max(width, 2 * STRIDE), HEIGHT))


def levelled(strip: Pixels) -> Pixels:
    """With a standard brightness and contrast, which a small network then need not learn to ignore."""
    means, deviations = cv2.meanStdDev(strip)
    gain = min(48 / max(float(deviations.mean()), 1), MAX_GAIN)
    return cv2.transform(strip, np.column_stack([gain * np.eye(3), PADDING - gain * means]))


def _strokes(strip: Pixels) -> int:
    """The most strokes that a line along the strip crosses. A loose outline leaves some rows empty."""
    rows = cv2.cvtColor(strip[HEIGHT // 4 : -HEIGHT // 4 + 1 : 4], cv2.COLOR_RGB2GRAY).astype(np.float32)
    least = np.ptp(rows) / 16
    rising = (slopes[np.abs(slopes) > least] > 0 for slopes in rows[:, 2:] - rows[:, :-2])
    return max(int(np.count_nonzero(np.diff(row))) for row in rising) // 2


def join_windows(windows: Sequence[Array]) -> Array:
    """Join overlapping windows' frames where both see a gap, so no character is doubled or lost."""
    shared = OVERLAP // STRIDE
    parts = [windows[0]]
    for following in windows[1:]:
        blank = (parts[-1][-shared:, 0] == 0) & (following[:shared, 0] == 0)
        cut = int(np.argmin(np.abs(np.arange(shared) - shared / 2) + shared * ~blank))
        parts[-1:] = [parts[-1][: cut - shared], following[cut:]]
    return np.concatenate(parts)
