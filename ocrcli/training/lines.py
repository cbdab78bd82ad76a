"""Draws strips of one line each, from labelled sets and synthetic text, for a network that only reads."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from ocrcli.arrays import Array, Pixels
from ocrcli.geometry.band import Band
from ocrcli.training.chance import log_uniform, one_of
from ocrcli.training.material import Material
from ocrcli.training.scene import Mark, Scene
from ocrcli.training.synthetic import grounds
from ocrcli.training.synthetic.capture import captured, sensed, warped
from ocrcli.training.synthetic.clutter import paper_clutter
from ocrcli.writing.bidi import as_seen, is_right_to_left
from ocrcli.writing.scripts import COMMON, VIETNAMESE, clusters, is_vietnamese, main_script

UPSIDE_DOWN = 0.04  # the share of lines that are shown so, and are to be read as nothing
MIRRORED = 0.008  # likewise, as print that shows through from the back
SIDEWAYS = 0.1  # likewise, of short ones
CLUTTER = 0.04  # the share of strips with no text at all
#: Turned or mirrored, these still pass for characters, so they don't show which way a line lies.
REVERSIBLE = frozenset("01689bdilmnopqsuwxzHIMNOSWXZ")
CHARACTER = 0.36  # a usual one's width, in heights of a strip
LONGEST_SIGN = 20  # characters
WEARABLE = 24  # pixels of height, below which a labelled line has no detail to spare
MOST_FROM_ONE = 14  # lines of a labelled picture, so that dense pages don't crowd out photos


@dataclass(frozen=True, slots=True, eq=False)
class Strip:
    pixels: Array  # grey
    text: str  # decomposed, from left to right
    #: The columns at which its parts start, rising, and the script of each.
    starts: Array
    scripts: list[str]
    caseless: bool = False

    @property
    def width(self) -> int:
        return int(self.pixels.shape[1])


def synthetic_strips(material: Material, rng: Generator, height: int, widest: int) -> Iterator[Strip]:
    """Without end."""
    assert material.scribe
    plan = material.plan
    while True:
        is_document = rng.random() < plan.documents
        if rng.random() < CLUTTER:
            if is_document and rng.random() < 0.7:
                yield _blank(sensed(rng, paper_clutter(rng, height), rng.uniform(12, 40), 32)[:, :widest])
            else:
                yield _clutter(rng, grounds.clutter(rng, 2 * height), height)
            continue
        longest = round(widest / height / CHARACTER)
        line = material.scribe.line(rng, longest if is_document else min(longest, LONGEST_SIGN))
        pixels, scale, offset = captured(rng, line, height, plan.heights, is_document)
        starts, width = np.array([0, *(np.array(line.starts) * scale + offset).clip(0)]), pixels.shape[1]
        scripts = [COMMON, *line.scripts]
        telling = sum(each.isalnum() and each not in REVERSIBLE for each in line.seen)
        if telling and width < 2 * height and rng.random() < SIDEWAYS:
            turned = cv2.resize(np.rot90(pixels, one_of(rng, (1, -1))), (height * height // width, height))
            yield _blank(turned[:, :widest])
            continue
        if width > 1.2 * widest:
            continue
        if width > widest:
            pixels, starts, width = cv2.resize(pixels, (widest, height)), starts * widest / width, widest
        way = rng.random()
        if way < UPSIDE_DOWN + MIRRORED and telling > 2:
            turned = pixels[:: -1 if way < UPSIDE_DOWN else 1, ::-1]
            yield Strip(turned, "", width - np.array([width, *starts[:0:-1]]), scripts[::-1])
        else:
            yield Strip(pixels, line.seen, starts, scripts)


def real_strips(material: Material, rng: Generator, height: int, widest: int) -> Iterator[Strip]:
    """Without end. Each page also gives a piece with no label."""
    while True:
        example = one_of(rng, material.examples)
        scene = example.scene()
        legible = [mark for mark in scene.marks if mark.text and not mark.ignore]
        for index in rng.permutation(len(legible))[:MOST_FROM_ONE]:
            yield _cut(rng, scene.pixels, legible[index], height, widest)
        if not (example.is_crop and legible):
            yield _clutter(rng, _blanked(scene), height)


def _cut(rng: Generator, image: Pixels, mark: Mark, height: int, widest: int) -> Strip:
    """As loosely as a detector would, slanted, and worn afresh, since a set has few lines."""
    band, text = mark.band, mark.text or ""
    before, after = rng.uniform(0.02, 0.4, 2) * band.height / band.length
    above, below = rng.triangular(-0.06, 0.1, 0.3, 2)
    tilt, slant = rng.normal(0, 0.03, 2), rng.normal(0, 0.07) * band.height / band.length
    ends = np.array([-before, 1 + after])
    top, bottom = (
        np.column_stack([ends + slant, tilt - above]),
        np.column_stack([ends - slant, tilt + 1 + below]),
    )
    band = band.embed(Band(top, bottom))
    width = int(np.clip(height * band.length / band.height * log_uniform(rng, 0.8, 1.3), 8, widest))
    pixels = warped(rng, cv2.cvtColor(band.straighten(image, width, height), cv2.COLOR_RGB2GRAY), False)
    if mark.band.height > WEARABLE:
        if rng.random() < 0.25:
            pixels = one_of(rng, (cv2.erode, cv2.erode, cv2.dilate))(
                pixels, np.ones(one_of(rng, ((1, 2), (2, 1))), np.uint8)
            )
        if rng.random() < 0.6:
            pixels = sensed(rng, pixels, rng.uniform(0.4, 0.8) * height, 0.7 * height)
    script = VIETNAMESE if is_vietnamese(text) else main_script(text)
    return Strip(pixels, seen_text(text), np.zeros(1), [script], mark.caseless)


def seen_text(label: str) -> str:
    """Decomposed, and from left to right."""
    seen = "".join(cluster for _, cluster in as_seen(clusters(label), is_right_to_left(label)))
    return unicodedata.normalize("NFD", seen)


def _blanked(scene: Scene) -> Pixels:
    for mark in scene.marks:
        cv2.fillPoly(scene.pixels, [mark.band.grown(2, 2).outline().astype(np.int32)], (128, 128, 128))
    return scene.pixels


def _clutter(rng: Generator, image: Pixels, height: int) -> Strip:
    aspect, size = log_uniform(rng, 0.7, 5), log_uniform(rng, 12, 64)
    start = rng.random(2) * np.maximum(np.array(image.shape[1::-1]) - (aspect * size, 0), 1)
    band = Band.around(np.array([start, np.add(start, (aspect * size, 0))]), size)
    return _blank(cv2.cvtColor(band.straighten(image, round(aspect * height), height), cv2.COLOR_RGB2GRAY))


def _blank(pixels: Array) -> Strip:
    return Strip(pixels, "", np.zeros(1), [COMMON])
