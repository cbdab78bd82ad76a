"""Settles from the ink which digits are raised, so that a footnote's mark does not join a number."""

import re
from dataclasses import replace

import numpy as np

from ocrcli.arrays import Pixels
from ocrcli.lines.ink import HEIGHT, Ink
from ocrcli.lines.line import SLACK, Line

# After a word or its punctuation, or at the start of a note.
_MAY_BE_RAISED = re.compile(r"(?<=[a-z.,;:)\"”’%])\d{1,3}(?![\w.,/:-]\S)(?!\w)|^\d{1,3}(?= ?[A-Z][a-z])")
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
AROUND = 3  # line heights of text on each side, which show the baseline
RISE = 0.3  # of a digit's height: how far above the baseline its foot must be
WORDS = 3  # in a line that may have footnote marks


def with_superscripts(image: Pixels, line: Line) -> Line:
    characters = list(line.reading.characters)
    text = "".join(character[0] for character in characters)
    if line.band.curved or len(re.findall(r"[^\W\d]{2,}", text)) < WORDS:
        return line
    for match in _MAY_BE_RAISED.finditer(text):
        if _are_raised(image, line, line.reading.positions[match.start() : match.end()]):
            characters[match.start() : match.end()] = match[0].translate(_RAISED)
    return replace(line, reading=replace(line.reading, characters=tuple(characters)))


def _are_raised(image: Pixels, line: Line, positions: tuple[float, ...]) -> bool:
    band = line.band
    reach = AROUND * band.height / band.length
    start, stop = positions[0] - reach, positions[-1] + reach
    ink = Ink.of(image, band.section(start, stop).grown(0, SLACK * band.height), band.height)
    left, top, right, bottom = ink.boxes[ink.whole & (ink.boxes[:, 3] - ink.boxes[:, 1] > SLACK * HEIGHT)].T
    xs = (np.array(positions) - start) / (stop - start) * ink.labels.shape[1]
    if len(left) < len(xs) + 3:
        return False
    own = np.abs((left + right) / 2 - xs[:, None]).argmin(axis=1)
    baseline = np.median(np.delete(bottom, own))
    return bool((baseline - bottom[own] > RISE * (bottom - top)[own]).all())
