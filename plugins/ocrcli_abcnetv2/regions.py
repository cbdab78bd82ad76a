"""Makes regions from curves and readings, and chooses among those found at several zooms."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import shapely

from ocrcli.arrays import Points
from ocrcli.geometry.polygons import as_polygon, without_overlaps
from ocrcli.results import Region, Word
from ocrcli_abcnetv2.decoding import Transcript
from ocrcli_abcnetv2.strips import band_of

STRAIGHT = 0.03  # of the height: a side that stays this near to its chord is straight
OVERLAP = 0.4  # of the smaller region: two with more in common are the same text


def region_of(curve: Points, score: float) -> Region:
    return Region(as_polygon(_outline(curve)), score, bezier=as_polygon(curve))


def with_reading(region: Region, reading: Transcript) -> Region:
    """The network places whole instances, so a line's words get even shares of it by their length."""
    band, length = band_of(np.array(region.bezier)), len(reading.text)
    words = []
    for word in re.finditer(r"\S+", reading.text):
        start, stop = word.start() / length, word.end() / length
        outline = (
            region.polygon if len(word[0]) == length else as_polygon(band.section(start, stop).outline())
        )
        words.append(Word(outline, word[0], reading.score))
    return replace(
        region, text=reading.text, text_score=reading.score, words=tuple(words), truncated=reading.truncated
    )


def best_of(regions: Iterable[Region]) -> list[Region]:
    """Where they overlap, the surest and most complete one stays."""
    return without_overlaps(sorted(regions, key=lambda region: -_merit(region)), OVERLAP)


def without_repeats(regions: Iterable[Region]) -> list[Region]:
    """As `best_of`, but only among those that say the same."""
    by_text = defaultdict(list)
    for region in regions:
        by_text[region.text].append(region)
    return [region for same in by_text.values() for region in (best_of(same) if same[1:] else same)]


def _merit(region: Region) -> float:
    if region.text is None or region.text_score is None:
        return region.score
    return region.score * region.text_score**4 * math.sqrt(len(region.text))


def _outline(curve: Points) -> Points:
    band = band_of(curve)
    strays = max(
        shapely.LineString(side).hausdorff_distance(shapely.LineString(side[[0, -1]]))
        for side in (band.top, band.bottom)
    )
    is_straight = strays < STRAIGHT * band.height
    return curve[[0, 3, 4, 7]] if is_straight else np.vstack([band.top, band.bottom[::-1]])
