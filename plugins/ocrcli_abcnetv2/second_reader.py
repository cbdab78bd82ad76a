"""Reads ABCNet's words again with the word reader, which sees their pixels at full size."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from ocrcli.arrays import Pixels
from ocrcli.engines import Network
from ocrcli.results import Region
from ocrcli_abcnetv2.decoding import Transcript, decode_ctc
from ocrcli_abcnetv2.regions import region_of, with_reading
from ocrcli_abcnetv2.spelling import Speller, plain
from ocrcli_abcnetv2.strips import LONGEST, band_of, lengthened, strips_of

# A word is read a second time if either of its scores is above its threshold.
MIN_TEXT_SCORE, MIN_DETECTION_SCORE = 0.6, 0.6
DOUBT_IF_AGREED = 0.5  # the share of (1 - score) that remains if both readers give the same text
STRIPS_AT_ONCE = 4  # a small batch, so that the engine meets few shapes


class SecondReader:
    def __init__(self, network: Network, alphabet: str, *, spelling: bool) -> None:
        self._network, self._alphabet = network, alphabet
        self._spell = Speller(alphabet).readings if spelling else partial(decode_ctc, alphabet=alphabet)

    def __call__(self, image: Pixels, regions: Sequence[Region]) -> list[Region]:
        """The network gives no text for an upside-down word, so an empty reading is tried again, flipped."""
        likely = {index: region for index, region in enumerate(regions) if _is_likely_text(region)}
        seconds = dict(self._read(image, likely))
        flipped = {index: _flipped(regions[index]) for index, each in seconds.items() if not each.text}
        thirds = {index: each for index, each in self._read(image, flipped) if each.text}
        settled = {index: _settled(regions[index], each) for index, each in seconds.items()} | thirds
        return [settled.get(index, region) for index, region in enumerate(regions)]

    def _read(self, image: Pixels, regions: Mapping[int, Region]) -> Iterator[tuple[int, Region]]:
        keys = list(regions)
        for first in range(0, len(keys), STRIPS_AT_ONCE):
            curves = {key: np.array(regions[key].bezier) for key in keys[first : first + STRIPS_AT_ONCE]}
            (frames,) = self._network(strips_of(image, list(map(band_of, curves.values()))))
            are_letters = frames.argmax(axis=2) < len(self._alphabet)
            for key, reading, is_letter in zip(curves, self._spell(frames), are_letters, strict=True):
                whole = region_of(lengthened(curves[key], is_letter), regions[key].score)
                yield key, with_reading(whole, reading)


def _is_likely_text(region: Region) -> bool:
    is_text = (region.text_score or 0) > MIN_TEXT_SCORE or region.score > MIN_DETECTION_SCORE
    return is_text and len(region.text or "") <= LONGEST


def _flipped(region: Region) -> Region:
    return region_of(np.roll(np.array(region.bezier), 4, axis=0), region.score)


def _settled(first: Region, second: Region) -> Region:
    """The second reading wins, and its score rises if the first agrees."""
    if not second.text or plain(first.text or "") != plain(second.text):
        return second
    return with_reading(second, Transcript(second.text, 1 - DOUBT_IF_AGREED * (1 - (second.text_score or 0))))
