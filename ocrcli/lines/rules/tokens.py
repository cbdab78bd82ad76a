"""Reads doubtful short tokens on paper again: freed from the rules around them, and between sure words.

Alone, a recogniser takes `-` for `一` and a boxed `I` for `1`. A neighbour shows it the script, the size
and the baseline.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ocrcli.arrays import Array, Pixels
from ocrcli.geometry.band import Band
from ocrcli.geometry.polygons import rotation_matrix
from ocrcli.lines.ink import HEIGHT, Ink, is_speck
from ocrcli.lines.line import DOUBTFUL, SHORT_HEIGHTS, SLACK, SURE, Line, is_short, runs_in
from ocrcli.plugin import Detection, Reading, Recogniser
from ocrcli.writing.scripts import is_cjk, narrowed

LONGEST = 3  # characters
HEADLINE = 5  # times the height of its neighbour
AT_ONCE = 64
GAP = 16  # pixels on each side of the token
ROWS = round((1 + 2 * SLACK) * HEIGHT)
TRUST = 0.2  # of score: a reading in context is right more often than one that scores as well alone


@dataclass(frozen=True, slots=True, eq=False)
class _Token:
    pixels: Array  # (ROWS, W), black on white
    band: Band  # around its ink, on the page
    height: float  # of its ink, in those pixels
    neighbour: Line

    @property
    def width(self) -> int:
        return int(self.pixels.shape[1])


def reread(recogniser: Recogniser, image: Pixels, lines: Sequence[Line], direction: float) -> list[Line]:
    """Specks are dropped."""
    level = [line for line in lines if runs_in(line.band, direction)]
    sure = [line for line in level if line.reading.score >= SURE and any(map(str.isalnum, line.reading.text))]
    sure = [line for line in sure if len(line.reading.text) > 1] or sure
    if not sure:
        return list(lines)
    axes = rotation_matrix(direction)
    ends = np.array([line.band.centre for line in sure]) @ axes
    heights = np.array([line.band.height for line in sure])
    result, tokens = {line: line for line in lines}, {}
    among_letters = any(len(line.reading.text) == 1 and line.reading.text.isupper() for line in level)
    for line in (each for each in level if _is_doubtful(each, among_letters)):
        along, across = (ends - line.band.centre.mean(axis=0) @ axes).transpose(2, 0, 1)  # (N, 2 ends)
        in_row = np.abs(across).min(axis=1) < heights / 2
        nearest = np.lexsort((np.hypot(along, across).min(axis=1), ~in_row))[0]
        offset = across[nearest, np.abs(along[nearest]).argmin()] if in_row[nearest] else None
        token = _cut_out(image, line.band, axes[:, 0], sure[nearest], offset)
        if token and is_speck(token.width / HEIGHT, token.height / HEIGHT):
            # Beside a headline, a small figure is no larger than a speck.
            if not (line.reading.text.isalnum() and line.reading.score > DOUBTFUL):
                del result[line]
        elif token:
            tokens[line] = token
    for (line, token), reading in zip(
        tokens.items(), _read(recogniser, image, list(tokens.values())), strict=True
    ):
        kept_most = 2 * len(reading.ink_scores) >= max(len(line.reading.ink_scores), 1)
        if kept_most and reading.score + TRUST > line.reading.score:
            result[line] = Line(Detection(token.band, line.found.score), reading)
    return list(result.values())


def _is_doubtful(line: Line, among_letters: bool) -> bool:
    """One character may be its look-alike, however sure it seems. So may 0 and 1 among letters."""
    scores, text = line.reading.ink_scores, line.reading.text
    ambiguous = len(text) == 1 and (not text.isdigit() or (among_letters and text in "01"))
    return is_short(line.band) and len(scores) <= LONGEST and (ambiguous or min(scores, default=0) < SURE)


def _cut_out(image: Pixels, band: Band, way: Array, neighbour: Line, offset: float | None) -> _Token | None:
    """`offset` leads across to the middle of the neighbour's row, if the token is in it."""
    size = neighbour.band.height
    if band.height > HEADLINE * size:  # a headline or a picture
        return None
    half = (band.length + size) / 2
    frame = Band.around(
        band.centre.mean(axis=0) + np.outer((-half, half), way), max(band.height, size) + size
    )
    ink = Ink.of(image, frame, size)
    starts, stops, middle = ink.boxes[:, :2], ink.boxes[:, 2:], np.array(ink.labels.shape[::-1]) / 2
    within = 2 * np.abs((starts + stops) / 2 - middle) < np.array([band.length, band.height]) * HEIGHT / size
    own = ink.whole & within.all(axis=1) & ~ink.frames
    if not own.any():
        return None
    (left, top), (right, bottom) = starts[own].min(axis=0).tolist(), stops[own].max(axis=0).tolist()
    if bottom - top > ROWS:  # larger than its neighbours, so they would mislead
        return None
    y = (top + bottom) / 2 if offset is None else middle[1] + offset * HEIGHT / size
    pixels = cv2.getRectSubPix(ink.drawn(own), (right - left, ROWS), ((left + right - 1) / 2, float(y)))
    margin = SLACK * HEIGHT / 2
    outline = ink.band_of(
        left - margin, min(y - HEIGHT / 2, top), right + margin, max(y + HEIGHT / 2, bottom)
    )
    return _Token(pixels, outline, bottom - top, neighbour)


def _read(recogniser: Recogniser, image: Pixels, tokens: Sequence[_Token]) -> Iterator[Reading]:
    """Each gets a row on a white sheet, with its neighbour's start on both sides."""
    for first in range(0, len(tokens), AT_ONCE):
        group = tokens[first : first + AT_ONCE]
        rows = [_between_words(image, token) for token in group]
        sheet = np.full((len(rows) * ROWS, max(row.shape[1] for row in rows), 3), 255, np.uint8)
        bands = []
        for place, (token, row) in enumerate(zip(group, rows, strict=True)):
            sheet[place * ROWS : (place + 1) * ROWS, : row.shape[1]] = row[..., None]
            band = Band.over(row).grown(-GAP, (max(HEIGHT, token.height) - ROWS) / 2)
            bands.append(band.scaled(1, (0, place * ROWS)))
        yield from map(_own_part, group, bands, recogniser.read(sheet, bands))


def _between_words(image: Pixels, token: _Token) -> Array:
    band, size = token.neighbour.band, token.neighbour.band.height
    ink = Ink.of(
        image,
        band.section(0, min(SHORT_HEIGHTS * size / band.length, 1)).grown(SLACK * size, SLACK * size),
        size,
    )
    word = cv2.resize(ink.drawn(ink.whole & ~ink.frames), (ink.labels.shape[1], ROWS))
    inked = np.flatnonzero(word.min(axis=0) < 255)
    word = word[:, inked[0] : inked[-1] + 1] if len(inked) else word
    gap = np.full((ROWS, GAP), 255, np.uint8)
    return np.hstack([gap, word, gap, token.pixels, gap, word, gap])


def _own_part(token: _Token, row: Band, reading: Reading) -> Reading:
    # In shares of the token and half of each gap.
    positions = (np.array(reading.positions) - 0.5) * row.length / (token.width + GAP) + 0.5
    own = np.flatnonzero(np.abs(positions - 0.5) < 0.5).tolist()
    characters = [reading.characters[index] for index in own]
    dots = "".join(characters).replace(" ", "")
    if set(dots) <= set("·.") and token.width > token.height:  # a blurred hyphen, or an ellipsis
        characters = [each if each.isspace() else "-" if len(dots) == 1 else "." for each in characters]
    if not is_cjk(token.neighbour.reading.text):
        # The gaps make signs such as `?` pass for their full-width forms.
        characters = list(map(narrowed, characters))
    scores = tuple(reading.scores[index] for index in own)
    return Reading(tuple(characters), scores, tuple(positions[own].tolist()))
