"""Reads a picture as if it had been turned."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np

from ocrcli.arrays import Pixels
from ocrcli.geometry.canvas import background_colour
from ocrcli.geometry.polygons import affine, rotation_matrix
from ocrcli.results import Region

FindRegions = Callable[[Pixels], Sequence[Region]]


def read_turned(run: FindRegions, image: Pixels, angle: float) -> list[Region]:
    """Finds text that lies at `angle`, and answers in the pixels of the picture as it is."""
    size = np.array(image.shape[1::-1])
    turn = rotation_matrix(angle)
    canvas = np.rint(size @ np.abs(turn)).astype(int)
    to_page = np.column_stack([turn, (size - turn @ canvas) / 2])
    between_centres = np.column_stack([turn, to_page @ (0.5, 0.5, 1) - 0.5])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    upright = cv2.warpAffine(
        image, between_centres, tuple(canvas), flags=flags, borderValue=background_colour(image)
    )
    return [region.moved(affine(to_page)) for region in run(upright)]
