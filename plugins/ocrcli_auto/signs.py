"""Reads a photo of signs. The spotter follows curves and odd lettering; the line reader keeps sentences."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import shapely

from ocrcli.arrays import Pixels
from ocrcli.geometry.band import Band
from ocrcli.geometry.polygons import extent, heading, overlapping, shapes, without_overlaps
from ocrcli.geometry.turning import read_turned
from ocrcli.lines import DOUBTFUL, SURE, completed, in_frames
from ocrcli.plugin import Model, Reading, Recogniser
from ocrcli.results import Region, Word
from ocrcli.writing.scripts import is_latin, is_vietnamese
from ocrcli_auto.joining import joined_into_lines

PHRASE_WORDS, PHRASE_SCORE = 3, 0.97  # a line of so many words that reads so well stays as it is
SAME_SHARE = 0.4  # of the smaller outline: two regions with more in common are the same text
LEAST_LETTERS = 3  # of a line that may add to the spotter's words
CHECKED_SCORES = (0.6, 0.99)  # the words that score between these are read again
REPLACING_SCORE = 0.9  # a second reading replaces the first if it is surer than this and than the first
IF_DISPUTED = 0.95  # the share of a word's score that remains if it is read otherwise, but less surely
FIRM_OUTLINE = 0.7  # the detection score above which a word that stays unread is still listed
TURNED_SHARE = 0.7  # of the surely read text, that must run another way for the photo to be turned

# A word's merit is its reading's score plus the following.
OUTLINE_WEIGHT, USUAL_OUTLINE = 0.5, 0.6  # for the detection score above the usual one
LETTER_BONUS, USUAL_LETTERS = 0.02, 4  # for each letter above the usual
LEAST_MERIT = 0.92


def read_signs(
    spotter: Model,
    checker: Callable[[], Recogniser],
    image: Pixels,
    lines: Sequence[Region],
    min_score: float | None,
) -> list[Region]:
    """`lines` are what the line model has read in the photo, and `checker` loads a second reader of words."""
    least = spotter.min_text_score if min_score is None else min_score
    whole = [line for line in lines if _is_foreign(line) or _is_phrase(line)]
    others = [line for line in lines if line not in whole]

    def spot(level: Pixels) -> Sequence[Region]:
        return in_frames(spotter.spot, spotter.view, level) if spotter.view else spotter.spot(level)

    words = read_turned(spot, image, turn) if (turn := _turn_of(lines)) else spot(image)
    words = _outside(words, whole)
    sure = [
        line for line in others if (line.text_score or 0) > SURE and len(line.text or "") >= LEAST_LETTERS
    ]
    words = completed(_checked(checker, image, words), sure, least)
    if min_score is None:
        read = [word for word in words if word.text and _merit(word) >= LEAST_MERIT]
    else:
        read = [word for word in words if word.text and (word.text_score or 0) >= min_score]
    doubtful = [Region(word.polygon, word.score) for word in words if word.score > FIRM_OUTLINE]
    doubtful += [Region(line.polygon, line.score) for line in others if line.score > FIRM_OUTLINE]
    kept = whole + joined_into_lines(read)
    unread = without_overlaps(_outside(doubtful, kept + read), SAME_SHARE)
    return [replace(region, on_paper=False) for region in kept + unread]


def _is_foreign(line: Region) -> bool:
    """The spotter knows only Latin letters, and would cut other scripts into pieces."""
    text = line.text or ""
    return bool(line.script) or not is_latin(text) or is_vietnamese(text)


def _is_phrase(line: Region) -> bool:
    return len(line.words or ()) >= PHRASE_WORDS and (line.text_score or 0) > PHRASE_SCORE


def _turn_of(lines: Sequence[Region]) -> float:
    """The quarter turn by which most of the text lies, in radians. The spotter reads only upright words."""
    lengths = [0] * 4
    for line in lines:
        if (line.text_score or 0) > DOUBTFUL and len(line.text or "") > 2:
            lengths[round(heading(line.polygon) / (math.pi / 2)) % 4] += len(line.text or "")
    is_turned = max(lengths) > TURNED_SHARE * sum(lengths)
    return lengths.index(max(lengths)) * math.pi / 2 if is_turned else 0


def _outside(regions: Sequence[Region], others: Sequence[Region]) -> list[Region]:
    tree = shapely.STRtree(shapes(other.polygon for other in others))
    outlines = shapes(region.polygon for region in regions)
    return [
        each for each, own in zip(regions, outlines, strict=True) if not overlapping(own, tree, SAME_SHARE)
    ]


def _checked(checker: Callable[[], Recogniser], image: Pixels, words: Sequence[Region]) -> list[Region]:
    low, high = CHECKED_SCORES
    doubted = ((at, word) for at, word in enumerate(words) if low < (word.text_score or 0) < high)
    bands = {at: Band.within(word.polygon) for at, word in doubted if min(extent(word.polygon)) > 2}
    seconds = dict(zip(bands, checker().read(image, list(bands.values())) if bands else (), strict=True))
    return [_settled(word, seconds[at]) if at in seconds else word for at, word in enumerate(words)]


def _settled(word: Region, second: Reading) -> Region:
    text, score = word.text or "", word.text_score or 0
    if _plain(second.text) == _plain(text):
        score = 1 - (1 - score) * (1 - second.score)
    elif second.score > max(REPLACING_SCORE, score) and second.text.isascii() and " " not in second.text:
        text, score = second.text, second.score
    else:
        score *= IF_DISPUTED
    words = word.words if " " in text else (Word(word.polygon, text, score),)
    return replace(word, text=text, text_score=score, words=words)


def _merit(word: Region) -> float:
    """Clutter has weak outlines, and reads as short words."""
    letters = min(len(word.text or ""), 2 * USUAL_LETTERS) - USUAL_LETTERS
    return (word.text_score or 0) + OUTLINE_WEIGHT * (word.score - USUAL_OUTLINE) + LETTER_BONUS * letters


def _plain(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
