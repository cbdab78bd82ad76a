"""Settles a word's doubtful letters by how words are spelled. Case and accents are left to the picture."""

import string
import unicodedata
from pathlib import Path

import numpy as np

from ocrcli.arrays import Array
from ocrcli.writing.beam_search import decoded
from ocrcli.writing.ngrams import Ngrams
from ocrcli_abcnetv2.alphabet import UNKNOWN
from ocrcli_abcnetv2.decoding import Transcript, decode_ctc

TABLE = Path(__file__).with_name("spelling.safetensors")
#: What the table counts, after CTC's blank. It does not depend on a model's alphabet.
SYMBOLS = ["", " ", *string.digits, *string.ascii_lowercase, *string.punctuation]
WEIGHT = 0.7  # of the n-grams; higher than for print, since signs are harder to read
ACCENT = 0.05  # the weight of an accented letter: training shows far more of them than signs do


def plain(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", text.lower()) if not unicodedata.combining(c))


def _is_word(text: str) -> bool:
    return set(SYMBOLS).issuperset(plain(text)) and not any(map(str.isdigit, text))


class Speller:
    def __init__(self, alphabet: str) -> None:
        self._alphabet, self._ngrams = alphabet, Ngrams(TABLE, SYMBOLS)
        # (classes, symbols). A class that the table does not count has no symbol.
        self._folding = np.array([*map(plain, alphabet), UNKNOWN, ""])[:, None] == np.array(SYMBOLS)
        weights = [1 if character.isascii() else ACCENT for character in alphabet]
        self._forms = self._folding * np.array([*weights, 0, 0])[:, None]

    def readings(self, log_probabilities: Array) -> list[Transcript]:
        """As `decode_ctc`, with spelling. Codes, and words with letters outside the table, stay as read."""
        pairs = zip(np.exp(log_probabilities), decode_ctc(log_probabilities, self._alphabet), strict=True)
        return [self._spelled(frames) if _is_word(seen.text) else seen for frames, seen in pairs]

    def _spelled(self, frames: Array) -> Transcript:
        ending = np.eye(2, len(SYMBOLS))  # a blank and a space, so that the word's end counts too
        peaks = decoded(np.vstack([frames @ self._folding, ending]), self._ngrams, WEIGHT)[:-1]
        ids = ((frames[at] * self._forms[:, symbol]).argmax() for symbol, at, _ in peaks)
        text = "".join(self._alphabet[index] for index in ids)
        return Transcript(text, float(np.mean([share for *_, share in peaks] or 0)))
