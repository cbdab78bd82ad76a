"""Chooses among the fonts that can write a text."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.random import Generator

from ocrcli.errors import InputError
from ocrcli.writing.fonts import fonts_in, installed_fonts, pillows_font
from ocrcli.writing.shaping import Typeface, typeface

LIGHTEST = 300  # OpenType weight; hairlines vanish on a busy background
FULL_SHARE = 12  # fonts that a place needs, to be drawn from as often as any other

Source = Path | bytes
Places = Sequence[Sequence[Source]]


class Fonts:
    """Each place gets an equal share. Within it, a folder of many styles does not crowd out the others."""

    def __init__(self, places: Places, suits: Callable[[Typeface], bool]) -> None:
        self.sources: list[Source] = []
        shares = []
        for place in places:
            able = [font for font in place if suits(typeface(font)) and typeface(font).draws_text]
            folders = [font.parent if isinstance(font, Path) else None for font in able]
            sizes = Counter(folders)
            own = np.array([sizes[folder] ** -0.6 for folder in folders])
            self.sources += able
            shares += (own / (own.sum() or 1) * min(len(able), FULL_SHARE)).tolist()
        self._shares = np.cumsum(shares)

    def pick(self, rng: Generator) -> Source:
        source: Source = self.sources[self._shares.searchsorted(rng.random() * self._shares[-1])]
        return source


def font_places(folders: Sequence[Path]) -> list[Sequence[Source]]:
    """The fonts of each folder, or with none given this machine's. Pillow's own font is a last place."""
    return [*([fonts_in(folder) for folder in folders] or [installed_fonts()]), [pillows_font()]]


def fonts_for(folders: Sequence[Path], alphabet: str) -> Fonts:
    """Those that have most of the alphabet. A folder of digits alone still serves for single lines."""

    def suits(face: Typeface) -> bool:
        return 2 * len(face.characters.intersection(alphabet)) > len(alphabet) and face.weight >= LIGHTEST

    places = font_places(folders)
    useless = [
        folder
        for folder, place in zip(folders, places, strict=False)
        if not any(typeface(font).characters.intersection(alphabet.strip()) for font in place)
    ]
    if useless or not Fonts(places[: len(folders) or None], suits).sources:
        raise InputError(
            f"{(*useless, *folders, 'This machine')[0]} has no font for these characters.",
            "Give --fonts a folder of .ttf or .otf files that have them, or use --synthetic 0.",
        )
    return Fonts(places, suits)
