"""Puts a page's regions into blocks, in reading order.

The page is first turned, and mirrored if need be, until its lines run rightwards and follow each other
downwards. One set of rules then serves skewed, sideways, vertical and right-to-left text.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ocrcli.arrays import Array, Pixels
from ocrcli.geometry.polygons import dominant_angle, extent, heading
from ocrcli.layout.blocks import finished
from ocrcli.layout.columns import columns_of
from ocrcli.layout.document import DocumentLayout
from ocrcli.layout.frame import Frame
from ocrcli.layout.grey_page import Type
from ocrcli.layout.paragraphs import paragraphs_of
from ocrcli.layout.parts import Part
from ocrcli.layout.rows import rows_of
from ocrcli.layout.runs import Stroke, join_runs, run_of
from ocrcli.layout.text_rows import Row
from ocrcli.results import Block, Kind, Region
from ocrcli.writing.bidi import is_right_to_left

MIN_TILT, MAX_TILT = math.radians(0.1), math.radians(9)  # a tilt in this range may be an error of measurement
LEVEL_ANGLE = math.radians(6)  # a line this close to the page's direction counts as level
DOCUMENT_LINES = 16  # a photo with this many level lines is laid out as a document


@dataclass(frozen=True, slots=True)
class Layout:
    regions: Sequence[Region] = ()  # in reading order, with their block and line numbers
    blocks: Sequence[Block] = ()
    rotation: float = 0  # degrees by which the text is turned


def laid_out(regions: Sequence[Region], pixels: Pixels | None = None, *, on_paper: bool = True) -> Layout:
    """Without the pixels, or in a photo of signs, all blocks are paragraphs."""
    if not regions:
        return Layout()
    sizes = np.array([extent(region.polygon) for region in regions])
    rotation, lengths = _rotation(regions, sizes), sizes.max(axis=1)
    vertical = 2 * lengths[[region.vertical for region in regions]].sum() > lengths.sum()
    mirrored = is_right_to_left("".join(region.text or "" for region in regions))

    def frame_at(angle: float) -> Frame:
        return Frame.turned(angle + (math.pi / 2 if vertical else 0), mirrored)

    def rows_at(angle: float) -> int:
        return len(rows_of([run_of([0], [stroke]) for stroke in frame_at(angle).strokes(regions)]))

    # Short lines give a rough angle, which would split the rows of a wide, level table.
    tilt = math.remainder(rotation, math.pi / 2)
    if MIN_TILT < abs(tilt) < MAX_TILT and rows_at(rotation - tilt) < rows_at(rotation):
        rotation -= tilt
    turned = frame_at(rotation)
    frame = turned.flattened(strokes := turned.strokes(regions))
    strokes = strokes if frame is turned else frame.strokes(regions)
    if (
        pixels is not None
        and not vertical
        and regions[0].text is not None
        and _is_document(strokes, on_paper)
    ):
        document = DocumentLayout(regions, frame, pixels)
        regions, frame, parts = document.regions, document.frame, document.parts()
    else:
        columns = [
            [Row(row, Type.around(row[0])) for row in rows_of(column)]
            for column in columns_of(join_runs(strokes))
        ]
        parts = [Part(Kind.PARAGRAPH, part.rows) for own in paragraphs_of(columns) for part in own]
    return Layout(*finished(parts, regions, frame), round(math.degrees(rotation), 1) % 360)


def _is_document(strokes: Sequence[Stroke], on_paper: bool) -> bool:
    level = sum(abs(each.angle(at_end=False)) + abs(each.angle(True)) < 2 * LEVEL_ANGLE for each in strokes)
    return level >= max(0.6 * len(strokes), 2) and (level >= DOCUMENT_LINES or on_paper)


def _rotation(regions: Sequence[Region], sizes: Array) -> float:
    """The angle of the page's text, with most weight on long straight lines. It is 0 if they disagree."""
    angles = np.array([heading(region.polygon) for region in regions])
    weights = sizes.max(axis=1) ** 2 / np.maximum(sizes.min(axis=1), 1)
    weights[[len(region.polygon) > 8 for region in regions]] /= 10
    angle = dominant_angle(angles, weights, math.tau)
    agreeing = weights[np.cos(angles - angle) > math.cos(math.radians(20))].sum()
    return angle if 2 * agreeing > weights.sum() else 0.0
