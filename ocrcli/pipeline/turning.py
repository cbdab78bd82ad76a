"""Turns pages for models that read only upright text."""

import math
from collections.abc import Sequence
from statistics import fmean

import cv2
import numpy as np

from ocrcli.arrays import Pixels
from ocrcli.geometry.canvas import ground_colour
from ocrcli.geometry.polygons import affine, dominant_angle, extent, rotation_matrix
from ocrcli.pipeline.framing import Run
from ocrcli.results import Region

SURE = 0.8  # a page that reads this well on average is upright
CHANCE = 0.5  # the confidence that a misread character reaches
# Turned pages are rare, so a turn must read clearly better: with more confidence, and more text.
GAIN = 0.15
MARGIN = 1.5
BLIND_MARGIN = 2.5  # where there is no text to go by
FEW_WORDS = 2  # more still, since an upright photo may have one sign that runs downwards
STUBBY = 2.3  # the mean length of words, in their heights


def in_best_turn(run: Run, image: Pixels) -> Sequence[Region]:
    """An upright page is read once. Otherwise its detections say which turns are worth trying."""
    best = run(image)
    # A script that nothing reads is no better turned, where it may pass for another.
    is_foreign = 2 * sum(region.text is None and bool(region.script) for region in best) > len(best)
    if _confidence(best) >= SURE or is_foreign or np.ptp(image) < 8:
        return best
    to_beat = MARGIN * _evidence(best)
    axis = _axis(best) if best else math.pi / 2  # sideways text may not be found at all
    for angle in (axis, axis + math.pi) if axis else (math.pi,):
        turned = read_turned(run, image, angle)
        if _confidence(turned) > _confidence(best) + GAIN and _evidence(turned) > to_beat:
            best, to_beat = turned, _evidence(turned)
        if not (best or turned) or _confidence(best) >= SURE:
            break
    return best


def level_or_sideways(run: Run, image: Pixels) -> Sequence[Region]:
    """For regions with no text. On a sideways page, a model of level words finds only a few stubby ones."""
    level = run(image)
    if np.ptp(image) < 8 or (level and fmean(map(_aspect, level)) > STUBBY and abs(_axis(level)) < 1):
        return level
    turned = read_turned(run, image, math.pi / 2)
    to_beat = BLIND_MARGIN * _length_of_words(level) + FEW_WORDS * bool(level)
    return turned if _length_of_words(turned) > to_beat else level


def _length_of_words(regions: Sequence[Region]) -> float:
    """A square could be a letter lying on its side, so it counts for little."""
    return sum(region.score**4 * max(_aspect(region) - 1, 0.1) for region in regions)


def _aspect(region: Region) -> float:
    width, height = extent(region.polygon)
    return width / max(height, 1)


def _axis(regions: Sequence[Region]) -> float:
    """The long axis of most regions, snapped to level or upright if it is close."""
    angles, weights = [], []
    for region in regions:
        _, (width, height), degrees = cv2.minAreaRect(np.array(region.polygon, np.float32))
        angles.append(math.radians(degrees if width >= height else degrees + 90))
        weights.append(abs(width - height))
    axis = dominant_angle(np.array(angles), np.array(weights), math.pi)
    snapped = round(axis / (math.pi / 2)) * math.pi / 2
    return snapped if abs(axis - snapped) < math.radians(15) else axis


def read_turned(run: Run, image: Pixels, angle: float) -> list[Region]:
    """Read text that lies at `angle`."""
    size = np.array(image.shape[1::-1])
    turn = rotation_matrix(angle)
    canvas = np.rint(size @ np.abs(turn)).astype(int)
    to_page = np.column_stack([turn, (size - turn @ canvas) / 2])
    between_centres = np.column_stack([turn, to_page @ (0.5, 0.5, 1) - 0.5])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    upright = cv2.warpAffine(
        image, between_centres, tuple(canvas), flags=flags, borderValue=ground_colour(image)
    )
    return [region.moved(affine(to_page)) for region in run(upright)]


def _evidence(regions: Sequence[Region]) -> float:
    return sum(len(region.text or "") * max(_score(region) - CHANCE, 0) for region in regions)


def _confidence(regions: Sequence[Region]) -> float:
    characters = sum(len(region.text or "") for region in regions)
    return sum(len(region.text or "") * _score(region) for region in regions) / max(characters, 1)


def _score(region: Region) -> float:
    return region.score if region.text_score is None else region.text_score
