"""How typewriters and pens stray from what a font draws."""

from collections.abc import Sequence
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
    DOTS = "dots"


#: The most that letters stray from their places, as a deviation in ems.
_STRAYING = {Hand.TYPEWRITER: 0.025, Hand.HANDWRITING: 0.03}


def hand_of(font: Path | bytes) -> Hand:
    folders = font.parts if isinstance(font, Path) else ()
    return next((hand for hand in Hand if hand in folders), Hand.PRINT)


def unsteady(rng: Generator, line: Shaped, hands: Sequence[Hand]) -> Shaped:
    """`hands` has one for each cluster. Marks move with their letters."""
    if _STRAYING.keys().isdisjoint(hands):
        return line
    straying = np.array([_STRAYING.get(hand, 0) for hand in hands])[:, None]
    shifts = rng.normal(0, straying * rng.random(), (len(hands), 2))
    # By hand the baseline wanders too, and no two letters have one size or one slant.
    by_hand = np.array([hand is Hand.HANDWRITING for hand in hands])[:, None]
    shifts[:, 1:] += by_hand * np.cumsum(rng.normal(0, 0.012, by_hand.shape), axis=0)
    shapes = by_hand * rng.normal(0, rng.random() * np.array([0.12, 0.16, 0.1]), (len(hands), 3))
    moves = np.hstack([shifts, shapes.clip(-0.25, 0.25)]).tolist()
    glyphs = [
        Glyph(resized_face(face, 1 + growth), glyph, x + right, y + up, cluster, lean, tilt)
        for face, glyph, x, y, cluster, *_ in line.glyphs
        for right, up, growth, lean, tilt in [moves[cluster]]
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
