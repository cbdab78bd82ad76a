"""Sets rows of words as flat ink, and notes where each lies."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from ocrcli.arrays import Array
from ocrcli.writing.shaping import Shaped, Spacing, Typeface, resized_face, shaped

EM = 48  # pixels
MARGIN = 0.07 * EM  # between a label and its ink
BORDER = EM // 2
TRIES = 4  # words that may fail to fit before a row ends
STACKED_PITCH = 0.9  # ems from one letter of a stacked word to the next


@dataclass(frozen=True, slots=True)
class Box:
    text: str
    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True, slots=True, eq=False)
class Block:
    ink: Array
    lines: list[list[Box]]  # their words


@dataclass(frozen=True, slots=True)
class Style:
    face: Typeface
    tracking: float  # all in ems
    space: float
    leading: float
    centred: bool
    breaks: float = 0  # how often a wide gap follows a word, as between a form's fields
    rules: float = 0  # how often a line is underlined
    initials: float = 1  # the size of a word's other letters, beside its first
    bounce: float = 0  # how far letters stray from the baseline
    stacked: bool = False  # letters lie on their backs, and so stand upright when the line runs downwards


@dataclass(frozen=True, slots=True, eq=False)
class _Word:
    text: str
    ink: Array
    left: float  # of the ink, from the row's start
    top: int  # from the baseline, so mostly negative
    starts_line: bool


def typeset(rng: Generator, next_word: Callable[[], str], style: Style, width: float, rows: int) -> Block:
    """No wider than `width` ems. It has no lines if no word fitted."""
    pitch = round(style.leading * EM)
    ink = np.zeros(((rows - 1) * pitch + EM + 2 * BORDER, round(width * EM) + 2 * BORDER), np.uint8)
    lines: list[list[Box]] = []
    for row in range(rows):
        baseline = BORDER + round(0.8 * EM) + row * pitch
        limit = width * EM * (1 if row == 0 or rng.random() < 0.6 else rng.uniform(0.4, 1))
        words, end = _fill(rng, next_word, style, limit)
        indent = BORDER + (width * EM - end) * (0.5 if style.centred else rng.random() * (rng.random() < 0.3))
        first = len(lines)
        for word in words:
            if word.starts_line:
                lines.append([])
            lines[-1].append(_stamp(ink, word, indent, baseline))
        for line in lines[first:]:
            if rng.random() < style.rules:
                y, beyond = baseline + int(rng.integers(2, 14)), rng.exponential(EM, 2)
                ends = (round(line[0].left - beyond[0]), y), (round(line[-1].right + beyond[1]), y)
                cv2.line(ink, *ends, (255,), int(rng.integers(2, 5)))
    return Block(ink, lines)


def spanning(words: list[Box]) -> Box:
    top, bottom = min(word.top for word in words), max(word.bottom for word in words)
    return Box(" ".join(word.text for word in words), words[0].left, top, words[-1].right, bottom)


def _fill(
    rng: Generator, next_word: Callable[[], str], style: Style, limit: float
) -> tuple[list[_Word], float]:
    """One row's words, and the pixel at which they end."""
    words: list[_Word] = []
    start = end = 0.0
    failures, starts_line = 0, True
    space = (max(style.face.advance(" "), 0.24) * style.space + 2 * max(style.tracking, 0)) * EM
    while failures < TRIES:
        line = _styled(rng, text := next_word(), style)
        if not text or start + line.width * EM > limit or not all(map(style.face.has_ink, text)):
            failures += 1
            continue
        ink, left, top = line.ink(EM, lying={glyph.cluster for glyph in line.glyphs if style.stacked})
        words.append(_Word(text, ink, start + left, top, starts_line))
        starts_line, end = rng.random() < style.breaks, start + line.width * EM
        start = end + space + starts_line * rng.uniform(1.5, 6) * EM
    return words, end


def _styled(rng: Generator, text: str, style: Style) -> Shaped:
    smaller = resized_face(style.face, 1 if style.stacked else style.initials)
    faces = [smaller if place else style.face for place in range(len(text))]
    line = shaped(text, faces, False, Spacing(style.tracking), {"liga": False})
    if style.stacked:
        pitch = STACKED_PITCH + max(style.tracking, 0)
        glyphs = [
            glyph._replace(x=glyph.cluster * pitch, y=(0.7 - style.face.advance(text[glyph.cluster])) / 2)
            for glyph in line.glyphs
        ]
        return Shaped(glyphs, len(text) * pitch)
    if style.bounce:
        return Shaped([each._replace(y=rng.normal(each.y, style.bounce)) for each in line.glyphs], line.width)
    return line


def _stamp(ink: Array, word: _Word, indent: float, baseline: int) -> Box:
    x, y = max(round(indent + word.left), 0), max(baseline + word.top, 0)
    target = ink[y : y + word.ink.shape[0], x : x + word.ink.shape[1]]
    height, width = target.shape
    np.maximum(target, word.ink[:height, :width], out=target)
    # A dash alone still gets a letter's height.
    top, bottom = min(baseline - EM // 2, y), max(baseline, y + height)
    return Box(word.text, x - MARGIN, top - MARGIN, x + width + MARGIN, bottom + MARGIN)
