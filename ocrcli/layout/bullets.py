"""Finds the bullets and dashes before a list's items in the pixels, since detectors often pass them over."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from ocrcli.layout.grey_page import GreyPage
from ocrcli.layout.patterns import BULLET
from ocrcli.layout.runs import TextRun

MIN_CONTRAST = 48  # in levels of grey
# Lengths, in heights of the line.
REACH_HEIGHTS = 4  # from a bullet to its text
CLEAR_HEIGHTS = 0.8  # of blank paper before a bullet; with less, it ends a line of another column


def with_bullets(rows: Sequence[list[TextRun]], page: GreyPage) -> list[list[TextRun]]:
    """A mark counts only if another stands in line with it, since a lone one may be a speck."""
    read = {n: row[0].left for n, row in enumerate(rows) if BULLET.match(row[0].text + " A")}
    seen = {n: left for n, row in enumerate(rows) if n not in read and (left := _bullet(row[0], page))}
    lefts, marked = np.array([*read.values(), *seen.values()]), list(rows)
    for n, left in seen.items():
        first, *rest = rows[n]
        if np.count_nonzero(abs(lefts - left) < first.height / 2) > 1:
            marked[n] = [replace(first, text="• " + first.text, left=min(left, first.left)), *rest]
    return marked


def _bullet(run: TextRun, page: GreyPage) -> float | None:
    """The left edge of a small, lone mark that stands before the run's letters, at half their height."""
    area = replace(run, left=run.left - REACH_HEIGHTS * run.height, right=run.left + 1.5 * run.height)
    rows, columns = page.window(area, 0.1)
    if not (patch := page.grey[rows, columns]).size or run.width < 2 * run.height:
        return None
    ink = np.abs(patch - np.sort(patch[::2, ::2], axis=None)[patch[::2, ::2].size // 2].astype(np.int16))
    is_ink = ink > max(MIN_CONTRAST, ink.max() / 3)
    unit, offset = run.height * page.scale, columns.start / page.scale + page.origin[0]
    start = (run.left - offset) * page.scale / unit
    marks = sorted((cv2.connectedComponentsWithStats(is_ink.view(np.uint8))[2][1:] / unit).tolist())
    if not (before := [each for each in marks if each[0] + each[2] / 2 < start + 0.15]):
        return None
    left, top, width, height, size = mark = before[-1]
    is_dash = 2.5 * height < width < 1.1
    is_spot = 0.6 < width / height < 1.6 and 0.14 < width < 0.75
    # Within the line's outline, only a solid mark can be told from a letter.
    is_plain = left + width < start or size / unit > 0.7 * width * height
    is_alone = all(
        each is mark or not left - CLEAR_HEIGHTS - each[2] < each[0] < left + width + 0.25 for each in marks
    )
    is_level = abs(top + height / 2 - 0.6) < 0.25
    return offset + left * run.height if (is_dash or is_spot) and is_plain and is_alone and is_level else None
