"""Makes a written line look as if it had been printed, scanned or photographed, and cut out by a detector."""

from itertools import pairwise

import cv2
import numpy as np
from numpy.random import Generator

from ocrcli.arrays import Array
from ocrcli.training.chance import log_uniform, one_of
from ocrcli.training.synthetic.hands import Hand
from ocrcli.training.synthetic.prose import BOXES
from ocrcli.training.synthetic.scribe import EM, Written

BORDER = EM  # pixels around the line, where its neighbours go
INTRICATE = 1.8  # Fraktur, dots and handwriting need this many times the pixels of plain print
DOTTED = 0.07  # the share of typewritten lines that a printer with a few pins or jets made
STAMPED = 0.045  # the share of lines that lie under a stamp or a watermark
PRISTINE, PRISTINE_CODE = 0.26, 0.7  # the shares of print and of code that are shown as on a screen
FILLED = (0.48, 0.7, 1.0)  # the least, usual and most share of a strip's height that the ink takes


def captured(
    rng: Generator, line: Written, height: int, heights: tuple[float, float], is_document: bool
) -> tuple[Array, float, float]:
    """A grey strip; and the scale and offset that take the ink's columns to the strip's."""
    ink, by_hand = line.ink, line.hand is Hand.HANDWRITING
    sheet = cv2.copyMakeBorder(ink, BORDER, BORDER, BORDER, BORDER, cv2.BORDER_CONSTANT)
    if line.hand is Hand.TYPEWRITER and rng.random() < DOTTED:
        sheet[BORDER:-BORDER, BORDER:-BORDER] = ink = dotted(rng, ink)
    if line.walls:
        draw_boxes(rng, sheet, line.walls)
    else:
        _surround(rng, sheet, ink)
    if is_stamped := is_document and rng.random() < STAMPED:
        overprint(rng, sheet, ink)
    if by_hand and rng.random() < 0.35:
        _rule_paper(rng, sheet, len(ink))
    strip, scale, offset = _framed(rng, sheet, ink.shape[0], height)
    if is_document and not by_hand and rng.random() < (PRISTINE_CODE if line.is_code else PRISTINE):
        return _on_screen(rng, strip, log_uniform(rng, *heights) / (EM * scale)), scale, offset
    strip = warped(rng, strip, by_hand)
    # A stamp would turn as black as the text, and the hairline of a box would vanish.
    if not is_stamped and set(BOXES).isdisjoint(line.seen):
        strip = _inked(rng, strip, not by_hand)
    if is_document:
        strip = _blemished(rng, strip, line.hand)
    grey = _on_paper(rng, strip) if is_document else _on_sign(rng, strip)
    # `heights` are of an em, since tall marks make a line no more legible.
    em = log_uniform(rng, *heights) * (1 if line.hand in (Hand.PRINT, Hand.TYPEWRITER) else INTRICATE)
    return sensed(rng, grey, em, EM * scale, is_document), scale, offset


def _surround(rng: Generator, sheet: Array, ink: Array) -> None:
    """The lines above and below, which may reach into this one's, and rules."""
    rows = len(ink)
    step = max(round(EM * (1.15 + rng.exponential(0.25))), rows - 2)
    for way in (-1, 1):
        if rng.random() < 0.5 and step < rows + BORDER:
            top = BORDER + way * step
            first, last = max(-top, 0), min(rows, len(sheet) - top)
            other = np.roll(ink[first:last], rng.integers(ink.shape[1]), axis=1)
            sheet[top + first : top + last, BORDER:-BORDER] |= other
    if rng.random() < 0.14:
        y = BORDER + one_of(rng, (rows, rows, rows, -5)) + round(rng.normal(0, 3))
        sheet[y : y + rng.integers(1, 5), rng.integers(2 * BORDER) :] = 255
    if rng.random() < 0.06:  # the side of a cell
        x = one_of(rng, (BORDER - rng.integers(6, 16), sheet.shape[1] - BORDER + rng.integers(4, 14)))
        sheet[:, x : x + 2] = 255
    if rng.random() < 0.025:  # an underline that cuts the descenders, or a line that strikes the text out
        y = BORDER + round(rows * one_of(rng, (0.55, 0.8, 0.85, 0.9)))
        sheet[y : y + 2, rng.integers(sheet.shape[1] // 2) :] = 255


def dotted(rng: Generator, ink: Array) -> Array:
    """As separate dots on a coarse grid, some seven to a capital's height."""
    pitch, (height, width) = rng.uniform(2.8, 4), ink.shape
    cells = cv2.resize(ink, (int(width / pitch) + 1, int(height / pitch) + 1), interpolation=cv2.INTER_AREA)
    dot = cv2.circle(np.zeros((9, 9), np.uint8), (4, 4), int(rng.integers(3, 5)), (255,), cv2.FILLED)
    return cv2.resize(np.kron(cells > 0.4 * cells.max(), dot), (width, height), interpolation=cv2.INTER_AREA)


def overprint(rng: Generator, sheet: Array, lettering: Array) -> None:
    """With a stamp or a watermark: some of the lettering, large, pale and aslant, and perhaps in a frame."""
    stamp = np.pad(lettering[:, : 4 * len(lettering)], len(lettering) // 3)
    if rng.random() < 0.6:
        edge = rng.integers(1, 4)
        stamp[:edge] = stamp[-edge:] = stamp[:, :edge] = stamp[:, -edge:] = 255
    middle = np.array(stamp.shape[::-1]) / 2
    view = cv2.getRotationMatrix2D(middle.tolist(), rng.normal(0, 20), rng.uniform(2.2, 4.5))
    view[:, 2] += rng.random(2) * sheet.shape[::-1] - middle
    placed = cv2.warpAffine(stamp, view, sheet.shape[::-1])
    cv2.max(sheet, cv2.convertScaleAbs(placed, alpha=rng.uniform(0.25, 0.7)), sheet)


def draw_boxes(rng: Generator, sheet: Array, walls: list[float]) -> None:
    clearance, thickness = int(rng.integers(4, 16)), int(rng.integers(1, 3))
    top, bottom = BORDER - clearance, len(sheet) - BORDER + clearance
    for left, right in pairwise(sorted(BORDER + round(x) for x in walls)):
        cv2.rectangle(sheet, (left, top), (right, bottom), (255,), thickness)


def _on_screen(rng: Generator, ink: Array, zoom: float) -> Array:
    """Dark on light or light on dark, with no fault but the size of its pixels."""
    height, width = ink.shape
    zoom = min(1.25 * zoom, 1)  # screens have no smaller text
    small = cv2.resize(
        ink, (max(round(width * zoom), 2), max(round(height * zoom), 2)), interpolation=cv2.INTER_AREA
    )
    shown = cv2.resize(small, (width, height), interpolation=cv2.INTER_CUBIC)
    return shown if rng.random() < 0.3 else cv2.bitwise_not(shown)


def _rule_paper(rng: Generator, sheet: Array, rows: int) -> None:
    """Lined or squared, in a paler ink than the writing."""
    is_squared = rng.random() < 0.3
    pitch, tone = (
        round(EM * rng.uniform(*(0.4, 0.9) if is_squared else (1.1, 1.8))),
        int(rng.integers(60, 256)),
    )
    rules = np.zeros_like(sheet)
    rules[round(BORDER + rows * rng.uniform(0.65, 1)) % pitch :: pitch] = tone
    rules[:, rng.integers(pitch) :: pitch] |= np.uint8(tone * is_squared)
    cv2.max(sheet, rules, sheet)


def _framed(rng: Generator, sheet: Array, rows: int, height: int) -> tuple[Array, float, float]:
    """Loosely cut, and tilted or bent a little."""
    span = max(rows, EM / 2) / rng.triangular(*FILLED)
    top = BORDER - (span - rows) * rng.triangular(0.1, 0.5, 0.9)
    before, after = rng.triangular(0, 0.2, 0.5, 2) * span
    length = sheet.shape[1] - 2 * BORDER + before + after
    width = max(round(length * height / span * log_uniform(rng, 0.8, 1.25)), 8)
    x = (BORDER - before + np.arange(width) * length / width).astype(np.float32)
    y = (top + np.arange(height) * span / height).astype(np.float32)
    knots = rng.normal(0, 0.25 * max(span - rows, 2) * rng.random(), (1, one_of(rng, (2, 2, 3, 5))))
    sway = cv2.resize(knots.clip(-(span - rows) / 2, (span - rows) / 2).astype(np.float32), (width, 1))
    columns, lines = np.tile(x, (height, 1)), y[:, None] + sway
    scale = width / length
    return cv2.remap(sheet, columns, lines, cv2.INTER_LINEAR), scale, before * scale


def warped(rng: Generator, strip: Array, strongly: bool) -> Array:
    """So that no two letters are alike."""
    if not strongly and rng.random() < 0.5:
        return strip
    height, width = strip.shape
    cell, reach = rng.integers(7, 20), rng.uniform(*(0.05, 0.13) if strongly else (0.02, 0.065))
    jitter = rng.standard_normal((2, height // cell + 1, width // cell + 1), np.float32)
    across, down = (cv2.resize(each * np.float32(reach * cell), (width, height)) for each in jitter)
    flags = cv2.INTER_LINEAR | cv2.WARP_RELATIVE_MAP
    return cv2.remap(strip, across, down, flags, borderMode=cv2.BORDER_REPLICATE)


def _blemished(rng: Generator, ink: Array, hand: Hand) -> Array:
    """What keys, pens, worn printers and dust do to the ink."""
    height, width = ink.shape
    if rng.random() < (0.5 if hand in (Hand.TYPEWRITER, Hand.HANDWRITING) else 0.08):  # uneven pressure
        force = rng.uniform(rng.uniform(60, 200), 300, (one_of(rng, (1, 3)), width // 14 + 2)).clip(max=255)
        ink = cv2.multiply(ink, cv2.resize(force.astype(np.uint8), (width, height)), scale=1 / 255)
    kind = rng.random()
    if kind < 0.03:  # a till's dead heating elements
        ink = ink * (rng.random(width // 2 + 1) > rng.uniform(0.02, 0.12)).repeat(2)[:width]
    elif kind < 0.05 and hand is not Hand.HANDWRITING:  # a printer with pins or jets
        pitch = int(rng.integers(3, 5))
        dots = np.zeros_like(ink)
        dots[::pitch, ::pitch] = 255 * (cv2.blur(ink, (2, 2))[::pitch, ::pitch] > 70)
        ink = cv2.convertScaleAbs(cv2.GaussianBlur(dots, (0, 0), pitch / 4), alpha=0.45 * pitch**2)
    elif kind < 0.15 and hand is not Hand.HANDWRITING:  # a fax
        coarse = cv2.resize(
            ink,
            (round(width * rng.uniform(0.5, 0.8)), int(rng.integers(18, 34))),
            interpolation=cv2.INTER_AREA,
        )
        dots = cv2.threshold(coarse, 0, 255, cv2.THRESH_OTSU)[1]
        ink = cv2.resize(dots, (width, height), interpolation=cv2.INTER_NEAREST)
    if rng.random() < 0.025:  # a shaded cell, once it has been copied
        ink = cv2.max(ink, cv2.convertScaleAbs(_noise(rng, ink.shape, rng.uniform(30, 80), 2)))
    return speckled(rng, ink, width / height * rng.exponential(1)) if rng.random() < 0.1 else ink


def speckled(rng: Generator, ink: Array, count: float) -> Array:
    for x, y, radius in (rng.random((round(count), 3)) * (*ink.shape[::-1], 2.3)).astype(int).tolist():
        cv2.circle(ink, (x, y), radius, (255,), cv2.FILLED)
    return ink


def _inked(rng: Generator, ink: Array, is_print: bool) -> Array:
    """Strokes that spread or starve, and are ragged as in old print and photocopies."""
    kind = rng.random()
    if kind < 0.33:
        return ink
    soft = cv2.GaussianBlur(ink, (5, 5), rng.uniform(0.5, 1.3))
    level = cv2.mean(soft, (ink > 100).view(np.uint8))[0]  # thin strokes come out paler
    if rng.random() < 0.5:
        soft = cv2.add(soft, _noise(rng, ink.shape, level * rng.uniform(0.03, 0.17), 2), dtype=cv2.CV_8U)
    share = (
        rng.uniform(0.75, 1) if kind > 0.8 and is_print else rng.uniform(0.25, 0.8)
    )  # a high one loses hairlines
    cut, gain = max(level * share, 30), log_uniform(rng, 2.5, 10)
    return cv2.addWeighted(soft, gain, soft, 0, 128 - gain * max(cut, 128 / gain))


def _on_paper(rng: Generator, ink: Array) -> Array:
    paper, shade = rng.triangular(150, 255, 255), rng.triangular(0, 0, 110)
    if rng.random() < 0.1:  # the other side shows through
        back = cv2.blur(np.roll(ink[:, ::-1], rng.integers(len(ink)), axis=0), (4, 4))
        ink = cv2.max(ink, cv2.convertScaleAbs(back, alpha=rng.uniform(0.05, 0.25)))
    if rng.random() < 0.12:
        paper, shade = shade, paper
    return cv2.addWeighted(ink, (shade - paper) / 255, ink, 0, paper)


def _on_sign(rng: Generator, ink: Array) -> Array:
    ground, shade = rng.uniform(0, 255, 2)
    while (contrast := abs(ground - shade)) < 45:
        shade = rng.uniform(0, 255)
    image = ground + _noise(rng, ink.shape, contrast * rng.uniform(0, 0.2), int(log_uniform(rng, 2, 48)))
    if rng.random() < 0.3:  # the edge of the board
        rows = rng.integers(1, 9)
        image[one_of(rng, (np.s_[:rows], np.s_[-rows:]))] = rng.uniform(0, 255)
    layers, effect = [(ink, shade)], rng.random()
    if effect < 0.18:
        layers.insert(0, (cv2.dilate(ink, np.ones(rng.integers(3, 6, 2), np.uint8)), 255 * (shade < 128)))
    elif effect < 0.36:
        layers.insert(0, (np.roll(ink, rng.integers(-3, 4, 2), (0, 1)), rng.uniform(0.4, 1) * (255 - shade)))
    for cover, tone in layers:
        image += (np.float32(tone) - image) * (cover * np.float32(1 / 255))
    return np.asarray(image.clip(0, 255), np.uint8)


def sensed(rng: Generator, image: Array, em: float, drawn: float, is_paper: bool = True) -> Array:
    """Through a lens and a sensor that give an em so many pixels."""
    height, width = image.shape
    if em < drawn:
        size = max(round(width * em / drawn), 2), round(height * em / drawn)
        image = cv2.resize(cv2.GaussianBlur(image, (5, 5), 0.35 * drawn / em), size)
    em, kind = min(em, drawn), rng.random()
    if kind < 0.35:
        image = cv2.GaussianBlur(image, (0, 0), rng.uniform(0.3, 0.1 + em / 24))
    elif kind < 0.42:
        image = cv2.blur(image, one_of(rng, ((int(em / 9) + 1, 1), (1, int(em / 12) + 1))))
    elif kind < 0.54 and em > 19 and is_paper:
        image = cv2.threshold(image, 0, 255, cv2.THRESH_OTSU)[1]
    contrast = float(np.ptp(image))
    if rng.random() < 0.25:
        image = cv2.add(image, _noise(rng, image.shape, 0.12 * contrast, 64), dtype=cv2.CV_8U)
    if rng.random() < 0.5:
        grain = _noise(rng, image.shape, contrast * log_uniform(rng, 0.005, 0.07), 1)
        image = cv2.add(image, grain, dtype=cv2.CV_8U)
    if rng.random() < 0.4:
        packed = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(25, 90))])[1]
        image = np.asarray(cv2.imdecode(packed, cv2.IMREAD_GRAYSCALE))
    return cv2.resize(image, (width, height), interpolation=cv2.INTER_CUBIC)


def _noise(rng: Generator, shape: tuple[int, ...], deviation: float, grain: int) -> Array:
    cells = rng.random((shape[0] // grain + 1, shape[1] // grain + 1), np.float32) - np.float32(0.5)
    return cv2.resize(cells * np.float32(deviation * 12**0.5), shape[::-1])
