"""TrOCR (Li et al., arXiv 2109.10282), run by Transformers."""

import math
import re
from collections.abc import Sequence

import numpy as np
import torch
from transformers import RobertaTokenizer, VisionEncoderDecoderModel

from ocrcli.arrays import Pixels
from ocrcli.engines import Engine
from ocrcli.geometry.band import Band
from ocrcli.geometry.canvas import resized
from ocrcli.models.pretrained import Generation, Generator
from ocrcli.plugin import Reading, Recogniser, Weights

SIDE = 384  # pixels: the network sees every line as a square
MARGIN_HEIGHTS = 0.2
BATCH_LINES = 8
LEAST_TOKENS, TOKENS_PER_HEIGHT, MOST_TOKENS = 8, 2, 96  # the steps that a line gets, by its length
#: IAM's labels have a space before punctuation and inside brackets, and the network learned that.
_LOOSE_SPACE = re.compile(r" (?=[.,;:!?)](?:\W|$)|'(?:s|t|d|m|ll|re|ve)\b|n't\b)|(?<=\() ")
_QUOTATION = re.compile(r'"( ?)[^"]*?( ?)"|^"( )|( )"$')  # Its groups are the spaces inside the marks.


class TrOcr(Recogniser):
    def __init__(self, weights: Weights, engine: Engine) -> None:
        self._generator = Generator(VisionEncoderDecoderModel, weights, engine)
        self._tokenizer = RobertaTokenizer.from_pretrained(self._generator.folder)

    def read(self, image: Pixels, bands: Sequence[Band]) -> list[Reading]:
        # A batch takes as many steps as its longest line, so lines of like length go together.
        order = sorted(bands, key=_token_limit)
        readings: dict[Band, Reading] = {}
        for start in range(0, len(order), BATCH_LINES):
            batch = order[start : start + BATCH_LINES]
            squares = torch.from_numpy(np.stack([_square(image, band) for band in batch]))
            pixels = squares.permute(0, 3, 1, 2) / 127.5 - 1  # (B, 3, H, W), from -1 to 1
            found = self._generator.generate({"pixel_values": pixels}, _token_limit(batch[-1]))
            readings |= {band: self._reading(each, band) for band, each in zip(batch, found, strict=True)}
        return [readings[band] for band in bands]

    def _reading(self, generation: Generation, band: Band) -> Reading:
        """Each character gets its token's score. A text that is too long for its band is a loop."""
        if len(generation.tokens) >= _token_limit(band):
            return Reading.of("", 0)
        text = ""
        scores: list[float] = []
        for count, score in enumerate(generation.scores, 1):
            # A letter may be spread over several tokens, so they can't be decoded one by one.
            text = self._tokenizer.decode(generation.tokens[:count], skip_special_tokens=True)
            scores = (scores + [score] * len(text))[: len(text)]
        loose = loose_spaces(text)
        kept = [at for at in range(len(text)) if at not in loose]
        even = Reading.of("".join(text[at] for at in kept), 0)
        return Reading(even.characters, tuple(scores[at] for at in kept), even.positions)


def loose_spaces(text: str) -> set[int]:
    """The places of the spaces that no writer would have left."""
    quoted = (span for match in _QUOTATION.finditer(text) for span in map(match.span, range(1, 5)))
    return {match.start() for match in _LOOSE_SPACE.finditer(text)}.union(*(range(*span) for span in quoted))


def _token_limit(band: Band) -> int:
    return min(LEAST_TOKENS + math.ceil(TOKENS_PER_HEIGHT * band.length / band.height), MOST_TOKENS)


def _square(image: Pixels, band: Band) -> Pixels:
    """The strip is cut at its own size first, or squeezing a long line would lose thin strokes."""
    framed = band.with_margins(MARGIN_HEIGHTS, MARGIN_HEIGHTS)
    strip = framed.straighten(image, math.ceil(framed.length), math.ceil(framed.height))
    return resized(resized(strip, SIDE, len(strip)), SIDE, SIDE)
