"""From a reader's frames to characters: CTC's prefix beam search (Hannun et al. 2014)."""

import math
from dataclasses import dataclass

import numpy as np

from ocrcli.arrays import Array
from ocrcli.writing.ctc import best_path
from ocrcli.writing.ngrams import Ngrams

BEAM = 6
MIN_PROBABILITY = 0.003  # a less likely class of a frame is not tried
FAR_BEHIND = 1e-3  # a text that is this much less likely than the best is given up
NEGLIGIBLE = 1e-4  # a path that is this unlikely is not worth a look at the n-grams
WEIGHT = 0.45  # of the n-grams' log probability, where the network's has 1
USUAL_LOG_PROBABILITY = -2.5  # of a character; it is subtracted, or the n-grams would favour short texts

Peak = tuple[int, int, float]  # a character's class, the frame where it is likeliest, and that probability


@dataclass(slots=True)
class _Prefix:
    peaks: tuple[Peak, ...]
    context: int
    in_blank: float = 0  # the probability of the paths that end in a blank
    in_letter: float = 0  # the probability of those that end in its last character
    best: float = 0  # of the path that gave its peaks


def decoded(frames: Array, ngrams: Ngrams | None, weight: float = WEIGHT) -> tuple[Peak, ...]:
    """Without n-grams, or if no frame is in doubt, this is greedy decoding."""
    if not ngrams:
        return _greedy(frames)
    likely = frames >= np.minimum(frames.max(axis=1, keepdims=True), MIN_PROBABILITY)
    if likely.sum() == len(frames):
        return _greedy(frames)
    options: list[list[tuple[int, float]]] = [[] for _ in frames]
    for (frame, index), share in zip(np.argwhere(likely).tolist(), frames[likely].tolist(), strict=True):
        options[frame].append((index, share))
    beam: dict[tuple[int, ...], _Prefix] = {(): _Prefix((), ngrams.start, in_blank=1)}
    is_blank = ~likely[:, 1:].any(axis=1)
    # A sure blank after another changes nothing.
    for frame in np.flatnonzero(~(is_blank & np.append(False, is_blank[:-1]))).tolist():
        beam = _advanced(beam, frame, options[frame], ngrams, weight)
    return next(iter(beam.values())).peaks


def _greedy(frames: Array) -> tuple[Peak, ...]:
    return peaks_of(frames.argmax(axis=1), frames.max(axis=1))


def peaks_of(classes: Array, scores: Array) -> tuple[Peak, ...]:
    """Greedy decoding, from each frame's best class and its probability."""
    peaks, _ = best_path(classes, scores)
    return tuple(zip(classes[peaks].tolist(), peaks.tolist(), scores[peaks].tolist(), strict=True))


def _advanced(
    beam: dict[tuple[int, ...], _Prefix],
    frame: int,
    options: list[tuple[int, float]],
    ngrams: Ngrams,
    weight: float,
) -> dict[tuple[int, ...], _Prefix]:
    """The beam after one more frame, likeliest first. It is rescaled, so that nothing underflows."""
    following: dict[tuple[int, ...], _Prefix] = {}

    def add(
        text: tuple[int, ...], peaks: tuple[Peak, ...], context: int, blank: float, letter: float
    ) -> None:
        prefix = following.get(text) or following.setdefault(text, _Prefix(peaks, context))
        prefix.in_blank += blank
        prefix.in_letter += letter
        if blank + letter > prefix.best:
            prefix.peaks, prefix.best = peaks, blank + letter

    for text, prefix in beam.items():
        peaks, total = prefix.peaks, prefix.in_blank + prefix.in_letter
        for index, share in options:
            if total * share < NEGLIGIBLE:
                continue
            if not index:
                add(text, peaks, prefix.context, total * share, 0)
                continue
            repeats = bool(text) and text[-1] == index
            if repeats and prefix.in_letter:
                updated = (*peaks[:-1], (index, frame, share)) if share > peaks[-1][2] else peaks
                add(text, updated, prefix.context, 0, prefix.in_letter * share)
            if before := prefix.in_blank if repeats else total:
                likelihood, context = ngrams.after(prefix.context, index)
                letter = before * share * math.exp(weight * (likelihood - USUAL_LOG_PROBABILITY))
                add((*text, index), (*peaks, (index, frame, share)), context, 0, letter)
    ranked = sorted(following.items(), key=lambda item: -item[1].in_blank - item[1].in_letter)[:BEAM]
    top = ranked[0][1].in_blank + ranked[0][1].in_letter
    for _, prefix in ranked:
        prefix.in_blank, prefix.in_letter = prefix.in_blank / top, prefix.in_letter / top
    return {text: prefix for text, prefix in ranked if prefix.in_blank + prefix.in_letter > FAR_BEHIND}
