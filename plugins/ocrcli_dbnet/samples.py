"""Synthetic strips like those that a recogniser meets. `recipes/samples.py` draws them."""

from pathlib import Path

import cv2
import numpy as np

from ocrcli.arrays import Array
from ocrcli.nn.levels import levelled
from ocrcli_dbnet.preprocessing import HEIGHT

SHEET = Path(__file__).with_name("samples.jpg")


def sample_strips() -> Array:
    from PIL import Image  # a job's main process needs it for nothing else

    with Image.open(SHEET) as sheet:
        return np.asarray(sheet).reshape(-1, HEIGHT, sheet.width, 3)


def sample_rows() -> Array:
    """The same strips, as the line reader takes them."""
    return np.stack([levelled(cv2.cvtColor(strip, cv2.COLOR_RGB2GRAY)) for strip in sample_strips()])
