"""Writes single lines in any script, for a network that only reads."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator

from ocrcli.arrays import Array
from ocrcli.errors import InputError
from ocrcli.training.chance import log_uniform, one_of
from ocrcli.training.synthetic.fonts import font_files
from ocrcli.training.synthetic.prose import Prose, Text
from ocrcli.weights.description import ASCII
from ocrcli.writing.bidi import as_seen, is_right_to_left
from ocrcli.writing.fonts import pillows_font
from ocrcli.writing.scripts import (
    COMMON,
    LATIN,
    VIETNAMESE,
    clusters,
    is_vietnamese,
    script_name,
    script_of,
)
from ocrcli.writing.shaping import Spacing, Typeface, shaped, typeface

EM = 36  # pixels
KASHIDA = "\u0640"  # stretches Arabic to fill a line, and is no part of the text
_JOINING = frozenset("بتثجحخسشصضطظعغفقكمنهيپچکگی")
_UNSPACEABLE = frozenset({"Arab", "Deva", "Beng", "Guru", "Syrc", "Mong", "Nkoo"})  # their letters touch
_LOCAL_FORMS = ("und", "und", "und", "und", "bg", "sr", "mr", "ur")

Source = Path | bytes


@dataclass(frozen=True, slots=True, eq=False)
class Written:
    ink: Array  # cropped to it, at EM pixels an em
    seen: str  # decomposed, from left to right, and without the words that the alphabet lacks
    #: For each glyph from left to right, the column where it starts and its script.
    starts: list[float]
    scripts: list[str]


class Choice:
    """Fonts that can write a text. Each place gets an equal share, and so, nearly, does each folder in it."""

    def __init__(self, places: Sequence[Sequence[Source]], letters: frozenset[str]) -> None:
        self.fonts: list[Source] = []
        shares = []
        for place in places:
            able = [
                font for font in place if letters <= typeface(font).characters and typeface(font).has_outlines
            ]
            folders = [font.parent if isinstance(font, Path) else None for font in able]
            sizes = Counter(folders)
            own = np.array([sizes[folder] ** -0.6 for folder in folders])
            self.fonts += able
            shares += (own / (own.sum() or 1) * min(len(able), 12)).tolist()  # one font is not a whole share
        self._shares = np.cumsum(shares)

    def pick(self, rng: Generator) -> Typeface:
        return typeface(self.fonts[self._shares.searchsorted(rng.random() * self._shares[-1])])


class Scribe:
    def __init__(self, prose: Prose, places: Sequence[Path]) -> None:
        self._prose, self._shares = prose, np.cumsum(prose.shares)
        groups = font_files(places)
        self._fonts = [Choice(groups, text.letters) for text in prose.texts]
        for text, choice in zip(prose.texts, self._fonts, strict=True):
            if not choice.fonts:
                raise InputError(
                    f"No font has the letters of the text in {script_name(text.script)}.",
                    "Give --fonts a folder of .ttf or .otf files that have them.",
                )
        self._latin = Choice([*groups, [pillows_font()]], frozenset(ASCII))

    def line(self, rng: Generator, longest: int) -> Written:
        """Of up to about `longest` characters."""
        while True:
            index = self._shares.searchsorted(rng.random() * self._shares[-1])
            length = int(rng.uniform(1, longest) if rng.random() < 0.6 else log_uniform(rng, 1, longest))
            written = self._write(rng, self._prose.texts[index], self._fonts[index].pick(rng), length)
            if written:
                return written

    def _write(self, rng: Generator, text: Text, face: Typeface, length: int) -> Written | None:
        latin = self._latin.pick(rng)
        # Latin words often have a font of their own.
        apart = text.script != LATIN and rng.random() < 0.35
        typed: list[str] = []
        faces: list[Typeface] = []
        scripts: list[str] = []
        for word in self._prose.line(rng, text, length):
            own = clusters(word)
            fonts = [_face_for(cluster, face, latin, apart) for cluster in own]
            if all(fonts):
                vietnamese = not word.isascii() and is_vietnamese(word)
                typed += [*own, " "]
                faces += [*filter(None, fonts), face if " " in face.characters else latin]
                scripts += [VIETNAMESE if vietnamese else script_of(each[0]) for each in own] + [COMMON]
        if not typed:
            return None
        del typed[-1]
        leftward = is_right_to_left("".join(text.letters)) and rng.random() < 0.95
        seen = [
            cluster for _, cluster in as_seen(typed, leftward) if cluster == " " or self._prose.reads(cluster)
        ]
        if KASHIDA in face.characters and text.script == "Arab" and rng.random() < 0.25:
            typed = _stretched(rng, typed)
        tracking = rng.normal(0, 0.015) + rng.exponential(0.1) * (rng.random() < 0.1)
        tracking *= text.script not in _UNSPACEABLE
        spacing = Spacing(tracking, 3 * max(tracking, 0) + log_uniform(rng, 0.8, one_of(rng, (1.3, 1.3, 3))))
        features = {"liga": rng.random() < 0.7, "dlig": rng.random() < 0.15, "onum": rng.random() < 0.1}
        line = shaped(typed, faces, leftward, spacing, features, one_of(rng, _LOCAL_FORMS))
        slant = rng.normal(0.1, 0.14) * (rng.random() < 0.15)
        ink, left, _ = line.ink(EM, slant, lying=text.script in ("Hani", "Hira") and rng.random() < 0.2)
        if not ink.any():
            return None
        glyphs = sorted(line.glyphs, key=lambda glyph: glyph.x)
        return Written(
            ink,
            unicodedata.normalize("NFD", " ".join("".join(seen).split())),
            [EM * glyph.x - left for glyph in glyphs],
            [scripts[glyph.cluster] for glyph in glyphs],
        )


def _face_for(cluster: str, face: Typeface, latin: Typeface, apart: bool) -> Typeface | None:
    needed = cluster.strip("\u200c\u200d")  # joiners need no glyph
    for font in (latin, face) if apart and cluster.isascii() and cluster.isalpha() else (face, latin):
        if font.characters.issuperset(needed):
            return font
    return None


def _stretched(rng: Generator, typed: list[str]) -> list[str]:
    stretched = list(typed)
    for index, (cluster, following) in enumerate(zip(typed, typed[1:], strict=False)):  # noqa: RUF007
        if cluster in _JOINING and script_of(following[0]) == "Arab" and rng.random() < 0.15:
            stretched[index] += KASHIDA * int(rng.integers(1, 5))
    return stretched
