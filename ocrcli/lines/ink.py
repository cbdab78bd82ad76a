"""The separate marks of ink in a strip of paper or screen."""

from dataclasses import dataclass

import cv2
import numpy as np

from ocrcli.arrays import Array, Pixels, Points
from ocrcli.geometry.band import Band
from ocrcli.lines.detail import CONTRAST

HEIGHT = 40  # pixels that a line's height is scaled to
FLAT = 1.5  # the width over the height, from which a mark is flat
SPECK_HEIGHTS = 0.25  # a smaller mark is a speck
EDGE = 0.4  # the share of the full contrast at which a stroke ends


@dataclass(frozen=True, slots=True, eq=False)
class Ink:
    frame: Band  # where the strip lies on the page
    contrast: Array  # (H, W), from 0 for the background to 1
    labels: Array  # (H, W): 0, or the number of a mark's box plus one
    boxes: Array  # (N, 4) left, top, right, bottom

    @classmethod
    def of(cls, image: Pixels, frame: Band, line_height: float) -> "Ink":
        width, height = (max(round(side * HEIGHT / line_height), 1) for side in (frame.length, frame.height))
        grey = frame.straighten_grey(image, width, height).astype(np.float32)
        difference = np.abs(grey - np.median(grey))
        contrast = difference / max(float(difference.max()), CONTRAST / EDGE)
        _, labels, stats, _ = cv2.connectedComponentsWithStats((contrast > EDGE).view(np.uint8))
        return cls(frame, contrast, labels, np.hstack([stats[1:, :2], stats[1:, :2] + stats[1:, 2:4]]))

    @property
    def whole(self) -> Array:
        """Which marks lie wholly inside the strip. Rules and other lines run out of it."""
        inside = (self.boxes[:, :2] > 0) & (self.boxes[:, 2:] < self.labels.shape[::-1])
        return np.asarray(inside.all(axis=1))

    @property
    def frames(self) -> Array:
        """Which marks are boxes around others, as on a form."""
        starts, stops = self.boxes[:, :2], self.boxes[:, 2:]
        around = np.asarray(((starts[:, None] < starts) & (stops[:, None] > stops)).all(axis=2))
        return np.asarray(around.any(axis=1) & ((stops - starts).min(axis=1) > HEIGHT))

    def band_of(self, left: float, top: float, right: float, bottom: float) -> Band:
        """A box of the strip, on the page."""
        height, width = self.labels.shape
        box = Band(np.array([[left, top], [right, top]]), np.array([[left, bottom], [right, bottom]]))
        return self.frame.embed(box.scaled((1 / width, 1 / height)))

    def points(self, marks: Array) -> Points:
        """Where those marks lie on the page."""
        rows, columns = (each + 0.5 for each in np.nonzero(np.append(False, marks)[self.labels]))
        return self.frame.at(columns / self.labels.shape[1], rows / self.labels.shape[0])

    def drawn(self, marks: Array) -> Array:
        """Those marks alone, black on white."""
        mask = cv2.dilate(np.append(False, marks)[self.labels].view(np.uint8), np.ones((3, 3), np.uint8))
        return cv2.convertScaleAbs(1 - self.contrast * mask, alpha=255)


def is_speck(width: float, height: float) -> bool:
    """Both are in line heights. A hyphen can be as small, but it is flat."""
    return max(width, height) < SPECK_HEIGHTS and (width < SPECK_HEIGHTS / 2 or width < FLAT * height)
