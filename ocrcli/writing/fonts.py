"""Finds font files."""

import os
from functools import cache
from pathlib import Path

from PIL import ImageFont

SUFFIXES = (".ttf", ".otf", ".ttc")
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


def fonts_in(place: Path) -> list[Path]:
    """`place` is a folder, or one font."""
    return sorted(
        file for file in (place, *place.rglob("*")) if file.suffix.lower() in SUFFIXES and file.is_file()
    )


def installed_fonts() -> list[Path]:
    return [file for folder in _FOLDERS for file in fonts_in(Path(os.path.expandvars(folder)).expanduser())]


@cache
def pillows_font() -> bytes:
    """Pillow's built-in font, which has Latin letters and is on every machine."""
    font = ImageFont.load_default(12)
    assert isinstance(font, ImageFont.FreeTypeFont)
    return font.font_bytes
