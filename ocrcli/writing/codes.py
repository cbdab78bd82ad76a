"""Keeps spelling away from numbers and codes, which must stay as they look."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from ocrcli.arrays import Array
from ocrcli.writing.arabic import ARABIC_DIGITS, PERSIAN_DIGITS
from ocrcli.writing.ctc import runs_of
from ocrcli.writing.lookalikes import ALIKE
from ocrcli.writing.scripts import COMMON, script_of

#: A word with a digit, an address or a path, or Latin capitals without accents.
_CODE = re.compile(r"\d|\w[@_=\\]\w|[a-z][./][a-z]|^[A-Z]{3,}$")
_GAP_IN_NUMBER = re.compile(r"(?<=\d) (?=\d)")
SURE_SPACE = 0.9  # a less likely one between digits is the room beside a narrow 1


class Codes:
    def __init__(self, classes: Sequence[str]) -> None:
        self._classes = classes
        self._is_digit = np.array([name.isdecimal() for name in classes])
        kinds = [kind for kind in (ARABIC_DIGITS, PERSIAN_DIGITS) if set(kind) <= set(classes)]
        self._twins = [list(map(classes.index, kind)) for kind in kinds] if len(kinds) == 2 else []

    def fixed(self, frames: Array) -> Array:
        """The frames of a code keep only their likeliest class, and all others lose their digits."""
        frames = frames.copy()
        self._pool_digits(frames)
        best = frames.argmax(axis=1)
        runs = np.array(runs_of(best))
        starts, stops = runs[:, best[runs[0]] > 0].tolist()
        text = "".join(self._classes[index] for index in best[starts])
        for gap in _GAP_IN_NUMBER.finditer(text):
            space = frames[starts[gap.start()] : stops[gap.start()]]
            if space.max() < SURE_SPACE:
                space[:, 0] += space[:, best[starts[gap.start()]]]
        best = frames.argmax(axis=1)
        is_free = np.tile(~self._is_digit, (len(frames), 1))
        for first, last in _spans(text):
            # The blanks and spaces at its ends are fixed too, or spelling could lengthen it.
            start = 0 if not first else (starts if text[first - 1] == " " else stops)[first - 1]
            stop = None if last == len(text) else (stops if text[last] == " " else starts)[last]
            is_free[start:stop] = False
        is_free[np.arange(len(frames)), best] = True
        possible: Array = frames * is_free
        return possible

    def _pool_digits(self, frames: Array) -> None:
        """Arabic and Persian digits share their probability, so that a dot could outweigh either zero."""
        if self._twins:
            rarer, likelier = sorted(self._twins, key=lambda kind: float(frames[:, kind].sum()))
            frames[:, likelier] += frames[:, rarer]
            frames[:, rarer] = 0


def _spans(text: str) -> Iterator[tuple[int, int]]:
    """Where each code starts and stops. Punctuation around it is the sentence's, but a sign is its own."""
    for may_be_code, run in groupby(range(len(text)), lambda index: _may_be_in_code(text[index])):
        own = [
            i for i in run if text[i].isalnum() or unicodedata.category(text[i]) in ("Pd", "Sm", "Sc", "Mn")
        ]
        if may_be_code and own and _CODE.search(text[own[0] : own[-1] + 1]):
            yield own[0], own[-1] + 1


def _may_be_in_code(character: str) -> bool:
    """Thai and others have no spaces, so their letters end a code too."""
    return character.isdecimal() or (character != " " and script_of(character) in (*ALIKE, COMMON))
