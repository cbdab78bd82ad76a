"""What the printers of books do in other scripts, beyond what a font does by itself."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from numpy.random import Generator

from ocrcli.training.chance import log_uniform
from ocrcli.writing.scripts import HAN_AND_KANA
from ocrcli.writing.shaping import Typeface

#: The cursive forms of older Greek type, which are to be read as the plain letters.
GREEK_FORMS = dict(zip("θκρφβ", "ϑϰϱϕϐ", strict=True))
_LEANING = {"Armn": 0.4, "Grek": 0.1}  # the share of lines that are set aslant
COLUMNS = 0.25  # the share of Chinese and Japanese lines that run downwards
_FOOTNOTE = re.compile(r"\([٠-٩۰-۹]{1,2}\)")


@dataclass(frozen=True, slots=True)
class Habits:
    """Those of one line."""

    forms: Mapping[str, str] = field(default_factory=dict)
    slant: float = 0
    stretched: float = 0.15  # the share of Arabic joins that get kashidas, in a line that has any
    note_size: float = 1  # of a footnote's mark; a smaller one is raised
    is_column: bool = False

    @classmethod
    def of(cls, rng: Generator, script: str, face: Typeface) -> "Habits":
        is_cursive = script == "Grek" and rng.random() < 0.45
        forms = {
            plain: form
            for plain, form in GREEK_FORMS.items()
            if is_cursive and form in face.characters and rng.random() < 0.7
        }
        slant = rng.uniform(0.1, 0.3) * (rng.random() < _LEANING.get(script, 0))
        is_column = script in HAN_AND_KANA and rng.random() < COLUMNS
        return cls(forms, slant, log_uniform(rng, 0.1, 0.9), min(rng.uniform(0.55, 1.1), 1), is_column)

    def lying(self, clusters: Sequence[str]) -> set[int]:
        """A column is read as a line, in which square characters lie on their side."""
        widths = (unicodedata.east_asian_width(cluster[0]) for cluster in clusters)
        return {index for index, width in enumerate(widths) if self.is_column and width in ("W", "F")}


def footnote_marks(clusters: Sequence[str]) -> list[int]:
    """The indices of Arabic digits in brackets, and of those brackets."""
    marks = _FOOTNOTE.finditer("".join(cluster[0] for cluster in clusters))
    return [index for mark in marks for index in range(*mark.span())]
