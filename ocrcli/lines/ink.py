"""The separate marks of ink in a strip of paper or screen."""

from dataclasses import dataclass

import cv2
import numpy as np

from ocrcli.arrays import Array, Pixels, Points
from ocrcli.geometry.band import Band
from ocrcli.lines.detail import CONTRAST

HEIGHT = 40  # pixels that a line's height is scaled to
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

    def points(self, marks: Array) -> Points:
        """Where those marks lie on the page."""
        rows, columns = (each + 0.5 for each in np.nonzero(np.append(False, marks)[self.labels]))
        return self.frame.at(columns / self.labels.shape[1], rows / self.labels.shape[0])
