"""Joins a drop cap to the word that it starts."""

from collections.abc import Sequence
from dataclasses import replace

from ocrcli.geometry.polygons import extent
from ocrcli.layout.runs import TextRun, enclosing
from ocrcli.results import Region

DROP_CAP_HEIGHTS = 1.7  # a drop cap is at least this many times as high as a line
_WORDS = "AIOАВИКОСУЯ"  # letters that may be a word by themselves


def with_initials(regions: Sequence[Region], words: Sequence[Sequence[TextRun]], unit: float) -> list[Region]:
    """Only the first word's outline grows over the drop cap, so that the line stays one line high."""
    initials = [
        index
        for index, region in enumerate(regions)
        if len(text := region.text or "") == 1
        and text.isalpha()
        and extent(region.polygon)[1] > DROP_CAP_HEIGHTS * unit
    ]
    if not initials:
        return list(regions)
    result = dict(enumerate(regions))
    boxes = list(map(enclosing, words))
    for index in initials:
        cap = boxes[index]
        beside = [
            box
            for box in boxes
            if abs(box.left - cap.right) < 1.5 * unit and cap.top < box.bottom and box.middle < cap.bottom
            if box.height * DROP_CAP_HEIGHTS < cap.height and box.width > 5 * unit
        ]
        if len(beside) < 2 or (first := min(beside, key=lambda box: box.top).members[0]) not in result:
            continue
        line, letter = result[first], cap.text.upper()
        word, *others = line.as_words()
        if word.text[:1].isalpha() and not (letter in _WORDS and word.text.istitle()):
            left, *_, low = regions[index].polygon
            joined = replace(word, text=letter + word.text, polygon=(left, *word.polygon[1:3], low))
            result[first] = replace(line, text=letter + (line.text or ""), words=(joined, *others))
            del result[index]
    return list(result.values())
