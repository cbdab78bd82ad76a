"""How typewriters and pens stray from what a font draws."""

from enum import StrEnum
from pathlib import Path

import numpy as np
from numpy.random import Generator

from ocrcli.arrays import Array
from ocrcli.writing.shaping import Glyph, Shaped, Typeface, resized_face

TICKS = "xXX✓✗"  # what people write in a box


class Hand(StrEnum):
    """What a font imitates. The name of a folder that holds the font says which."""

    PRINT = "print"
    TYPEWRITER = "typewriter"
    FRAKTUR = "fraktur"
    HANDWRITING = "handwriting"


#: The most that letters stray from their places, as a deviation in ems.
_STRAYING = {Hand.TYPEWRITER: 0.025, Hand.HANDWRITING: 0.03}


def hand_of(font: Path | bytes) -> Hand:
    folders = font.parts if isinstance(font, Path) else ()
    return next((hand for hand in Hand if hand in folders), Hand.PRINT)


def unsteady(rng: Generator, line: Shaped, hand: Hand) -> Shaped:
    """Marks move with their letters."""
    if hand not in _STRAYING or not line.glyphs:
        return line
    count = max(glyph.cluster for glyph in line.glyphs) + 1
    shifts = rng.normal(0, _STRAYING[hand] * rng.random(), (count, 2))
    sizes = np.ones(count)
    if hand is Hand.HANDWRITING:  # the baseline wanders too, and no two letters have one size
        shifts[:, 1] += np.cumsum(rng.normal(0, 0.012, count))
        sizes = rng.normal(1, 0.12 * rng.random(), count).clip(0.75, 1.25)
    moves = np.column_stack([shifts, sizes]).tolist()
    glyphs = [
        glyph._replace(x=glyph.x + right, y=glyph.y + up, face=resized_face(glyph.face, size))
        for glyph in line.glyphs
        for right, up, size in [moves[glyph.cluster]]
    ]
    return Shaped(glyphs, line.width)


def ticked(rng: Generator, box: Glyph, pen: Typeface, tick: str) -> Glyph:
    """The tick, roughly in the middle of the box. It may reach well beyond it."""
    glyph = pen.font.get_nominal_glyph(ord(tick))
    middle, size = _extent(box.face, box.id)
    pen = resized_face(pen, size * rng.triangular(0.6, 0.9, 1.7) / max(_extent(pen, glyph)[1], 0.1))
    x, y = middle - _extent(pen, glyph)[0] + rng.normal(0, 0.08 * size, 2)
    return Glyph(pen, glyph, box.x + x, box.y + y, box.cluster)


def _extent(face: Typeface, glyph: int) -> tuple[Array, float]:
    """The glyph's middle and its height, in ems."""
    left, top, width, height = face.font.get_glyph_extents(glyph)
    return np.array([left + width / 2, top + height / 2]) / face.em, -height / face.em
