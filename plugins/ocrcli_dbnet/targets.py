"""The maps that DBNet learns to draw."""

import math

import cv2
import numpy as np

from ocrcli.arrays import Array
from ocrcli.geometry.band import Band
from ocrcli.training.scene import Scene
from ocrcli_dbnet.kernels import shrink_distance
from ocrcli_dbnet.traits import CELL, USUAL_HEIGHT

LEAST_HEIGHT = 6  # pixels
TEXTURE_HEIGHT = 4.8  # smaller print is background, or from afar a paragraph would pass for one large line
LOW, HIGH = 0.3, 0.7  # the threshold far from a label's edge, and on it
PLAIN_WEIGHT, TEXT_WEIGHT = 16, 24
USUAL_AREA = 2500  # of a line, in pixels
PIECE_TURN = 0.5  # radians that a bent line turns through before its direction is noted anew
_BITS = 4  # of sub-pixel precision


def target_maps(scene: Scene, ratio: float) -> Array:
    """(4, H, W): the kernels, where they count, the thresholds, and where those count."""
    size = np.array(scene.pixels.shape[1::-1])
    kernels, ignored, border = np.zeros((3, *size[::-1]), np.uint8)
    closeness = np.zeros(size[::-1], np.float32)
    for mark in scene.marks:
        band = mark.band
        if mark.ignore or min(band.height, band.length) < LEAST_HEIGHT:
            cv2.fillPoly(ignored, _outline(band), (1,), shift=_BITS)
            continue
        distance = shrink_distance(band, ratio)
        cv2.fillPoly(kernels, _outline(band.grown(-distance, -distance)), (1,), shift=_BITS)
        points = np.vstack([band.top, band.bottom])
        low = np.floor(points.min(axis=0) - distance).clip(0, size).astype(int)
        high = np.ceil(points.max(axis=0) + distance).clip(0, size).astype(int)
        if (high <= low).any():
            continue
        window, outline = np.s_[low[1] : high[1], low[0] : high[0]], _outline(band.scaled(1, -low))
        edge = cv2.polylines(np.ones_like(border[window]), outline, True, (0,), shift=_BITS)
        near = 1 - cv2.distanceTransform(edge, cv2.DIST_L2, cv2.DIST_MASK_5) / distance
        closeness[window] = np.maximum(closeness[window], near)
        border[window] |= cv2.fillPoly((near > 0).view(np.uint8), outline, (1,), shift=_BITS)
    return np.stack(
        [kernels, kernels | (1 - ignored), LOW + (HIGH - LOW) * closeness, border], dtype=np.float32
    )


def weighted_kernels(scene: Scene, ratio: float) -> Array:
    """uint8 (2, H, W): the kernels, and each pixel's weight in the loss, in units of `PLAIN_WEIGHT`."""
    kernels = np.zeros(scene.pixels.shape[:2], np.uint8)
    weights = np.full_like(kernels, PLAIN_WEIGHT)
    for mark in sorted(scene.marks, key=lambda mark: not mark.ignore):
        band = mark.band
        if band.height < TEXTURE_HEIGHT:
            continue
        if mark.ignore or band.height < LEAST_HEIGHT or band.length < LEAST_HEIGHT / 2:
            cv2.fillPoly(weights, _outline(band), (0,), shift=_BITS)
            continue
        # A small word has few pixels, and would otherwise count for nothing beside a long line.
        weight = np.clip((USUAL_AREA / (band.height * band.length)) ** 0.35, 0.7, 5) * TEXT_WEIGHT
        cv2.fillPoly(weights, _outline(band), (int(weight),), shift=_BITS)
        distance = shrink_distance(band, ratio)
        cv2.fillPoly(kernels, _outline(band.grown(-distance, -distance)), (1,), shift=_BITS)
    return np.stack([kernels, weights])


def trait_maps(scene: Scene) -> Array:
    """(5, H/8, W/8): the traits, with a probability for paper, and where they count."""
    maps = np.zeros((*np.array(scene.pixels.shape[:2]) // CELL, 4), np.float32)
    for mark in scene.marks:
        if mark.ignore or (band := mark.band).height < LEAST_HEIGHT:
            continue
        octaves, cells = math.log2(band.height / USUAL_HEIGHT), band.scaled(1 / CELL)
        pieces = int(band.turning / PIECE_TURN) + 1 if band.curved else 1
        for start in range(pieces):
            piece = cells.section(start / pieces, (start + 1) / pieces) if pieces > 1 else cells
            values = math.cos(piece.angle), math.sin(piece.angle), octaves, 1
            cv2.fillPoly(maps, _outline(piece), values, shift=_BITS)
    *traits, counted = maps.transpose(2, 0, 1)
    return np.stack([*traits, counted * scene.on_paper, counted])


def turned_traits(maps: Array, turns: int) -> Array:
    """Those of the picture after `np.rot90`, which turns it anticlockwise."""
    turned = np.rot90(maps, turns, (1, 2)).copy()
    way = (turned[0] + 1j * turned[1]) * (-1j) ** turns
    turned[0], turned[1] = way.real, way.imag
    return turned


def _outline(band: Band) -> list[Array]:
    return [np.rint((np.vstack([band.top, band.bottom[::-1]]) - 0.5) * 2**_BITS).astype(np.int32)]
