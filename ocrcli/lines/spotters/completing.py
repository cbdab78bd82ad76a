"""Completes a spotter's words from read lines, since it finds long words and codes only in pieces."""

from collections.abc import Sequence

import numpy as np
import shapely

from ocrcli.geometry.band import Band
from ocrcli.geometry.polygons import as_polygon, overlapping, shape
from ocrcli.lines.line import DOUBTFUL
from ocrcli.results import Region, Word

PIECE_SHARE = 0.5  # of the smaller outline: a spotted word that overlaps a line's word more is a piece of it


def completed(spotted: Sequence[Region], lines: Sequence[Region], min_score: float) -> list[Region]:
    """A line's word replaces the spotter's pieces of it, unless one of those is as long."""
    tree = shapely.STRtree([shape(region.polygon) for region in spotted])
    added, replaced, kept = [], set[int](), set[int]()
    for line in lines:
        for word in line.words or ():
            pieces = overlapping(shape(word.polygon), tree, PIECE_SHARE)
            read = [spotted[index] for index in pieces if (spotted[index].text_score or 0) >= min_score]
            is_whole = any(_letters(each.text or "") >= _letters(word.text) for each in read)
            if is_whole or word.text_score < max(DOUBTFUL, min_score) or not _letters(word.text):
                kept.update(pieces if is_whole else ())
            else:
                added.append(_as_region(word, line))
                replaced.update(pieces)
    return [region for index, region in enumerate(spotted) if index in kept or index not in replaced] + added


def _letters(text: str) -> int:
    return sum(map(str.isalnum, text))


def _as_region(word: Word, line: Region) -> Region:
    """Makes a region of the word, with Bezier control points as the spotter's own regions have."""
    band, thirds = Band.within(word.polygon), np.linspace(0, 1, 4)
    curve = np.vstack([band.at(thirds, np.zeros(4)), band.at(thirds[::-1], np.ones(4))])
    return Region(word.polygon, line.score, word.text, word.text_score, (word,), as_polygon(curve))
