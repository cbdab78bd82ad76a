"""How a sign's letters are made: painted, outlined, raised, carved or lit."""

import cv2
import numpy as np
from numpy.random import Generator

from ocrcli.arrays import Array, Pixels
from ocrcli.training.chance import log_uniform
from ocrcli.training.synthetic import grounds

PLAIN_BELOW = 16  # pixels to the em, which leave no room for an effect


def letter(rng: Generator, image: Pixels, ink: Array, panel: Array, em: float) -> None:
    """`ink` and `panel`, the board behind it, are masks as large as the image."""
    ground = _board(rng, image, panel, em)
    shade, effect = grounds.contrasting(rng, ground), rng.random() if em > PLAIN_BELOW else 1
    other, reach = grounds.contrasting(rng, shade), max(round(em * rng.uniform(0.02, 0.07)), 1)
    way = rng.normal(0, 1, 2)
    way /= np.abs(way).max()
    if effect < 0.13:  # outlined, and sometimes hollow
        outline = cv2.dilate(ink, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * reach + 1,) * 2))
        shade, other = (ground, shade) if effect < 0.04 else (shade, other)
        grounds.paint(image, outline, other)
    elif effect < 0.21:  # a shadow
        grounds.paint(image, _blurred(_moved(ink, way * reach), rng.uniform(0.2, 1) * reach), other)
    elif effect < 0.28:  # blocks, seen from the side
        sides = [_moved(ink, way * step) for step in range(1, reach * rng.integers(1, 4) + 2)]
        grounds.paint(image, np.maximum.reduce(sides), (other + 0.5 * shade) / 2)
    elif effect < 0.35:  # relief, which shows mostly by its lit and shaded edges
        for side, light in ((1, 255), (-1, 0)):
            edge = cv2.subtract(_moved(ink, side * way * reach), ink)
            grounds.paint(image, edge, ground + rng.uniform(0.5, 0.9) * (light - ground))
        shade = ground + rng.uniform(0.15, 0.7) * (shade - ground)
    elif effect < 0.39:  # a glow
        grounds.paint(image, _blurred(ink, 2 * reach), shade)
    if rng.random() < 0.1 and em > PLAIN_BELOW:  # flaked
        ink = cv2.multiply(ink, _patches(rng, ink, em / log_uniform(rng, 3, 12), 0.85), scale=1 / 255)
    grounds.paint(image, ink, shade)
    if rng.random() < 0.2:  # shine, or letters in several colours
        patches = _patches(rng, ink, em * log_uniform(rng, 0.3, 2), 0.5)
        second = (grounds.contrasting(rng, ground) + 2 * shade) / 3
        grounds.paint(image, cv2.multiply(ink, patches, scale=1 / 255), second)


def _board(rng: Generator, image: Pixels, panel: Array, em: float) -> Array:
    """A busy ground is calmed, or painted over. Returns its colour."""
    mean, spread = (values[:, 0] for values in cv2.meanStdDev(image, mask=panel))
    if spread.max() > 22 or rng.random() < 0.25:
        mean = mean if rng.random() < 0.5 else grounds.colour(rng)
        grounds.paint(image, cv2.convertScaleAbs(cv2.blur(panel, (3, 3)), alpha=rng.uniform(0.7, 1)), mean)
    if rng.random() < 0.2:  # rough, as stone or wood
        grain = _patches(rng, panel, em / log_uniform(rng, 2, 16), 0.4)
        grounds.paint(
            image, cv2.multiply(panel, grain, scale=rng.uniform(0.05, 0.25) / 255), grounds.colour(rng)
        )
    return np.asarray(mean)


def _patches(rng: Generator, like: Array, size: float, share: float) -> Array:
    """A mask of soft blotches, which cover about that share."""
    cells = np.ceil(like.shape / np.maximum(size * rng.lognormal(0, 0.4, 2), 1)).astype(int) + 1
    coarse: Array = (rng.random(cells) < share).view(np.uint8) * np.uint8(255)
    return cv2.resize(coarse, like.shape[::-1])


def _moved(ink: Array, shift: Array) -> Array:
    return cv2.warpAffine(ink, np.column_stack([np.eye(2), shift]), ink.shape[::-1])


def _blurred(ink: Array, deviation: float) -> Array:
    return cv2.GaussianBlur(ink, (0, 0), deviation)
