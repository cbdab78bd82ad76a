"""Which readings count as text. On paper nearly all that is found is text; in a photo much is clutter."""

import math
from collections.abc import Sequence

import numpy as np
import shapely

from ocrcli.arrays import Array, Pixels
from ocrcli.geometry.band import Band
from ocrcli.geometry.paper import has_even_background
from ocrcli.geometry.polygons import shapes
from ocrcli.lines.barcodes import is_barcode
from ocrcli.lines.ink import Ink
from ocrcli.lines.line import (
    DOCUMENT_LINES,
    DOUBT,
    DOUBTFUL,
    FIRM_DETECTION,
    SLACK,
    SURE,
    WORD_HEIGHTS,
    Line,
    is_short,
)
from ocrcli.lines.scales import is_line
from ocrcli.plugin import Detection, Recogniser

# The score that so many characters need in a photo. Clutter passes for a letter, but not for a sentence.
LENGTHS = (1, 5, 30)
IN_PHOTOS = (DOUBTFUL, 0.82, DOUBT)
CODE_LENGTHS = range(3, 21)  # in characters: a longer run of one is a divider
PAPER_WITH_FEW_LINES = 0.8  # the probability that such a page needs, since a flat sign looks much like paper
DASH_SCORE = 0.8  # that a small lone dash needs
UNDERSIZE, OVERSIZE = 0.55, 1.25  # of the usual height of a page's lines
_STROKES = frozenset("一二—–―_.…·• -")
_BARS = frozenset("Iil1|![] ")
_MASKS = frozenset("*#＊＃")  # stand for hidden digits


def is_on_paper(image: Pixels, found: Sequence[Detection]) -> bool:
    """As the detector says, or else as the background shows."""
    if told := [(item.paper, item.band.length) for item in found if item.paper is not None]:
        probabilities, lengths = zip(*told, strict=True)
        is_document = sum(map(is_line, found)) >= DOCUMENT_LINES
        return bool(
            np.average(probabilities, weights=lengths) > (0.5 if is_document else PAPER_WITH_FEW_LINES)
        )
    bands = (item.band for item in found if is_line(item))
    return has_even_background(image, (band.grown(0, band.height / 2).outline() for band in bands))


def without_rules_and_barcodes(image: Pixels, lines: Sequence[Line]) -> list[Line]:
    return [line for line in lines if not (is_rule(line) or _is_barcode(image, line))]


def sifted(
    recogniser: Recogniser, lines: Sequence[Line], on_paper: bool, min_score: float | None
) -> tuple[list[Line], list[Line]]:
    """The lines that were read, and those that were only found. Faint clutter is in neither."""
    texts, unread = [], []
    for line in lines:
        usual = _needed_score(recogniser, line, on_paper)
        if line.reading.text and line.reading.score >= (usual if min_score is None else min_score):
            texts.append(line)
        elif line.found.score > FIRM_DETECTION or line.reading.score >= usual or line.reading.script:
            unread.append(line)
    return texts, unread


def _needed_score(recogniser: Recogniser, line: Line, on_paper: bool) -> float:
    if not on_paper:
        needed = np.interp(len(line.reading.text), LENGTHS, IN_PHOTOS)
        return float(needed) - recogniser.score_offset
    return recogniser.least_score


def is_rule(line: Line) -> bool:
    """An edge, a rule or a row of dots or stars. Any other character, if repeated, must read unsurely."""
    text = line.reading.text
    if not text or is_short(line.band):
        return False
    if text.count("*") >= CODE_LENGTHS.stop and not any(map(str.isalnum, text)):
        return True
    is_code = len(text) in CODE_LENGTHS and (text.isalnum() or text[0] in _MASKS)  # such as 000000
    return set(text) <= _STROKES or (len(set(text)) == 1 and line.reading.score < SURE and not is_code)


def _is_barcode(image: Pixels, line: Line) -> bool:
    """A line that reads well as more than upright strokes is spared the look."""
    band, is_strokes = line.band, set(line.reading.text) <= _BARS
    if (is_strokes or line.reading.score < DOUBTFUL) and is_barcode(image, band):
        return True
    # A few bars may have been found apart from the rest.
    return is_strokes and not band.curved and is_barcode(image, band.grown(WORD_HEIGHTS * band.height, 0))


def without_specks(lines: Sequence[Line]) -> list[Line]:
    """Our networks read nothing in what is not text, and give even a lone dash the height of a letter."""
    rows = [line.band for line in lines if line.reading.script or line.reading.score > SURE]
    heights = [band.height for band in rows if not is_short(band)]
    least = UNDERSIZE * np.median(heights) if heights else 0
    rows = [band for band in rows if band.height >= least]
    zones = shapely.STRtree(shapes(band.with_margins(0, SLACK).outline() for band in rows))

    def is_speck(line: Line) -> bool:
        reading = line.reading
        if line.band.height >= least:
            return not (reading.text or reading.script)
        # A small mark above or below a line is one of its accents, however well it reads.
        middle = line.band.centre.mean(axis=0)
        is_figure = reading.score > DOUBTFUL and any(map(str.isalnum, reading.text))
        # A dash has no height of its own, and stands for a value only in a row that has others.
        is_dash = (
            reading.text == "-"
            and reading.score > DASH_SCORE
            and any(_is_in_row(middle, row) for row in rows)
        )
        return not (is_figure or is_dash) or bool(zones.query(shapely.Point(middle), "within").size)

    return [line for line in lines if not (is_short(line.band) and is_speck(line))]


def _is_in_row(point: Array, row: Band) -> bool:
    x, y = point - row.centre[0]
    return bool(abs(y * math.cos(row.angle) - x * math.sin(row.angle)) < SLACK * row.height)


def without_corners(image: Pixels, unread: Sequence[Line], read: Sequence[Line]) -> list[Line]:
    """The corner of a table or a bar passes for a large letter. But its ink runs out of its outline."""
    usual = np.median([line.band.height for line in read]) if read else np.inf

    def is_corner(band: Band) -> bool:
        if not is_short(band) or max(band.height, band.length) < OVERSIZE * usual:
            return False
        ink = Ink.of(image, band.grown(SLACK * band.height / 2, SLACK * band.height / 2), band.height)
        areas = np.bincount(ink.labels.ravel())[1:]
        return bool(2 * areas[ink.whole].sum() <= areas.sum())

    return [line for line in unread if line.reading.script or not is_corner(line.band)]
