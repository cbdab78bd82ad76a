"""Finds sharp edges outside the known lines, so that a closer look can skip blank paper and sky."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from ocrcli.arrays import Array, Pixels
from ocrcli.geometry.canvas import resized
from ocrcli.geometry.paper import GRAIN
from ocrcli.geometry.tiles import merged_boxes
from ocrcli.plugin import Detection

Window = Sequence[int]  # left, top, right, bottom

CELL_PIXELS = 16
CONTRAST = 24  # grey levels across an edge
EDGE_PIXELS = 6  # a cell with more edge pixels than this is marked
FRINGE_PIXELS = 4  # a margin around a known line that counts as part of it
SPECK_CELLS = 3  # the side of the window around a single marked cell
PLAIN_AROUND_SHARE = 0.4  # of the pixels around writing on paper or a screen, at least, are plain
PLAIN_PAGE_SHARE = 0.4  # of a clean page's pixels, at least, equal their neighbour
SAMPLES = 30_000
_AROUND = np.ones((3, 3), np.uint8)


def unexplained_detail(
    image: Pixels, scale: float, known: Sequence[Detection], *, on_plain_background: bool = False
) -> list[Window]:
    """Windows around the unexplained edges that show at `scale`. They don't overlap."""
    height, width = image.shape[:2]
    columns, rows = (math.ceil(side * scale / CELL_PIXELS) for side in (width, height))
    grey = resized(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), columns * CELL_PIXELS, rows * CELL_PIXELS)
    to_grey = np.array([columns * CELL_PIXELS / width, rows * CELL_PIXELS / height])
    bands = (item.band.scaled(to_grey).grown(FRINGE_PIXELS, FRINGE_PIXELS) for item in known)
    outlines = [band.outline().astype(np.int32) for band in bands]
    # Writing has edges both ways; a rule or a frame has them one way.
    marked = _cells_with_edges(grey, _AROUND[:1], outlines)
    marked &= _cells_with_edges(grey, _AROUND[:, :1], outlines)
    if on_plain_background:
        rough = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, _AROUND)
        marked &= cv2.blur(_cell_shares(rough, GRAIN), _AROUND.shape) < 1 - PLAIN_AROUND_SHARE
    near = cv2.dilate(marked.view(np.uint8), _AROUND)
    contours, _ = cv2.findContours(near, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    boxes = np.array([(x, y, x + w, y + h) for x, y, w, h in map(cv2.boundingRect, contours)]).reshape(-1, 4)
    boxes = merged_boxes(boxes)
    boxes = boxes[(boxes[:, 2:] - boxes[:, :2]).max(axis=1) > SPECK_CELLS]
    windows: list[Window] = np.rint(boxes * np.tile(CELL_PIXELS / to_grey, 2)).astype(int).tolist()
    return windows


def is_mostly_plain(image: Pixels) -> bool:
    """True of clean paper and screens, pictures and all, where a stray mark is likely to be writing."""
    step = 1 + math.isqrt(image.size // SAMPLES)
    sample = image[::step, ::step, 1].astype(np.int16)
    return bool(np.mean(np.abs(np.diff(sample, append=0)) <= 1) > PLAIN_PAGE_SHARE)


def _cells_with_edges(grey: Array, neighbours: Array, ignored: Sequence[Array]) -> Array:
    edges = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, neighbours)
    for outline in ignored:
        cv2.fillPoly(edges, [outline], (0,))
    return np.greater(_cell_shares(edges, CONTRAST), EDGE_PIXELS / CELL_PIXELS**2)


def _cell_shares(values: Array, threshold: int) -> Array:
    """For each cell, the share of its pixels above the threshold. `values` is overwritten."""
    cv2.threshold(values, threshold, 255, cv2.THRESH_BINARY, values)
    shrink = 1 / CELL_PIXELS
    return np.divide(cv2.resize(values, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA), 255)
