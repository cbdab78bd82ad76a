"""Composes signs, and simple documents, whose words are labelled with their text."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from ocrcli.arrays import Array, Pixels
from ocrcli.geometry.polygons import rotation_matrix
from ocrcli.training.augment import worn
from ocrcli.training.chance import log_uniform, one_of
from ocrcli.training.scene import Mark, Scene
from ocrcli.training.synthetic import grounds
from ocrcli.training.synthetic.fonts import Fonts
from ocrcli.training.synthetic.lettering import letter
from ocrcli.training.synthetic.pose import Pose
from ocrcli.training.synthetic.press import aged, printed
from ocrcli.training.synthetic.sheet import Sheet
from ocrcli.training.synthetic.typeset import BORDER, EM, Block, Box, Style, spanning, typeset
from ocrcli.training.synthetic.words import Words
from ocrcli.writing.shaping import Typeface, typeface

SIGN_AREA = 7000  # pixels of picture for each attempt at a sign
PLACES = 12  # tried for each sign
MAX_ARC = 2.8  # radians that a word may bend through; a line may go twice as far round


@dataclass(frozen=True, slots=True, eq=False)
class Painter:
    fonts: Fonts
    words: Words
    by_line: bool  # marks are lines, not words
    heights: tuple[float, float]  # of the text, in pixels
    documents: float  # their share of the scenes
    curved: float  # the share of signs that bend

    def scene(self, rng: Generator, side: int, photo: Callable[[], Pixels | None] = lambda: None) -> Scene:
        """`photo` may supply a ground with no text in it."""
        return self._document(rng, side) if rng.random() < self.documents else self.signs(rng, side, photo)

    def signs(self, rng: Generator, side: int, photo: Callable[[], Pixels | None]) -> Scene:
        ground = photo() if rng.random() < 0.5 else None
        image = grounds.clutter(rng, side) if ground is None else ground
        taken = np.zeros((side, side), np.uint8)
        usual = log_uniform(rng, *self.heights)
        sizes = (usual * rng.lognormal(0, 0.3, max(side * side // SIGN_AREA, 2))).clip(*self.heights)
        marks = [mark for size in sorted(sizes)[::-1] for mark in self._sign(rng, image, taken, size)]
        return Scene(worn(rng, image, float(sizes.min())), marks)

    def _document(self, rng: Generator, side: int) -> Scene:
        size = log_uniform(rng, self.heights[0], math.sqrt(self.heights[0] * self.heights[1]) * 1.4)
        sheet, marks, top = Sheet(side), [], rng.uniform(0, 0.15 * side)
        turn = rng.normal(0, 0.012) * (rng.random() < 0.6)
        while top < side - 2 * size:
            em = size * log_uniform(rng, 0.95, 1.3)
            style = Style(
                typeface(self.fonts.pick(rng)),
                tracking=rng.normal(0, 0.015) + rng.exponential(0.06) * (rng.random() < 0.15),
                space=rng.uniform(0.95, 1.6),
                leading=1.05 + rng.exponential(0.4),
                centred=rng.random() < 0.2,
                breaks=one_of(rng, (0, 0, 0.15, 0.5)),
                rules=one_of(rng, (0, 0, 0, 0.5)),
            )
            rows = max(min(int(rng.integers(1, 6)), int((side - top) / em / style.leading)), 1)
            squeeze, width = log_uniform(rng, 0.85, 1.12), side * rng.triangular(0.4, 0.97, 0.97)
            block = self._block(rng, style, width / em / squeeze, rows, one_of(rng, (0, 0, 1, 2, 2)), 0.2)
            height = (block.ink.shape[0] - 2 * BORDER) * em / EM
            homography = np.eye(3)
            homography[:2, :2] = rotation_matrix(turn) * (squeeze * em / EM, em / EM)
            homography[:2, 2] = rng.uniform(width / 2, side - width / 2), top + height / 2
            pose = Pose(np.array(block.ink.shape[::-1]) / 2, homography)
            low, high = np.array([(0, top - em), (side, top + height + em)]).clip(0, side).astype(int)
            sheet.ink[low[1] : high[1]] |= pose.draw(block.ink, low, high)
            marks += self._marks(block, pose)
            top += height + (gap := em * (0.3 + rng.exponential(1)))
            if rng.random() < 0.3:
                sheet.rule(0, y := top - gap / 2, side, y + rng.uniform(1, 2), dash=one_of(rng, (0, 0, 4, 8)))
        image = printed(rng, aged(rng, sheet.ink, sheet.ink[:, ::-1], size, False), dark=rng.random() < 0.1)
        return Scene(worn(rng, image, 0.7 * size), marks, on_paper=True)

    def _sign(self, rng: Generator, image: Pixels, taken: Array, size: float) -> list[Mark]:
        side, em = len(image), 1.1 * size
        tracking = rng.normal(0.01, 0.02) + rng.exponential(0.16) * (rng.random() < 0.3)
        bends = rng.random() < self.curved
        style = Style(
            typeface(self.fonts.pick(rng)),
            tracking,
            space=rng.uniform(1, 1.7),
            leading=rng.uniform(0.95, 1.5),
            centred=rng.random() < 0.7,
            initials=rng.uniform(0.65, 0.85) if rng.random() < 0.1 else 1,
            bounce=rng.uniform(0, 0.06) * (rng.random() < 0.12),
            stacked=not bends and rng.random() < 0.025,
        )
        squeeze = log_uniform(rng, 0.62, 1.3)
        width = min(log_uniform(rng, 4 if bends else 3, 15), (1.4 if bends else 0.95) * side / em / squeeze)
        rows = 1 if style.stacked else one_of(rng, (1, 1, 1, 2) if bends else (1, 1, 2, 2, 3))
        block = self._block(rng, style, width, rows, one_of(rng, (0, 1, 1, 2, 2, 2)), 0.1)
        if not block.lines:
            return []
        whole = _around(block)
        pose = _random_pose(rng, block, em / EM * np.array([squeeze, 1]), bends, style.stacked)
        board = pose.band(whole).outline()
        if (offset := _free_place(rng, taken, board)) is None:
            return []
        pose = replace(
            pose, homography=np.vstack([np.column_stack([np.eye(2), offset]), (0, 0, 1)]) @ pose.homography
        )
        board += offset
        corners = np.array([board.min(axis=0) - em / 3, board.max(axis=0) + em / 3])
        low, high = corners.clip(0, side).astype(int)
        window = np.s_[low[1] : high[1], low[0] : high[0]]
        panel = np.zeros(taken[window].shape, np.uint8)
        cv2.fillPoly(panel, [np.rint(board - low).astype(np.int32)], (255,))
        panel = (
            cv2.dilate(panel, np.ones((int(em * rng.uniform(0.1, 0.6)) + 1,) * 2, np.uint8)) & ~taken[window]
        )
        letter(rng, image[window], pose.draw(block.ink, low, high), panel, em)
        taken[window] |= panel
        return self._marks(block, pose)

    def _block(
        self, rng: Generator, style: Style, width: float, rows: int, case: int, figures: float
    ) -> Block:
        figures = 0.7 if rng.random() < figures / 2 else figures

        def next_word() -> str:
            return self._writable(self.words.pick(rng, case, figures), style.face)

        block = typeset(rng, next_word, style, width, rows)
        if rng.random() < 0.2:
            return replace(block, ink=cv2.dilate(block.ink, np.ones(rng.integers(2, 4, 2), np.uint8)))
        return block

    def _writable(self, word: str, face: Typeface) -> str:
        alphabet = self.words.alphabet
        cased = (c.upper() if face.has_capitals_only or c not in alphabet else c for c in word)
        return "".join(c for c in cased if c in alphabet and c in face.characters)

    def _marks(self, block: Block, pose: Pose) -> list[Mark]:
        by_line = self.by_line and " " in self.words.alphabet
        boxes = map(spanning, block.lines) if by_line else (word for line in block.lines for word in line)
        return [Mark(pose.band(box), box.text) for box in boxes]


def _around(block: Block) -> Box:
    edges = np.array([(box.left, box.top, box.right, box.bottom) for box in map(spanning, block.lines)])
    return Box("", *edges[:, :2].min(axis=0).tolist(), *edges[:, 2:].max(axis=0).tolist())


def _random_pose(rng: Generator, block: Block, scale: Array, bends: bool, stacked: bool) -> Pose:
    box = _around(block)
    length, height = box.right - box.left, box.bottom - box.top
    radius, wave = 0.0, (0.0, 0.0, 0.0)
    if bends and rng.random() < 0.85:
        longest = max(word.right - word.left for line in block.lines for word in line)
        span = max(longest, length / 2) if rng.random() < 0.3 else length
        radius = max(float(span) / rng.uniform(0.4, MAX_ARC), 0.8 * EM + height) * one_of(rng, (1, 1, -1))
    elif bends:
        wave = (rng.uniform(0.03, 0.08) * length, rng.uniform(3, 6) / length, rng.uniform(0, math.tau))
    turn = np.clip(rng.normal(0, one_of(rng, (0.1, 0.5) if bends else (0.02, 0.1, 0.1, 0.4))), -1.1, 1.1)
    if stacked:
        turn = math.pi / 2 + turn / 10
    elif rng.random() < (0.1 if bends else 0.02):  # down a post, or on the side of a ring
        turn = one_of(rng, (1, -1)) * rng.uniform(1, 1.7)
    homography = np.eye(3)
    slanted = rng.random() < 0.5
    shear = np.eye(2) + slanted * rng.normal(0, (0.12, 0.17)) * np.eye(2)[::-1]
    homography[:2, :2] = rotation_matrix(turn) @ shear * scale
    homography[2, :2] = slanted * rng.uniform(-0.45, 0.45, 2) / max(length, height, 3 * EM)
    return Pose(np.array([box.left + box.right, box.top + box.bottom]) / 2, homography, radius, wave)


def _free_place(rng: Generator, taken: Array, outline: Array) -> Array | None:
    """How far to move the outline so that it lies in the picture and on nothing else."""
    low = outline.min(axis=0)
    width, height = np.ceil(np.ptp(outline, axis=0)).astype(int) + 1
    if max(width, height) >= len(taken):
        return None
    footprint = np.zeros((height, width), np.uint8)
    cv2.fillPoly(footprint, [np.rint(outline - low).astype(np.int32)], (255,))
    for x, y in rng.integers(len(taken) - np.array([width, height]), size=(PLACES, 2)):
        if not (taken[y : y + height, x : x + width] & footprint).any():
            return np.array([x, y] - low)
    return None
