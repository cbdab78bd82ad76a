"""Prints sheets, and shows them as screenshots, scans, faxes and photos of bent pages."""

import math

import cv2
import numpy as np
from numpy.random import Generator

from ocrcli.arrays import Array, Pixels, Points
from ocrcli.geometry.band import Band
from ocrcli.geometry.polygons import rotation_matrix
from ocrcli.training.augment import worn
from ocrcli.training.chance import log_uniform, one_of
from ocrcli.training.scene import Mark, Scene
from ocrcli.training.synthetic import grounds
from ocrcli.training.synthetic.capture import overprint
from ocrcli.training.synthetic.compositor import Compositor
from ocrcli.training.synthetic.galleys import PHRASES, Galleys
from ocrcli.training.synthetic.scribe import Scribe
from ocrcli.training.synthetic.sheet import Sheet

ENDS_EARLY = 0.25  # the share of sheets whose lower part is blank, but for what shows from the back
STAMPED = 0.05  # the share of sheets with a stamp or a watermark
SCREENS, PHOTOS = 0.22, 0.3  # their shares; the rest are scans
BENT_POINTS = 9  # on each side of a bent line


class Press:
    """Its lines have no text, so they teach a detector alone."""

    def __init__(self, scribe: Scribe, heights: tuple[float, float]) -> None:
        self._galleys = Galleys(scribe)
        # Only headings reach the greatest height, and most print is near the least.
        self._ems = np.log([0.8 * heights[0], 1.2 * heights[0], max(heights[1] / 2, 1.3 * heights[0])])

    def scene(self, rng: Generator, side: int) -> Scene:
        em, sheet, kind = math.exp(rng.triangular(*self._ems)), Sheet(side), rng.random()
        Compositor(rng, self._galleys, sheet, em).compose()
        back = sheet.ink[:, ::-1].copy()
        if rng.random() < ENDS_EARLY:
            sheet.clear_below(side * rng.uniform(-0.2, 0.7))
        if rng.random() < STAMPED:
            overprint(rng, sheet.ink, self._galleys.pick(rng, PHRASES, em).ink)
        boxes = np.reshape(sheet.boxes, (-1, 4, 2))
        sides = np.stack([boxes[:, :2], boxes[:, :1:-1]], axis=1)  # (lines, top and bottom, points, xy)
        if kind < SCREENS:
            return _scene(printed(rng, sheet.ink, dark=rng.random() < 0.35), sides)
        is_photo = kind > 1 - PHOTOS
        ink = aged(rng, sheet.ink, back, em, is_photo)
        if is_photo and rng.random() < 0.6:
            ink, sides = _bent(rng, ink, sides)
        image = printed(rng, ink, dark=rng.random() < 0.04)
        if is_photo or rng.random() < 0.6:
            image, sides = _viewed(rng, image, sides, is_photo)
        if is_photo and rng.random() < 0.4:
            image = _shadowed(rng, image)
        return _scene(worn(rng, image, em), sides)


def _scene(image: Pixels, sides: Points) -> Scene:
    return Scene(image, [Mark(Band(top, bottom), None) for top, bottom in sides], on_paper=True)


def aged(rng: Generator, ink: Array, back: Array, em: float, is_photo: bool) -> Array:
    side = len(ink)
    if rng.random() < 0.25:  # the ink fades in patches
        patches = rng.uniform(rng.uniform(70, 200), 320, (side // 24,) * 2).clip(max=255).astype(np.uint8)
        ink = cv2.multiply(ink, cv2.resize(patches, (side, side)), scale=1 / 255)
    elif not is_photo and rng.random() < 0.3:  # a fax or a photocopy, which loses the greys
        grain = rng.integers(0, rng.integers(10, 90), ink.shape, np.uint8)
        ink = cv2.addWeighted(ink, 4, grain, -4, -rng.uniform(20, 160))
    if rng.random() < (0.8 if back.sum() > 1.5 * ink.sum() else 0.2):  # print from the back
        back = cv2.GaussianBlur(
            np.roll(back, rng.integers(side), axis=0), (0, 0), 0.4 + em / 25 * rng.random()
        )
        ink = cv2.max(ink, cv2.convertScaleAbs(back, alpha=rng.uniform(0.12, 0.32)))
    if rng.random() < 0.06:  # squared paper
        pitch, tone = max(round(em * rng.uniform(0.8, 2)), 6), int(rng.integers(30, 110))
        for lines in (ink[::pitch], ink[:, ::pitch]):
            np.maximum(lines, tone, out=lines)
    if rng.random() < 0.35:  # dust
        for x, y in rng.integers(side, size=(round(log_uniform(rng, 3, 300)), 2)).tolist():
            # A flat speck would be a dash.
            width = int(rng.integers(1, max(int(em / 5), 2) + 1))
            height = max(width + int(rng.integers(-1, 3)), 1)
            ink[y : y + height, x : x + width] = 255
    return ink


def printed(rng: Generator, ink: Array, *, dark: bool) -> Pixels:
    paper = rng.triangular(160, 255, 255) + rng.normal(0, 5, 3) if rng.random() < 0.7 else np.full(3, 255.0)
    is_coloured = rng.random() < 0.2
    shade = grounds.contrasting(rng, paper) if is_coloured else paper * rng.triangular(0, 0, 0.65)
    if dark:
        paper, shade = shade, paper
    tones = np.linspace(paper, shade, 256).clip(0, 255).astype(np.uint8)
    return cv2.LUT(cv2.merge([ink] * 3), tones[None])


def _shadowed(rng: Generator, image: Pixels) -> Pixels:
    """By the hand or the phone that takes the photo."""
    light = np.full((12, 12), rng.integers(170, 256), np.uint8)
    cv2.circle(light, rng.integers(12, size=2).tolist(), int(rng.integers(3, 9)), (rng.uniform(45, 160),), -1)
    spread = cv2.resize(cv2.blur(light, (2, 2)), image.shape[1::-1], interpolation=cv2.INTER_CUBIC)
    return cv2.multiply(image, cv2.merge([spread] * 3), scale=1 / 255)


def _bent(rng: Generator, ink: Array, sides: Points) -> tuple[Array, Points]:
    """As a page curls towards its spine, or lies in waves."""
    side = len(ink)
    across = np.linspace(0, 1, side)
    curl = rng.normal(0, 0.06) * one_of(rng, (across, across[::-1])) ** rng.uniform(2, 5)
    drop = side * (
        curl + rng.normal(0, 0.012) * np.sin(across * rng.uniform(3, 9) + rng.uniform(0, math.tau))
    )
    shift = np.zeros((side, side, 2), np.float32)
    shift[..., 1] = -drop
    along = np.linspace(0, 1, BENT_POINTS)[:, None]
    sides = sides[:, :, :1] * (1 - along) + sides[:, :, 1:] * along
    sides[..., 1] += np.interp(sides[..., 0], across * side, drop)
    return cv2.remap(ink, shift, None, cv2.INTER_LINEAR | cv2.WARP_RELATIVE_MAP), sides


def _viewed(rng: Generator, image: Pixels, sides: Points, is_photo: bool) -> tuple[Pixels, Points]:
    """Askew, and in a photo in perspective. What lies past the sheet's edge is a desk or a scanner's lid."""
    side = len(image)
    turn = rng.uniform(-0.8, 0.8) if rng.random() < 0.07 else rng.normal(0, 0.06 if is_photo else 0.015)
    centred = np.array([[1, 0, -side / 2], [0, 1, -side / 2], [0, 0, 1]])
    view = np.eye(3)
    view[:2, :2], view[2, :2] = rotation_matrix(turn), rng.normal(0, 0.12 / side, 2) * is_photo
    view = np.linalg.inv(centred) @ view @ centred
    # The lines that run off the sheet end at its edge.
    sides = sides[(sides.min(axis=(1, 2)) < side).all(axis=1) & (sides.max(axis=(1, 2)) > 0).all(axis=1)]
    sides[..., 0] = sides[..., 0].clip(0, side)
    beyond = grounds.colour(rng) if rng.random() < 0.5 else np.median(image[::16, ::16], axis=(0, 1))
    image = cv2.warpPerspective(image, view, (side, side), borderValue=beyond.tolist())
    moved = (sides - 0.5) @ view[:, :2].T + view[:, 2]
    return image, moved[..., :2] / moved[..., 2:] + 0.5
