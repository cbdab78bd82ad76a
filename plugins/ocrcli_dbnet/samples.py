"""Synthetic strips like those that a recogniser meets. `recipes/samples.py` draws them."""

from pathlib import Path

import numpy as np

from ocrcli.arrays import Array
from ocrcli_dbnet.preprocessing import HEIGHT

SHEET = Path(__file__).with_name("samples.jpg")


def sample_strips() -> Array:
    from PIL import Image  # a job's main process needs it for nothing else

    with Image.open(SHEET) as sheet:
        return np.asarray(sheet).reshape(-1, HEIGHT, sheet.width, 3)
