"""Converts between logical (typed) and visual (seen) order, by the Unicode bidi algorithm.

A text is a sequence of clusters: letters with their marks, which are never reversed.
"""

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby

from bidi import get_display
from bidi.mirror import MIRRORED

Placed = list[tuple[int, str]]  # each cluster's index in the other order, and how it is written in this one

ROUNDS = 3
_LEVEL = re.compile(r"Level\(\s*(\d+)")
_LEFTWARD = ("R", "AL")


def is_right_to_left(text: str) -> bool:
    kinds = list(map(unicodedata.bidirectional, text))
    return sum(map(kinds.count, _LEFTWARD)) > kinds.count("L")


def has_right_to_left(text: str) -> bool:
    return not text.isascii() and any(unicodedata.bidirectional(each) in _LEFTWARD for each in text)


def levels(typed: Sequence[str], leftward: bool) -> list[int]:
    """Each cluster's embedding level: odd where it runs leftwards. `leftward` is the paragraph's way."""
    text = "".join(cluster[0] for cluster in typed)
    if not leftward and not has_right_to_left(text):
        return [0] * len(typed)
    # The library gives its levels only as this report, with one for each byte.
    report = str(get_display(text, base_dir="R" if leftward else "L", debug=True))
    by_byte = iter(_LEVEL.findall(report[report.rindex("levels:") :]))
    return [[int(next(by_byte)) for _ in character.encode()][0] for character in text]  # noqa: RUF015


def reordered(depths: Sequence[int]) -> list[int]:
    """The indices from left to right, for the given levels."""
    order = list(range(len(depths)))
    for depth in range(max(depths, default=0), 0, -1):
        runs = groupby(order, [each >= depth for each in depths].__getitem__)
        order = [index for deep, run in runs for index in list(run)[:: -1 if deep else 1]]
    return order


def as_seen(typed: Sequence[str], leftward: bool) -> Placed:
    """From left to right, with brackets as they look."""
    return _moved(typed, levels(typed, leftward))


def as_typed(seen: Sequence[str], leftward: bool) -> Placed:
    """The typed text that would be displayed as `seen`, which runs from left to right.

    Several texts may fit. The first guess keeps a number with the Latin word before it, as in "Windows 10".
    """
    if not has_right_to_left("".join(seen)):
        return list(enumerate(seen))
    by_letter = [int(leftward or unicodedata.bidirectional(each[0]) in _LEFTWARD) for each in seen]
    guesses = []
    for depths in (levels(seen, leftward), by_letter):
        for _ in range(ROUNDS):
            guesses.append(_moved(seen, depths))
            typed = [cluster for _, cluster in guesses[-1]]
            if [cluster for _, cluster in as_seen(typed, leftward)] == list(seen):
                return guesses[-1]
            # Levels depend on what was typed before, so each guess gives better levels for the next.
            for (index, _), depth in zip(guesses[-1], levels(typed, leftward), strict=True):
                depths[index] = depth
    return guesses[0]


def _moved(text: Sequence[str], depths: Sequence[int]) -> Placed:
    """Converts either order into the other, since reordering twice by the same levels undoes itself."""
    return [(i, MIRRORED.get(text[i], text[i]) if depths[i] % 2 else text[i]) for i in reordered(depths)]
