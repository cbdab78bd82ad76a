"""Draws a line of text in any script, with HarfBuzz."""

import copy
from collections.abc import Container, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
import uharfbuzz as hb

from ocrcli.arrays import Array
from ocrcli.writing.bidi import levels, reordered
from ocrcli.writing.scripts import COMMON, script_of

ASCENT = 0.88  # of Han characters, in ems


class Typeface:
    """A font file's first face. One that is damaged has no characters."""

    def __init__(self, source: Path | bytes) -> None:
        face = hb.Face(b"")
        with suppress(hb.HarfBuzzError):  # it can't be opened
            face = hb.Face(source if isinstance(source, bytes) else hb.Blob.from_file_path(source))
        self.font, self.em = hb.Font(face), face.upem
        self.characters = frozenset(map(chr, face.unicodes))
        self._has_outlines = not {"glyf", "CFF ", "CFF2"}.isdisjoint(face.table_tags)

    @cached_property
    def draws_text(self) -> bool:
        """An emoji font has no outlines, and a symbol font puts other glyphs in the letters' places."""
        name = self.font.get_glyph_name(self._glyph("a")) if "a" in self.characters else None
        return self._has_outlines and (name in (None, "a") or str(name).startswith(("uni", "cid", "glyph")))

    @cached_property
    def has_capitals_only(self) -> bool:
        """Its p does not reach below the baseline, so its small letters are capitals too."""
        if "p" not in self.characters:
            return False
        _, top, _, height = self.font.get_glyph_extents(self._glyph("p"))
        return bool(top + height > -self.em / 16)

    @property
    def weight(self) -> float:
        return float(self.font.get_style_value(hb.StyleTag.WEIGHT))

    def advance(self, character: str) -> float:
        """In ems."""
        return float(self.font.get_glyph_h_advance(self._glyph(character)) / self.em)

    def has_ink(self, character: str) -> bool:
        extents = self.font.get_glyph_extents(self._glyph(character))
        return bool(extents and extents.width)

    def _glyph(self, character: str) -> int:
        return int(self.font.get_nominal_glyph(ord(character)) or 0)


typeface = cache(Typeface)


def resized_face(face: Typeface, size: float) -> Typeface:
    """The same font, drawn at `size` times the em of its line."""
    if size == 1:
        return face
    resized = copy.copy(face)
    resized.em = face.em / size
    return resized


class Glyph(NamedTuple):
    """Lengths are in ems, from the start of the baseline, with y upwards."""

    face: Typeface
    id: int
    x: float
    y: float
    cluster: int  # the index of the cluster that it shows
    lean: float = 0  # its own slant, beside the line's
    tilt: float = 0  # the slope of its level strokes


@dataclass(frozen=True, slots=True)
class Spacing:
    letters: float = 0  # ems added to each
    words: float = 1  # the width of a space, over the font's own


@dataclass(frozen=True, slots=True)
class Shaped:
    glyphs: list[Glyph]  # from left to right
    width: float

    def ink(self, size: float, slant: float = 0, *, lying: Container[int] = ()) -> tuple[Array, int, int]:
        """Draws it at `size` pixels an em. Returns the ink, and its left and top from the baseline's start.

        The clusters in `lying` are turned as in a column that is read like a line.
        """
        raster = hb.RasterDraw()
        for face, glyph, x, y, cluster, lean, tilt in self.glyphs:
            scale = size / face.em
            shears = -tilt * scale, (slant + lean) * scale
            raster.transform = (scale, *shears, -scale, size * (x + slant * y), -size * y)
            if cluster in lying:
                raster.transform = (0, -scale, -scale, 0, size * (x + ASCENT), -size * y)
            raster.draw_glyph(face.font, glyph)
        image = raster.render()
        left, top, width, height, stride = image.extents
        rows = np.frombuffer(image.buffer, np.uint8).reshape(height, stride)
        return rows[:, :width], left, top


def shaped(
    typed: Sequence[str],
    faces: Sequence[Typeface],
    leftward: bool,
    spacing: Spacing = Spacing(),
    features: Mapping[str, bool] | None = None,
    language: str = "und",
) -> Shaped:
    """`typed` are clusters, each with its face. `leftward` is the paragraph's direction."""
    depths, scripts = levels(typed, leftward), _run_scripts(typed)
    glyphs, pen = [], 0.0
    runs = groupby(reordered(depths), lambda index: (faces[index], scripts[index], depths[index]))
    for (face, script, depth), run in runs:
        indices = sorted(run)
        owners = [index for index in indices for _ in typed[index]]
        buffer = hb.Buffer()
        buffer.add_codepoints([ord(character) for index in indices for character in typed[index]])
        buffer.direction, buffer.script, buffer.language = "rtl" if depth % 2 else "ltr", script, language
        hb.shape(face.font, buffer, features and dict(features))
        for info, place in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
            owner, (x, y, advance, _) = owners[info.cluster], place.position
            glyphs.append(Glyph(face, info.codepoint, pen + x / face.em, y / face.em, owner))
            pen += advance / face.em * (spacing.words if typed[owner] == " " else 1)
            pen += spacing.letters * (advance > 0)  # marks take no room, and get none
    return Shaped(glyphs, pen)


def _run_scripts(typed: Sequence[str]) -> list[str]:
    """Spaces and punctuation are shaped with the letters before them."""
    scripts, last = [], COMMON
    for cluster in typed:
        script = script_of(cluster[0])
        last = last if script == COMMON else script
        scripts.append(last)
    return scripts
