"""Writes single lines in any script, for a network that only reads."""

import string
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.random import Generator

from ocrcli.arrays import Array
from ocrcli.errors import InputError
from ocrcli.training.chance import log_uniform, one_of
from ocrcli.training.synthetic.fields import fields, ruled
from ocrcli.training.synthetic.fonts import Fonts, font_places
from ocrcli.training.synthetic.habits import GREEK_FORMS, Habits, footnote_marks
from ocrcli.training.synthetic.hands import TICKS, Hand, hand_of, ticked, unsteady
from ocrcli.training.synthetic.prose import BOXES, Prose, Text
from ocrcli.weights.description import ASCII
from ocrcli.writing.bidi import as_seen, is_right_to_left
from ocrcli.writing.scripts import (
    COMMON,
    LATIN,
    VIETNAMESE,
    clusters,
    is_vietnamese,
    script_name,
    script_of,
)
from ocrcli.writing.shaping import Glyph, Shaped, Spacing, Typeface, resized_face, shaped, typeface

EM = 36  # pixels
KASHIDA = "\u0640"  # stretches Arabic to fill a line, and is no part of the text
_JOINING = frozenset("بتثجحخسشصضطظعغفقكمنهيپچکگی")
_UNSPACEABLE = frozenset({"Arab", "Deva", "Beng", "Guru", "Syrc", "Mong", "Nkoo"})  # their letters touch
_ASCII = frozenset(ASCII)
#: The least and the most width of a space, over the font's own. A typewriter's is as wide as its letters.
_SPACES = {Hand.HANDWRITING: (1, 3.5), Hand.TYPEWRITER: (1, 1.25), Hand.DOTS: (1, 1.25)}
_LOCAL_FORMS = ("und", "und", "und", "und", "bg", "sr", "mr", "ur")
BOXED = 0.05  # the share of short lines that have a box for each character
SPACED_OUT = 0.08  # the share of lines in capitals whose letters stand wide apart
CODE_TRIES = 7  # fonts among which code looks for a typewriter's
FILLED_IN = 0.09  # the share of printed lines that are a form's, filled in by hand
NOTE_RISE = 0.4  # ems
LONG_S = "ſ"
#: Typesetters mostly make these of a smaller plain character. Each has that, and its rise in ems.
_SHIFTED = {each: (unicodedata.normalize("NFKC", each), 0.36) for each in "⁰¹²³⁴⁵⁶⁷⁸⁹"} | {
    each: (unicodedata.normalize("NFKC", each), -0.14) for each in "₀₁₂₃₄₅₆₇₈₉"
}
#: Characters that are sometimes drawn as another, and are still to be read as themselves.
_OTHER_FORMS = {"☑": "☒☐☐☐☐", "☐": "□□❑"}
UNLABELLED_FORMS = KASHIDA + LONG_S + TICKS + "".join((_OTHER_FORMS | GREEK_FORMS).values())


@dataclass(frozen=True, slots=True, eq=False)
class Written:
    ink: Array  # cropped to it, at EM pixels an em
    seen: str  # decomposed, from left to right, and without the words that the alphabet lacks
    #: For each glyph from left to right, the column where it starts and its script.
    starts: list[float]
    scripts: list[str]
    hand: Hand
    walls: list[float]  # the columns between a form's boxes, if each character has one
    is_code: bool = False
    is_form: bool = False  # printed labels with written values


class Scribe:
    def __init__(self, prose: Prose, places: Sequence[Path], required: int | None = None) -> None:
        """Fonts must be able to write the first `required` texts, by default all. Others may be left out."""
        self._prose = prose
        self._places = font_places(places)
        self._pens = Fonts(
            [[font for font in place if hand_of(font) is Hand.HANDWRITING] for place in self._places],
            lambda face: set(string.ascii_letters + string.digits) <= face.characters,
        )
        self._choices: dict[frozenset[str], Fonts] = {}
        has_fonts = [bool(self._fonts_with(text.letters).sources) for text in prose.texts]
        if not (all(has_fonts[:required]) and any(has_fonts)):
            script = prose.texts[has_fonts.index(False)].script
            raise InputError(
                f"No font has the letters of the text in {script_name(script)}.",
                "Give --fonts a folder of .ttf or .otf files that have them.",
            )
        self._shares = np.cumsum(np.multiply(prose.shares, has_fonts))

    def line(self, rng: Generator, longest: int) -> Written:
        """Of up to about `longest` characters."""
        while True:
            index = self._shares.searchsorted(rng.random() * self._shares[-1])
            length = int(rng.uniform(1, longest) if rng.random() < 0.6 else log_uniform(rng, 1, longest))
            if written := self._write(rng, self._prose.texts[index], length):
                return written

    def _fonts_with(self, characters: frozenset[str]) -> Fonts:
        if characters not in self._choices:
            self._choices[characters] = Fonts(self._places, lambda face: characters <= face.characters)
        return self._choices[characters]

    def _face_for(self, rng: Generator, cluster: str, *preferred: Typeface) -> Typeface | None:
        """The first that has the cluster, or else any that has it."""
        needed = frozenset(cluster.strip("\u200c\u200d"))  # joiners need no glyph
        if face := next((face for face in preferred if needed <= face.characters), None):
            return face
        others = self._fonts_with(needed) if len(needed) == 1 else None
        return typeface(others.pick(rng)) if others and others.sources else None

    def _write(self, rng: Generator, text: Text, length: int) -> Written | None:
        sources = [self._fonts_with(text.letters).pick(rng) for _ in range(CODE_TRIES if text.is_code else 1)]
        source = max(
            sources, key=lambda each: (hand_of(each) is Hand.TYPEWRITER, hand_of(each) is Hand.PRINT)
        )
        face, hand = typeface(source), hand_of(source)
        latin = typeface(self._fonts_with(_ASCII).pick(rng))
        # Latin words often have a font of their own.
        apart = text.script != LATIN and rng.random() < 0.35
        has_long_s = LONG_S in face.characters and rng.random() < (0.85 if hand is Hand.FRAKTUR else 0.005)
        is_read = text.script != LATIN and self._prose.reads("".join(text.letters))
        habits = Habits.of(rng, text.script, face) if is_read else Habits()
        meant: list[str] = []
        typed: list[str] = []
        faces: list[Typeface] = []
        scripts: list[str] = []
        written_in: list[bool] = []
        words = self._prose.line(rng, text, length)
        entries, pen = [(word, False) for word in words], face
        is_form = bool(words and self._pens.sources) and text.script == LATIN and hand is Hand.PRINT
        if is_form := is_form and not text.is_code and rng.random() < FILLED_IN:
            entries = fields(rng, words[: max(length // 11, 1)])
            pen = resized_face(typeface(self._pens.pick(rng)), rng.uniform(1.1, 2.4))
        for word, by_hand in entries:
            own_face = pen if by_hand else face
            own = clusters(word.upper() if own_face.has_capitals_only else word)
            forms = [habits.forms.get(form, form) for form in _forms_of(rng, own, has_long_s)]
            fonts = [
                self._face_for(
                    rng, form, *[latin] * (apart and form.isascii() and form.isalpha()), own_face, latin
                )
                for form in forms
            ]
            if all(fonts):
                vietnamese = not word.isascii() and is_vietnamese(word)
                meant += [*own, " "]
                typed += [*forms, " "]
                space = resized_face(
                    face if " " in face.characters else latin, 1 + by_hand * rng.uniform(1, 5)
                )
                faces += [*filter(None, fonts), space]
                written_in += [by_hand] * (len(own) + 1)
                scripts += [VIETNAMESE if vietnamese else script_of(each[0]) for each in own] + [COMMON]
        if not typed:
            return None
        del meant[-1], typed[-1], faces[-1]
        leftward = is_right_to_left("".join(text.letters)) and rng.random() < 0.95
        seen = [
            cluster for _, cluster in as_seen(meant, leftward) if cluster == " " or self._prose.reads(cluster)
        ]
        if KASHIDA in face.characters and text.script == "Arab" and rng.random() < 0.25:
            typed = _stretched(rng, typed, habits.stretched)
        tracking = rng.normal(0, 0.015) + rng.exponential(0.1) * (rng.random() < 0.1)
        tracking += rng.uniform(0.1, 0.5) * ("".join(meant).isupper() and rng.random() < SPACED_OUT)
        is_boxed = rng.random() < BOXED and len(typed) < 16 and text.script == LATIN and not is_form
        tracking = rng.uniform(0.4, 1) if is_boxed else tracking * (text.script not in _UNSPACEABLE)
        spaces = _SPACES.get(hand, (0.8, one_of(rng, (1.3, 1.3, 3))))
        spacing = Spacing(tracking, 3 * max(tracking, 0) + log_uniform(rng, *spaces))
        features = {"liga": rng.random() < 0.7, "dlig": rng.random() < 0.15, "onum": rng.random() < 0.1}
        features |= {"tnum": rng.random() < 0.4, "zero": rng.random() < 0.15, "vert": habits.is_column}
        sizes, rises = _sizes_and_rises(rng, meant, typed)
        for index in footnote_marks(meant) if habits.note_size < 1 else ():
            sizes[index], rises[index] = habits.note_size, NOTE_RISE
        faces = list(map(resized_face, faces, sizes))
        line = shaped(typed, faces, leftward, spacing, features, one_of(rng, _LOCAL_FORMS))
        line = Shaped([each._replace(y=each.y + rises[each.cluster]) for each in line.glyphs], line.width)
        for box in [
            glyph for glyph in line.glyphs if (meant[glyph.cluster], typed[glyph.cluster]) == ("☑", "☐")
        ]:
            pens = [typeface(self._pens.pick(rng))] if self._pens.sources and rng.random() < 0.7 else []
            if not (ticker := self._face_for(rng, tick := one_of(rng, TICKS), *pens)):
                return None
            line.glyphs.append(ticked(rng, box, ticker, tick))
        if not text.is_code:
            line = unsteady(rng, line, [Hand.HANDWRITING if each else hand for each in written_in])
        if is_form and rng.random() < 0.8:
            line = ruled(rng, line, written_in, face)
        slant = rng.normal(0.1, 0.14) * (rng.random() < 0.15) or habits.slant
        slant = rng.normal(0.08, 0.22) if hand is Hand.HANDWRITING else slant
        is_turned = not is_read and text.script in ("Hani", "Hira") and rng.random() < 0.2
        lying = range(len(typed) * is_turned) or habits.lying(typed)
        ink, left, _ = line.ink(EM, slant, lying=lying)
        if not ink.any():
            return None
        glyphs = sorted(line.glyphs, key=lambda glyph: glyph.x)
        return Written(
            ink,
            unicodedata.normalize("NFD", " ".join("".join(seen).split())),
            [EM * glyph.x - left for glyph in glyphs],
            [scripts[glyph.cluster] for glyph in glyphs],
            Hand.HANDWRITING if is_form else hand,
            [EM * (x - tracking / 2) - left for x in (*_pens(glyphs), line.width)] * is_boxed,
            text.is_code,
            is_form,
        )


def _pens(glyphs: Sequence[Glyph]) -> list[float]:
    """Where each cluster starts."""
    return list({glyph.cluster: glyph.x for glyph in reversed(glyphs)}.values())


def _forms_of(rng: Generator, word: list[str], has_long_s: bool) -> list[str]:
    """The clusters as they are drawn. A long s never ends a word."""
    forms = [one_of(rng, each + _OTHER_FORMS[each]) if each in _OTHER_FORMS else each for each in word]
    if rng.random() < 0.7:
        forms = [_SHIFTED[each][0] if each in _SHIFTED else each for each in forms]
    if has_long_s:
        forms[:-1] = [LONG_S if each == "s" and after.isalpha() else each for each, after in pairwise(forms)]
    return forms


def _sizes_and_rises(rng: Generator, meant: list[str], typed: list[str]) -> tuple[list[float], list[float]]:
    """For each cluster. Raised and lowered digits are small, and a form's boxes may be large."""
    small, box, shift = rng.uniform(0.55, 0.75), rng.triangular(0.85, 1, 2), rng.uniform(0.85, 1.2)
    sizes, rises = [1.0] * len(meant), [0.0] * len(meant)
    for index, (cluster, form) in enumerate(zip(meant, typed, strict=True)):
        if cluster in BOXES:
            sizes[index], rises[index] = box, 0.3 * (1 - box) * shift
        elif cluster in _SHIFTED and form != cluster:
            sizes[index], rises[index] = small, shift * _SHIFTED[cluster][1]
    return sizes, rises


def _stretched(rng: Generator, typed: list[str], share: float) -> list[str]:
    stretched = list(typed)
    for index, (cluster, following) in enumerate(pairwise(typed)):
        if cluster in _JOINING and script_of(following[0]) == "Arab" and rng.random() < share:
            stretched[index] += KASHIDA * int(rng.integers(1, 5))
    return stretched
