"""Random views of a labelled picture, and the wear that cameras and scanners add."""

import itertools
import math
from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from ocrcli.arrays import Array, Pixels
from ocrcli.geometry.band import Band
from ocrcli.geometry.canvas import resized
from ocrcli.geometry.polygons import rotation_matrix
from ocrcli.training.chance import log_uniform, one_of
from ocrcli.training.scene import Scene

MAX_TURN = math.radians(10)
MAX_ENLARGEMENT = 3
ON_TEXT = 0.75  # the share of views that are aimed at a label; the others teach what is not text


def random_view(
    rng: Generator, scene: Scene, side: int, heights: tuple[float, float], aimed: float = ON_TEXT
) -> Scene:
    """A square, scaled so that one of the labels has a height in the given range."""
    size = np.array(scene.pixels.shape[1::-1])
    legible = [mark for mark in scene.marks if not mark.ignore]
    scale, centre = log_uniform(rng, 0.5, 1.5), rng.random(2) * size
    if legible:
        band = one_of(rng, legible).band
        scale = min(log_uniform(rng, *heights) / band.height, 1.5 * side / band.length, MAX_ENLARGEMENT)
        if rng.random() < aimed:
            room = max(side / scale - band.length, side / scale / 4) / 2
            centre = band.centre.mean(axis=0) + rng.uniform(-room, room, 2)
    half = np.minimum(side / scale, size) / 2
    centre = centre.clip(half, size - half)
    stretch = log_uniform(rng, 0.88, 1.14)
    linear = rotation_matrix(rng.triangular(-MAX_TURN, 0, MAX_TURN)) * (scale * stretch, scale / stretch)
    matrix = np.column_stack([linear, side / 2 - linear @ centre])
    moved = (mark.moved(matrix) for mark in scene.marks)
    seen = [
        mark
        for mark in moved
        if ((points := mark.band.outline()).max(axis=0) > 0).all() and (points.min(axis=0) < side).all()
    ]
    return Scene(recoloured(rng, _warped(scene.pixels, matrix, scale, side)), seen)


def from_afar(scene: Scene, times: int) -> Scene:
    """A square scene shrunk so many times, and repeated to fill the same square."""
    side = len(scene.pixels)
    step = math.ceil(side / times)
    pixels = np.tile(resized(scene.pixels, step, step), (times, times, 1))[:side, :side]
    # A line that ran out of the scene would reach into the next copy.
    bands = [
        (mark, Band(mark.band.top.clip(0, side), mark.band.bottom.clip(0, side))) for mark in scene.marks
    ]
    marks = [
        replace(mark, band=band.scaled(step / side, corner))
        for corner in itertools.product(range(0, side, step), repeat=2)
        for mark, band in bands
        if min(band.length, band.height) > 1
    ]
    return Scene(np.ascontiguousarray(pixels), marks, scene.on_paper)


def _warped(image: Pixels, matrix: Array, scale: float, side: int) -> Pixels:
    size = np.array(image.shape[1::-1])
    if scale < 0.6:  # averaged first, or thin strokes would alias
        image = resized(image, *np.ceil(size * scale).astype(int))
    linear = matrix[:, :2] * size / image.shape[1::-1]
    between_centres = np.column_stack([linear, matrix[:, 2] + linear @ (0.5, 0.5) - 0.5])
    return cv2.warpAffine(image, between_centres, (side, side), borderValue=cv2.mean(image[::16, ::16]))


def recoloured(rng: Generator, image: Pixels) -> Pixels:
    levels = np.linspace(0, 1, 256)[:, None] ** log_uniform(rng, 0.7, 1.4)
    levels = (levels - 0.5) * rng.uniform(0.7, 1.25) + 0.5 + rng.normal(0, 0.06) + rng.normal(0, 0.025, 3)
    if rng.random() < 0.3:
        image = np.ascontiguousarray(image[..., rng.permutation(3)])
    return cv2.LUT(image, (255 * levels.clip(0, 1)).astype(np.uint8)[None])


def worn(rng: Generator, image: Pixels, text_height: float) -> Pixels:
    """Blur, uneven light, noise and compression, mild enough to leave text of that height legible."""
    height, width = image.shape[:2]
    kind = rng.random()
    if kind < 0.45:
        image = cv2.GaussianBlur(image, (0, 0), rng.uniform(0.3, 0.35 + text_height / 20))
    elif kind < 0.6:
        reach = rotation_matrix(rng.normal(0, 0.7))[:, 0] * rng.uniform(0.5, min(0.6 + text_height / 12, 4))
        start, end = (np.rint(4 + way * reach).astype(int).tolist() for way in (-1, 1))
        shake = cv2.line(np.zeros((9, 9), np.float32), start, end, (1,))
        image = cv2.filter2D(image, -1, shake / shake.sum())
    elif kind < 0.75:
        share = min(rng.uniform(10, 20) / text_height, 1)
        image = cv2.resize(resized(image, round(share * width), round(share * height)), (width, height))
    if rng.random() < 0.4:
        light = cv2.resize(rng.integers(140, 256, (3, 3), np.uint8), (width, height))
        image = cv2.multiply(image, cv2.merge([light] * 3), scale=1 / 235)
    if rng.random() < 0.5:
        grain = (rng.standard_normal((height, width), np.float32) * log_uniform(rng, 1, 9)).astype(np.int16)
        image = cv2.add(image, cv2.merge([grain] * 3), dtype=cv2.CV_8U)
    if rng.random() < 0.5:
        packed = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(30, 95))])[1]
        image = np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR))
    return image
