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
from ocrcli.training.synthetic.capture import captured
from ocrcli.writing.bidi import as_seen, is_right_to_left
from ocrcli.writing.scripts import COMMON, VIETNAMESE, clusters, is_vietnamese, main_script

UPSIDE_DOWN = 0.045  # the share of lines that are shown so, and are to be read as nothing
SIDEWAYS = 0.1  # likewise, of short ones
CLUTTER = 0.02  # the share of strips with no text at all
CHARACTER = 0.36  # a usual one's width, in heights of a strip
MOST_FROM_ONE = 14  # lines of a labelled picture, so that dense pages don't crowd out photos


@dataclass(frozen=True, slots=True, eq=False)
class Strip:
    pixels: Array  # grey
    text: str | None  # decomposed, from left to right; None if unknown
    #: The columns at which its parts start, rising, and the script of each.
    starts: Array
    scripts: list[str]


def synthetic_strips(material: Material, rng: Generator, height: int, widest: int) -> Iterator[Strip]:
    """Without end."""
    assert material.scribe
    plan = material.plan
    while True:
        if rng.random() < CLUTTER:
            yield _clutter(rng, grounds.clutter(rng, 2 * height), height)
            continue
        line = material.scribe.line(rng, round(widest / height / CHARACTER))
        pixels, scale, offset = captured(rng, line.ink, height, plan.heights, rng.random() < plan.documents)
        starts, width = np.array([0, *(np.array(line.starts) * scale + offset).clip(0)]), pixels.shape[1]
        scripts = [COMMON, *line.scripts]
        if width < 2 * height and rng.random() < SIDEWAYS:
            turned = cv2.resize(np.rot90(pixels, one_of(rng, (1, -1))), (height * height // width, height))
            yield Strip(turned[:, :widest], "", np.zeros(1), [COMMON])
            continue
        if width > 1.2 * widest:
            continue
        if width > widest:
            pixels, starts, width = cv2.resize(pixels, (widest, height)), starts * widest / width, widest
        if rng.random() < UPSIDE_DOWN and sum(map(str.isalpha, line.seen)) > 4:
            yield Strip(pixels[::-1, ::-1], "", width - np.array([width, *starts[:0:-1]]), scripts[::-1])
        else:
            yield Strip(pixels, line.seen, starts, scripts)


def real_strips(material: Material, rng: Generator, height: int, widest: int) -> Iterator[Strip]:
    """Without end. Each picture also gives two pieces with no label."""
    while True:
        scene = material.real(rng)
        legible = [mark for mark in scene.marks if mark.text and not mark.ignore]
        for index in rng.permutation(len(legible))[:MOST_FROM_ONE]:
            yield _cut(rng, scene.pixels, legible[index], height, widest)
        yield from (_clutter(rng, _blanked(scene), height) for _ in range(2))


def _cut(rng: Generator, image: Pixels, mark: Mark, height: int, widest: int) -> Strip:
    text, (along, across) = mark.text or "", rng.uniform(0, 0.3, 2) * mark.band.height
    band = mark.band.grown(along, across)
    width = int(np.clip(height * band.length / band.height * log_uniform(rng, 0.85, 1.2), 8, widest))
    pixels = cv2.cvtColor(band.straighten(image, width, height), cv2.COLOR_RGB2GRAY)
    seen = "".join(cluster for _, cluster in as_seen(clusters(text), is_right_to_left(text)))
    script = VIETNAMESE if is_vietnamese(text) else main_script(text)
    return Strip(pixels, None if mark.caseless else unicodedata.normalize("NFD", seen), np.zeros(1), [script])


def _blanked(scene: Scene) -> Pixels:
    for mark in scene.marks:
        cv2.fillPoly(scene.pixels, [mark.band.grown(2, 2).outline().astype(np.int32)], (128, 128, 128))
    return scene.pixels


def _clutter(rng: Generator, image: Pixels, height: int) -> Strip:
    aspect, size = log_uniform(rng, 0.7, 5), log_uniform(rng, 12, 64)
    start = rng.random(2) * np.maximum(np.array(image.shape[1::-1]) - (aspect * size, 0), 1)
    band = Band.around(np.array([start, np.add(start, (aspect * size, 0))]), size)
    pixels = cv2.cvtColor(band.straighten(image, round(aspect * height), height), cv2.COLOR_RGB2GRAY)
    return Strip(pixels, "", np.zeros(1), [COMMON])
