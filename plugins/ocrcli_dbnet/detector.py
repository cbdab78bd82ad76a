"""Runs the DB network on a picture of any size, at a given scale."""

import itertools

import cv2
import numpy as np

from ocrcli.arrays import Array, Pixels
from ocrcli.engines import Network
from ocrcli.geometry.canvas import padded, resized
from ocrcli.geometry.tiles import Span, spans
from ocrcli.plugin import Detection, Detector
from ocrcli_dbnet.kernels import form_bands
from ocrcli_dbnet.page_lines import form_lines
from ocrcli_dbnet.settings import Settings
from ocrcli_dbnet.sizes import nearest_size, next_size
from ocrcli_dbnet.traits import CELL, TRAITS

MULTIPLE = 32  # of each side of the network's input
# The least padding of a small picture, on both sides together. The page network looks further around a line.
MARGIN, PAGE_MARGIN = 16, 96
PAGE_STEP = 128  # of a small picture's sides: padding costs the page network less than a new shape does
TILE_AREA = 750_000  # bounds the network's memory
TILE_OVERLAP = 96


class DbDetector(Detector):
    def __init__(
        self, network: Network, settings: Settings, shrink_ratio: float | None, *, finds_any_direction: bool
    ) -> None:
        """`shrink_ratio` is that of the kernels, where it is known to hold."""
        self.misses_large_text = settings.tallest < Detector.tallest
        self.finds_any_direction = finds_any_direction
        self._network, self._zoom, self.tallest = network, settings.zoom, settings.tallest
        self._margin, self._step = MARGIN, MULTIPLE
        if settings.backbone == "page":  # It learned mostly from small print.
            self._margin, self._step, self.enlargement = PAGE_MARGIN, PAGE_STEP, 1
        self._kernels = settings.pixel_threshold, settings.region_threshold, shrink_ratio

    def find(self, image: Pixels, scale: float) -> list[Detection]:
        """Lines of text, in the image's own pixels."""
        size = np.array(image.shape[1::-1])
        scaled = np.maximum(np.rint(size * scale * self._zoom), 1).astype(int)
        if scaled.min() < 8 * MULTIPLE:  # text cut to its ink needs a margin
            margins = (
                np.array([next_size(side + self._margin, self._step) - side for side in scaled.tolist()]) // 2
            )
            scaled += scaled % 2
        else:
            margins = np.zeros(2, int)
            scaled = np.array([nearest_size(side, MULTIPLE) for side in scaled.tolist()])
        probability, traits = self._maps(padded(resized(image, *scaled), *margins))
        if traits is None:
            found = list(form_bands(probability, *self._kernels))
        else:
            found = form_lines(probability, traits, self._kernels)
        factor = size / scaled
        return [item.scaled(factor, -margins * factor) for item in found]

    def _maps(self, image: Pixels) -> tuple[Array, Array | None]:
        """The kernels' probabilities, and the traits if the network has them.

        Tiles are joined in the maps, before any line is formed, so no line ends at a seam.
        """
        height, width = image.shape[:2]
        rows = spans(height, max(864, TILE_AREA // width), TILE_OVERLAP, MULTIPLE)
        columns = spans(width, TILE_AREA // rows[0].stop, TILE_OVERLAP, MULTIPLE)
        probability = np.zeros((height, width), np.uint8)
        traits = np.zeros((len(TRAITS), height // CELL, width // CELL), np.float32)
        for y, x in itertools.product(rows, columns):
            kernels, *more = self._network(
                np.ascontiguousarray(image[None, y.start : y.stop, x.start : x.stop])
            )
            _place(cv2.convertScaleAbs(kernels[0, 0], alpha=255), probability, y, x, 1)
            if more:
                _place(more[0][0], traits, y, x, CELL)
        return probability, traits if more else None


def _place(tile: Array, whole: Array, y: Span, x: Span, cell: int) -> None:
    """Copies the tile's own part into the whole map, whose cells are `cell` pixels a side."""
    top, bottom, left, right = (edge // cell for edge in (y.own_start, y.own_stop, x.own_start, x.own_stop))
    own = tile[..., top - y.start // cell :, left - x.start // cell :]
    whole[..., top:bottom, left:right] = own[..., : bottom - top, : right - left]
