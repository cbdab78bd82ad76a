"""Takes a PDF's own words where its picture bears them out, and reads only the rest of the page."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import groupby

import cv2
import numpy as np
import shapely

from ocrcli.arrays import Pixels
from ocrcli.geometry.band import Band
from ocrcli.geometry.polygons import as_polygon, bounds, extent, shape
from ocrcli.inputs.page import PdfPage, TypedWord
from ocrcli.pipeline.framing import Run
from ocrcli.plugin import Reading, ScriptFinder, Stretch
from ocrcli.results import Region, Word
from ocrcli.writing.bidi import as_seen, is_right_to_left
from ocrcli.writing.scripts import COMMON, LATIN, VIETNAMESE, clusters, main_script

CONTRAST = 16  # grey levels that a word must show
LEGIBLE = 7  # pixels of height, below which the picture can't tell
SAMPLES = 5  # words of a font, if its first does not read as it is typed
LONGEST = 12  # characters of a sample, at best
ALIKE = 0.7
SURE = 0.85
_HAN = {"Hani", "Hira", "Kana"}


def with_typed_text(read: Run, checker: ScriptFinder, page: PdfPage, pixels: Pixels) -> list[Region]:
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    shown = [word for word in page.words if not word.invisible and _shows(word, grey)]
    sound = [word for word in shown if not word.under_picture and _is_text(word.text)]
    false = _false_fonts(checker, pixels, sound)
    sound = [word for word in sound if word.font not in false]
    typed = [_region(list(words)) for words in _in_lines(shown, set(map(id, sound)))]
    if not typed:
        return list(read(pixels))
    if len(sound) == len(shown) and not page.has_drawings:
        return typed
    return typed + _not_typed(read(_without(pixels, [w for w in sound if not w.over_picture])), sound)


def _shows(word: TypedWord, grey: Pixels) -> bool:
    """Not if it is off the page, white on white, or under a box."""
    left, top, right, bottom = bounds(word.polygon)
    patch = grey[max(int(top), 0) : max(int(bottom) + 2, 0), max(int(left), 0) : max(int(right) + 2, 0)]
    darkest, lightest = cv2.minMaxLoc(patch)[:2] if patch.size else (0, 0)
    return lightest - darkest >= CONTRAST or (lightest > darkest and extent(word.polygon)[1] < LEGIBLE)


def _is_text(text: str) -> bool:
    """A glyph with no Unicode comes as a control character or a private one."""
    return "\ufffd" not in text and {"Cc", "Co", "Cn"}.isdisjoint(map(unicodedata.category, text))


def _false_fonts(checker: ScriptFinder, pixels: Pixels, words: Sequence[TypedWord]) -> set[int]:
    """Those whose words are not what the picture shows."""
    by_font = defaultdict(list)
    for word in words:
        if len(word.text) > 1 and extent(word.polygon)[1] >= LEGIBLE:
            by_font[word.font].append(word)
    samples = {
        font: sorted(own, key=lambda word: abs(len(word.text) - LONGEST / 2))[:SAMPLES]
        for font, own in by_font.items()
    }

    def votes(some: Sequence[TypedWord]) -> list[int]:
        bands = [Band(np.array(word.polygon[:2]), np.array(word.polygon[:1:-1])) for word in some]
        found = checker.examine(pixels, bands) if bands else []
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
        same = seen.script == typed or {seen.script, typed} <= _HAN or typed not in checker.named | {COMMON}
        return 1 if same else -int(seen.score > SURE)
    shown = "".join(cluster for _, cluster in as_seen(clusters(text), is_right_to_left(text)))
    a, b = (unicodedata.normalize("NFKC", each).casefold() for each in (shown, reading.text))
    return 1 if SequenceMatcher(None, a, b).ratio() >= ALIKE else -int(reading.score > SURE)


def _in_lines(words: Sequence[TypedWord], sound: set[int]) -> Iterator[Iterator[TypedWord]]:
    """A word that must be read parts its line."""
    return (own for (_, kept), own in groupby(words, lambda word: (word.line, id(word) in sound)) if kept)


def _region(words: Sequence[TypedWord]) -> Region:
    text = " ".join(word.text for word in words)
    own = tuple(Word(word.polygon, word.text, 1.0) for word in words)
    return Region(_around([word.polygon for word in words]), 1.0, text, 1.0, own, typed=True)


def _around(polygons: Sequence[Sequence[tuple[float, float]]]) -> tuple[tuple[float, float], ...]:
    """Boxes of one line, in any order."""
    (x0, y0), (x1, y1) = polygons[0][:2]

    def along(polygon: Sequence[tuple[float, float]]) -> float:
        return (x1 - x0) * polygon[0][0] + (y1 - y0) * polygon[0][1]

    first, last = min(polygons, key=along), max(polygons, key=along)
    return first[0], last[len(last) // 2 - 1], last[len(last) // 2], first[-1]


def _without(pixels: Pixels, words: Sequence[TypedWord]) -> Pixels:
    """Painted over in the colour around them."""
    rest = pixels.copy()
    for word in words:
        outline = shapely.get_coordinates(shapely.buffer(shape(word.polygon), 2, join_style="mitre"))
        if len(outline):
            x, y = np.clip(outline, 0, np.array(rest.shape[1::-1]) - 1).astype(int).T
            cv2.fillPoly(rest, [np.rint(outline).astype(np.int32)], np.median(pixels[y, x], axis=0).tolist())
    return rest


def _not_typed(regions: Sequence[Region], typed: Sequence[TypedWord]) -> list[Region]:
    """Less the words that are typed over a picture. Print under a watermark is of another size, and stays."""
    outlines = shapely.STRtree([shape(word.polygon) for word in typed])

    def is_new(word: Word) -> bool:
        outline, height = shape(word.polygon), max(extent(word.polygon)[1], 1)
        alike = [i for i in outlines.query(outline) if 0.5 < extent(typed[i].polygon)[1] / height < 2]
        return bool(shapely.area(outline.intersection(outlines.geometries[alike])).sum() < outline.area / 3)

    kept = []
    for region in regions:
        words = tuple(filter(is_new, region.as_words()))
        if len(words) == len(region.as_words()):
            kept.append(region)
        elif words:
            polygon = as_polygon(np.array(_around([word.polygon for word in words])))
            kept.append(replace(region, polygon=polygon, text=" ".join(w.text for w in words), words=words))
    return kept
