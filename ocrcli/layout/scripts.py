"""What a character's script means for layout."""

import re
import unicodedata
from collections.abc import Sequence

_CJK = re.compile("[\u3001-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff]")
_KINDS = {"R": "R", "AL": "R", "L": "L", "EN": "D", "AN": "D", "ES": ",", "CS": ",", "ET": "%", "NSM": "M"}
_NUMBER = r"%*D(?:,?D)*%*"
_LEFTWARD_UNIT = re.compile(rf"L(?:[^R]*L)?(?:[LM]| ?{_NUMBER})*|{_NUMBER}|.")
_RIGHTWARD_UNIT = re.compile(r"(M*R(?:[^L]*R)?)|.")


def is_cjk(text: str) -> bool:
    return 2 * len(_CJK.findall(text)) > len(text)


def is_right_to_left(text: str) -> bool:
    kinds = _kinds(text)
    return kinds.count("R") > kinds.count("L")


def logical_order(visual: Sequence[str]) -> list[int]:
    """Indices of characters listed from left to right, in the order in which they are typed.

    It is its own inverse for plain text, so it also turns typed text into the order on the page.
    """
    kinds = _kinds(visual)
    if kinds.count("R") > kinds.count("L"):
        return _leftward(kinds, 0, len(kinds))
    units = _RIGHTWARD_UNIT.finditer(kinds)
    return [
        index for unit in units for index in (_leftward(kinds, *unit.span()) if unit[1] else [unit.start()])
    ]


def _leftward(kinds: str, start: int, stop: int) -> list[int]:
    """Numbers and Latin phrases keep their own direction within right-to-left text."""
    units = list(_LEFTWARD_UNIT.finditer(kinds, start, stop))
    return [index for unit in reversed(units) for index in range(*unit.span())]


def _kinds(characters: Sequence[str]) -> str:
    return "".join(_KINDS.get(unicodedata.bidirectional(character[0]), " ") for character in characters)
