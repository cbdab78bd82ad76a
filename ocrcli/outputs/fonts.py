"""Finds installed fonts that can show a text. Nothing is downloaded."""

import os
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path

from fontTools.ttLib import TTFont
from PIL import ImageFont

Font = ImageFont.FreeTypeFont | ImageFont.ImageFont

_FOLDERS = (
    "/usr/share/fonts",
    "/usr/local/share/fonts",
    "~/.fonts",
    "~/.local/share/fonts",
    "/System/Library/Fonts",
    "/Library/Fonts",
    "~/Library/Fonts",
    "$WINDIR/Fonts",
)
# Plain faces that cover much, tried before the rest.
_FAVOURITES = ("dejavusans.", "arial.", "notosans-regular", "notosanscjk-regular", "pingfang", "msyh.", "wqy")


def with_fonts(text: str, size: int) -> Iterator[tuple[str, Font]]:
    """The text in one piece if a font has all of it, else in pieces that each have a font."""
    paths = [_font_with(character) for character in text]
    for path in dict.fromkeys(paths):
        if path and _characters(path).issuperset(map(ord, text)):
            yield text, _sized(path, size)
            return
    for path, piece in groupby(text, _font_with):
        yield "".join(piece), _sized(path, size)


@lru_cache(maxsize=64)
def _sized(path: Path | None, size: int) -> Font:
    return ImageFont.truetype(path, size) if path else ImageFont.load_default(size)


@cache
def _font_with(character: str) -> Path | None:
    return next((path for path in _installed() if ord(character) in _characters(path)), None)


@cache
def _installed() -> list[Path]:
    def rank(path: Path) -> tuple[int, bool, bool, str]:
        name = path.name.lower()
        favourite = next(
            (i for i, start in enumerate(_FAVOURITES) if name.startswith(start)), len(_FAVOURITES)
        )
        return favourite, "sans" not in name, "regular" not in name, name

    folders = (Path(os.path.expandvars(folder)).expanduser() for folder in _FOLDERS)
    paths = (path for folder in folders for path in folder.rglob("*"))
    return sorted((path for path in paths if path.suffix.lower() in (".ttf", ".otf", ".ttc")), key=rank)


@cache
def _characters(path: Path) -> frozenset[int]:
    try:
        ImageFont.truetype(path, 13)  # fails for fonts of fixed sizes, such as colour emoji
        with TTFont(path, fontNumber=0, lazy=True) as font:
            return frozenset(font.getBestCmap() or ())
    except Exception:  # one broken font must not spoil the picture
        return frozenset()
