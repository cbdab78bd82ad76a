"""Joins lines into running text."""

import re
from collections.abc import Collection, Iterable

from ocrcli.writing.scripts import script_of

_UNSPACED = frozenset({"Hani", "Hira", "Kana", "Thai", "Laoo", "Khmr", "Mymr"})
_BROKEN = re.compile(r"(\S*?)([^\W\d_]+)[-‐\xad]$")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
#: English compounds keep their hyphen after or before these, which hyphenation rarely splits off.
_FIRST_PARTS = frozenset(
    [
        "all",
        "anti",
        "cross",
        "ever",
        "fine",
        "full",
        "half",
        "high",
        "ill",
        "large",
        "long",
        "low",
        "non",
        "one",
        "part",
        "real",
        "self",
        "short",
        "small",
        "state",
        "three",
        "two",
        "well",
    ]
)
_LAST_PARTS = frozenset(
    [
        "and",
        "based",
        "driven",
        "free",
        "level",
        "like",
        "of",
        "oriented",
        "owned",
        "related",
        "scale",
        "specific",
        "term",
    ]
)


def vocabulary(texts: Iterable[str]) -> frozenset[str]:
    return frozenset(word.casefold() for text in texts for word in _WORD.findall(text))


def reflowed(lines: Iterable[str], known: Collection[str] = ()) -> str:
    """`known` are the page's words, which show whether a hyphen at a line's end is the word's own."""
    parts: list[str] = []
    for line in filter(None, lines):
        if parts:
            parts[-1] = _joined_to(parts[-1], line, known)
        parts.append(line)
    return "".join(parts)


def _joined_to(before: str, after: str, known: Collection[str]) -> str:
    """The first line, ending as the second needs."""
    last = before.rpartition(" ")[2]
    if (broken := _BROKEN.fullmatch(last)) and (rest := _WORD.match(after)):
        first, second = broken[2].casefold(), rest[0].casefold()
        if first + second in known or (broken[2].isupper() and rest[0].isupper() and len(first) > 3):
            return before[:-1]
        compound = "-" in broken[1] + second or f"{first}-{second}" in known or not after[0].islower()
        usual = first in _FIRST_PARTS or second in _LAST_PARTS or broken[2].isupper() or "/" in last
        if second in ("and", "or") and not compound:  # as in "pre- and post-war"
            return before + " "
        return before if compound or usual else before[:-1]
    attached = len(last) > 1 and last.endswith(("-", "–", "—", "/"))
    return before if attached or (_is_unspaced(before[-1]) and _is_unspaced(after[0])) else before + " "


def _is_unspaced(character: str) -> bool:
    return script_of(character) in _UNSPACED or "\u3000" <= character <= "\u303f" or character >= "\uff00"
