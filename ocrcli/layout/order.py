"""Puts a page's regions into blocks, in reading order.

The page is first turned, and mirrored if need be, until its lines run rightwards and follow each other
downwards. One set of rules then serves skewed, sideways, vertical and right-to-left text.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ocrcli.arrays import Pixels
from ocrcli.geometry.polygons import dominant_angle, extent, heading
from ocrcli.layout.blocks import Part, finished
from ocrcli.layout.columns import columns_of
from ocrcli.layout.document import DocumentLayout
from ocrcli.layout.frame import Frame
from ocrcli.layout.grey_page import Type
from ocrcli.layout.paragraphs import Row, paragraphs_of
from ocrcli.layout.rows import rows_of
from ocrcli.layout.runs import TextRun, join_runs
from ocrcli.results import Block, Kind, Region
from ocrcli.writing.bidi import is_right_to_left

MIN_TILT, MAX_TILT = math.radians(0.1), math.radians(3)  # a tilt in this range may be an error of measurement
LEVEL_ANGLE = math.radians(6)  # a line this close to the page's direction counts as level
DOCUMENT_LINES = 16  # a photo with this many level lines is laid out as a document


@dataclass(frozen=True, slots=True)
class Layout:
    regions: Sequence[Region] = ()  # in reading order, with their block and line numbers
    blocks: Sequence[Block] = ()
    rotation: float = 0  # degrees by which the text is turned


def laid_out(
    regions: Sequence[Region],
    pixels: Pixels | None = None,
    *,
    on_paper: bool = True,
    find_checkboxes: bool = True,
) -> Layout:
    """Without the pixels, or in a photo of signs, all blocks are paragraphs."""
    if not regions:
        return Layout()
    lengths = np.array([max(extent(region.polygon)) for region in regions])
    rotation = _rotation(regions)
    vertical = 2 * lengths[[region.vertical for region in regions]].sum() > lengths.sum()
    mirrored = is_right_to_left("".join(region.text or "" for region in regions))

    def frame_at(angle: float) -> Frame:
        return Frame.turned(angle + (math.pi / 2 if vertical else 0), mirrored)

    def runs_at(angle: float) -> list[TextRun]:
        return join_runs(list(map(frame_at(angle).stroke, regions)))

    runs, tilt = runs_at(rotation), math.remainder(rotation, math.pi / 2)
    # Short lines give a rough angle, which would split the rows of a wide, level table.
    if MIN_TILT < abs(tilt) < MAX_TILT and len(rows_of(level := runs_at(rotation - tilt))) < len(
        rows_of(runs)
    ):
        runs, rotation = level, rotation - tilt

    frame = frame_at(rotation)
    if pixels is not None and not vertical and _is_document(regions, rotation, on_paper):
        document = DocumentLayout(regions, frame, pixels, find_checkboxes)
        regions, frame, parts = document.regions, document.frame, document.parts()
    else:
        columns = (
            [Row(row, Type(row[0].height, 0, row[0].bottom)) for row in rows_of(column)]
            for column in columns_of(runs)
        )
        parts = [Part(Kind.PARAGRAPH, rows) for column in columns for rows in paragraphs_of(column)]
    return Layout(*finished(parts, regions, frame), round(math.degrees(rotation), 1) % 360)


def _is_document(regions: Sequence[Region], rotation: float, on_paper: bool) -> bool:
    angles = (heading(region.polygon) - rotation for region in regions if len(region.polygon) <= 4)
    level = sum(abs(math.remainder(angle, math.tau)) < LEVEL_ANGLE for angle in angles)
    if level < max(0.6 * len(regions), 2) or regions[0].text is None:
        return False
    return level >= DOCUMENT_LINES or on_paper


def _rotation(regions: Sequence[Region]) -> float:
    """The angle of the page's text, with most weight on long straight lines. It is 0 if they disagree."""
    angles = np.array([heading(region.polygon) for region in regions])
    sizes = np.array([extent(region.polygon) for region in regions])
    weights = sizes.max(axis=1) ** 2 / np.maximum(sizes.min(axis=1), 1)
    weights[[len(region.polygon) > 8 for region in regions]] /= 10
    angle = dominant_angle(angles, weights, math.tau)
    agreeing = weights[np.cos(angles - angle) > math.cos(math.radians(20))].sum()
    return angle if 2 * agreeing > weights.sum() else 0.0
