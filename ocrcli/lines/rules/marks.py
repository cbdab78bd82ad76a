"""Finds the lone signs and line ends that the detector passed over, as ink that no line covers."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np

from ocrcli.arrays import Array, Pixels
from ocrcli.geometry.band import Band
from ocrcli.geometry.canvas import resized
from ocrcli.geometry.polygons import rotation_matrix
from ocrcli.lines.detail import CONTRAST
from ocrcli.lines.ink import EDGE
from ocrcli.lines.line import DOUBT, SHORT_HEIGHTS, SLACK, SURE, Line, is_short, read_lines, runs_in
from ocrcli.plugin import Detection, Reading, Recogniser

LINE_HEIGHT = 20  # pixels, at most, at which the page is searched
PRINT = 0.98  # the quantile of contrast within lines that stands for their ink
COARSE = 4  # the background is estimated from every so many pixels
REACH = 1.5  # in line heights: the largest mark, and its distance from a line that it belongs to


def with_lone_marks(
    recogniser: Recogniser, image: Pixels, lines: Sequence[Line], direction: float
) -> list[Line]:
    """A mark beside a line's end lengthens that line. The others are added, not yet read."""
    level = [line for line in lines if line.reading.score > DOUBT and runs_in(line.band, direction)]
    sure = [line.band.height for line in level if line.reading.score >= SURE]
    if not sure:
        return list(lines)
    size, axes = float(np.median(sure)), rotation_matrix(direction)
    along, across = (np.array([line.band.centre for line in level]) @ axes).transpose(2, 0, 1)  # (N, 2 ends)
    heights = np.array([line.band.height for line in level])[:, None]
    known = [line.band for line in lines if line.reading.score > DOUBT or is_short(line.band)]
    groups, debris = _uncovered(image, known, size, axes)
    longer: dict[tuple[Line, bool], float] = {}  # by how much, at its end or its start
    lone = []
    for low, high in groups:
        (width, height), (x, y) = high - low, (low + high) / 2
        gaps = np.column_stack([along[:, 0] - high[0], low[0] - along[:, 1]])  # before and after each line
        offsets = np.abs(across - y) / heights
        beside = (offsets < 0.5) & (gaps > -width) & (gaps < REACH * heights)
        if beside.any():
            index, side = np.unravel_index(np.where(beside, gaps, math.inf).argmin(), gaps.shape)
            key = level[index], bool(side)
            longer[key] = max(longer.get(key, 0), gaps[index, side] + width + SLACK * size / 2)
            continue
        if max(width, height) < SLACK / 2 * size:
            continue
        # Pieces of a broken rule are flat, and have more ink in line with them.
        first, last = np.searchsorted(debris[:, 1], (y - SLACK * size, y + SLACK * size))
        in_rule = (
            height < size / 2 and (np.abs(debris[first:last, 0] - x) < SHORT_HEIGHTS * size + width).sum() > 1
        )
        on_line = ((gaps < 0).all(axis=1) & (offsets.min(axis=1) < 0.5 + SLACK)).any()  # as an underline is
        if not (in_rule or on_line):
            centre = np.array([[low[0] - 1, y], [high[0] + 1, y]]) @ axes.T
            lone.append(Line(Detection(Band.around(centre, max(height, size)), 0), Reading((), (), ())))
    result = {line: line for line in lines}
    for (line, at_end), extra in longer.items():
        result[line] = _lengthened(recogniser, image, result[line], extra, at_end)
    return [*result.values(), *lone]


def _lengthened(recogniser: Recogniser, image: Pixels, line: Line, extra: float, at_end: bool) -> Line:
    """With `extra` more pixels at its end or its start, if it then reads better."""
    band, share = line.band, extra / line.band.length
    whole = band.section(0, 1 + share) if at_end else band.section(-share, 1)
    # Most such marks are specks, and reading only that end shows it.
    part = min((SHORT_HEIGHTS * band.height + extra) / whole.length, 1)
    (end,) = recogniser.read(image, [whole.section(1 - part, 1) if at_end else whole.section(0, part)])
    from_tip = np.abs(np.array(end.positions) - at_end) * part * whole.length
    if not (from_tip < extra + SLACK * band.height).any():
        return line
    (new,) = read_lines(recogniser, image, [replace(line.found, band=whole)])
    gained = len(new.reading.ink_scores) > len(line.reading.ink_scores)
    return new if gained and new.evidence > line.evidence else line


def _uncovered(image: Pixels, known: Sequence[Band], size: float, axes: Array) -> tuple[Array, Array]:
    """(N, 2, 2) corners of the small groups of marks, and (M, 2) points on all, faint and long ones too.

    Both are measured along and across the page's direction. The points run from top to bottom.
    """
    scale = min(LINE_HEIGHT / size, 1)
    unit = size * scale
    contrast, covered = _contrast_and_cover(image, known, scale, unit)
    written = contrast[::2, ::2][covered[::2, ::2] > 0]
    strong = float(np.quantile(written, PRINT)) if len(written) else 255
    ink = (contrast > max(EDGE / 2 * strong, CONTRAST / 2)).view(np.uint8)
    count, labels, stats, _ = cv2.connectedComponentsWithStats(ink)
    sides = stats[:, 2:4].max(axis=1)
    free = (sides < REACH * unit) & (
        2 * np.bincount(labels[(ink & covered) > 0], minlength=count) < stats[:, cv2.CC_STAT_AREA]
    )
    free[0] = False
    groups, debris = [], []
    for corner, group in _groups(free[labels].view(np.uint8), axes[:, 0], unit):
        window = np.s_[corner[1] : corner[1] + group.shape[0], corner[0] : corner[0] + group.shape[1]]
        parts = [((0, 0), group)]
        if max(group.shape) > SHORT_HEIGHTS * unit:  # a dot leader may end in a page number
            debris += list((np.argwhere(group)[:: int(unit) + 1, ::-1] + corner) @ axes)
            own = sides[labels[window]] * group
            parts = list(_groups((own > 2 * np.median(own[own > 0])).view(np.uint8), axes[:, 0], unit))
        for (x, y), part in parts:
            points = (np.argwhere(part)[:, ::-1] + corner + (x + 0.5, y + 0.5)) @ axes
            debris.append(points.mean(axis=0))
            values = contrast[window][y : y + part.shape[0], x : x + part.shape[1]][part > 0]
            points = points[values > values.max() * EDGE]
            low, high = points.min(axis=0) - 0.5, points.max(axis=0) + 0.5
            if values.max() > EDGE * strong and (high - low < (SHORT_HEIGHTS * unit, REACH * unit)).all():
                groups.append((low, high))
    return np.reshape(groups, (-1, 2, 2)) / scale, np.reshape(
        sorted(debris, key=lambda point: point[1]), (-1, 2)
    ) / scale


def _contrast_and_cover(
    image: Pixels, known: Sequence[Band], scale: float, unit: float
) -> tuple[Array, Array]:
    """Each pixel's distance from its background, and a mask of the known lines."""
    width, height = (max(round(side * scale), 1) for side in image.shape[1::-1])
    grey = cv2.cvtColor(resized(image, width, height), cv2.COLOR_RGB2GRAY)
    background = cv2.medianBlur(
        np.ascontiguousarray(grey[::COARSE, ::COARSE]), math.ceil(unit / COARSE) * 2 + 1
    )
    covered = np.zeros_like(grey)
    for band in known:
        cv2.fillPoly(covered, [np.rint(band.outline() * scale - 0.5).astype(np.int32)], (1,))
    return cv2.absdiff(
        grey, cv2.resize(background, (width, height), interpolation=cv2.INTER_NEAREST)
    ), covered


def _groups(marks: Array, way: Array, unit: float) -> Iterator[tuple[tuple[int, int], Array]]:
    """Marks that follow each other along a line, or nearly touch across it: each group's corner and mask."""
    half = math.ceil(SLACK * unit) + 1
    reach = np.zeros((2 * half + 1,) * 2, np.uint8)
    start, stop = np.rint(half + np.outer((-half, half), way)).astype(int).tolist()
    cv2.line(reach, start, stop, (1,), max(half, 1))
    _, labels, stats, _ = cv2.connectedComponentsWithStats(cv2.dilate(marks, reach))
    for label, (x, y, width, height, _) in enumerate(stats[1:].tolist(), 1):
        window = np.s_[y : y + height, x : x + width]
        yield (x, y), marks[window] & (labels[window] == label)
