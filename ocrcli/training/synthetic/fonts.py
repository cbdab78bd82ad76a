"""Finds fonts that can write an alphabet, and keeps their glyphs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from io import BytesIO
from pathlib import Path

import numpy as np
from fontTools.ttLib import TTFont
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from ocrcli.arrays import Array
from ocrcli.errors import InputError
from ocrcli.training.chance import one_of
from ocrcli.writing.fonts import fonts_in, installed_fonts

EM = 48  # pixels: glyphs are drawn once, at this size
LIGHTEST = 300  # OpenType weight; hairlines vanish in small print


@dataclass(frozen=True, slots=True, eq=False)
class Glyph:
    ink: Array
    left: int  # from the pen
    top: int  # from the baseline, so mostly negative
    advance: float


class Font:
    def __init__(self, path: Path | None) -> None:
        """None is the font that comes with Pillow."""
        face = ImageFont.truetype(path, EM) if path else ImageFont.load_default(EM)
        assert isinstance(face, ImageFont.FreeTypeFont)
        self.face = face
        with TTFont(path or BytesIO(face.font_bytes), fontNumber=0, lazy=True) as tables:
            names = tables.getBestCmap()
            weight = tables["OS/2"].usWeightClass
        self.characters = frozenset(map(chr, names))
        # A symbol font puts other glyphs in the letters' places.
        honest = names.get(ord("a"), "a") == "a" or names[ord("a")].startswith(("uni", "cid", "glyph"))
        self.usable = honest and weight >= LIGHTEST
        self.capitals_only = "p" in self.characters and face.getbbox("p", anchor="ls")[3] < EM / 16


@lru_cache(maxsize=50_000)
def glyph(font: Font, character: str) -> Glyph:
    left, top, right, bottom = map(int, font.face.getbbox(character, anchor="ls"))
    ink = Image.new("L", (right - left, bottom - top))
    ImageDraw.Draw(ink).text((-left, -top), character, 255, font.face, anchor="ls")
    return Glyph(np.asarray(ink), left, top, font.face.getlength(character))


@cache
def _opened(path: Path | None, alphabet: str) -> Font | None:
    try:
        font = Font(path)
    except Exception:  # a damaged font raises many unrelated types, and the others will do
        return None
    return font if font.usable and 2 * len(font.characters.intersection(alphabet)) > len(alphabet) else None


class Fonts:
    """Each place gets an equal share. Within it, a folder of many styles does not crowd out the others."""

    def __init__(self, places: Sequence[Path], alphabet: str) -> None:
        self._alphabet = alphabet
        groups: list[Sequence[Path | None]] = [
            files if places else [None, *files] for files in font_files(places)
        ]
        self._groups = [(files, _shares(files)) for files in groups]
        for files, place in zip(groups, list(map(str, places)) or ["This machine"], strict=True):
            if not any(_opened(file, alphabet) for file in files):
                raise InputError(
                    f"{place} has no font for these characters.",
                    "Give --fonts a folder of .ttf or .otf files that have them, or use --synthetic 0.",
                )

    def pick(self, rng: Generator) -> Font:
        files, shares = one_of(rng, self._groups)
        while not (font := _opened(files[shares.searchsorted(rng.random() * shares[-1])], self._alphabet)):
            pass
        return font


def font_files(places: Sequence[Path]) -> list[list[Path]]:
    """Those in each place; with none given, this machine's as one group."""
    return [fonts_in(place) for place in places] or [installed_fonts()]


def _shares(files: Sequence[Path | None]) -> Array:
    folders = [file and file.parent for file in files]
    sizes = Counter(folders)
    return np.cumsum([sizes[folder] ** -0.5 for folder in folders])
