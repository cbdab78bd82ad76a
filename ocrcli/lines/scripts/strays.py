"""Keeps Chinese and Japanese characters out of paper that has none.

A recogniser that knows them takes a dotted zero for 日 and a dash for 一, and reads a smudge as some
Han letter.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

from ocrcli.lines.line import DOUBT, DOUBTFUL, SURE, Line
from ocrcli.plugin import Reading
from ocrcli.results import UNREAD
from ocrcli.writing.scripts import COMMON, HAN_AND_KANA, LATIN, narrowed, script_of

LATIN_PAGE_LETTERS = 12  # with fewer, a picture may as well be a Chinese label
#: What these are on a page that has no other Chinese or Japanese.
_SIGNS = dict(zip("一二十井口囗ロ回区凶", "—=+#□□□□☒☒", strict=True))
_DOTTED_ZEROS = "日目曰"
SIGN_LIKE = frozenset(_SIGNS).union(_DOTTED_ZEROS)


def without_stray_han(lines: Sequence[Line]) -> list[Line]:
    is_latin = sum(_latin_letters(line.reading) for line in lines) >= LATIN_PAGE_LETTERS
    if any(_proves_han(line.reading, is_latin) for line in lines):
        return list(lines)
    return [_cleaned(line, is_latin) for line in lines]


def _latin_letters(reading: Reading) -> int:
    return sum(script_of(each[0]) == LATIN for each in reading.characters)


def _is_han(character: str) -> bool:
    return script_of(character[0]) in HAN_AND_KANA


def _proves_han(reading: Reading, is_latin: bool) -> bool:
    """Beside Latin text, a letter must be sure, and must not look like a sign or a zero."""
    return any(
        score >= SURE and each not in SIGN_LIKE if is_latin else score >= DOUBTFUL
        for each, score in zip(reading.characters, reading.scores, strict=True)
        if _is_han(each) and 3 * each not in reading.text
    )


def _cleaned(line: Line, is_latin: bool) -> Line:
    """Each stray becomes what it looks like, or is marked as unread. A speck is dropped."""
    reading = line.reading
    # Han within a line of another script was put there by the router, on evidence of its own.
    if reading.text.isascii() or {script_of(each[0]) for each in reading.characters} - {
        *HAN_AND_KANA,
        LATIN,
        COMMON,
    }:
        return line
    is_number = len(reading.text) > 1 and not reading.text.strip(_DOTTED_ZEROS + "0123456789O.,:/- ")
    signs = _SIGNS | (dict.fromkeys(_DOTTED_ZEROS + "O", "0") if is_number else {})
    # A sentence may well quote a letter, and the words around it make a fair score enough.
    least = DOUBT if _latin_letters(reading) >= LATIN_PAGE_LETTERS else math.inf
    characters = tuple(
        signs.get(each, UNREAD if _is_han(each) and score < least else each)
        for each, score in zip(reading.characters, reading.scores, strict=True)
    )
    if characters != reading.characters and set(characters) <= {UNREAD, " "}:
        return Line(line.found, Reading((), (), ()))
    # The recogniser's doubt was between the two forms of a zero.
    scores = tuple(max(score, DOUBTFUL) for score in reading.scores) if is_number else reading.scores
    characters = tuple(map(narrowed, characters)) if is_latin else characters
    return Line(line.found, replace(reading, characters=characters, scores=scores))
