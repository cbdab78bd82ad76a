"""Tesseract's formats that are plain text: the text itself, boxes of characters, and the orientation."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from statistics import median

import numpy as np

from ocrcli.adapters.orientation import confidence_of, orientation_of
from ocrcli.adapters.tesseract.rows import frame_of
from ocrcli.errors import InputError
from ocrcli.geometry.polygons import as_polygon, corners, elongation
from ocrcli.layout.runs import TextRun
from ocrcli.outputs.writer import TextualWriter, blocks_of, pixel_box, plain
from ocrcli.results import Page, Polygon, Word
from ocrcli.writing.bidi import as_seen, is_right_to_left
from ocrcli.writing.scripts import COMMON, LATIN, clusters, script_name, script_of

_SCRIPT_NAMES = {"Hira": "Japanese", "Kana": "Japanese", "Hang": "Korean", "Qaav": "Latin"}


class SpacedTextWriter(TextualWriter):
    """A gap between words gets as many spaces as characters would fit in it."""

    def page(self, page: Page) -> str:
        frame = frame_of(page)
        blocks = [
            [[word for words in frame.words(line) for word in words] for line in lines]
            for _, lines in blocks_of(page)
        ]
        widths = [
            word.width / len(word.text) for lines in blocks for line in lines for word in line if word.text
        ]
        pitch = max(median(widths or [1]), 1)

        def spaced(line: list[TextRun]) -> str:
            gaps = (max(round((after.left - word.right) / pitch), 1) for word, after in pairwise(line))
            return "".join(plain(word.text) + " " * gap for word, gap in zip(line, [*gaps, 0], strict=True))

        return "\n".join("".join(spaced(line) + "\n" for line in lines) for lines in blocks)


class BoxWriter(TextualWriter):
    """A line for each character: it, left, bottom, right, top and page. Heights count from the bottom."""

    def page(self, page: Page) -> str:
        lines = []
        for region in page.with_placeholders():
            for word in region.as_words():
                for character, outline in _characters(word, region.vertical):
                    left, top, right, bottom = pixel_box([outline])
                    box = left, page.height - bottom, right, page.height - top
                    lines.append(" ".join(map(str, [character, *box, page.index])) + "\n")
        return "".join(lines)


def _characters(word: Word, vertical: bool) -> Iterator[tuple[str, Polygon]]:
    """Results don't place characters, so each gets an equal share of its word."""
    typed = clusters(plain(word.text))
    top_left, top_right, bottom_right, bottom_left = np.roll(corners(word.polygon), -vertical, axis=0)
    cuts = np.linspace([top_left, bottom_left], [top_right, bottom_right], len(typed) + 1)
    places = {index: place for place, (index, _) in enumerate(as_seen(typed, is_right_to_left(word.text)))}
    for index, character in enumerate(typed):
        if not character.isspace():
            yield character, as_polygon(cuts[places[index] :][:2].reshape(4, 2))


class OrientationWriter(TextualWriter):
    def page(self, page: Page) -> str:
        if not (page.regions or set(page.unread_scripts) - {COMMON}):
            # Programs look for Tesseract's words.
            raise InputError("Too few characters. Skipping this page.")
        found = orientation_of(page)
        scripts = Counter(map(script_of, "".join(region.text or "" for region in page.regions)))
        for outline, script in zip(page.unread, page.unread_scripts, strict=True):
            scripts[script] += round(elongation(outline))
        names = Counter[str]()
        for script in sorted(scripts.keys() - {COMMON}) or [LATIN]:
            names[_SCRIPT_NAMES.get(script) or script_name(script)] += scripts[script]
        ((name, count),) = names.most_common(1)
        return (
            f"Page number: {page.index}\n"
            f"Orientation in degrees: {found.degrees}\n"
            f"Rotate: {-found.degrees % 360}\n"
            f"Orientation confidence: {found.confidence:.2f}\n"
            f"Script: {name}\n"
            f"Script confidence: {confidence_of(2 * count - names.total()):.2f}\n"
        )
