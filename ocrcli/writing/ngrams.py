"""Character 5-grams, with which the beam search decides between letters that look alike."""

import gzip
import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from ocrcli.arrays import Array

ORDER = 5
BITS = 12  # of a key, for each character
LEAST_COUNTS = (1, 1, 2, 3, 4)  # by length, for a sequence to be kept
BACK_OFF = math.log(0.4)  # for each character of the context that is given up (Brants et al. 2007)
UNSEEN = -14.0
STEPS_A_NAT = 16  # log probabilities are stored as bytes, with this resolution
_CONTEXT = 2 ** (BITS * (ORDER - 1)) - 1


def symbols_of(classes: Sequence[str]) -> list[int]:
    """All digits of a kind count as one, so that no number is likelier than another."""
    names = [chr(ord(name) - int(name)) if name.isdecimal() else name for name in classes]
    return [classes.index(name) for name in names]


class Ngrams:
    def __init__(self, path: Path, classes: Sequence[str], symbols: Sequence[int] = ()) -> None:
        """The table was made for `classes`. For a reader with other classes, `symbols` maps them to those."""
        with _opener(path)(path, "rb") as file:
            table = safetensors.numpy.load(file.read())
        self._keys, self._costs = table["keys"].cumsum().data, table["costs"].data
        self._symbols = symbols or symbols_of(classes)
        self.start = classes.index(" ")
        self.after = lru_cache(maxsize=2**16)(self._after)

    def _after(self, context: int, index: int) -> tuple[float, int]:
        """The log probability of that class, and the context that it leaves."""
        key = context << BITS | self._symbols[index]
        penalty = 0.0
        for length in range(-(-key.bit_length() // BITS), 0, -1):
            short = key & (2 ** (BITS * length) - 1)
            at = bisect_left(self._keys, short)
            if at < len(self._keys) and self._keys[at] == short:
                return penalty - self._costs[at] / STEPS_A_NAT, key & _CONTEXT
            penalty += BACK_OFF
        return UNSEEN, key & _CONTEXT


def write_ngrams(
    path: Path, lines: Iterable[str], classes: Sequence[str], least_counts: Sequence[int] = LEAST_COUNTS
) -> None:
    """`lines` are decomposed, and run from left to right."""
    symbols = dict(zip(classes, symbols_of(classes), strict=True))
    text = np.array([symbols[character] for line in lines for character in f" {line}"], np.int64)
    tables: list[tuple[Array, Array]] = []
    keys, shorter = text, (np.zeros(1, np.int64), np.array([len(text)]))
    for length, least in enumerate(least_counts, 1):
        found, counts = np.unique(keys, return_counts=True)
        shares = counts / shorter[1][np.searchsorted(shorter[0], found >> BITS)]
        costs = np.minimum(np.rint(-STEPS_A_NAT * np.log(shares)), 255).astype(np.uint8)
        tables.append((found[counts >= least], costs[counts >= least]))
        keys, shorter = keys[:-1] << BITS | text[length:], (found, counts)
    keys, costs = map(np.concatenate, zip(*tables, strict=True))
    # The steps between sorted keys compress far better than the keys.
    with _opener(path)(path, "wb") as file:
        file.write(safetensors.numpy.save({"keys": np.diff(keys, prepend=0), "costs": costs}))


def _opener(path: Path) -> Callable[[Path, str], Any]:
    """A table whose name ends in .gz is compressed."""
    return partial(gzip.GzipFile, mtime=0) if path.suffix == ".gz" else open
