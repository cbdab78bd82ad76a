"""Joins lines into running text. A hyphen at a line's end goes only if the joined word is known to be one."""

import re
from collections.abc import Iterable
from functools import cache, cached_property

from ocrcli.results import UNREAD
from ocrcli.writing.lexicon import Lexicon
from ocrcli.writing.scripts import script_of

_UNSPACED = frozenset({"Hani", "Hira", "Kana", "Thai", "Laoo", "Khmr", "Mymr"})
_LETTERS = r"[^\W\d_]+"
_WORD = re.compile(rf"{_LETTERS}(?:-{_LETTERS})*")
_BEFORE_BREAK = re.compile(rf"(?<![^\W\d_])({_LETTERS})[-‐\xad]$")
_AFTER_BREAK = re.compile(_LETTERS)
#: In an address, a path or a key, every hyphen counts.
_ADDRESS = re.compile(r"[@/\\_=]|[^\W\d]\.[a-z]{2}|[^\W\d]\d+[^\W\d]|\d.*-.*-|^--")
#: An ellipsis has up to four dots, so that few are a leader only before a line's last number.
_LEADER_DOTS = re.compile(r" ?(?:[.·…] ?){5,}| ?(?:[.·…] ?){3,}(?<= )(?=\d+$)")
_CONJUNCTIONS = frozenset({"and", "or", "und", "oder"})  # as in "pre- and post-war"
MIN_PIECE_LETTERS = 2  # typesetters leave no fewer on either line, so the hyphen of "e-mail" is its own
MIN_STEM_LETTERS = 8  # of a known word within a longer one, as German makes them


class Vocabulary:
    """The words of one page, and those of its language."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = list(texts)
        self._lexicon = cache(self._lexicon_of)

    @cached_property
    def _on_page(self) -> frozenset[str]:
        return frozenset(word.casefold() for text in self._texts for word in _WORD.findall(text))

    def _lexicon_of(self, script: str) -> Lexicon:
        return Lexicon.for_text(word for word in self._on_page if script_of(word[0]) == script)

    def is_one_word(self, first: str, second: str) -> bool:
        """Whether these are the pieces of a word that has no hyphen."""
        joined = first + second
        starts_name = second[0].isupper() and not joined.isupper()
        is_compound = starts_name or f"{first}-{second}".casefold() in self._on_page
        if is_compound or min(len(first), len(second)) < MIN_PIECE_LETTERS:
            return False
        if joined.casefold() in self._on_page:
            return True
        lexicon = self._lexicon(script_of(first[0]))
        return joined in lexicon or _breaks_a_stem(first, second, lexicon)


def _breaks_a_stem(first: str, second: str, lexicon: Lexicon) -> bool:
    """Whether a rare word starts or ends with a known one, of which the break has cut off a mere fragment."""
    starts = (first + second[:count] for count in range(3, len(second)) if first not in lexicon)
    ends = (first[-count:] + second for count in range(3, len(first)) if second not in lexicon)
    return any(stem in lexicon for stem in (*starts, *ends) if len(stem) >= MIN_STEM_LETTERS)


def reflowed(lines: Iterable[str], vocabulary: Vocabulary) -> str:
    parts: list[str] = []
    for line in (_LEADER_DOTS.sub(" ", line).strip() or line for line in lines if line):
        if parts:
            parts[-1] = _joined_to(parts[-1], line, vocabulary)
        parts.append(line)
    return "".join(parts)


def _joined_to(before: str, after: str, vocabulary: Vocabulary) -> str:
    """The first line, with its hyphen removed or a space added, as joining it to the second needs."""
    last, following = before.rpartition(" ")[2], after.partition(" ")[0]
    if (first := _BEFORE_BREAK.search(last)) and (second := _AFTER_BREAK.match(following)):
        if not _ADDRESS.search(last + following) and vocabulary.is_one_word(first[1], second[0]):
            return before[:-1]
        return before + " " * (following in _CONJUNCTIONS)
    attached = len(last) > 1 and last.endswith(("-", "–", "—", "/"))
    return before if attached or (_is_unspaced(before[-1]) and _is_unspaced(after[0])) else before + " "


def _is_unspaced(character: str) -> bool:
    is_full_width = character >= "\uff00" and character != UNREAD
    return is_full_width or script_of(character) in _UNSPACED or "\u3000" <= character <= "\u303f"
