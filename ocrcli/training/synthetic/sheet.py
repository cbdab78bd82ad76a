"""A flat sheet of ink, with a box around each line that is put on it."""

import cv2
import numpy as np

from ocrcli.arrays import Array
from ocrcli.training.synthetic.galleys import INKED

MARGIN = 0.07  # in ems, between a line's box and its ink
TIPS = 0.025  # of a handwritten line's ink, above its box and below it
LEAST_HEIGHT, LEAST_LENGTH = 0.62, 0.45  # in ems: a dash or a bar alone still gets a letter's box
_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])


class Sheet:
    def __init__(self, side: int) -> None:
        self.side, self.ink = side, np.zeros((side, side), np.uint8)
        self.boxes: list[Array] = []  # (4, 2), clockwise from the text's top left

    def stamp(self, ink: Array, left: float, top: float) -> None:
        """What falls off the sheet is lost."""
        x, y = round(left), round(top)
        target = self.area(x, y, x + ink.shape[1], y + ink.shape[0])
        np.maximum(target, ink[max(-y, 0) :, max(-x, 0) :][: target.shape[0], : target.shape[1]], out=target)

    def write(self, ink: Array, left: float, top: float, em: float, slope: float | None = None) -> None:
        """Handwriting has a `slope`. Its box leaves out the tips of loops, which reach other lines."""
        x, y, width, height = cv2.boundingRect((ink > INKED * int(ink.max(initial=0)) // 255).view(np.uint8))
        if not width:
            return
        if slope is not None:
            rows = ink.sum(axis=1).cumsum()
            y, last = rows.searchsorted(rows[-1] * np.array([TIPS, 1 - TIPS])).tolist()
            height = last + 1 - y
        half = (np.maximum((width, height), (LEAST_LENGTH * em, LEAST_HEIGHT * em)) + 2 * MARGIN * em) / 2
        box = np.array([x + width / 2, y + height / 2]) + half * _CORNERS
        if rise := round((slope or 0) * ink.shape[1]):
            shear = np.array([[1, 0, 0], [rise / ink.shape[1], 1, max(-rise, 0)]])
            ink = cv2.warpAffine(ink, shear, (ink.shape[1], len(ink) + abs(rise)))
            box, top = box @ shear[:, :2].T + shear[:, 2], top - abs(rise) / 2
        self.stamp(ink, left, top)
        self.boxes.append(box + np.array([round(left), round(top)]))

    def write_turned(self, ink: Array, left: float, top: float, em: float, upwards: bool) -> None:
        """`left` and `top` are those of the turned ink."""
        self.stamp(turned := np.rot90(ink, 1 if upwards else -1), left, top)
        half = np.maximum(turned.shape[::-1], LEAST_HEIGHT * em) / 2 + MARGIN * em
        middle = np.rint((left, top)) + np.array(turned.shape[::-1]) / 2
        self.boxes.append(np.roll(middle + half * _CORNERS, 1 if upwards else -1, axis=0))

    def rule(
        self, left: float, top: float, right: float, bottom: float, tone: int = 255, dash: int = 0
    ) -> None:
        """At least a pixel thick. With `dash`, a level one is broken at that period."""
        area = self.area(left, top, max(right, round(left) + 1), max(bottom, round(top) + 1))
        shown = np.arange(area.shape[1]) % dash < 0.6 * dash if dash else slice(None)
        area[:, shown] = np.maximum(area[:, shown], tone)

    def clear_below(self, y: float) -> None:
        """From the first row at or below `y` that cuts no line."""
        spans = np.reshape(self.boxes, (-1, 4, 2))[..., 1]
        while (crossing := (spans.min(axis=1) < y) & (spans.max(axis=1) > y)).any():
            y = float(spans[crossing].max())
        self.area(0, y, self.side, self.side)[:] = 0
        self.boxes = [box for box in self.boxes if box[:, 1].min() < y]

    def area(self, left: float, top: float, right: float, bottom: float) -> Array:
        left, top, right, bottom = (max(round(edge), 0) for edge in (left, top, right, bottom))
        return self.ink[top:bottom, left:right]
