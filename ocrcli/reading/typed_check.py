"""Tells which of a PDF's own words are what its picture shows, by reading samples of each font."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher

from ocrcli.arrays import Pixels
from ocrcli.geometry.band import Band
from ocrcli.geometry.polygons import extent
from ocrcli.inputs.page import TypedWord
from ocrcli.plugin import Reading, ScriptFinder, Stretch
from ocrcli.writing.bidi import as_seen, has_right_to_left, is_right_to_left
from ocrcli.writing.scripts import COMMON, HAN_AND_KANA, LATIN, VIETNAMESE, clusters, main_script
from ocrcli.writing.syllables import has_syllabic_script, is_misordered

LEGIBLE_PIXELS = 7  # a lower word can't be checked against the picture
SAMPLES = 5  # words of a font that are read, if the first does not match its typed text
SAMPLE_CHARACTERS = 6  # words of about this length make the best samples
MATCH_RATIO = 0.7  # the similarity from which a reading confirms the typed text
SURE_READING = 0.85  # a different reading with a higher score contradicts the typed text
SURE_SCRIPT = 0.85  # the same for a different script
SHAPED_SAMPLES = 24  # words of a font whose letters change their shapes or places
SURE_LETTER = 0.9
MAX_CONTRADICTED = 0.2  # of those samples, since the reader errs too
MOVED_WEIGHT = 2  # extra contradictions counted for a word whose letters are only out of order
MAX_MISORDERED = 0.02  # of a font's words, since a grammar may show a vowel sign alone
_DOTS = str.maketrans("·-", "..")
_LIKE_ASCII = "؛؟׳״।॥"
_ARABIC_VARIANTS = str.maketrans("یىےکہھە", "يييكههه")  # within a word, they look alike


def confirmed(checker: ScriptFinder, pixels: Pixels, words: Sequence[TypedWord]) -> list[TypedWord]:
    by_font = defaultdict[int, list[TypedWord]](list)
    for word in words:
        by_font[word.font].append(word)
    false = {font for font, own in by_font.items() if _is_badly_shaped(checker, pixels, own)}
    words = [word for word in words if word.font not in false and _is_text(word.text)]
    false = _false_fonts(checker, pixels, words)
    words = [word for word in words if word.font not in false]
    guesses = [word for word in words if word.guessed]
    readings = zip(guesses, _examined(checker, pixels, guesses), strict=True)
    wrong = {word for word, (reading, _) in readings if not _has_guesses(word, reading)}
    return [word for word in words if not word.guessed or word not in wrong]


def _is_text(text: str) -> bool:
    """A glyph with no Unicode may come as a control character or a private one."""
    return "\ufffd" not in text and {"Cc", "Co", "Cn"}.isdisjoint(map(unicodedata.category, text))


def _has_guesses(word: TypedWord, reading: Reading) -> bool:
    # The reader sets raised digits on the line, and takes a raised dot for a full stop or a hyphen.
    read, typed, guessed = (
        unicodedata.normalize("NFKC", text).translate(_DOTS)
        for text in (reading.text, word.text, word.guessed)
    )
    return all(read.count(character) == typed.count(character) for character in guessed)


def _examined(
    checker: ScriptFinder, pixels: Pixels, words: Sequence[TypedWord]
) -> Sequence[tuple[Reading, Sequence[Stretch]]]:
    bands = [Band.within(word.polygon) for word in words]
    return checker.examine(pixels, bands) if bands else []


def _is_legible(word: TypedWord) -> bool:
    return len(word.text) > 1 and extent(word.polygon)[1] >= LEGIBLE_PIXELS


def _as_read(text: str) -> str:
    """From left to right, as a recogniser gives it."""
    return "".join(cluster for _, cluster in as_seen(clusters(text), is_right_to_left(text)))


def _false_fonts(checker: ScriptFinder, pixels: Pixels, words: Sequence[TypedWord]) -> set[int]:
    """The fonts whose typed words don't match what the picture shows."""
    by_font = defaultdict(list)
    for word in filter(_is_legible, words):
        by_font[word.font].append(word)
    samples = {
        font: sorted(own, key=lambda word: abs(len(word.text) - SAMPLE_CHARACTERS))[:SAMPLES]
        for font, own in by_font.items()
    }

    def votes(some: Sequence[TypedWord]) -> list[int]:
        found = _examined(checker, pixels, some)
        return [_vote(checker, word.text, *each) for word, each in zip(some, found, strict=True)]

    first = votes([own[0] for own in samples.values()])
    doubted = [font for font, vote in zip(samples, first, strict=True) if vote <= 0]
    return {font for font in doubted if sum(votes(samples[font])) < 0}


def _vote(checker: ScriptFinder, text: str, reading: Reading, stretches: Sequence[Stretch]) -> int:
    """1 if the picture shows this text, -1 if it surely shows another, and else 0."""
    typed = main_script(text)
    seen = max(stretches, key=lambda each: each.stop - each.start, default=None)
    readable = checker.scripts | {LATIN, VIETNAMESE}
    if seen and seen.script not in readable:  # then only the script can be compared
        same = (
            seen.script == typed
            or {seen.script, typed} <= HAN_AND_KANA
            or typed not in checker.named | {COMMON}
        )
        return 1 if same else -int(seen.score > SURE_SCRIPT)
    a, b = (unicodedata.normalize("NFKC", each).casefold() for each in (_as_read(text), reading.text))
    return 1 if SequenceMatcher(None, a, b).ratio() >= MATCH_RATIO else -int(reading.score > SURE_READING)


def _is_badly_shaped(checker: ScriptFinder, pixels: Pixels, words: Sequence[TypedWord]) -> bool:
    """Whether a font's ligatures or reordered signs have the wrong text. Its other letters are then right."""
    shaped = [word for word in words if has_right_to_left(word.text) or has_syllabic_script(word.text)]
    if sum(is_misordered(word.text) for word in shaped) > MAX_MISORDERED * len(shaped):
        return True
    legible = {word.text: word for word in shaped if _is_legible(word)}
    readable = [word for text, word in legible.items() if main_script(text) in checker.scripts]

    samples = _varied(readable)
    sure = [
        (_letters(_as_read(word.text)), _letters(reading.text))
        for word, (reading, _) in zip(samples, _examined(checker, pixels, samples), strict=True)
        if min(reading.ink_scores, default=0) > SURE_LETTER
    ]
    wrong = [(typed, read) for typed, read in sure if typed != read]
    # The reader sometimes mistakes a letter, but it hardly ever moves one or takes a sign for one.
    unseen = (each for typed, read in wrong for each in typed[1:-1] if each not in read)
    if any(unicodedata.category(each)[0] in "PS" for each in unseen):
        return True
    moved = sum(sorted(typed) == sorted(read) for typed, read in wrong)
    return len(wrong) + MOVED_WEIGHT * moved > max(1, MAX_CONTRADICTED * len(samples))


def _varied(words: Sequence[TypedWord]) -> list[TypedWord]:
    """Samples that hold as many different characters as they can, since only a few may be wrong."""
    rest = {word.text: word for word in words}
    seen, samples = set[str](), list[TypedWord]()
    while rest and len(samples) < SHAPED_SAMPLES:
        text = max(rest, key=lambda text: (len(set(text) - seen), -abs(len(text) - SAMPLE_CHARACTERS)))
        seen.update(text)
        samples.append(rest.pop(text))
    return samples


def _letters(text: str) -> str:
    """Drops what the reader is weak at: ASCII, digits, and the vowel points of Arabic and Hebrew."""
    return "".join(
        character
        for character in unicodedata.normalize("NFKD", text).translate(_ARABIC_VARIANTS)
        if (has_right_to_left(character) or has_syllabic_script(character))
        and unicodedata.category(character) not in ("Nd", "Lm", "Cf", "Pd")
        and character not in _LIKE_ASCII
    )
