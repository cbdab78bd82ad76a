"""Draws lines of text from the user's files: their sentences, with figures and Latin words mixed in."""

import re
import string
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from numpy.random import Generator

from ocrcli.training.chance import one_of
from ocrcli.training.synthetic.words import WRAPPINGS, Words
from ocrcli.weights.description import ASCII
from ocrcli.writing.scripts import LATIN, clusters, is_attached, main_script, script_of

PUNCTUATION = "«»“”„‘’–—…•·№°£€©×"
SAMPLE = 200_000  # characters from which a text's script and letters are told
USUAL = 0.995  # a font must have this share of a text's letters, as they occur
LONGEST_WORD = 24  # characters; past that a text is taken to have no spaces
CODE_SIGNS = 0.015  # the share of underscores, brackets and bars from which a text is source code
HYPHENATED = 0.06  # the share of Latin lines that end in a broken word
UNREAD_SHARE = 0.25  # of a text whose script is only named, beside one that is read
BOXES = "☐☑"
CHOICES = 0.03  # the share of Latin lines that offer boxes to tick
#: What stands alone in a cell or on a line. Alone, an o or an l is also a digit, and all dashes are alike.
_LONE = [
    *"-----++=]}☐☑" * 3,
    *"*/%&#()[{<>$€£?•×✓",
    *("++", "--", "};", ");", "],", "{}", "[]", "()"),
    *string.digits * 4,
    *"ABCDEFGHIJKLMNPQRSTUVWXYZabdefghikmnpqrty",
]
_GREEK_ACCENTS = re.compile("(?<=[Α-ω])[\u0300\u0301\u0313\u0314\u0342\u0345]+")
_WIDE_STOP = re.compile(" ?([、。，：；？！（）]) ?")  # it has room of its own, and takes no space
_WRAPPINGS = [*WRAPPINGS, "«{}»", "“{}”", "„{}“", "‘{}’", "{} —", "{} –", "{}…", "• {}", "{})", "{}/", "{}."]


@dataclass(frozen=True, slots=True, eq=False)
class Text:
    running: str
    script: str
    letters: frozenset[str]  # its usual ones
    words: list[str]  # each once, so that the rare ones are seen
    clusters: list[str]  # likewise
    zeros: list[str]  # of the kinds of digits that it has, beside ASCII's
    is_code: bool  # source code or a shell's lines, which are seen in typewriter fonts on screens

    @classmethod
    def of(cls, text: str) -> "Text":
        words = text.split()
        running = " ".join(words)
        sample = running[:: len(running) // SAMPLE + 1]
        script, letters = main_script(sample), set()
        counts = Counter(character for character in sample if script_of(character) == script)
        counts = Counter({character: n for character, n in counts.items() if not character.isdecimal()})
        wanted = USUAL * counts.total()
        for letter, count in counts.most_common():
            if wanted > 0:
                letters.add(letter)
            wanted -= count
        distinct = sorted({word[:LONGEST_WORD] for word in words})
        some = " ".join(distinct[:: len(running) // (8 * SAMPLE) + 1])
        zeros = {chr(ord(c) - int(c)) for c in set(running) if c.isdecimal() and not c.isascii()}
        own = sorted({cluster for cluster in clusters(some) if script_of(cluster[0]) == script})
        is_code = sum(map(sample.count, "_[]{}|")) > CODE_SIGNS * len(sample)
        return cls(running, script, frozenset(letters), distinct, own or distinct, sorted(zeros), is_code)

    def passage(self, rng: Generator, length: int) -> list[str]:
        """Whole words where it has spaces."""
        start = int(rng.random() * len(self.running))
        start = self._boundary(start, self.running.rfind(" ", max(start - LONGEST_WORD // 2, 0), start))
        stop = start + length
        stop = self._boundary(stop, self.running.find(" ", stop, stop + LONGEST_WORD // 2))
        return self.running[start:stop].split()

    def _boundary(self, near: int, space: int) -> int:
        while near < len(self.running) and is_attached(self.running[near]):
            near += 1
        return near if space < 0 else space


class Prose:
    def __init__(self, texts: Sequence[str], alphabet: str) -> None:
        """The alphabet is decomposed. A text whose letters it lacks teaches only to name its script."""
        self.alphabet = frozenset(alphabet)
        self.texts = list(map(cache(Text.of), texts))  # a text may be named twice, for a double share
        self._latin = [text for text in self.texts if text.script == LATIN]
        self._made_up = Words([], ASCII)
        self._lone = list(filter(self.reads, _LONE))
        self.shares = [1 if self.reads("".join(text.letters)) else UNREAD_SHARE for text in self.texts]

    def reads(self, text: str) -> bool:
        return self.alphabet.issuperset(unicodedata.normalize("NFD", text))

    def line(self, rng: Generator, text: Text, length: int) -> list[str]:
        """Words, of about `length` characters in all."""
        if length == 1 and self._lone and text.script == LATIN and rng.random() < 0.7:
            return [one_of(rng, self._lone)]
        kind = rng.random()
        if text.is_code:
            return text.passage(rng, length)
        if kind < 0.62:
            words = text.passage(rng, length)
        elif kind < 0.92:
            words = [one_of(rng, text.words) for _ in range(length // 9 + 1)]
        else:  # so that spelling is no substitute for looking
            sizes = rng.integers(1, 6, length // 7 + 1)
            words = ["".join(one_of(rng, text.clusters) for _ in range(size)) for size in sizes]
        foreign, figures, wrapped = (share * (rng.random() < 0.3) for share in (0.2, 0.18, 0.25))
        figures = 1 if rng.random() < 0.02 else figures
        zero = one_of(rng, text.zeros) if text.zeros and rng.random() < 0.5 else "0"
        digits = str.maketrans(string.digits, "".join(chr(ord(zero) + value) for value in range(10)))
        for index, (swap, wrap) in enumerate(rng.random((len(words), 2)).tolist()):
            if swap < foreign:
                words[index] = self._latin_words(rng)
            elif swap < foreign + figures:
                words[index] = self._figure(rng).translate(digits)
            elif swap > 0.99 and len(words) > 1:  # as in "Wi-Fi-сеть" and "ה-CPU"
                words[index] = one_of(rng, ("{0}-{1}", "{1}-{0}", "{1}{0}")).format(
                    words[index], self._latin_words(rng)
                )
            if wrap < wrapped:
                words[index] = one_of(rng, _WRAPPINGS).format(words[index])
        if text.script == LATIN and self.reads(BOXES) and rng.random() < CHOICES:
            words = _with_boxes(rng, words)
        line = _WIDE_STOP.sub(r"\1", " ".join(words))
        if text.script == LATIN and line[-4:].isalpha() and len(line) > 8 and rng.random() < HYPHENATED:
            line = line[: -rng.integers(1, 3)] + "-"
        case = rng.random()
        return (_capitals(line) if case < 0.13 else string.capwords(line) if case < 0.2 else line).split()

    def _figure(self, rng: Generator) -> str:
        """Often one whose parts change places in right-to-left text."""
        if rng.random() < 0.7:
            return self._made_up.pick(rng, 0, figures=1)
        numbers = (int(10 ** rng.uniform(0, 3.4)) for _ in range(2))
        return one_of(rng, ("{}%", "{}%", "{}.{}%", "{}-{}", "{})", "{}/{}")).format(*numbers)

    def _latin_words(self, rng: Generator) -> str:
        if not self._latin or rng.random() < 0.15:
            return self._made_up.pick(rng, int(rng.integers(3)), figures=0.1)
        # The first Latin text is the language that the others borrow from.
        words = " ".join(self._latin[0].passage(rng, one_of(rng, (2, 2, 2, 12, 20))))
        return one_of(rng, (words, words, words.title(), words.upper()))


def _with_boxes(rng: Generator, words: list[str]) -> list[str]:
    """As on a form, where a box may touch its label."""
    gap = one_of(rng, (" ", " ", ""))
    return [
        one_of(rng, BOXES) + gap + word.capitalize() if not place or rng.random() < 0.3 else word
        for place, word in enumerate(words)
    ]


def _capitals(line: str) -> str:
    """Greek capitals go without their accents."""
    bare = _GREEK_ACCENTS.sub("", unicodedata.normalize("NFD", line))
    return unicodedata.normalize("NFC", bare.upper())
