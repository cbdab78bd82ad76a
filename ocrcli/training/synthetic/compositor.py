"""Lays out a sheet as books, papers, tables, forms, receipts and apps are laid out."""

from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np
from numpy.random import Generator

from ocrcli.arrays import Array
from ocrcli.training.chance import log_uniform, one_of
from ocrcli.training.synthetic.clutter import figure, icon
from ocrcli.training.synthetic.galleys import LINES, PHRASES, SIGNS, Galleys
from ocrcli.training.synthetic.hands import Hand
from ocrcli.training.synthetic.sheet import Sheet

FIELD_GAP = 1.5  # in ems: the least blank between two lines of one row, where no rule parts them
NARROWEST_COLUMN = 7  # ems
WRITTEN_LARGE = 0.25  # the share of forms that are filled in by a large hand
BULLETED = 0.12  # the share of printed paragraphs that are lists
DROP_CAPS, TURNED_HEADS = 0.25, 0.15  # the shares of paragraphs and of tables that may have them


@dataclass(frozen=True, slots=True, eq=False)
class Compositor:
    """Each method fills a block from `top` down, between `left` and `right`, and returns where it ends."""

    rng: Generator
    galleys: Galleys
    sheet: Sheet
    em: float  # of the body's type

    def compose(self) -> None:
        rng, side, em = self.rng, self.sheet.side, self.em
        prose, fields = (self._paragraph,) * 8, (self._fields,) * 4
        others = self._heading, self._heading, self._table, self._figure, self._items, self._blank
        kinds = one_of(
            rng,
            (
                (*prose, *prose, *others),
                (*prose, *others),
                (*fields, *fields, self._paragraph, *others),
                (self._table, self._table, self._table, self._heading, self._fields),
                (self._handwriting,),
                (self._handwriting,),
                (
                    self._code,
                    self._code,
                    self._code,
                    self._items,
                    self._items,
                    self._table,
                    self._heading,
                    self._blank,
                ),
                (*fields, *others, *others, self._paragraph),
            ),
        )
        kinds = (self._figure, self._figure, self._blank, self._heading) if rng.random() < 0.08 else kinds
        left, right = rng.triangular(-0.2, 0.05, 0.3, 2) * (side, -side) + (0, side)
        gutter = em * log_uniform(rng, 0.95, 4)
        count = min(one_of(rng, (1, 1, 2, 2, 3)), max(int((right - left) / em / NARROWEST_COLUMN / 1.4), 1))
        edges = np.linspace(left, right + gutter, count + 1)
        edges[1:-1] += rng.uniform(-0.2, 0.2, count - 1) * (right - left) / count
        for start, stop in zip(edges[:-1], edges[1:] - gutter, strict=True):
            top = rng.triangular(-0.1, 0, 0.25) * side
            while top < side:
                top = one_of(rng, kinds)(start, stop, top) + em * (0.1 + rng.exponential(0.7))
                if rng.random() < 0.15:
                    self._divider(start, stop, top)
                    top += em * rng.uniform(0.3, 1)
            if rng.random() < 0.15:
                self.sheet.rule(stop + gutter / 2, 0, stop + gutter / 2 + rng.uniform(0, 2), side)

    def _paragraph(self, left: float, right: float, top: float, hand: Hand | None = None) -> float:
        rng, em = self.rng, self.em * one_of(self.rng, (1, 1, 1, 1, 0.85))
        galley = self.galleys.pick(rng, LINES, em * (rng.uniform(1.2, 1.9) if hand else 1), hand)
        by_hand, em = galley.hand is Hand.HANDWRITING, galley.em
        pitch = max(em * (1.02 + rng.exponential(0.3)), len(galley.ink) * 0.98)
        pitch = max(len(galley.ink) * (0.68 + rng.exponential(0.3)), 0.85 * em) if by_hand else pitch
        align, rows = (
            one_of(rng, ("both", "both", "left", "left", "ragged", "centre")),
            int(rng.integers(2, 14)),
        )
        is_lined, slope = rng.random() < (0.25 if by_hand else 0.03), rng.normal(0, 0.015)
        beside, initial_width = 0, 0.0
        if not by_hand and rng.random() < DROP_CAPS:
            beside = int(rng.integers(2, 4))
            initial_width = self._drop_cap(left, top, (beside - 1) * pitch + 0.8 * em) + em * rng.uniform(
                0.05, 0.4
            )
        bullet = (
            _bullet(rng, len(galley.ink), em) if not (by_hand or beside) and rng.random() < BULLETED else None
        )
        for row in range(max(rows, beside)):
            if top > self.sheet.side:
                break
            is_short = align in ("ragged", "centre") or row == rows - 1
            start = left + em * rng.uniform(0, 2.5) * ((row == 0 and rng.random() < 0.5) or align == "ragged")
            start = left + initial_width if row < beside else start
            width = max(right - start, em) * (rng.uniform(0.1, 1) if is_short else 1)
            ink = galley.row(rng, width)
            if align == "both" and not is_short and ink.shape[1] > 0.7 * width:
                ink = cv2.resize(ink, (round(width), len(ink)))
            if bullet is not None:  # An item's further rows hang.
                is_first = not row or rng.random() < 0.6
                ink = np.hstack([bullet * np.uint8(is_first), ink])[:, : max(round(right - start), 1)]
            start += (right - start - ink.shape[1]) / 2 * (align == "centre")
            self.sheet.write(ink, start, top, em, slope + rng.normal(0, 0.006) if by_hand else None)
            if is_lined:
                self.sheet.rule(left, y := top + 0.85 * len(ink), right, y, 130)
            top += pitch * (rng.uniform(0.95, 1.15) if by_hand else 1)
        return top

    def _drop_cap(self, left: float, top: float, height: float) -> float:
        """Returns its width."""
        signs = (self.galleys.pick(self.rng, SIGNS, height / 0.7).ink for _ in range(4))
        capitals = (ink for ink in signs if 0.8 < len(ink) / height < 1.1 and ink.shape[1] < 1.6 * height)
        if (ink := next(capitals, None)) is None:
            return 0
        self.sheet.write(ink, left, top, height / 0.7)
        return float(ink.shape[1])

    def _code(self, left: float, right: float, top: float) -> float:
        """Or a chat, or any other list of indented lines, of which some are one character."""
        rng, em = self.rng, self.em
        galley, pitch = self.galleys.pick(rng, LINES, em, Hand.TYPEWRITER), em * rng.uniform(1.15, 1.7)
        is_numbered, depth = rng.random() < 0.3, 0
        for _ in range(rng.integers(3, 12)):
            depth = int(np.clip(depth + rng.integers(-1, 2), 0, 3))
            start = left + em * (3 * is_numbered + 2.4 * depth)
            if is_numbered:
                self.sheet.write(self.galleys.pick(rng, SIGNS, em).row(rng, 1.3 * em), left, top, em)
            own = self.galleys.pick(rng, SIGNS, em) if rng.random() < 0.25 else galley
            width = min((right - start) * rng.uniform(0.2, 1), own.ink.shape[1])
            if width > em / 8:
                ink = own.row(rng, width)
                self.sheet.write(_with_stops(rng, ink, em) if rng.random() < 0.25 else ink, start, top, em)
            top += max(pitch, len(own.ink))
        return top

    def _handwriting(self, left: float, right: float, top: float) -> float:
        return self._paragraph(left, right, top, Hand.HANDWRITING)

    def _heading(self, left: float, right: float, top: float) -> float:
        """Or a page's number, a button or a title bar."""
        rng, em = self.rng, min(self.em * log_uniform(self.rng, 0.9, 3), 64)
        galley = self.galleys.pick(rng, one_of(rng, (LINES, PHRASES, PHRASES, SIGNS)), em)
        ink = galley.row(rng, min(galley.ink.shape[1], right - left))
        x, pad = (
            left + (right - left - ink.shape[1]) * one_of(rng, (0, 0, 0.5, 0.5, 1)),
            em * rng.uniform(0.2, 0.7),
        )
        self.sheet.write(ink, x, top + pad, em)
        start, stop = (
            (left - pad / 2, right + pad / 2) if rng.random() < 0.5 else (x - pad, x + ink.shape[1] + pad)
        )
        self._decorate(start, top, stop, bottom := top + len(ink) + 2 * pad, 0.4)
        return bottom

    def _table(self, left: float, right: float, top: float) -> float:
        rng, em = self.rng, self.em
        shares = rng.uniform(1, 3.5, max(int((right - left) / em / log_uniform(rng, 3, 12)), 1))
        edges = left + (right - left) * np.append(0, shares.cumsum()) / shares.sum()
        level, upright = one_of(rng, ((0, 0), (0, 0), (1, 0), (1, 1), (1, 1)))
        pad = em * (rng.uniform(0.2, 0.7) if upright else FIELD_GAP / 2)
        pitch, thickness, tone = (
            em * (1.2 + 0.2 * level + rng.exponential(0.55)),
            rng.uniform(1, 2),
            self._tone(),
        )
        columns = [
            (
                one_of(rng, (LINES, PHRASES, PHRASES, SIGNS, SIGNS)),
                one_of(rng, (0, 0.5, 1)),
                start + pad,
                stop - pad,
            )
            for start, stop in pairwise(edges)
        ]
        first, rows = top, min(int(rng.integers(2, 12)), int((self.sheet.side - top) / pitch) + 1)
        # Many tables have a dash in each cell that has no value.
        dash_size = (
            max(round(em * rng.uniform(0.06, 0.11)), 1),
            max(round(em * log_uniform(rng, 0.25, 0.6)), 3),
        )
        dash, dashes = np.full(dash_size, 255, np.uint8), one_of(rng, (0, 0.2, 0.4))
        if rng.random() < TURNED_HEADS:
            top = self._turned_heads(edges, top)
        for row in range(rows):
            for kind, align, start, stop in columns:
                if stop - start > em / 2 and rng.random() < 0.88:
                    galley = self.galleys.pick(rng, kind, em)
                    ink = galley.row(rng, min(galley.ink.shape[1], (stop - start) * rng.uniform(0.6, 1)))
                    ink = dash if rng.random() < dashes else ink
                    if len(ink) < pitch:
                        x = start + align * (stop - start - ink.shape[1])
                        self.sheet.write(ink, x, top + (pitch - len(ink)) / 2, em)
            self._decorate(left, top, right, top + pitch, 0.05 if row else 0.4)
            top += pitch
            for y in (top - pitch, top)[: 2 * level]:
                self.sheet.rule(left, y, right, y + thickness, tone)
        for x in edges if upright else ():
            self.sheet.rule(x, first, x + thickness, top, tone)
        return top

    def _turned_heads(self, edges: Array, top: float) -> float:
        rng, em = self.rng, self.em
        height, upwards = em * rng.uniform(4, 9), rng.random() < 0.75
        for start, stop in pairwise(edges):
            galley = self.galleys.pick(rng, PHRASES, em)
            ink = galley.row(rng, min(galley.ink.shape[1], height - em))
            if ink.shape[1] > 1.5 * len(ink):
                x, y = (start + stop - len(ink)) / 2, top + height - ink.shape[1] - em / 2
                self.sheet.write_turned(ink, x, y, em, upwards)
        return top + height

    def _fields(self, left: float, right: float, top: float) -> float:
        """Rows of a form or a receipt: labels, and values that are typed or written, some on a rule."""
        rng, em = self.rng, self.em
        label = self.galleys.pick(rng, LINES, em)
        is_written = rng.random() < WRITTEN_LARGE
        size, hand = (
            (rng.uniform(1.6, 2.5), Hand.HANDWRITING)
            if is_written
            else (rng.uniform(0.9, 1.4), one_of(rng, (None, *Hand)))
        )
        value = self.galleys.pick(rng, LINES, em * size, hand)
        pitch = max(len(label.ink), len(value.ink)) * (1 + rng.exponential(0.4))
        ruled, dash = one_of(rng, (0, 0, 0.5, 1)), one_of(rng, (0, 0, 0, 3, 4, 6))
        for _ in range(rng.integers(1, 7)):
            x, top, turn = left + rng.exponential(em) * (rng.random() < 0.3), top + pitch, 0
            while right - x > em:
                galley, turn = (label, value)[turn % 2], turn + 1
                ink = galley.row(rng, min(em * log_uniform(rng, 1.5, 16), right - x))
                self.sheet.write(ink, x, top - len(ink) - 0.1 * em * rng.random(), galley.em)
                # So much larger a hand stands apart from its label without a wide gap.
                gap = 0.6 + rng.exponential(1) if is_written else FIELD_GAP + rng.exponential(3)
                end = x + ink.shape[1] + em * gap
                if galley is value and rng.random() < ruled:
                    y = top + em * rng.uniform(-0.2, 0.15)
                    self.sheet.rule(x - em, y, min(end - em / 2, right), y + rng.uniform(1, 2), dash=dash)
                x = end
        return top

    def _items(self, left: float, right: float, top: float) -> float:
        """A table of contents with its leaders, or a menu with its icons."""
        rng, em = self.rng, self.em
        galley, has_icons = self.galleys.pick(rng, LINES, em), rng.random() < 0.5
        pitch, period = (
            len(galley.ink) * (1.1 + rng.exponential(0.4)),
            max(round(em * rng.uniform(0.2, 0.7)), 3),
        )
        for _ in range(rng.integers(2, 8)):
            start, ink = left + 2.6 * em * has_icons, galley.row(rng, (right - left) * rng.uniform(0.1, 0.5))
            self.sheet.write(ink, start, top, em)
            if has_icons:
                self.sheet.stamp(icon(rng, round(min(em * rng.uniform(0.9, 2), pitch))), left, top)
            elif (end := right - 2 * em) > (start := start + ink.shape[1] + em / 2) + 2 * em:
                y = top + 0.7 * len(ink)
                leader = self.sheet.area(start, y, end, y + (dot := max(em * rng.uniform(0.08, 0.15), 1)))
                leader[:, np.arange(leader.shape[1]) % period < round(dot)] = 255
                self.sheet.write(self.galleys.pick(rng, SIGNS, em).row(rng, 1.5 * em), end + em / 2, top, em)
            top += pitch
        return top

    def _figure(self, left: float, right: float, top: float) -> float:
        """Marks that are no text."""
        rng, side = self.rng, self.sheet.side
        height = round(min(self.em * log_uniform(rng, 2, 24), side))
        width = max(round(min(right - left, side) * min(rng.uniform(0.2, 2), 1)), 1)
        self.sheet.stamp(figure(rng, width, height, self.em), left + (right - left - width) / 2, top)
        return top + height

    def _blank(self, left: float, right: float, top: float) -> float:
        return top + self.em * log_uniform(self.rng, 1, 10)

    def _divider(self, left: float, right: float, y: float) -> None:
        dash = one_of(self.rng, (0, 0, 3, max(round(0.6 * self.em), 3)))
        thickness, tone = self.rng.uniform(1, 2.5), self._tone()
        for top in (y, y + max(self.em / 4, thickness + 1))[: one_of(self.rng, (1, 1, 2))]:
            self.sheet.rule(left, top, right, top + thickness, tone, dash)

    def _decorate(self, left: float, top: float, right: float, bottom: float, chance: float) -> None:
        """With a tint, a frame, or light type on a dark panel."""
        if not (area := self.sheet.area(left, top, right, bottom)).size or self.rng.random() > chance:
            return
        if (kind := self.rng.random()) < 0.35:
            area[:] = cv2.convertScaleAbs(255 - area, alpha=self.rng.uniform(0.6, 1))
        elif kind < 0.7:
            np.maximum(area, int(self.rng.integers(20, 100)), out=area)
        else:
            area[[0, -1]] = area[:, [0, -1]] = 255

    def _tone(self) -> int:
        return int(min(self.rng.uniform(70, 400), 255))


def _with_stops(rng: Generator, ink: Array, em: float) -> Array:
    """A line of code may end in full stops that stand apart, as `cd ..` does."""
    cell, dot = max(round(0.6 * em), 3), max(round(em * rng.uniform(0.1, 0.17)), 1)
    ending = np.zeros((len(ink), cell * int(rng.integers(2, 4))), np.uint8)
    ink_in_rows = ink.sum(axis=1)
    baseline = max(int(np.flatnonzero(2 * ink_in_rows >= ink_in_rows.max())[-1]) + 1, dot)
    for x in range(cell + cell // 3, ending.shape[1], cell):
        ending[baseline - dot : baseline, x : x + dot] = 255
    return np.hstack([ink, ending])


def _bullet(rng: Generator, height: int, em: float) -> Array:
    """A dot, a square or a dash, and the blank after it."""
    radius = max(round(em * rng.uniform(0.1, 0.2)), 1)
    ink = np.zeros((height, 2 * radius + 1 + round(em * rng.uniform(0.4, 1.3))), np.uint8)
    if (kind := rng.random()) < 0.6:
        return cv2.circle(ink, (radius, height // 2), radius, (255,), cv2.FILLED, cv2.LINE_AA)
    half = radius if kind < 0.8 else radius // 4
    return cv2.rectangle(ink, (0, height // 2 - half), (2 * radius, height // 2 + half), (255,), cv2.FILLED)
