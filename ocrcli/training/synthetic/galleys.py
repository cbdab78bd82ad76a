"""Written lines that are kept, and cut to any length. Writing one costs far more than placing it."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from ocrcli.arrays import Array
from ocrcli.training.chance import one_of
from ocrcli.training.synthetic.capture import BORDER, DOTTED, dotted, draw_boxes
from ocrcli.training.synthetic.hands import Hand
from ocrcli.training.synthetic.scribe import EM, Scribe, Written

#: For each kind of line, the most characters in one and the number that are kept.
LINES, PHRASES, SIGNS = (110, 5000), (14, 3000), (1, 1500)
WORD_GAP = 0.2  # in ems: a narrower blank lies within a word
WIDEST_GAP = 1.35  # in ems: a wider blank parts two lines
INKED = 60  # of 255
HAND_TRIES = 12


@dataclass(frozen=True, slots=True, eq=False)
class Galley:
    """One line of ink."""

    ink: Array
    em: float  # in pixels
    words: Array  # (N, 2): the columns at which each starts and stops
    hand: Hand

    def sized(self, rng: Generator, em: float) -> "Galley":
        """A little bolder, thinner, wider or narrower too."""
        ink, weight = self.ink, rng.random()
        if self.hand is Hand.HANDWRITING and weight > 0.4:  # a fine pen
            ink = cv2.erode(cv2.resize(ink, None, fx=2, fy=2), np.ones((2, 2), np.uint8))
            ink = cv2.convertScaleAbs(ink[::2, ::2], alpha=rng.uniform(0.55, 1))
        elif weight < 0.2:
            ink = cv2.dilate(ink, np.ones(rng.integers(2, 4, 2), np.uint8))
        elif weight < 0.3:
            ink = cv2.threshold(ink, 215, 255, cv2.THRESH_BINARY)[1]
        scale = em / self.em * np.array([rng.triangular(0.75, 1, 1.2), 1])
        size = np.maximum(np.rint(scale * ink.shape[::-1]), 1).astype(int)
        words = np.rint(self.words * size[0] / ink.shape[1]).astype(int)
        return Galley(cv2.resize(ink, size.tolist(), interpolation=cv2.INTER_AREA), em, words, self.hand)

    def row(self, rng: Generator, width: float) -> Array:
        """Whole words, from any one on and round again, that are no wider than `width`."""
        period = self.ink.shape[1] + round(0.35 * self.em)
        start = int(one_of(rng, self.words[:, 0].tolist()))
        turns = np.arange(int((start + width) // period) + 1)
        stops = (self.words[:, 1] + period * turns[:, None]).ravel()
        width = max(width, 1)
        fitting = stops[(stops > start) & (stops <= start + width)]
        stop = fitting[-1] if len(fitting) else start + int(width)
        spaced = cv2.copyMakeBorder(self.ink, 0, 0, 0, period - self.ink.shape[1], cv2.BORDER_CONSTANT)
        return np.tile(spaced, len(turns))[:, start:stop]


class Galleys:
    """Each follows from its number alone, so a resumed run has the same ones."""

    def __init__(self, scribe: Scribe) -> None:
        self._scribe = scribe
        self._kept: dict[tuple[int, int], Galley] = {}

    def pick(self, rng: Generator, kind: tuple[int, int], em: float, hand: Hand | None = None) -> Galley:
        """In that hand, if a few tries find it."""
        longest, count = kind
        for _ in range(HAND_TRIES):
            if (key := (longest, int(rng.integers(count)))) not in self._kept:
                self._kept[key] = self._write(np.random.default_rng(key), longest)
            if hand in (None, self._kept[key].hand):
                break
        return self._kept[key].sized(rng, em)

    def _write(self, rng: Generator, longest: int) -> Galley:
        while True:
            line = self._scribe.line(rng, longest)
            columns = np.flatnonzero(line.ink.max(axis=0) > INKED)
            # A detector should part a form's labels from its values, which are another size.
            if len(columns) and not line.is_form and line.ink.shape[1] > (longest - 1) * EM / 8:
                if line.walls:
                    return _in_boxes(rng, line)
                if np.diff(columns).max(initial=0) > WIDEST_GAP * EM:
                    continue
                gaps = np.flatnonzero(np.diff(columns) > WORD_GAP * EM)
                words = np.column_stack([columns[np.append(0, gaps + 1)], columns[np.append(gaps, -1)] + 1])
                is_dotted = line.hand is Hand.TYPEWRITER and rng.random() < DOTTED
                return Galley(dotted(rng, line.ink) if is_dotted else line.ink, EM, words, line.hand)


def _in_boxes(rng: Generator, line: Written) -> Galley:
    """One word, since a row of boxes is never broken."""
    sheet = np.pad(line.ink, BORDER)
    draw_boxes(rng, sheet, line.walls)
    x, y, width, height = cv2.boundingRect(sheet)
    return Galley(sheet[y : y + height, x : x + width], EM, np.array([[0, width]]), line.hand)
