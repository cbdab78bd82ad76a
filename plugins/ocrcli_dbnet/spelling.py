"""Settles the doubtful letters of plain words by how words are spelled. Codes stay as they look."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from ocrcli.arrays import Array
from ocrcli.writing.beam_search import Peak, decoded, peaks_of
from ocrcli.writing.ngrams import Ngrams

TABLE = Path(__file__).with_name("spelling.safetensors.gz")
_MARKS = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0326\u0327\u0328"
#: What the table counts, after a symbol for all else. It does not depend on a model's alphabet.
SYMBOLS = ["", "#", " ", *"abcdefghijklmnopqrstuvwxyzßæøœđðþłıħŋ", *_MARKS, *"'\"-.,()"]
_OTHER = SYMBOLS.index("#")
_ALIKE = str.maketrans("‘’‚“”„«»–—;:!?", '\'\'\'"""""--,,..')
WEIGHT = 0.45  # of the spelling, beside the picture
LEAST_RIVAL = 0.01  # spelling can't bring in a less likely letter, so a rare one that is plain to see stays
HOPELESS = 0.01  # the probability of a word's best path, below which a search is slow and gains nothing
SURE_SPACE = 0.9  # a likelier one ends a word, whatever its spelling
SURE_FRAME = 0.95  # a word with no less likely frame needs no search


def symbol_of(character: str) -> str:
    """Case and the kind of a quote or a stop are left to the picture."""
    plain = character.lower().translate(_ALIKE)
    return plain if plain in SYMBOLS else SYMBOLS[_OTHER]


def _settled_shares(frames: Array, best: Array) -> Array:
    """For each frame, the probability of the classes that leave the text as it is.

    A frame at a letter's edge is often shared between the letter and the blank, and either will do.
    """
    each, padded = np.arange(len(best)), np.concatenate([[0], best, [0]])
    before, after = padded[:-2], padded[2:]
    letter_goes_on = frames[each, before] * (before > 0) + frames[each, after] * (after > 0)
    letter_ends = frames[:, 0] * ((best == before) != (best == after))
    shares: Array = frames[each, best] + np.where(best == 0, letter_goes_on * (before != after), letter_ends)
    return shares


class Speller:
    def __init__(self, classes: Sequence[str]) -> None:
        self._symbols = [SYMBOLS.index(symbol_of(name)) for name in classes]
        self._is_other = np.array(self._symbols) == _OTHER
        self._space = classes.index(" ")
        # A blank and a space, so that the word's end counts too.
        self._ending = np.eye(len(classes), dtype=np.float32)[[0, self._space]]

    def __call__(self, frames: Array) -> list[Peak]:
        """A word with a digit or with any sign but punctuation is taken for a code."""
        best, shares = frames.argmax(axis=1), frames.max(axis=1)
        is_space = best == self._space
        ends = np.flatnonzero(is_space & (shares > SURE_SPACE)).tolist()
        is_doubtful, is_other = _settled_shares(frames, best) < SURE_FRAME, self._is_other[best]
        marks = list(peaks_of(best, shares))
        if not is_doubtful.any():
            return marks
        for start, stop in zip([0, *(end + 1 for end in ends)], [*ends, len(frames)], strict=True):
            while start < stop and is_space[start]:
                start += 1
            while start < stop and is_space[stop - 1]:
                stop -= 1
            if is_doubtful[start:stop].any() and best[start:stop].any() and not is_other[start:stop].any():
                if shares[start:stop].prod() < HOPELESS:
                    continue
                possible = np.where(frames[start:stop] < LEAST_RIVAL, 0, frames[start:stop])
                word = decoded(np.vstack([possible, self._ending]), self._ngrams, WEIGHT)[:-1]
                marks = [mark for mark in marks if not start <= mark[1] < stop]
                marks += [(index, start + frame, share) for index, frame, share in word]
        return sorted(marks, key=lambda mark: mark[1])

    @cached_property
    def _ngrams(self) -> Ngrams:
        return Ngrams(TABLE, SYMBOLS, self._symbols)
