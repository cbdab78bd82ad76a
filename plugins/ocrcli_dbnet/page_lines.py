"""Forms lines from the page network's maps. Its heights show where kernels are too thick or have merged."""

import cmath
from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np
import shapely

from ocrcli.arrays import Array
from ocrcli.geometry.band import Band
from ocrcli.geometry.polygons import rotation_matrix, shapes
from ocrcli.plugin import Detection
from ocrcli_dbnet.kernels import form_bands
from ocrcli_dbnet.traits import CELL, TRAITS, Traits, traits_along

RIDGE = 0.7  # a kernel's pixel has at least this share of the highest probability near it
NEAR_PIXELS = 5
LEAST_PIXELS = 9  # a mark that is smaller both ways is a speck, or a piece of text that needs a closer look
MERGED = 1.6  # a band so many times as high as its text holds several lines
STRICT = 0.85  # the probability at which those are cut apart
TALLER = 0.5  # octaves, by which a part of those that is no line is higher than the rest
LONE_LENGTH = 1.6  # in heights of its text: a shorter band may be one character
HEIGHT_SHARE = 0.8  # of a line's height comes from the map of heights, and the rest from its kernel
MOST_CORRECTION = 1.4  # by which that map may change a height, as a factor

# Both are in heights of the longer piece.
GAP = 0.2  # the most between the ends of two pieces
OFFSET = 0.3  # the most by which the shorter piece sticks out above or below


def form_lines(
    probability: Array, maps: Array, thresholds: tuple[float, float, float | None]
) -> list[Detection]:
    """`maps` are those of the traits, and `thresholds` are the last three arguments of `form_bands`."""
    # A threshold that follows the peaks keeps faint kernels, and still parts strong ones that lie close.
    level = cv2.convertScaleAbs(cv2.dilate(probability, np.ones((NEAR_PIXELS,) * 2, np.uint8)), alpha=RIDGE)
    ridges = probability & cv2.compare(probability, level, cv2.CMP_GE)
    found = []
    for item in form_bands(ridges, *thresholds):
        if item.band.length < LEAST_PIXELS:
            continue
        traits = traits_along(item.band, maps)
        is_merged = item.band.height > MERGED * traits.height
        parts = list(_cut_apart(item.band, ridges, maps, thresholds)) if is_merged else []
        if len(parts) > 1:
            found += [_with_traits(part, traits_along(part.band, maps)) for part in parts]
        else:
            found.append(_with_traits(item, traits))
    return _joined(found) if found else []


def _cut_apart(
    band: Band, ridges: Array, maps: Array, thresholds: tuple[float, float, float | None]
) -> Iterator[Detection]:
    outline = np.rint(band.outline()).astype(np.int32)
    corner = outline.min(axis=0).clip(0)
    (left, top), (right, bottom) = corner, outline.max(axis=0).clip(0)
    window = ridges[top:bottom, left:right]
    inside = (window > 255 * thresholds[0]).view(np.uint8)
    inside &= cv2.fillPoly(np.zeros_like(window), [outline - corner], (1,)) > 0
    # The outline also takes in slivers of the neighbours, which have kernels of their own.
    _, labels, stats, _ = cv2.connectedComponentsWithStats(inside)
    if len(stats) < 2:
        return
    rows, columns = np.nonzero(is_own := labels == stats[1:, cv2.CC_STAT_AREA].argmax() + 1)
    # A drop cap may touch several lines, and only its height parts it from them.
    octaves = maps[TRAITS.index("octaves"), (top + rows) // CELL, (left + columns) // CELL]
    is_tall = np.zeros_like(is_own)
    is_tall[rows, columns] = octaves > np.median(octaves) + TALLER
    for part in (is_own & ~is_tall, is_tall):
        yield from (item.scaled(1, corner) for item in form_bands(window * part, STRICT, *thresholds[1:]))


def _with_traits(item: Detection, traits: Traits) -> Detection:
    band = item.band
    # A lone character is higher than long, so its kernel's long side lies across the text.
    along = traits.direction * cmath.rect(1, -band.angle)
    if not band.curved and abs(along.imag) > abs(along.real) and band.length < LONE_LENGTH * traits.height:
        band = band.quarter_turned()
    factor = min(max(traits.height / band.height, 1 / MOST_CORRECTION), MOST_CORRECTION)
    band = band.with_margins(0, HEIGHT_SHARE * (factor - 1) / 2)
    return replace(item, band=band, direction=traits.direction, paper=traits.paper)


def _joined(found: Sequence[Detection]) -> list[Detection]:
    """A kernel may break at a wide space or an underscore. Longer pieces take in shorter ones."""
    ranked = sorted(found, key=lambda item: -item.band.length)
    tree = shapely.STRtree(shapes(item.band.outline() for item in ranked))
    # Few lines have another piece at an end, and one query for all shows which.
    ends = np.reshape([item.band.centre[[0, -1]] for item in ranked], (-1, 2))
    gaps = np.repeat([GAP * item.band.height for item in ranked], 2)
    end, piece = tree.query(shapely.points(ends), "dwithin", gaps)
    has_neighbour = set((end // 2)[end // 2 != piece].tolist())
    lines, taken = [], set[int]()
    for index, item in enumerate(ranked):
        if index in taken:
            continue
        taken.add(index)
        while index in has_neighbour and not item.band.curved:
            reach = shapely.LineString(item.band.with_margins(GAP, 0).centre)
            near = sorted(set(tree.query(reach, "intersects").tolist()) - taken)
            if (
                other := next((each for each in near if _continues(item.band, ranked[each].band)), None)
            ) is None:
                break
            taken.add(other)
            item = replace(item, band=_spanning(item.band, ranked[other].band))
        lines.append(item)
    return lines


def _continues(line: Band, piece: Band) -> bool:
    across = (piece.outline() - line.centre[0]) @ rotation_matrix(line.angle)[:, 1] / line.height
    return bool(np.abs(across).max() < 0.5 + OFFSET)


def _spanning(line: Band, piece: Band) -> Band:
    along = (piece.outline() - line.centre[0]) @ rotation_matrix(line.angle)[:, 0] / line.length
    return line.section(min(along.min(), 0), max(along.max(), 1))
