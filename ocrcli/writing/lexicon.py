"""Whether a string is a word. Each language's words are kept as a Bloom filter, a tenth of their size."""

import hashlib
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path

import numpy as np
import safetensors.numpy

from ocrcli.arrays import Array

TABLE = Path(__file__).with_name("lexicon.safetensors")
# With these, about one string in 300 that is no word passes for one.
BITS_A_WORD, HASHES = 12, 8
MIN_LETTERS = 4  # a shorter word is never broken at a line's end, so none is kept


class Lexicon:
    """The words of one language, in any case."""

    def __init__(self, bits: Array) -> None:
        self.bits = bits

    @classmethod
    def of(cls, words: Collection[str]) -> "Lexicon":
        flags = np.zeros(8 * (BITS_A_WORD * len(words) // 8 + 1), bool)
        flags[_hashes(words) % len(flags)] = True
        return cls(np.packbits(flags, bitorder="little"))

    @classmethod
    def for_text(cls, words: Iterable[str]) -> "Lexicon":
        """The lexicon of the language that has most of these words."""
        hashes = _hashes({word for word in words if len(word) >= MIN_LETTERS})
        return max(_built_in(), key=lambda lexicon: lexicon._holds(hashes).sum())

    def __contains__(self, word: str) -> bool:
        return len(word) >= MIN_LETTERS and bool(self._holds(_hashes([word])))

    def _holds(self, hashes: Array) -> Array:
        byte, bit = np.divmod(hashes % (8 * len(self.bits)), 8)
        return np.asarray((self.bits[byte] >> bit & 1).all(axis=1))


def _hashes(words: Iterable[str]) -> Array:
    """uint32 (words, HASHES)."""
    digests = (hashlib.blake2b(word.casefold().encode(), digest_size=4 * HASHES).digest() for word in words)
    return np.frombuffer(b"".join(digests), "<u4").reshape(-1, HASHES)


@cache
def _built_in() -> list[Lexicon]:
    """The largest comes first, so that it wins where a text is too short to show its language."""
    return [
        Lexicon(bits) for bits in sorted(safetensors.numpy.load_file(TABLE).values(), key=len, reverse=True)
    ]
