"""The straightened page in grey, and the size and weight of type as measured on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Self

import cv2
import numpy as np

from ocrcli.arrays import Array, Pixels
from ocrcli.geometry.band import Band
from ocrcli.geometry.canvas import resized
from ocrcli.layout.frame import Frame
from ocrcli.layout.runs import TextRun
from ocrcli.writing.scripts import is_cjk

MAX_LINE_PIXELS = 24  # the page is shrunk until a usual line is no higher
X_HEIGHT, CAP_HEIGHT, HAN_HEIGHT = 0.48, 0.68, 0.88  # in ems
PIECE_HEIGHTS = 8  # a long line may slope, so it is measured in pieces of this length
MAX_PIECES = 3


@dataclass(frozen=True, slots=True)
class Type:
    size: float  # of an em
    weight: float  # the width of its strokes; 0 if it could not be measured
    baseline: float


@dataclass(frozen=True, slots=True, eq=False)
class GreyPage:
    grey: Array
    origin: Array  # the frame's point at its top left
    scale: float
    line_height: float  # the usual one, in the frame

    @classmethod
    def of(cls, pixels: Pixels, frame: Frame, line_height: float) -> Self:
        scale, size = min(MAX_LINE_PIXELS / line_height, 1), np.array(pixels.shape[1::-1])
        small = np.maximum(np.rint(size * scale), 1).astype(int)
        grey = resized(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), *small)
        page = frame.points(Band.over(pixels).outline())
        origin = page.min(axis=0)
        placed = np.array([[scale, 0, -scale * origin[0]], [0, scale, -scale * origin[1]], [0, 0, 1]])
        matrix = placed @ frame.matrix @ np.diag([*(size / small), 1])
        extent = np.ceil(np.ptp(page, axis=0) * scale).astype(int).tolist()
        grey = cv2.warpPerspective(grey, matrix, extent, borderMode=cv2.BORDER_REPLICATE)
        return cls(grey, origin, scale, line_height)

    @property
    def box(self) -> TextRun:
        return TextRun((), "", *self.origin, *(self.origin + np.array(self.grey.shape[::-1]) / self.scale))

    def window(self, run: TextRun, margin: float = 0) -> tuple[slice, slice]:
        """`margin` is added above and below, in the run's heights."""
        (x, y), more = self.origin.tolist(), margin * run.height
        edges = run.left - x, run.top - more - y, run.right - x, run.bottom + more - y
        left, top, right, bottom = (max(round(edge * self.scale), 0) for edge in edges)
        return np.s_[top:bottom, left:right]

    def type_of(self, row: Sequence[TextRun]) -> Type:
        """Measures the ink of the row's longest run. Outlines vary too much to give the size of type."""
        run = max(row, key=lambda each: each.width)
        rows, columns = self.window(run, 0.15)
        patch = self.grey[rows, columns]
        count = min(max(round(run.width / run.height / PIECE_HEIGHTS), 1), MAX_PIECES)
        measures = list(filter(None, map(_body, np.array_split(patch, count, axis=1))))
        if not measures:
            return Type(run.height, 0, run.bottom)
        height, weight, base = (median(each) / self.scale for each in zip(*measures, strict=True))
        small = sum(map(str.islower, run.text)) / max(len(run.text.replace(" ", "")), 1)
        # Where small letters and capitals mix, either may have set the height, and the outline decides.
        ems = [X_HEIGHT] * (small > 0.2) + [CAP_HEIGHT] * (small < 0.72)
        sizes = (height / each for each in ([HAN_HEIGHT] if is_cjk(run.text) else ems))
        size = min(sizes, key=lambda size: abs(size - 1.1 * run.height))
        return Type(size, weight, base + rows.start / self.scale + self.origin[1])


def _body(patch: Array) -> tuple[float, float, float] | None:
    """The height of the letters' main body, the width of their strokes, and their baseline, in pixels."""
    if min(patch.shape) < 6:
        return None
    values = patch.astype(np.float32)
    edges = np.abs(np.diff(values, axis=1)).sum(axis=1)
    edges = np.maximum(edges - edges.min(), 0)  # noise
    third = len(edges) // 3
    middle = third + int(edges[third:-third].argmax())
    usual = median(edges[edges >= edges[middle] / 2].tolist())
    if usual < 32:
        return None
    thin = np.flatnonzero(edges < usual / 2)
    top, bottom = thin[thin < middle].max(initial=-1) + 1, thin[thin > middle].min(initial=len(edges))
    # The top and bottom rows count in part, which gives the height to a fraction of a pixel.
    fullness = np.minimum(edges[max(top - 1, 0) : bottom + 1] / usual, 1)
    height = float(np.clip(fullness * 2.5 - 0.75, 0, 1).sum())
    core = values[top + (bottom - top) // 4 : bottom - (bottom - top) // 4]
    ranked = np.sort(values[:, ::3], axis=None)
    low, background, high = ranked[[len(ranked) * percent // 100 for percent in (3, 50, 97)]].tolist()
    is_light_on_dark = high - background > background - low
    ink = np.clip(
        (core - background) / (high - background + 1 if is_light_on_dark else low - background - 1), 0, 1
    )
    return max(height, 1), float(ink.sum() / max(np.abs(np.diff(ink, axis=1)).sum() / 2, 1)), float(bottom)
