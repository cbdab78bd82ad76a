"""The operators that lay invisible words over the printed ones."""

import math
from collections.abc import Iterable

import numpy as np

from ocrcli.geometry.polygons import corners
from ocrcli.outputs.pdf.font import ADVANCE, DESCENT, InvisibleFont
from ocrcli.outputs.writer import plain
from ocrcli.results import Word
from ocrcli.writing.bidi import as_seen, is_right_to_left
from ocrcli.writing.scripts import clusters


def invisible(words: Iterable[str]) -> bytes:
    """A text object that holds the `placed` words."""
    return "\n".join(["BT 3 Tr", *words, "ET"]).encode()


def placed(font: InvisibleFont, word: Word, vertical: bool) -> str:
    """Operators that lay the word over its polygon, level, since extractors break up slanted words."""
    top_left, top_right, bottom_right, bottom_left = np.roll(corners(word.polygon), -vertical, axis=0)
    start, end = (top_left + bottom_left) / 2, (top_right + bottom_right) / 2
    size = max((math.dist(top_left, bottom_left) + math.dist(top_right, bottom_right)) / 2, 0.01)
    angle = round(math.atan2(*(end - start)[::-1]) / (math.pi / 2)) * math.pi / 2
    cos, sin = round(math.cos(angle)), round(math.sin(angle))
    length = max(float((end - start) @ (cos, sin)), 0.01)
    to_middle = length / 2, size * (0.5 - DESCENT / 1000)
    x, y = (start + end) / 2 - np.array([[cos, -sin], [sin, cos]]) @ to_middle
    text = plain(word.text)
    # A PDF holds glyphs from left to right. Extractors reverse them one by one, marks too, and mirror none.
    typed, leftward = clusters(text), is_right_to_left(text)
    shown = "".join(typed[index][:: -1 if leftward else 1] for index, _ in as_seen(typed, leftward))
    stretch = 100 * length / (len(text) * size * ADVANCE / 1000)
    glyphs = f"{stretch:.2f} Tz {font.encode(shown)} Tj"
    space = f"{min(stretch, 20):.2f} Tz {font.encode(' ')} Tj"
    return f"{font.key} {size:.2f} Tf {cos} {sin} {-sin} {cos} {x:.2f} {y:.2f} Tm {glyphs} {space}"
