"""Synthetic strips like those that a recogniser meets. `recipes/samples.py` draws them."""

from pathlib import Path

import cv2
import numpy as np

from ocrcli.arrays import Array
from ocrcli.geometry.canvas import resized
from ocrcli.nn.levels import levelled
from ocrcli_dbnet.preprocessing import HEIGHT

SHEET = Path(__file__).with_name("samples.jpg")
PAGE_SIDE = 256


def sample_strips() -> Array:
    from PIL import Image  # a job's main process needs it for nothing else

    with Image.open(SHEET) as sheet:
        return np.asarray(sheet).reshape(-1, HEIGHT, sheet.width, 3)


def sample_rows() -> Array:
    """The same strips, as the line reader takes them."""
    return np.stack([levelled(cv2.cvtColor(strip, cv2.COLOR_RGB2GRAY)) for strip in sample_strips()])


def sample_pages() -> Array:
    """The same strips set in columns, as print of three sizes: dark and light, and turned each way."""
    strips = sample_strips()
    sheet = np.hstack([np.vstack(list(column)) for column in np.split(strips, 4)])
    views = [ink[: len(sheet) // zoom, : len(sheet) // zoom] for ink in (sheet, ~sheet) for zoom in (1, 2, 4)]
    return np.stack(
        [np.rot90(resized(view, PAGE_SIDE, PAGE_SIDE), turns) for view in views for turns in range(4)]
    )
