"""Cuts a formula out of its page. Its ink says where it ends, since a detector misses many of its signs."""

import cmath
import math
import re
from collections.abc import Collection
from dataclasses import dataclass
from statistics import median

import cv2
import numpy as np
import shapely

from ocrcli.arrays import Pixels
from ocrcli.geometry.band import Band
from ocrcli.geometry.polygons import extent, shape
from ocrcli.results import Page, Polygon, Word

# These are in heights of the page's usual line, along the text and across it.
REACH_HEIGHTS = (10, 1.5)  # how far beyond its block a formula's ink is followed
GAP_HEIGHTS = (1.5, 0.4)  # the widest gap within a formula
BEFORE_NUMBER = (0.8, 0.3)  # the stretch before an equation's number that must be blank
_NUMBER = re.compile(r"\(([A-Z]?\.?\d[\d.]*[a-z]?)\)")


@dataclass(frozen=True, slots=True)
class Formula:
    picture: Pixels  # dark on light, without its numbers
    numbers: tuple[str, ...]  # by which the text refers to it


def line_height(page: Page) -> float:
    """That of the longer lines, which are prose."""
    sizes = sorted(extent(region.polygon) for region in page.with_placeholders())
    return max(median(height for _, height in sizes[len(sizes) // 2 :]), 1)


def cut_out(page: Page, pixels: Pixels, blocks: Collection[int]) -> Formula:
    """`blocks` are the indices of those that hold the formula."""
    unit, regions = line_height(page), page.with_placeholders()
    words = [word for region in regions if region.block in blocks for word in region.as_words()]
    numbers = [word for word in words if _is_number(word, words, unit) and _follows_gap(word, pixels, unit)]
    own = [word.polygon for word in words if word not in numbers]
    others = [region.polygon for region in regions if region.block not in blocks]
    window = _around(page.blocks[min(blocks)].polygon, own).grown(*(unit * reach for reach in REACH_HEIGHTS))

    def in_window(image: Pixels) -> Pixels:
        return window.straighten(image, math.ceil(window.length), math.ceil(window.height))

    def covered(polygons: list[Polygon]) -> Pixels:
        mask = np.zeros(pixels.shape[:2], np.uint8)
        for polygon in polygons:
            cv2.fillPoly(mask, [np.rint(polygon).astype(np.int32)], 1)
        return in_window(mask)

    grey = cv2.cvtColor(in_window(pixels), cv2.COLOR_RGB2GRAY)
    grey = grey if np.median(grey) >= grey.mean() else cv2.bitwise_not(grey)
    foreign = cv2.dilate(covered(others + [word.polygon for word in numbers]), np.ones((5, 5), np.uint8))
    picture = _joined_ink(grey, covered(own), foreign, unit)
    return Formula(cv2.cvtColor(picture, cv2.COLOR_GRAY2RGB), tuple(word.text[1:-1] for word in numbers))


def _around(frame: Polygon, outlines: list[Polygon]) -> Band:
    """The rectangle that holds the outlines, and runs in the frame's direction."""
    turn = cmath.rect(1, Band.within(frame).angle)
    level = np.array([complex(*point) for outline in outlines for point in outline]) / turn
    xs, ys = (np.array([axis.min(), axis.max() + 1]) for axis in (level.real, level.imag))
    top, bottom = ((xs + 1j * y) * turn for y in ys)
    return Band(np.column_stack([top.real, top.imag]), np.column_stack([bottom.real, bottom.imag]))


def _is_number(word: Word, words: list[Word], unit: float) -> bool:
    """It stands apart, unlike the argument in f (1)."""
    if not _NUMBER.fullmatch(word.text):
        return False
    rest = [shape(other.polygon) for other in words if not _NUMBER.fullmatch(other.text)]
    return bool(rest) and bool(shapely.distance(shape(word.polygon), rest).min() > unit)


def _follows_gap(word: Word, pixels: Pixels, unit: float) -> bool:
    """Ink shows the name of a function that the detector missed."""
    band = Band.within(word.polygon)
    before = band.section(*(-unit * heights / band.length for heights in BEFORE_NUMBER))
    gap, own = (np.ptp(each.straighten_grey(pixels, 32, 32)) for each in (before, band))
    return bool(gap <= own / 2)


def _joined_ink(grey: Pixels, own: Pixels, foreign: Pixels, unit: float) -> Pixels:
    """The ink in the mask `own` and all that is near it in turn, alone and closely cropped."""
    paper = np.uint8(np.median(grey))
    grey = np.where(foreign > own, paper, grey)
    ink = cv2.threshold(grey, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
    along, across = (math.ceil(unit * gap) | 1 for gap in GAP_HEIGHTS)
    labels = cv2.connectedComponents(cv2.dilate(ink, np.ones((across, along), np.uint8)))[1]
    joined = np.isin(labels, labels[(own & ink) > 0])
    left, top, width, height = cv2.boundingRect((ink * joined).astype(np.uint8))
    return np.where(joined, grey, paper)[top : top + height, left : left + width] if width else grey
