"""Finds the text in a picture that is known to be one line."""

from dataclasses import dataclass

import cv2
import numpy as np

from ocrcli.arrays import Array, Pixels
from ocrcli.geometry.band import Band
from ocrcli.lines.detail import CONTRAST

MARGIN = 0.08  # in heights of the ink, as a detector leaves it
THINNEST = 0.25  # of the ink's length or the picture's height, whichever is less: a dash has a letter's box
SPECK = 0.05  # of the usual mark's area
RULE_THICKNESS, RULE_LENGTH = 0.25, 3  # in heights of the tallest mark
FRAME_ASPECT, FRAME_INK = 1.5, 0.2  # A box that is squarer and has more ink may be a letter, as 回 is.
FRAME_FILLED = 0.25  # of its height: the text in a frame is taller than the dots of a word
ACCENT_GAP = 0.3  # in heights of the letters
MAX_PADDING_PIXELS = 256


@dataclass(frozen=True, slots=True, eq=False)
class _Marks:
    """The connected pieces of ink. All but `labels` have an entry for each."""

    labels: Array  # It numbers each pixel's mark from 1, and is 0 on the background.
    boxes: Array  # left, top, right, bottom
    is_foreign: Array  # It is a frame, a rule, or the edge of another line.
    is_speck: Array


def line_of(image: Pixels) -> Band | None:
    """The band around its text. None if it is blank."""
    marks = _marks_of(image)
    if marks is None or not len(boxes := marks.boxes[~marks.is_foreign & ~marks.is_speck]):
        return None
    (start, high), (stop, low) = boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)
    thickness = max(low - high, THINNEST * min(stop - start, len(image)))
    centre = np.array([[start, (high + low) / 2], [stop, (high + low) / 2]])
    return Band.around(centre, thickness).with_margins(MARGIN, MARGIN)


def set_apart(image: Pixels) -> tuple[Pixels, int]:
    """Return the line alone on its background, and the pixels that were added on each side.

    A recogniser looks beyond the band, where it would read a frame as brackets, and smear ink at the edge.
    """
    if (marks := _marks_of(image)) is None:
        return image, 0
    background = np.median(image[marks.labels == 0], axis=0)
    foreign, own = (np.append(False, each)[marks.labels] for each in (marks.is_foreign, ~marks.is_foreign))
    # The blurred edge of a mark goes with it.
    erased = cv2.dilate(foreign.view(np.uint8), np.ones((3, 3), np.uint8)).view(bool) & ~own
    cleared, padding = image.copy(), min(len(image) // 2, MAX_PADDING_PIXELS)
    cleared[erased] = background
    padded = cv2.copyMakeBorder(
        cleared, padding, padding, padding, padding, cv2.BORDER_CONSTANT, value=background.tolist()
    )
    return np.asarray(padded, np.uint8), padding


def _marks_of(image: Pixels) -> _Marks | None:
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    if np.ptp(grey) < CONTRAST:
        return None
    _, light = cv2.threshold(grey, 0, 1, cv2.THRESH_OTSU)
    is_background_light = 2 * cv2.countNonZero(light) > light.size
    _, labels, statistics, _ = cv2.connectedComponentsWithStats(light.astype(np.uint8) ^ is_background_light)
    left, top, width, height, area = statistics[1:].T
    boxes = np.column_stack([left, top, left + width, top + height])
    is_foreign = _is_frame(labels, boxes)
    is_foreign |= _is_rule(width, height, height[~is_foreign].max(), grey.shape[1])
    is_foreign |= _is_of_another_line(boxes, ~is_foreign, len(grey))
    return _Marks(labels, boxes, is_foreign, area <= SPECK * np.median(area))


def _is_frame(labels: Array, boxes: Array) -> Array:
    """A frame lies around all other marks and has no ink between them, as a joined word would have."""
    width, height = (boxes[:, 2:] - boxes[:, :2]).T
    is_frame = np.zeros(len(boxes), bool)
    outer = int((width * height).argmax())
    if len(others := np.delete(boxes, outer, axis=0)):
        (left, top), (right, bottom) = others[:, :2].min(axis=0), others[:, 2:].max(axis=0)
        is_around = (boxes[outer, :2] < (left, top)).all() and (boxes[outer, 2:] > (right, bottom)).all()
        is_own = labels == outer + 1
        is_boxy = (
            width[outer] > FRAME_ASPECT * height[outer]
            or is_own.sum() < FRAME_INK * width[outer] * height[outer]
        )
        is_filled = bottom - top > FRAME_FILLED * height[outer]
        is_frame[outer] = is_around and is_boxy and is_filled and not is_own[top:bottom, left:right].any()
    return is_frame


def _is_rule(width: Array, height: Array, tallest: int, columns: int) -> Array:
    is_long = (width > RULE_LENGTH * tallest) | (width == columns)
    return np.asarray(is_long & (height < RULE_THICKNESS * tallest))


def _is_of_another_line(boxes: Array, is_text: Array, rows: int) -> Array:
    """Such a mark is cut by the top or the bottom, and lies beyond the marks in the middle."""
    top, bottom = boxes[:, 1], boxes[:, 3]
    is_at_edge = ((top == 0) & (3 * bottom < rows)) | ((bottom == rows) & (3 * top > 2 * rows))
    if not (is_inner := is_text & ~is_at_edge).any():
        return np.asarray(is_at_edge)
    high, low = top[is_inner].min(), bottom[is_inner].max()
    # In a tight crop, the line's own dots and accents touch the edge too.
    gap = ACCENT_GAP * (low - high) if high == 0 or low == rows else 0
    return np.asarray(is_at_edge & ((bottom <= high - gap) | (top >= low + gap)))
