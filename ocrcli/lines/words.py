"""Turns a read line into a region, with words placed by where the recogniser saw each character."""

from itertools import groupby, pairwise
from statistics import median

import numpy as np

from ocrcli.geometry.band import Band
from ocrcli.geometry.polygons import as_polygon, corners
from ocrcli.lines.line import Line
from ocrcli.results import Polygon, Region, Word
from ocrcli.writing.bidi import as_typed, is_right_to_left

REACH = 0.65  # of a word beyond the middles of its outer characters, in characters
GAP = 0.2  # the least that a space takes, in line heights
LAG = 0.06  # CTC marks a character a little after its middle, in line heights


def as_region(line: Line, vertical: bool) -> Region:
    characters, scores = line.reading.characters, line.reading.scores
    runs = [
        list(run)
        for gap, run in groupby(range(len(characters)), lambda i: characters[i].isspace())
        if not gap
    ]
    # Right-to-left scripts come from the strip in the order in which they stand.
    typed = dict(as_typed(characters, is_right_to_left(line.reading.text)))
    rank = {index: place for place, index in enumerate(typed)}
    words = []
    for run, band in sorted(
        zip(runs, _word_bands(line, runs), strict=True), key=lambda pair: rank[pair[0][0]]
    ):
        text = "".join(typed[index] for index in sorted(run, key=rank.__getitem__))
        words.append(Word(_polygon(band, vertical), text, sum(scores[index] for index in run) / len(run)))
    text = " ".join(word.text for word in words)
    polygon = _polygon(line.found.band, vertical)
    return Region(polygon, line.found.score, text, line.reading.score, tuple(words), vertical=vertical)


def _word_bands(line: Line, runs: list[list[int]]) -> list[Band]:
    """In the strip's order. The outer words reach to the line's ends, unless those are far off."""
    band = line.found.band
    height = band.height / band.length
    positions = [min(max(at - LAG * height, 0), 1) for at in line.reading.positions]
    steps = [positions[index] - positions[index - 1] for run in runs for index in run[1:]]
    usual = median(steps) if steps else 0.6 * height
    seams = [0, *((positions[a[-1]] + positions[b[0]]) / 2 for a, b in pairwise(runs)), 1]
    bands = []
    for run, (low, high) in zip(runs, pairwise(seams), strict=True):
        first, last = positions[run[0]], positions[run[-1]]
        reach = REACH * (last - first + usual) / len(run)
        gap = min(GAP * height / 2, (high - low) / 4)
        start = max(first - reach, low + gap) if low > 0 else max(first - 2 * reach, 0)
        stop = min(last + reach, high - gap) if high < 1 else min(last + 2 * reach, 1)
        bands.append(band.section(start, stop))
    return bands


def _polygon(band: Band, vertical: bool) -> Polygon:
    outline = as_polygon(band.outline())
    # A column's strip runs downwards, so the strip's bottom left is the text's top left.
    return as_polygon(np.roll(corners(outline), 1, axis=0)) if vertical else outline
