"""Resizing and padding pictures."""

import cv2
import numpy as np

from ocrcli.arrays import Pixels


def resized(image: Pixels, width: int, height: int) -> Pixels:
    if image.shape[:2] == (height, width):
        return image
    while image.shape[1] >= 2 * width and image.shape[0] >= 2 * height:
        # Halving averages every pixel, at a fraction of the cost of an area resize.
        image = cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2))
    shrinking = width < 0.7 * image.shape[1] or height < 0.7 * image.shape[0]
    return cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA if shrinking else cv2.INTER_LINEAR)


def background_colour(image: Pixels) -> list[float]:
    """The usual colour along the picture's edge."""
    colour: list[float] = np.median(
        np.vstack([image[0], image[-1], image[:, 0], image[:, -1]]), axis=0
    ).tolist()
    return colour


def padded(image: Pixels, x: int, y: int) -> Pixels:
    """Adds margins in the background colour: `x` wide at the sides, `y` high above and below."""
    if not (x or y):
        return image
    return cv2.copyMakeBorder(image, y, y, x, x, cv2.BORDER_CONSTANT, value=background_colour(image))
