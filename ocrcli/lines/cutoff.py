"""Which readings count as text. On paper nearly all that is found is text; in a photo much is clutter."""

from collections.abc import Sequence

import numpy as np

from ocrcli.arrays import Pixels
from ocrcli.layout.paper import is_paper
from ocrcli.lines.line import DOUBT, DOUBTFUL, SURE, Line, is_short
from ocrcli.lines.scales import is_line
from ocrcli.plugin import Detection, Recogniser

# The score that so many characters need in a photo. Clutter passes for a letter, but not for a sentence.
LENGTHS = (1, 5, 30)
IN_PHOTOS = (DOUBTFUL, 0.82, DOUBT)
_STROKES = frozenset("一二—–―_.…·• -")


def is_on_paper(image: Pixels, found: Sequence[Detection]) -> bool:
    bands = (item.band for item in found if is_line(item))
    return is_paper(image, (band.grown(0, band.height / 2).outline() for band in bands))


def sifted(
    recogniser: Recogniser, lines: Sequence[Line], on_paper: bool, min_score: float | None
) -> tuple[list[Line], list[Line]]:
    """The lines that were read, and those that were only found. Rules and faint clutter are in neither."""
    texts, unread = [], []
    for line in (each for each in lines if not _is_rule(each)):
        usual = _needed_score(recogniser, line, on_paper)
        if line.reading.text and line.reading.score >= (usual if min_score is None else min_score):
            texts.append(line)
        elif line.found.score > DOUBT or line.reading.score >= usual or line.reading.script:
            unread.append(line)
    return texts, unread


def _needed_score(recogniser: Recogniser, line: Line, on_paper: bool) -> float:
    if not on_paper:
        needed = np.interp(len(line.reading.text), LENGTHS, IN_PHOTOS)
        return float(needed) - recogniser.score_offset
    # A lone mark has no detector to speak for it.
    return recogniser.least_score if line.found.score else max(recogniser.least_score, DOUBT)


def _is_rule(line: Line) -> bool:
    """An edge, a rule or a row of dots. It reads as dashes, or unsurely as one character over and over."""
    characters = set(line.reading.text)
    repeated = len(characters) == 1 and line.reading.score < SURE
    return not is_short(line.band) and (repeated or (bool(characters) and characters <= _STROKES))
