"""Reads bands with a `LineReader`, whose strips lie side by side in rows."""

import copy
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import cv2
import numpy as np

from ocrcli.arrays import Array, Pixels
from ocrcli.engines import Network
from ocrcli.geometry.band import Band
from ocrcli.nn.levels import levelled
from ocrcli.nn.rows import FRAME, HEIGHT, STEP, packed
from ocrcli.plugin import Reading, Recogniser
from ocrcli.writing.beam_search import Peak
from ocrcli.writing.scripts import is_attached, scripts_in

ROW_PIXELS = 2560
ROW_STEP = 512  # rows are padded to multiples of it, since each new shape costs an engine time and memory
BORDER = 8  # pixels; enough to stay blank when a large line is shrunk

Place = Callable[[Array], Array]  # from a strip's columns to shares of its band's length
Decode = Callable[[Array], Sequence[Peak]]  # from a strip's frames to its characters


@dataclass(frozen=True, slots=True)
class Framing:
    """How a band is cut out. Detectors leave out accents above and below, so it gets margins."""

    margin_along: float  # in heights of the band
    margin_across: float
    stretch: float  # of a strip's natural width
    #: In heights of the band: how much earlier the network marks a character than `words.py` expects.
    lead: float = 0
    #: True: beyond the picture lies blank paper. Otherwise its edge goes on, and a dot there becomes a dash.
    pads: bool = False

    def outputs(
        self, network: Network, image: Pixels, bands: Sequence[Band], shrink: int = 1
    ) -> list[tuple[Place, list[Array]]]:
        """For each band, a map from its strip's columns to the band, and its part of each output."""
        framed = [band.with_margins(self.margin_along, self.margin_across) for band in bands]
        widths = [max(round(self.stretch * HEIGHT * band.length / band.height / 2), 4) * 2 for band in framed]
        rows = defaultdict(list)  # each with its strips' indices and first columns
        for index, (row, first) in enumerate(packed(widths, ROW_PIXELS - STEP)):
            rows[row].append((index, first))
        found = {}
        for members in rows.values():
            length = -(-max(first + widths[index] + STEP for index, first in members) // ROW_STEP) * ROW_STEP
            pixels = np.zeros((1, HEIGHT // shrink, length // shrink), np.uint8)
            for index, first in members:
                source, band = _padded(image, framed[index]) if self.pads else (image, framed[index])
                strip = band.straighten_grey(source, widths[index] // shrink, HEIGHT // shrink)
                pixels[0, :, first // shrink :][:, : strip.shape[1]] = levelled(strip)
            outputs = [(output[0], length // output.shape[1]) for output in network(pixels)]
            for index, first in members:
                stop = first + widths[index]
                place = partial(self._along, bands[index], framed[index], widths[index])
                found[index] = place, [out[first // step : -(-stop // step)] for out, step in outputs]
        return [found[index] for index in range(len(bands))]

    def _along(self, band: Band, framed: Band, width: int, columns: Array) -> Array:
        return ((columns / width - 0.5) * framed.length + self.lead * band.height) / band.length + 0.5


def _padded(image: Pixels, band: Band) -> tuple[Pixels, Band]:
    """If the band leaves the picture: the part around it, in a border of that part's usual colour."""
    outline, size = band.outline(), image.shape[1::-1]
    low, high = outline.min(axis=0), outline.max(axis=0)
    (left, top), (right, bottom) = (np.clip(each, 0, size).astype(int) for each in (low, np.ceil(high)))
    part = image[top:bottom, left:right]
    if (low.min() >= 0 and (high <= size).all()) or not part.size:
        return image, band
    paper = np.median(part[::2, ::2], axis=(0, 1)).tolist()
    bordered = cv2.copyMakeBorder(part, BORDER, BORDER, BORDER, BORDER, cv2.BORDER_CONSTANT, value=paper)
    shift = np.array([left, top]) - BORDER
    return bordered, Band(band.top - shift, band.bottom - shift)


class RowRecogniser(Recogniser):
    gives_positions = skips_other_scripts = True
    least_score = 0.6  # scribbles and notes of music score about 0.5

    def __init__(
        self, network: Network, classes: Sequence[str], framing: Framing, decode: Decode, score_offset: float
    ) -> None:
        """The network's first output is each frame's probabilities of the classes."""
        self._network, self._classes, self._framing, self._decode = network, classes, framing, decode
        self.scripts, self.score_offset = scripts_in(classes), score_offset

    def with_characters(self, characters: str) -> Self:
        wanted = {"", " ", *unicodedata.normalize("NFD", characters)}
        is_allowed, decode = np.array([name in wanted for name in self._classes]), self._decode

        def decode_allowed(frames: Array) -> Sequence[Peak]:
            allowed = frames * is_allowed
            return decode(allowed / np.maximum(allowed.sum(axis=1, keepdims=True), 1e-30))

        held = copy.copy(self)
        held._decode = decode_allowed
        return held

    def read(self, image: Pixels, bands: Sequence[Band]) -> list[Reading]:
        found = self._framing.outputs(self._network, image, bands)
        return [reading_of(self._decode(outputs[0]), place, self._classes) for place, outputs in found]


def reading_of(peaks: Sequence[Peak], place: Place, classes: Sequence[str]) -> Reading:
    """The network writes letters and their accents apart, and they are joined here."""
    middles = place((np.array([frame for _, frame, _ in peaks]) + 0.5) * FRAME).tolist()
    characters: list[str] = []
    scores: list[float] = []
    positions: list[float] = []
    for (index, _, score), middle in zip(peaks, middles, strict=True):
        character = classes[index]
        if is_attached(character) and characters and characters[-1] != " ":
            # The dot of an i can be read as an accent too, as that of a Turkish capital is.
            characters[-1] = unicodedata.normalize("NFC", characters[-1] + character).replace("i\u0307", "i")
            scores[-1] = min(scores[-1], score)
        else:
            characters.append(character)
            scores.append(score)
            positions.append(middle)
    return Reading(tuple(characters), tuple(scores), tuple(positions))
