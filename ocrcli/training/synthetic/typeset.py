"""Sets rows of words as flat ink, and notes where each lies."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from ocrcli.arrays import Array
from ocrcli.geometry.canvas import resized
from ocrcli.training.synthetic.fonts import EM, Font, Glyph, glyph

MARGIN = 0.07 * EM  # between a label and its ink
BORDER = EM // 2
TRIES = 4  # words that may fail to fit before a row ends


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
    font: Font
    tracking: float  # all in ems
    space: float
    leading: float
    centred: bool
    breaks: float = 0  # how often a wide gap follows a word, as between a form's fields
    rules: float = 0  # how often a line is underlined
    initials: float = 1  # the size of a word's other letters, beside its first
    bounce: float = 0  # how far letters stray from the baseline
    stacked: bool = False  # letters lie on their backs, and so stand upright when the line runs downwards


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
        for text, glyphs, starts_line in words:
            if starts_line:
                lines.append([])
            lines[-1].append(_stamp(ink, text, glyphs, indent, baseline))
        for line in lines[first:]:
            if rng.random() < style.rules:
                y, beyond = baseline + int(rng.integers(2, 14)), rng.exponential(EM, 2)
                ends = (round(line[0].left - beyond[0]), y), (round(line[-1].right + beyond[1]), y)
                cv2.line(ink, *ends, (255,), int(rng.integers(2, 5)))
    return Block(ink, lines)


def spanning(words: list[Box]) -> Box:
    top, bottom = min(word.top for word in words), max(word.bottom for word in words)
    return Box(" ".join(word.text for word in words), words[0].left, top, words[-1].right, bottom)


_Placed = list[tuple[Glyph, float]]


def _fill(
    rng: Generator, next_word: Callable[[], str], style: Style, limit: float
) -> tuple[list[tuple[str, _Placed, bool]], float]:
    words: list[tuple[str, _Placed, bool]] = []
    start = end = 0.0
    failures, starts_line = 0, True
    space = (max(glyph(style.font, " ").advance / EM, 0.24) * style.space + 2 * max(style.tracking, 0)) * EM
    while failures < TRIES:
        text = next_word()
        glyphs = [_styled(rng, glyph(style.font, each), style, at) for at, each in enumerate(text)]
        pens = start + np.cumsum([0, *(each.advance + style.tracking * EM for each in glyphs)])
        if not text or pens[-1] > limit or not all(each.ink.size for each in glyphs):
            failures += 1
            continue
        words.append((text, list(zip(glyphs, pens.tolist(), strict=False)), starts_line))
        starts_line, end = rng.random() < style.breaks, pens[-1]
        start = end + space + starts_line * rng.uniform(1.5, 6) * EM
    return words, end


def _styled(rng: Generator, plain: Glyph, style: Style, place: int) -> Glyph:
    if not plain.ink.size:
        return plain
    if style.stacked:
        height, width = plain.ink.shape
        return Glyph(np.rot90(plain.ink), 0, -EM // 3 - width // 2, height + EM / 6)
    if place and (scale := style.initials) != 1:
        ink = resized(plain.ink, *(math.ceil(side * scale) for side in plain.ink.shape[::-1]))
        plain = Glyph(ink, round(plain.left * scale), round(plain.top * scale), plain.advance * scale)
    return replace(plain, top=plain.top + round(rng.normal(0, style.bounce * EM))) if style.bounce else plain


def _stamp(ink: Array, text: str, glyphs: _Placed, indent: float, baseline: int) -> Box:
    top, bottom = baseline - EM // 2, baseline  # a dash alone still gets a letter's height
    for each, pen in glyphs:
        x, y = max(round(indent + pen) + each.left, 0), max(baseline + each.top, 0)
        target = ink[y : y + each.ink.shape[0], x : x + each.ink.shape[1]]
        np.maximum(target, each.ink[: target.shape[0], : target.shape[1]], out=target)
        top, bottom = min(top, y), max(bottom, y + target.shape[0])
    left = indent + glyphs[0][1] + glyphs[0][0].left
    return Box(text, left - MARGIN, top - MARGIN, x + target.shape[1] + MARGIN, bottom + MARGIN)
