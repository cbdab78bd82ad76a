"""The second opinion of a recogniser that needs whole lines, such as one for handwriting.

Such a recogniser knows its language well enough to make it out of anything. So its reading counts only
where it is sure, and where the first reading bears it out.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import pairwise
from statistics import fmean

import numpy as np

from ocrcli.arrays import Pixels
from ocrcli.geometry.band import Band
from ocrcli.lines.line import Line, runs_in
from ocrcli.lines.second_opinion import LEAST_PIXELS, LEAST_SURE, likelihood
from ocrcli.plugin import Reading, Recogniser
from ocrcli.writing.scripts import is_latin

LEAST_LETTERS = 2  # a line with fewer has no word that could bear a reading out
MOST_CHARACTERS = 70  # a longer line is print, and too long for a network of fixed width
FOREIGN_SHARE = 0.005  # of a page's characters: with more sure accents, and not just one, it is not English
MOSTLY_DOUBTFUL = 0.5  # the share of a page's text from which its sure lines are in doubt too
LEAST_AGREEMENT = 0.5  # the share of their characters that both readings must have in common
WORD_GAP, ROW_OFFSET = 2.0, 0.5  # in heights: the most between two pieces of a line, along and across it
HEIGHT_RATIO = 2  # of those pieces, at most
# These are mean scores. The second recogniser is sure of most lines in its language, and of few in another.
FLUENT = 0.9  # what a second reading needs by itself
FLUENT_PAGE = 0.8  # if a page's second readings reach this together, it is in that language
ON_FLUENT_PAGE = 0.7  # what each of them then needs
FLUENT_PAGE_LINES = 4  # fewer say too little about the page's language
SURER_BY = 0.3  # words of the first reading that are so much surer stay
SURE_SIGN = 0.95  # a digit or an accent that is so sure stays, with its word


def with_whole_lines_read(
    heavy: Callable[[], Recogniser], image: Pixels, lines: Sequence[Line]
) -> list[Line]:
    """`heavy` is called only if there are doubts."""
    if not (doubted := _doubted(lines)):
        return list(lines)
    pieces_of = _in_rows(doubted)
    asked = list(pieces_of)
    seconds = heavy().read(image, [line.band for line in asked])
    is_fluent = fmean([score for each in seconds for score in each.ink_scores] or [0]) >= FLUENT_PAGE
    needed = ON_FLUENT_PAGE if is_fluent and len(asked) >= FLUENT_PAGE_LINES else FLUENT
    settled = {
        Line(line.found, reading): pieces_of[line]
        for line, second in zip(asked, seconds, strict=True)
        if second.score >= needed and (reading := _merged(line.reading, second))
    }
    whole = {piece: line for line, pieces in settled.items() for piece in pieces}
    return list(dict.fromkeys(whole.get(line, line) for line in lines))


def _in_rows(lines: Sequence[Line]) -> dict[Line, list[Line]]:
    """A wide hand is found word by word, and a word alone gives the recogniser no context to go by."""
    rows: dict[Line, list[Line]] = {}
    for line in sorted(lines, key=lambda line: line.band.centre[0, 0]):
        if before := next((row for row in rows if _continues(row, rows[row][-1].band, line)), None):
            rows[_joined(before, line)] = [*rows.pop(before), line]
        else:
            rows[line] = [line]
    return rows


def _continues(row: Line, last: Band, line: Line) -> bool:
    low, high = sorted((last.height, line.band.height))
    gap, offset = (line.band.centre[0] - last.centre[-1]) / high
    fits = len(row.reading.text) + len(line.reading.text) < MOST_CHARACTERS and high < HEIGHT_RATIO * low
    is_level = runs_in(last, 0) and runs_in(line.band, 0) and abs(offset) < ROW_OFFSET
    return bool(fits and is_level and -ROW_OFFSET < gap < WORD_GAP)


def _joined(first: Line, second: Line) -> Line:
    ends = np.array([first.band.centre[0], second.band.centre[-1]])
    band = Band.around(ends, max(first.band.height, second.band.height))
    stop, start = first.band.length / band.length, 1 - second.band.length / band.length
    before, after = first.reading, second.reading
    positions = (*(at * stop for at in before.positions), (stop + start) / 2)
    positions += tuple(start + at * (1 - start) for at in after.positions)
    characters, scores = (*before.characters, " ", *after.characters), (*before.scores, 1, *after.scores)
    return Line(replace(first.found, band=band), Reading(characters, scores, tuple(sorted(positions))))


def _doubted(lines: Sequence[Line]) -> list[Line]:
    """A light recogniser is often sure of wrong handwriting, so the page's other lines count too."""
    wordy = [
        line
        for line in lines
        if line.band.height >= LEAST_PIXELS
        and len(line.reading.text) <= MOST_CHARACTERS
        and is_latin(line.reading.text)
        and sum(map(str.isalpha, line.reading.text)) >= LEAST_LETTERS
    ]
    doubtful = [line for line in wordy if likelihood(line.reading) < LEAST_SURE]
    doubted, whole = (sum(len(line.reading.text) for line in each) for each in (doubtful, lines))
    if sum(_sure_count(line.reading, _is_accented) for line in wordy) > max(FOREIGN_SHARE * whole, 1):
        return []
    return wordy if doubted > MOSTLY_DOUBTFUL * whole else doubtful


def _merged(first: Reading, second: Reading) -> Reading | None:
    """The likelier of the two between any spaces that both have. None if they have too little in common."""
    ours, theirs = ([each.lower() for each in reading.characters] for reading in (first, second))
    matcher = SequenceMatcher(None, ours, theirs, autojunk=False)
    if matcher.ratio() < LEAST_AGREEMENT:
        return None
    shared = [(a + at, b + at) for a, b, size in matcher.get_matching_blocks() for at in range(size)]
    if second.text.isupper() and not first.text.isupper():  # Some recognisers write only capitals.
        own = {b: first.characters[a] for a, b in shared}
        second = replace(second, characters=tuple(own.get(at, each) for at, each in enumerate(theirs)))
    cuts = [(-1, -1), *((a, b) for a, b in shared if ours[a] == " "), (len(ours), len(theirs))]
    parts = []
    for (a, b), (next_a, next_b) in pairwise(cuts):
        parts += [_likelier(first[a + 1 : next_a], second[b + 1 : next_b]), first[next_a : next_a + 1]]
    return Reading(
        tuple(each for part in parts for each in part.characters),
        tuple(each for part in parts for each in part.scores),
        tuple(each for part in parts for each in part.positions),
    )


def _likelier(first: Reading, second: Reading) -> Reading:
    """The second reading takes the first one's place along the line."""
    # Knowing English is no help with codes and foreign words.
    is_ours = _sure_count(first, str.isdigit) or _sure_count(first, _is_accented)
    if is_ours or not (first.text and second.text) or second.score < first.score - SURER_BY:
        return first
    start, stop, count = first.positions[0], first.positions[-1], len(second.characters)
    positions = tuple(start + (stop - start) * at / max(count - 1, 1) for at in range(count))
    return Reading(second.characters, second.scores, positions)


def _sure_count(reading: Reading, is_wanted: Callable[[str], bool]) -> int:
    pairs = zip(reading.characters, reading.scores, strict=True)
    return sum(score > SURE_SIGN and is_wanted(each) for each, score in pairs)


def _is_accented(character: str) -> bool:
    return character.isalpha() and not character.isascii()
