"""Chooses the scales at which to look: a cheap overview first, then closer only where text may be small."""

import math
from collections.abc import Sequence

import numpy as np
import shapely

from ocrcli.arrays import Pixels
from ocrcli.geometry.band import Band
from ocrcli.geometry.polygons import overlapping, shape, shapes
from ocrcli.lines.detail import is_mostly_plain, unexplained_detail
from ocrcli.lines.line import DOUBTFUL, FIRM_DETECTION, SHORT_HEIGHTS, SURE, Line, is_short, runs_across
from ocrcli.plugin import Detection, Detector

OVERVIEW_AREAS = (200_000, 550_000)  # a smaller picture is enlarged, and a larger one shrunk
MAX_ENLARGEMENT = 1.5
# Heights of a line as the network sees it, in pixels.
SMALL = 9  # below this, lines merge and go missing
EASY = 16  # below this, they may lose their ends
MANY = 8  # small lines that make the whole page worth a closer look
SEARCH_SCALE = 0.4  # far below this, a page of ordinary print may leave no trace
WORTH = 1.3  # a look must be this much closer than the last
DISTANT = 3  # times further off than the overview
SIDEWAYS = 3  # times as much text: turned pages are rare
MUCH_HIGHER = 2.5  # a band so many times as high as a line is a picture or a paragraph
ROW_SHARE = 0.7  # each row of a paragraph has less than this share of its height
ROWS_LENGTH = 0.9  # and together they are more than so many times as long
EXACT = 0.9  # the detection score from which a nearer look has the better outline
COVERED = 0.4  # the share of a line that others must cover to stand for it


def overview_scale(detector: Detector, image: Pixels) -> float:
    area = image.shape[0] * image.shape[1]
    return min(detector.enlargement, math.sqrt(float(np.clip(area, *OVERVIEW_AREAS)) / area))


def is_sideways(detector: Detector, image: Pixels, upright: Sequence[Detection]) -> bool:
    """For a detector that knows only level text: it finds clearly more of it after a quarter turn."""

    def level_length(found: Sequence[Detection]) -> float:
        bands = (item.band for item in found)
        return sum(band.length for band in bands if not (runs_across(band, 0) or is_short(band)))

    turned = detector.find(np.ascontiguousarray(np.rot90(image)), overview_scale(detector, image))
    return level_length(turned) > SIDEWAYS * level_length(upright)


def with_large_text(detector: Detector, image: Pixels, found: Sequence[Detection]) -> list[Detection]:
    """Looks from further off if the overview has text that is too tall, or could have missed some."""
    scale, found = overview_scale(detector, image), list(found)

    def is_taller_than(pixels: float) -> bool:
        return any(item.band.height * scale > pixels for item in found)

    is_needed = detector.misses_large_text or not found or is_taller_than(detector.tallest)
    share = 0.5  # of `tallest`: lower text is left to the nearer look
    while is_needed:
        least, scale = share * detector.tallest / scale, scale / DISTANT
        distant = [item for item in detector.find(image, scale) if item.band.height > least]
        if detector.misses_large_text:
            distant = _without_known(distant, found, least / share)
        found = _merged(distant, found)
        has_room = min(image.shape[:2]) * scale > detector.tallest
        is_large = is_taller_than(detector.tallest / 2)
        is_needed = detector.misses_large_text and has_room and (is_large or not any(map(is_line, found)))
        share = 0.5 if is_large else 1  # From afar music passes for text, where this look saw none.
    return found


def _without_known(
    distant: Sequence[Detection], found: Sequence[Detection], tallest: float
) -> list[Detection]:
    """From afar, rows that lie close together pass for one large line, and a line has a rougher outline."""
    rows = [item for item in found if not is_short(item.band)] if distant else []
    tree = shapely.STRtree(shapes(row.band.outline() for row in rows))

    def is_known(band: Band) -> bool:
        within = [rows[index] for index in overlapping(shape(band.outline()), tree, COVERED)]
        lower = sum(row.band.length for row in within if row.band.height < ROW_SHARE * band.height)
        exact = (row.band.length for row in within if row.score > EXACT and row.band.height < tallest)
        return max([lower, *exact]) > ROWS_LENGTH * band.length

    return [item for item in distant if not is_known(item.band)]


def with_small_text(
    detector: Detector, image: Pixels, found: Sequence[Detection]
) -> tuple[list[Detection], float]:
    """Looks closer while much of the text is small. Returns the last scale too."""
    scale, found, latest = overview_scale(detector, image), list(found), found
    while True:
        small = [item.band.height for item in latest if item.band.height * scale < SMALL]
        closer = min(MAX_ENLARGEMENT, EASY / float(np.median(small))) if len(small) >= MANY else SEARCH_SCALE
        if closer < WORTH * scale:
            return found, scale
        easy = [item for item in found if item.band.height * scale >= EASY]
        lines = list(filter(is_line, easy))
        latest = _look_closer(detector, image, scale, closer, lines, on_plain_background=False)
        # A short blob may be several rows of a table, so it stays only if it is large or curved.
        easy = lines + [item for item in easy if not is_line(item) and _is_large_or_curved(item, scale)]
        found, scale = _merged(easy, latest, found), closer


def small_print(
    detector: Detector, image: Pixels, scale: float, known: Sequence[Detection]
) -> list[Detection]:
    """Footnotes and captions on paper, which a look at `scale` missed or broke up. `known` ones may recur."""
    # A page with much print tells how small its smallest is likely to be, so a fine scan needs no full size.
    heights = sorted(item.band.height for item in known)
    closer = min(1, 2 * EASY / heights[MANY]) if len(known) > 2 * MANY else 1
    if closer < WORTH**2 * scale or not is_mostly_plain(image):
        return []
    whole = [item for item in known if item.band.height * scale >= SMALL]
    seen = _look_closer(detector, image, scale, closer, whole, on_plain_background=True)
    return _merged(whole, [item for item in seen if item.score > FIRM_DETECTION])[len(whole) :]


def is_settled(line: Line, scale: float) -> bool:
    """Whether a closer look would add nothing. At a small scale a picture can pass for a word."""
    if line.band.height * scale < EASY:
        return line.reading.score > SURE
    # Close rows can read as one figure, and rows of small print as a run of one character.
    return line.reading.score > DOUBTFUL and len(set(filter(str.isalnum, line.reading.text))) > 1


def is_line(item: Detection) -> bool:
    """At a small scale a picture or a paragraph can pass for a short word, but hardly for a long line."""
    return item.band.length > 2 * SHORT_HEIGHTS * item.band.height and item.score > FIRM_DETECTION


def _is_large_or_curved(item: Detection, scale: float) -> bool:
    return item.band.curved or (item.score > FIRM_DETECTION and item.band.height * scale >= 2 * EASY)


def _look_closer(
    detector: Detector,
    image: Pixels,
    scale: float,
    closer: float,
    known: Sequence[Detection],
    on_plain_background: bool,
) -> list[Detection]:
    """At what the known lines don't explain. Large text was already judged in the overview."""
    found = (
        item.scaled(1, (left, top))
        for left, top, right, bottom in unexplained_detail(
            image, closer, known, on_plain_background=on_plain_background
        )
        for item in detector.find(image[top:bottom, left:right], closer)
    )
    return [item for item in found if item.band.height * scale < 2 * EASY]


def _merged(*groups: Sequence[Detection]) -> list[Detection]:
    """Each group gives way where earlier ones cover a line."""
    merged = list(groups[0])
    for group in filter(None, groups[1:]):
        taken = shapely.STRtree(shapes(item.band.outline() for item in merged))
        heights = np.array([item.band.height for item in merged])
        for item, outline in zip(group, shapes(item.band.outline() for item in group), strict=True):
            near = taken.query(outline)
            common = shapely.area(shapely.intersection(outline, taken.geometries[near]))
            if not is_short(item.band):
                # A line within something much higher is no part of it. One that was seen blurred is too
                # high, so lower ones cover it by their length.
                ratios = item.band.height / heights[near]
                common *= np.maximum(ratios, 1) * (MUCH_HIGHER * ratios > 1)
            if common.sum() < COVERED * outline.area:
                merged.append(item)
    return merged
