"""Makes up words, numbers and codes in an alphabet."""

import re
import string
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from numpy.random import Generator

from ocrcli.errors import InputError, describe
from ocrcli.training.chance import one_of

# 9 stands for a digit, A for a capital and a for a small letter.
FIGURES = """
    9 99 99 99 999 999 9999 9999 99999 9999999 9.99 99.99 9,999 9,999.99 99,99 $9.99 $999 £99 €9,99 99%
    9.9% 99/99/99 9/99/9999 99-99-9999 99.99.99 99:99 9:99:99 (999) 999-9999 #999 +99 -9.99 9x9 99° 9. (9)
    A9 99A AA-999 A999A9 99aa A. A.A. A&A A/A & - : = * @ / aaa@aaaa.aaa
""".split()  # noqa: SIM905
WRAPPINGS = """
    {}, {}, {}, {}. {}. {}. {}: {}: {}: {}; {}! {}? ({}) ({} {}) "{}" '{}' [{}] {}'s {}- *{}
""".split()  # noqa: SIM905
_SLOTS = {"9": string.digits, "A": string.ascii_uppercase, "a": string.ascii_lowercase}
MADE_UP_WORDS = 10_000
CASES = (str, str.capitalize, str.upper)


def read_words(path: Path) -> str:
    try:
        text = path.read_text("utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise InputError(
            f"Can't read {path}: {describe(error)}.", "Give --words a UTF-8 text file."
        ) from error
    if "\0" in text or not any(map(str.isalnum, text)):
        raise InputError(f"{path} holds no words in UTF-8.", "Give --words a UTF-8 text file.")
    return unicodedata.normalize("NFC", text)


def filled_in(rng: Generator, figure: str) -> str:
    """With a character in each of its slots."""
    return "".join(one_of(rng, _SLOTS.get(slot, slot)) for slot in figure)


class Words:
    def __init__(self, texts: Sequence[str], alphabet: str) -> None:
        """Each text in this script gets an equal share, and its words keep their frequencies."""
        self.alphabet = frozenset(alphabet)
        self._inked = alphabet.replace(" ", "")
        self._letters = [c for c in self._inked if c.isalpha() and not c.isupper()] or list(self._inked)
        self._letters = [c for c in self._letters if c.isascii()] * 4 + self._letters
        lists = (re.findall(r"(?<![\w'])\w{1,14}\b", text) for text in texts)
        folded = set(alphabet.lower())
        self._lists = [
            words for words in lists if 2 * sum(set(w.lower()) <= folded for w in words) > len(words)
        ]
        self._accented = defaultdict(list)
        for character in self._inked:
            if (base := unicodedata.normalize("NFD", character)[0]) != character:
                self._accented[base].append(character)

    def text(self, rng: Generator) -> str:
        """Stands in for prose where there is none."""
        picked = " ".join(self.pick(rng, 0, figures=0.15) for _ in range(MADE_UP_WORDS))
        cased = (c if c in self.alphabet else c.upper() for c in picked)
        return "".join(c for c in cased if c in self.alphabet or c == " ")

    def pick(self, rng: Generator, case: int, figures: float) -> str:
        """`case` indexes CASES, and `figures` is the share of numbers. May hold characters to be dropped."""
        kind = rng.random()
        if kind < figures:
            return filled_in(rng, one_of(rng, FIGURES))
        if kind > 0.98:
            return "".join(one_of(rng, self._inked) for _ in range(rng.integers(1, 7)))
        if kind > 0.92 or not self._lists:  # so that spelling is no substitute for looking
            word = "".join(one_of(rng, self._letters) for _ in range(rng.integers(2, 8)))
        else:  # dictionaries are mostly long words, and real text is not
            words = one_of(rng, self._lists)
            word = min((one_of(rng, words) for _ in range(rng.integers(1, 4))), key=len)
        word = CASES[case if rng.random() < 0.9 else rng.integers(3)](word)
        if rng.random() < 0.06:
            at = rng.integers(len(word))
            word = word[:at] + one_of(rng, self._accented.get(word[at], word[at])) + word[at + 1 :]
        return one_of(rng, WRAPPINGS).format(word) if rng.random() < 0.6 * figures else word
