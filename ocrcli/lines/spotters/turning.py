"""Turns pages for models that read only upright text."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from statistics import fmean

import cv2
import numpy as np

from ocrcli.arrays import Pixels
from ocrcli.geometry.polygons import dominant_angle, extent
from ocrcli.geometry.turning import FindRegions, read_turned
from ocrcli.lines.spotters.framing import BLANK_LEVELS, in_frames
from ocrcli.plugin import Model, Task
from ocrcli.results import Region

UPRIGHT_SCORE = 0.8  # a page that reads this well on average is upright
CERTAIN_SCORE, CERTAIN_SHARE = 0.97, 0.25  # so is a page with this share of its text read that well
CHANCE_SCORE = 0.5  # even a misread character scores this much
ACROSS_WEIGHT = 0.7  # lowers the score of a word that runs downwards or backwards, as on a turned page
# Turned pages are rare, so a turn must read clearly better: with a higher score, and more text.
SCORE_GAIN, EVIDENCE_RATIO = 0.15, 1.5
# Without text, a turn must find words that are longer in total, by this ratio and then by this length.
LENGTH_RATIO, LENGTH_GAIN_HEIGHTS = 1.25, 1  # an upright photo may have one sign that runs downwards
LEVEL_WORD_HEIGHTS = 2.3  # words that are longer than this on average were found the right way up

Scored = Sequence[tuple[int, float]]  # the length and the score of each text
#: Whether a page's level regions are the right way up, told more cheaply than by reading it upside down.
Veto = Callable[[Pixels, Sequence[Region]], bool]


def whole_page(model: Model, task: Task, veto: Veto | None = None) -> FindRegions:
    """A function that reads a page, with any tiling and turning that the model does not do itself."""
    run: FindRegions = model.spot if task is Task.SPOT else model.detect
    run = partial(in_frames, run, model.view) if model.view else run
    if model.reads_any_direction:
        return run
    return partial(in_best_turn, run, veto=veto) if task is Task.SPOT else partial(level_or_sideways, run)


def in_best_turn(run: FindRegions, image: Pixels, veto: Veto | None = None) -> Sequence[Region]:
    """An upright page is read once. Otherwise its detections say which turns are worth trying."""
    best = run(image)
    scored = _scored(best, 0)
    if _is_upright(scored) or np.ptp(image) < BLANK_LEVELS:
        return best
    to_beat = EVIDENCE_RATIO * _evidence(scored)
    axis = _axis(best) if best else math.pi / 2  # sideways text may not be found at all
    if not axis and veto and veto(image, best):
        return best
    for angle in (axis, axis + math.pi) if axis else (math.pi,):
        turned = read_turned(run, image, angle)
        rival = _scored(turned, angle)
        if _confidence(rival) > _confidence(scored) + SCORE_GAIN and _evidence(rival) > to_beat:
            best, scored, to_beat = turned, rival, _evidence(rival)
        if not (best or turned) or _is_upright(scored):
            break
    return best


def level_or_sideways(run: FindRegions, image: Pixels) -> Sequence[Region]:
    """Picks the turn without reading. On a sideways page, a level model finds only a few squarish words."""
    level = run(image)
    looks_level = level and fmean(map(_aspect, level)) > LEVEL_WORD_HEIGHTS and abs(_axis(level)) < 1
    if looks_level or np.ptp(image) < BLANK_LEVELS:
        return level
    turned = read_turned(run, image, math.pi / 2)
    to_beat = LENGTH_RATIO * _length_of_words(level) + LENGTH_GAIN_HEIGHTS * bool(level)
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


def _scored(regions: Sequence[Region], angle: float) -> Scored:
    """The length and score of each text, for a page that was read at `angle`."""

    def score(region: Region) -> float:
        x, y = np.subtract(region.polygon[len(region.polygon) // 2 - 1], region.polygon[0])
        is_across = math.cos(math.atan2(y, x) - angle) < 0.5
        own = region.score if region.text_score is None else region.text_score
        return own * ACROSS_WEIGHT if is_across else own

    return [(len(region.text or ""), score(region)) for region in regions]


def _is_upright(scored: Scored) -> bool:
    certain = sum(length for length, score in scored if score > CERTAIN_SCORE and length > 3)
    return _confidence(scored) >= UPRIGHT_SCORE or certain > CERTAIN_SHARE * sum(
        length for length, _ in scored
    )


def _evidence(scored: Scored) -> float:
    return sum(length * max(score - CHANCE_SCORE, 0) for length, score in scored)


def _confidence(scored: Scored) -> float:
    return sum(length * score for length, score in scored) / max(sum(length for length, _ in scored), 1)
