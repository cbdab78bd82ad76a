"""What signs are written on, and in which colours."""

import cv2
import numpy as np
from numpy.random import Generator

from ocrcli.arrays import Array, Pixels
from ocrcli.training.chance import log_uniform

LUMA = np.array([0.299, 0.587, 0.114])


def colour(rng: Generator) -> Array:
    """Anything from grey to vivid, and often very light or dark."""
    vivid = rng.beta(0.7, 0.7, 3) * 255
    mixed: Array = vivid + rng.random() * (rng.beta(0.5, 0.5) * 255 - vivid)
    return mixed


def contrasting(rng: Generator, ground: Array) -> Array:
    least = rng.uniform(40, 110)
    while abs(((chosen := colour(rng)) - ground) @ LUMA) < least:
        pass
    return chosen


def clutter(rng: Generator, side: int) -> Pixels:
    """Blotches, rings, bars, and rows of shapes that could pass for letters."""
    base, cells = colour(rng), int(log_uniform(rng, 2, side / 4))
    blotches = (
        base + rng.normal(0, log_uniform(rng, 1, 30), (cells, cells, 1)) + rng.normal(0, 3, (cells, 1, 3))
    )
    image = cv2.resize(blotches.clip(0, 255).astype(np.uint8), (side, side), interpolation=cv2.INTER_CUBIC)
    for _ in range(rng.integers(9)):
        paint, kind = colour(rng).tolist(), rng.integers(3)
        thickness = int(log_uniform(rng, 1, 8)) if kind == 2 or rng.random() < 0.5 else cv2.FILLED
        repeats = int(rng.integers(3, 12)) if rng.random() < 0.25 else 1
        size = np.array([log_uniform(rng, 3, side / repeats) for _ in range(2)])
        start, step = rng.uniform(0, side, 2), (size[0] * rng.uniform(1.2, 2.5), rng.normal(0, 3))
        for index in range(repeats):
            corner = start + np.multiply(step, index)
            a, b = corner.astype(int).tolist(), (corner + size).astype(int).tolist()
            if kind == 0:
                cv2.rectangle(image, a, b, paint, thickness)
            elif kind == 1:
                cv2.circle(image, a, int(size[0] / min(repeats, 2)), paint, thickness, cv2.LINE_AA)
            else:
                cv2.line(image, a, b, paint, thickness, cv2.LINE_AA)
    return image


def paint(image: Pixels, ink: Array, shade: Array) -> None:
    """`ink` is as large as the image, with 255 for full cover."""
    cover = cv2.merge([ink] * 3)
    layer = cv2.multiply(cover, (*(shade / 255).tolist(), 0))
    image[:] = cv2.add(cv2.multiply(image, cv2.bitwise_not(cover), scale=1 / 255), layer)
