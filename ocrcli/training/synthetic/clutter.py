"""Marks on paper that a detector may take for a line of text."""

import cv2
import numpy as np
from numpy.random import Generator

from ocrcli.arrays import Array
from ocrcli.training.chance import log_uniform, one_of
from ocrcli.training.synthetic import grounds
from ocrcli.training.synthetic.capture import speckled

ICON = 48  # pixels a side, before it is resized


def paper_clutter(rng: Generator, height: int) -> Array:
    """A grey strip of specks, a barcode, notes of music, a halftone, scribbles or an icon."""
    if rng.random() < 0.2:
        margin = int(rng.integers(height // 12, height // 4))
        return cv2.bitwise_not(np.pad(icon(rng, height - 2 * margin), margin))
    ink = np.zeros((height, round(height * log_uniform(rng, 0.8, 7))), np.uint8)
    one_of(rng, (_specks, _specks, _barcode, _staff, _halftone, _scribble))(rng, ink)
    return cv2.bitwise_not(ink)


def figure(rng: Generator, width: int, height: int, em: float) -> Array:
    """The ink of a part of a page that has no text."""
    # Each kind is drawn at its own usual size, and then resized.
    draw, scale = one_of(
        rng,
        (
            (_score, em / rng.uniform(18, 40)),
            (_score, rng.uniform(0.5, 1.2)),
            (_blots, rng.uniform(0.4, 1.3)),
            (_chart, 1),
            (_picture, 1),
            (_picture, 1),
            (_barcode, rng.uniform(0.5, 2)),
            (_halftone, rng.uniform(0.5, 2)),
            (_scribble, 1),
        ),
    )
    ink = np.zeros((max(round(height / scale), 16), max(round(width / scale), 16)), np.uint8)
    draw(rng, ink)
    return cv2.resize(ink, (width, height), interpolation=cv2.INTER_AREA)


def icon(rng: Generator, size: int) -> Array:
    """A random shape, alone or cut out of a disc or a tile."""
    shape, tile = np.zeros((2, ICON, ICON), np.uint8)
    kind, reach = rng.random(), one_of(rng, (0, 8))
    if kind > 0.1:
        cv2.fillPoly(shape, [rng.integers(reach, ICON - reach, (rng.integers(3, 8), 2), np.int32)], (255,))
    if kind < 0.6:
        radius = one_of(rng, (8, 12, ICON // 2 - 1))
        tile[radius:-radius, radius:-radius] = 255
        tile[:] = cv2.dilate(tile, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius - 1,) * 2))
    return cv2.resize(shape ^ tile, (size, size), interpolation=cv2.INTER_AREA)


def _specks(rng: Generator, ink: Array) -> None:
    speckled(rng, ink, ink.shape[1] / len(ink) * log_uniform(rng, 1, 30))


def _blots(rng: Generator, ink: Array) -> None:
    largest = rng.uniform(2, 7)
    for x, y, wide, high, angle in rng.random((round(ink.size / log_uniform(rng, 500, 8000)), 5)).tolist():
        axes = round(wide * largest), round(high * largest)
        cv2.ellipse(ink, (int(x * ink.shape[1]), int(y * len(ink))), axes, 180 * angle, 0, 360, (255,), -1)


def _barcode(rng: Generator, ink: Array) -> None:
    """Of bars, or of squares."""
    cell, margin = int(rng.integers(2, 6)), int(rng.integers(1, min(len(ink) // 4, 12)))
    rows = one_of(rng, (1, 1, 5, len(ink) // cell, len(ink) // cell))
    cells = (rng.random((rows, ink.shape[1] // cell)) < 0.5).view(np.uint8) * np.uint8(255)
    ink[margin:-margin] = cv2.resize(cells, ink[margin:-margin].shape[::-1], interpolation=cv2.INTER_NEAREST)


def _score(rng: Generator, ink: Array) -> None:
    pitch = int(rng.integers(90, 160))
    for top in range(0, len(ink), pitch):
        _staff(rng, ink, top + 20)


def _staff(rng: Generator, ink: Array, above: int = 0) -> None:
    space, top = int(rng.integers(6, 16)), above + int(rng.integers(12))
    ink[top : top + 5 * space : space] = rng.integers(120, 256)
    ways, step, x = one_of(rng, ((1,), (1, -1))), space * rng.uniform(2, 5), int(rng.integers(20))
    while x < ink.shape[1]:
        y, way = top + space * int(rng.integers(-1, 10)) // 2, one_of(rng, ways)
        cv2.ellipse(ink, (x, y), (space * 2 // 3, space // 2), -20, 0, 360, (255,), one_of(rng, (-1, -1, 2)))
        stem = x + way * space * 2 // 3
        cv2.line(ink, (stem, y), (stem, y - 3 * way * space), (255,), int(rng.integers(1, 3)))
        x += round(step * rng.uniform(0.8, 1.4))
        if rng.random() < 0.2:
            cv2.line(ink, (x - space, top), (x - space, top + 4 * space), (255,))


def _halftone(rng: Generator, ink: Array) -> None:
    cells = rng.random(np.array(ink.shape) // rng.integers(2, 7), np.float32)
    ink[cv2.resize(cells, ink.shape[::-1]) > rng.uniform(0.4, 0.85)] = 255


def _scribble(rng: Generator, ink: Array) -> None:
    for _ in range(rng.integers(1, 4)):
        knots = rng.random((rng.integers(4, 9), 2)) * ink.shape[::-1]
        curve = cv2.resize(knots, (2, 60), interpolation=cv2.INTER_CUBIC).astype(np.int32)
        cv2.polylines(ink, [curve], False, (255,), int(rng.integers(1, 4)), cv2.LINE_AA)


def _chart(rng: Generator, ink: Array) -> None:
    """Bars, or lines with markers, between axes with ticks."""
    height, width = ink.shape
    step, tone = int(rng.integers(8, 40)), int(rng.integers(80, 256))
    ink[:, 4], ink[-5], ink[::step, :4], ink[-4:, ::step] = 255, 255, 255, 255
    ink[:: 2 * step, 5:] = one_of(rng, (0, 60))
    points = np.column_stack([xs := np.arange(step, width, step), rng.integers(0, height - 5, len(xs))])
    has_bars, marker = rng.random() < 0.5, int(rng.integers(7))
    for x, y in points.tolist():
        if has_bars:
            ink[y:-5, x : x + step * 2 // 3] = tone
        else:
            cv2.drawMarker(ink, (x, y), (tone,), marker, 6, 2)
    cv2.polylines(ink, [points.astype(np.int32)] * (not has_bars), False, (tone,), 1, cv2.LINE_AA)


def _picture(rng: Generator, ink: Array) -> None:
    height, width = ink.shape
    ink[:] = grounds.clutter(rng, max(height, width, ICON))[:height, :width, 0]
