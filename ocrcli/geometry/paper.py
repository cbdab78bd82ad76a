"""Tells paper and screens from photos of scenes."""

import math
from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from ocrcli.arrays import Pixels, Points
from ocrcli.geometry.canvas import resized
from ocrcli.results import Region

GRAIN = 6  # grey levels by which a plain background varies
THUMBNAIL_PIXELS = 256  # the side of a square of the same area
WINDOW = 15  # pixels of the thumbnail, over which writing disappears into its background
PAPER_SHARE = 0.7  # at least this much of a page is even background or lines of text


def is_paper(image: Pixels, regions: Sequence[Region]) -> bool:
    """Uses the model's verdict if it gave one, and otherwise looks at the background."""
    verdict = next((region.on_paper for region in regions if region.on_paper is not None), None)
    if verdict is None:
        return has_even_background(image, (np.array(region.polygon) for region in regions))
    return verdict


def has_even_background(image: Pixels, writing: Iterable[Points]) -> bool:
    """True of scans, screenshots and photos that a page fills. `writing` are the outlines of its lines."""
    scale = THUMBNAIL_PIXELS / math.sqrt(image.shape[0] * image.shape[1])
    step = max(int(1 / (2 * scale)), 1)  # a large scan is only sampled
    small = resized(image[::step, ::step], *(max(round(side * scale), 1) for side in image.shape[1::-1]))
    background = cv2.medianBlur(cv2.cvtColor(small, cv2.COLOR_RGB2GRAY), WINDOW)
    spread = cv2.morphologyEx(background, cv2.MORPH_GRADIENT, np.ones((WINDOW // 2,) * 2, np.uint8))
    even = (spread <= GRAIN).view(np.uint8)
    for outline in writing:
        cv2.fillPoly(even, [np.rint(outline * scale).astype(np.int32)], (1,))
    return bool(even.mean() > PAPER_SHARE)
