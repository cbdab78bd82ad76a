"""The straightened page in grey, and the size and weight of type as measured on it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import NamedTuple, Self

import cv2
import numpy as np

from ocrcli.arrays import Array, Pixels
from ocrcli.geometry.band import Band
from ocrcli.geometry.canvas import resized
from ocrcli.layout.frame import Frame
from ocrcli.layout.runs import TextRun
from ocrcli.writing.scripts import is_cjk

MAX_LINE_PIXELS = 24  # the page is shrunk until a usual line is no higher
MAX_PIXELS = 12_000_000  # and until it has no more than this
MAX_SIDE_PIXELS = 30_000  # OpenCV warps nothing much longer
MARGIN_HEIGHTS = 14  # of the page around its text, which holds the empty cells of a form
BAND_PIXELS = 512  # the rows that are converted to grey at once
GRID_PIXELS = 16  # a bend is worked out at points this far apart
X_HEIGHT, CAP_HEIGHT, HAN_HEIGHT = 0.48, 0.68, 0.88  # in ems
PIECE_HEIGHTS = 8  # a long line may slope, so it is measured in pieces of this length
MAX_PIECES = 3


class Type(NamedTuple):
    size: float  # of an em
    weight: float  # the width of its strokes; 0 if it could not be measured
    baseline: float
    shade: float = 0  # of its ink less that of its paper, from -1 for black on white to 1
    slant: float = 0  # above 0 for italics

    @classmethod
    def around(cls, run: TextRun) -> Self:
        """A guess from the outline alone."""
        return cls(run.height, 0, run.bottom)


@dataclass(frozen=True, slots=True, eq=False)
class GreyPage:
    grey: Array
    origin: Array  # the frame's point at its top left
    scale: float
    line_height: float  # the usual one, in the frame
    box: TextRun  # of the whole picture

    @classmethod
    def of(cls, pixels: Pixels, frame: Frame, text: TextRun, line_height: float) -> Self:
        """Only the surroundings of the `text` are copied, and at no more than the size that is needed."""
        whole = frame.points(Band.over(pixels).outline())
        low, high, margin = whole.min(axis=0), whole.max(axis=0), MARGIN_HEIGHTS * line_height
        origin = np.clip((text.left - margin, text.top - margin), low, high - 1)
        size = np.clip((text.right + margin, text.bottom + margin), origin + 1, high) - origin
        scale = min(MAX_LINE_PIXELS / line_height, math.sqrt(MAX_PIXELS / size.prod()), 1)
        scale = min(scale, MAX_SIDE_PIXELS / math.hypot(*size))
        shape = np.ceil(size * scale).astype(int)
        # A coarse grid of the page's points gives their places in the picture.
        counts = -(-shape // GRID_PIXELS) if frame.bends else np.array([2, 2])
        across, down = ((np.arange(n) + 0.5) * side / n for n, side in zip(counts, shape, strict=True))
        grid = np.stack(np.meshgrid(across, down), axis=2).reshape(-1, 2)
        places = frame.in_picture(grid / scale + origin)
        outline = frame.outlines([(*origin, *(origin + size))])[0]
        grey, corner, factor = _shrunk(pixels, np.vstack([places, outline]), scale)
        places, edge = ((places - corner) * factor - 0.5).astype(np.float32), cv2.BORDER_REPLICATE
        if frame.bends:
            xs, ys = (cv2.resize(each.reshape(counts[::-1]), shape.tolist()) for each in places.T)
            grey = cv2.remap(grey, xs, ys, cv2.INTER_LINEAR, borderMode=edge)
        else:
            matrix = cv2.getAffineTransform(places[:3], (grid[:3] - 0.5).astype(np.float32))
            grey = cv2.warpAffine(grey, matrix, shape.tolist(), borderMode=edge)
        return cls(grey, origin, scale, line_height, TextRun((), "", *low.tolist(), *high.tolist()))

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
            return Type.around(run)
        *lengths, shade, slant = map(median, zip(*measures, strict=True))
        height, weight, base = (each / self.scale for each in lengths)
        small = sum(map(str.islower, run.text)) / max(len(run.text.replace(" ", "")), 1)
        # Where small letters and capitals mix, either may have set the height, and the outline decides.
        ems = [X_HEIGHT] * (small > 0.2) + [CAP_HEIGHT] * (small < 0.72)
        sizes = (height / each for each in ([HAN_HEIGHT] if is_cjk(run.text) else ems))
        size = min(sizes, key=lambda size: abs(size - 1.1 * run.height))
        return Type(size, weight, base + rows.start / self.scale + self.origin[1], shade, slant)


def _shrunk(pixels: Pixels, points: Array, scale: float) -> tuple[Array, Array, Array]:
    """The part around the points in grey, with its corner and its exact scale."""
    size = np.array(pixels.shape[1::-1])
    low = np.clip(points.min(axis=0), 0, size - 1).astype(int)
    high = np.clip(np.ceil(points.max(axis=0)), low + 1, size).astype(int)
    part, small = pixels[low[1] : high[1], low[0] : high[0]], np.maximum(np.rint((high - low) * scale), 1)
    width, height = small.astype(int).tolist()
    # Bands of rows are converted in turn, so no large copy is made.
    edges = np.linspace(0, 1, -(-len(part) // BAND_PIXELS) + 1)
    bands = []
    for start, stop in pairwise(np.unique(np.rint(edges * height).astype(int)).tolist()):
        band = part[round(start * len(part) / height) : round(stop * len(part) / height)]
        bands.append(resized(cv2.cvtColor(band, cv2.COLOR_RGB2GRAY), width, stop - start))
    return np.vstack(bands), low, small / (high - low)


def _body(patch: Array) -> tuple[float, ...] | None:
    """The height of the letters' main body, then the rest of their `Type`, in pixels."""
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
    contrast = high - background + 1 if high - background > background - low else low - background - 1
    ink = np.clip((core - background) / contrast, 0, 1)
    across = np.diff(ink, axis=1)
    weight = ink.sum() / max(np.abs(across).sum() / 2, 1)
    # The edges of a leaning stroke move sideways from one row of pixels to the next.
    lean = np.vdot(across[1:, :-1], across[:-1, 1:]) - np.vdot(across[1:, 1:], across[:-1, :-1])
    slant = lean / (np.vdot(across, across) + 1)
    return max(height, 1), float(weight), float(bottom), contrast / 255, float(slant)
