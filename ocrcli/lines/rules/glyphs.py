"""Settles from the ink what recognisers confuse in code: `|` or `]` with `l`, and `__` with `_`."""

import re
import statistics
from dataclasses import replace

import numpy as np

from ocrcli.arrays import Pixels
from ocrcli.lines.ink import FLAT, HEIGHT, Ink
from ocrcli.lines.line import SLACK, Line
from ocrcli.plugin import Reading

_BARS = re.compile(r"(?<!\S)[|lI1丨]{1,2}(?!\S)")
_LONE_BAR = re.compile(r"[|lI1] ?[,;)]*")
_UNDERSCORES = re.compile(r"(?<!_)_(?!_)")
THIN = 5  # height over width
DESCENT = 0.1  # of a bar's height: no letter's stem reaches this far below the baseline
ARM_SHARE = 0.9  # of a bracket's width, which its arms span


def corrected(image: Pixels, line: Line) -> Line:
    if line.band.curved:
        return line
    return _with_bracket(image, line) if _LONE_BAR.fullmatch(line.reading.text) else _within_line(image, line)


def _with_bracket(image: Pixels, line: Line) -> Line:
    """Unlike l, 1 and I, a bracket is alike above and below, and has its stem at one side."""
    band = line.band
    ink = Ink.of(image, band.grown(SLACK * band.height, SLACK * band.height), band.height)
    tall = np.flatnonzero(ink.whole & ~ink.frames & (2 * (ink.boxes[:, 3] - ink.boxes[:, 1]) > HEIGHT))
    if not len(tall):
        return line
    left, top, right, bottom = ink.boxes[first := tall[ink.boxes[tall, 0].argmin()]]
    glyph = ink.labels[top:bottom, left:right] == first + 1
    upper, middle, lower = (np.flatnonzero(part.any(axis=0)) for part in np.array_split(glyph, 3))
    arms = min(len(upper), len(lower)) > max(FLAT * len(middle), ARM_SHARE * glyph.shape[1])
    bracket = "[" if middle[0] == 0 else "]" if middle[-1] == glyph.shape[1] - 1 else None
    if not (arms and bracket):
        return line
    characters = list(line.reading.characters)
    characters[characters.index(line.reading.text[0])] = bracket
    return replace(line, reading=replace(line.reading, characters=tuple(characters)))


def _within_line(image: Pixels, line: Line) -> Line:
    reading, band = line.reading, line.band
    text = "".join(character[0] for character in reading.characters)
    bars, underscores = list(_BARS.finditer(text)), list(_UNDERSCORES.finditer(text))
    letters = [at for character, at in zip(text, reading.positions, strict=True) if character.isalnum()]
    if len(letters) < 2 or not (bars or underscores):
        return line
    ink = Ink.of(image, band.grown(band.height, band.height / 2), band.height)
    left, top, right, bottom = ink.boxes.T
    width, height, middle = right - left, bottom - top, (left + right) / 2
    xs = HEIGHT + np.array(reading.positions) * (ink.labels.shape[1] - 2 * HEIGHT)
    own = ink.whole & (np.abs((top + bottom) / 2 - HEIGHT) < (0.5 + SLACK) * HEIGHT)
    stems = own & (height > SLACK * HEIGHT)
    is_bar = stems & (THIN * width < height)
    if not (stems & ~is_bar).any():
        return line
    baseline = statistics.median_low(bottom[stems & ~is_bar])
    pitch = (xs[-1] - xs[0]) / (len(xs) - 1)
    entries = [[entry] for entry in zip(reading.characters, reading.scores, reading.positions, strict=True)]
    for match in bars:
        for index in range(*match.span()):
            nearest = np.where(stems, np.abs(middle - xs[index]), np.inf).argmin()
            if is_bar[nearest] and bottom[nearest] - baseline > DESCENT * height[nearest]:
                entries[index] = [("|", *entries[index][0][1:])]
    is_underscore = own & (width > 2 * height) & (top >= baseline)
    for match in underscores:
        x = xs[match.start()]
        near = is_underscore & (right > x - pitch) & (left < x + pitch)
        if round(width[near].sum() / max(pitch, 1)) == 2:
            entries[match.start()] *= 2
    return replace(line, reading=Reading(*zip(*(each for entry in entries for each in entry), strict=True)))
