"""Sets a label in the installed fonts that can show it. Nothing is downloaded."""

from functools import cache, lru_cache
from pathlib import Path

from ocrcli.writing.bidi import is_right_to_left
from ocrcli.writing.fonts import installed_fonts, pillows_font
from ocrcli.writing.scripts import clusters
from ocrcli.writing.shaping import Shaped, Typeface, shaped, typeface

# Plain faces that cover much, tried before the rest.
_FAVOURITES = ("dejavusans.", "arial.", "notosans-regular", "notosanscjk-regular", "pingfang", "msyh.", "wqy")


@lru_cache(maxsize=1024)
def set_in_type(text: str) -> Shaped:
    """Shapes the text in one font if one has all its characters, and otherwise in several."""
    typed = clusters(text)
    faces = list(map(_face_with, typed))
    whole = next((face for face in dict.fromkeys(faces) if face.characters.issuperset(text)), None)
    return shaped(typed, [whole or face for face in faces], is_right_to_left(text))


@cache
def _face_with(cluster: str) -> Typeface:
    needed = cluster.strip("\u200c\u200d")  # joiners need no glyph
    faces = (face for face in map(typeface, _ranked()) if face.draws_text)
    return next((face for face in faces if face.characters.issuperset(needed)), typeface(pillows_font()))


@cache
def _ranked() -> list[Path]:
    def rank(path: Path) -> tuple[int, bool, bool, str]:
        name = path.name.lower()
        matches = (place for place, start in enumerate(_FAVOURITES) if name.startswith(start))
        return next(matches, len(_FAVOURITES)), "sans" not in name, "regular" not in name, name

    return sorted(installed_fonts(), key=rank)
