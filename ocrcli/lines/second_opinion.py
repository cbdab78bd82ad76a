"""Gives what a light recogniser doubts to a heavy one, and keeps the likelier reading."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from ocrcli.arrays import Pixels
from ocrcli.lines.line import DOUBT, DOUBTFUL, FIRM_DETECTION, SURE, Line
from ocrcli.lines.scripts.strays import SIGN_LIKE
from ocrcli.plugin import Reading, Recogniser
from ocrcli.results import UNREAD
from ocrcli.writing.scripts import HAN_AND_KANA, is_latin, script_of

LEAST_PIXELS = 16  # of a line's height: on smaller print the heavy recogniser is no better
# A word's likelihood is the product of its characters' scores.
LEAST_SURE = 0.75  # a less likely word is in doubt
LEAST_SURE_FIGURE = 0.9  # a word with a digit needs more, since no spelling settles it
BETTER_BY = 0.3  # the heavy recogniser is surer of its mistakes, so its reading must be this much likelier
LESS_DOUBT = 30  # or have so many times less doubt
HARD_PAGE = 0.3  # with this share of its characters in doubt, as in handwriting, any likelier reading wins
HOLE_HEIGHTS = 1.8  # between the middles of two characters: no space is so wide
FILLING = 2  # letters or digits that a second reading must add, to fill a hole
FAIR = 0.8  # the mean score that the heavy recogniser needs
#: Heavy recognisers have these in their alphabets at best, and write something else for them.
_OURS_ALONE = frozenset("☐☑✓½⅓⅔¼¾⅛⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻₀₁₂₃₄₅₆₇₈₉")
_BOXES = {"□": "☐", "☒": "☑"}  # as the heavy recogniser writes them, and as ours does


@dataclass(frozen=True, slots=True)
class _Doubt:
    """The characters of a line from `first` up to `last`, which lie between two shares of its length."""

    first: int
    last: int
    start: float
    stop: float


def with_second_opinion(
    heavy: Callable[[], Recogniser], image: Pixels, lines: Sequence[Line], on_paper: bool
) -> list[Line]:
    """`heavy` is called only if there are doubts. In a photo most are clutter, so only Han counts there."""
    asked = [line for line in lines if on_paper or line.reading.script or UNREAD in line.reading.characters]
    doubts = [(line, doubt) for line in asked for doubt in _doubts(line)]
    if not doubts:
        return list(lines)
    seconds = heavy().read(image, [line.band.section(doubt.start, doubt.stop) for line, doubt in doubts])
    doubted = sum(doubt.last - doubt.first for _, doubt in doubts)
    is_hard = doubted > HARD_PAGE * sum(len(line.reading.characters) for line in lines)
    margin = 0 if is_hard else BETTER_BY
    readings = {line: line.reading for line in lines}
    # Later parts go first, so that the earlier ones keep their places.
    for (line, doubt), second in reversed(list(zip(doubts, seconds, strict=True))):
        if _is_likelier(second, line.reading[doubt.first : doubt.last], line, margin):
            readings[line] = _spliced(readings[line], doubt, second)
        elif line.reading.script and not _han_in(second):  # Then it only looked like Han.
            readings[line] = Reading((), (), ())
    return [Line(line.found, reading) for line, reading in readings.items()]


def _doubts(line: Line) -> Iterator[_Doubt]:
    reading = line.reading
    whole = _Doubt(0, len(reading.characters), 0, 1)
    if not reading.text:
        is_unread = not reading.script and line.found.score > FIRM_DETECTION
        yield from [whole] * (is_unread or reading.script in HAN_AND_KANA)
        return
    if not is_latin(reading.text):
        return
    if UNREAD in reading.characters:
        yield whole
        return
    if line.band.height < LEAST_PIXELS:
        return
    at_holes = _beside_holes(line)
    if likelihood(reading) >= LEAST_SURE_FIGURE and not at_holes:
        return
    places = range(len(reading.characters))
    words = [list(word) for gap, word in groupby(places, lambda at: reading.characters[at] == " ") if not gap]

    def is_doubtful(word: list[int]) -> bool:
        if any(reading.characters[at] in _OURS_ALONE and reading.scores[at] > DOUBT for at in word):
            return False
        needed = LEAST_SURE_FIGURE if any(reading.characters[at].isdigit() for at in word) else LEAST_SURE
        return math.prod(reading.scores[at] for at in word) < needed or not at_holes.isdisjoint(word)

    for doubtful, group in groupby(words, is_doubtful):
        run = list(group)
        if doubtful:
            first, last = run[0][0], run[-1][-1] + 1
            start, stop = line.share_between(first, last)
            yield from [_Doubt(first, last, start, stop)] * (start < stop)


def _beside_holes(line: Line) -> set[int]:
    """The characters next to a stretch in which nothing was read. No score shows what was dropped there."""
    reading, widest = line.reading, HOLE_HEIGHTS * line.band.height / line.band.length
    inked = [(at, index) for index, at in enumerate(reading.positions) if reading.characters[index] != " "]
    pairs = pairwise([(0.0, inked[0][1]), *inked, (1.0, inked[-1][1])])
    return {index for (start, a), (stop, b) in pairs if stop - start > widest for index in (a, b)}


def _han_in(reading: Reading) -> set[str]:
    return {each for each in reading.characters if script_of(each[0]) in HAN_AND_KANA}


def _is_likelier(second: Reading, first: Reading, line: Line, margin: float) -> bool:
    han = _han_in(second)
    has_han = bool(han - SIGN_LIKE)
    if UNREAD in first.characters:
        return has_han and second.score > FAIR
    if not first.text:
        is_text = has_han or (len(second.text) > 1 and not han)
        return is_text and second.score > (FAIR if line.reading.script else DOUBTFUL)
    is_fair = second.score > FAIR if is_latin(second.text) else has_han and second.score > SURE
    added = sum(map(str.isalnum, second.text)) - sum(map(str.isalnum, first.text))
    if is_fair and added >= FILLING and second.score > DOUBTFUL:
        return True
    ours, theirs = likelihood(first), likelihood(second)
    return is_fair and (theirs > ours + margin or LESS_DOUBT * (1 - theirs) < 1 - ours)


def likelihood(reading: Reading) -> float:
    return math.prod(reading.ink_scores)


def _spliced(reading: Reading, doubt: _Doubt, second: Reading) -> Reading:
    before, after = reading[: doubt.first], reading[doubt.last :]
    inked = [at for at, each in enumerate(second.characters) if not each.isspace()]
    # The cut may have taken in the nearest letter of a neighbour.
    start = bool(before.text) and second.text.startswith(f"{before.text[-1]} ")
    stop = bool(after.text) and second.text.endswith(f" {after.text[0]}") and len(inked) > 1 + start
    second = second[inked[start] : inked[-1 - stop] + 1]
    positions = tuple(doubt.start + at * (doubt.stop - doubt.start) for at in second.positions)
    return Reading(
        before.characters + tuple(_BOXES.get(each, each) for each in second.characters) + after.characters,
        before.scores + second.scores + after.scores,
        before.positions + positions + after.positions,
    )
