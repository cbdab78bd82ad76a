"""The stages in order."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

import numpy as np
import shapely

from ocrcli.arrays import Array, Pixels, Points
from ocrcli.engines import Network
from ocrcli.geometry.polygons import as_polygon, shape, uncovered
from ocrcli.plugin import Model
from ocrcli.results import Region, Word
from ocrcli.writing.scripts import scripts_in
from ocrcli_abcnetv2.decoding import Reading, decode, decode_ctc
from ocrcli_abcnetv2.instances import find_instances, network_input
from ocrcli_abcnetv2.pooling import pooled_groups
from ocrcli_abcnetv2.settings import Settings
from ocrcli_abcnetv2.spelling import Speller, plain
from ocrcli_abcnetv2.strips import LONGEST, band_of, strips_of

STRAIGHT = 0.03  # a side that strays less than this share of the height from its chord
OVERLAP = 0.4  # of the smaller of two regions that are one
CLUTTER = 0.6  # the score of a reading that is not worth a second opinion
AGREED = 0.5  # the share of its doubt that a reading keeps if both readers give it
STRIPS = 4  # that the word reader takes at once, so that it meets few shapes


class AbcNet(Model):
    def __init__(self, stages: Mapping[str, Network], settings: Settings, alphabet: str) -> None:
        self.view, self.min_text_score = settings.max_size, settings.min_text_score
        self._stages, self._settings, self._alphabet = stages, settings, alphabet
        self.scripts = scripts_in(alphabet)
        spells = settings.spelling and "reader" in stages  # detection needs no table
        self._spell = Speller(alphabet).readings if spells else partial(decode_ctc, alphabet=alphabet)

    def detect(self, image: Pixels) -> list[Region]:
        return _merged([self._find(*batch, image)[0] for batch in self._inputs(image)])

    def spot(self, image: Pixels) -> list[Region]:
        return _merged(self.looks(image))

    def looks(self, image: Pixels) -> list[list[Region]]:
        return [self._spot(*batch, image) for batch in self._inputs(image)]

    def _inputs(self, image: Pixels) -> Iterator[tuple[Array, Array]]:
        return (network_input(image, self._settings, zoom) for zoom in self._settings.zooms)

    def _spot(self, batch: Array, resized: Array, image: Pixels) -> list[Region]:
        regions, maps, curves = self._find(batch, resized, image)
        if not regions:
            return []
        stages, settings = self._stages, self._settings
        order, parts = [], []
        for group, pooled in pooled_groups(
            stages["coordconv"], stages["align"], maps, curves, settings.finest_stride
        ):
            if settings.pixels:
                pooled = pooled + stages["pixels"](batch, curves[group].astype(np.float32))[0]
            order += group.tolist()
            parts.append(stages["encoder"](pooled)[0])
        encoded = np.concatenate(parts)
        if settings.decoder == "ctc":
            readings = decode_ctc(stages["ctc"](encoded)[0], self._alphabet)
        else:
            readings = decode(stages["decoder"], encoded, self._alphabet, settings.steps)
        regions = [regions[index] for index in order]
        if settings.reader_blocks:
            readings = self._reread(image, regions, readings)
        return list(map(_read, regions, readings))

    def _reread(self, image: Pixels, regions: list[Region], readings: list[Reading]) -> list[Reading]:
        """With the word reader's opinion."""
        hopeful = [i for i, each in enumerate(readings) if each.score > CLUTTER and len(each.text) <= LONGEST]
        settled = list(readings)
        for first in range(0, len(hopeful), STRIPS):
            group = hopeful[first : first + STRIPS]
            strips = strips_of(image, [band_of(np.array(regions[index].bezier)) for index in group])
            seconds = self._spell(self._stages["reader"](strips)[0])
            for index, second in zip(group, seconds, strict=True):
                settled[index] = _settled(readings[index], second)
        return settled

    def _find(self, batch: Array, resized: Array, image: Pixels) -> tuple[list[Region], list[Array], Array]:
        """The regions, with the feature maps and the curves on them that reading needs."""
        outputs = self._stages["detector"](batch)
        found = find_instances(outputs[3:], self._settings)
        placed = found.on_page(resized, np.array(image.shape[1::-1]))
        visible = (placed.boxes[:, 1] > placed.boxes[:, 0]).all(axis=1)
        kept = visible & (found.scores.astype(float).round(3) >= self._settings.min_score)
        regions = [
            Region(as_polygon(_outline(curve)), float(score), bezier=as_polygon(curve))
            for score, curve in zip(placed.scores[kept], placed.curves[kept], strict=True)
        ]
        return regions, outputs[:3], found.curves[kept]


def _settled(first: Reading, second: Reading) -> Reading:
    """The word reader's opinion is the better one."""
    if plain(first.text) != plain(second.text):
        return second
    return replace(second, score=1 - AGREED * (1 - second.score))


def _merged(looks: list[list[Region]]) -> list[Region]:
    """Where the looks overlap, the surest and most complete one stays."""
    if len(looks) == 1:
        return looks[0]
    regions = sorted((region for look in looks for region in look), key=lambda region: -_merit(region))
    return [regions[index] for index in uncovered([shape(region.polygon) for region in regions], OVERLAP)]


def _merit(region: Region) -> float:
    if region.text is None or region.text_score is None:
        return region.score
    return region.score * region.text_score**4 * math.sqrt(len(region.text))


def _outline(curve: Points) -> Points:
    band = band_of(curve)
    strays = max(
        shapely.LineString(side).hausdorff_distance(shapely.LineString(side[[0, -1]]))
        for side in (band.top, band.bottom)
    )
    return (
        curve[[0, 3, 4, 7]] if strays < STRAIGHT * band.height else np.vstack([band.top, band.bottom[::-1]])
    )


def _read(region: Region, reading: Reading) -> Region:
    """The network places whole instances, so a line's words get even shares of it by their length."""
    band, length = band_of(np.array(region.bezier)), len(reading.text)
    words = tuple(
        Word(
            region.polygon
            if len(word[0]) == length
            else as_polygon(band.section(word.start() / length, word.end() / length).outline()),
            word[0],
            reading.score,
        )
        for word in re.finditer(r"\S+", reading.text)
    )
    return replace(
        region, text=reading.text, text_score=reading.score, words=words, truncated=reading.truncated
    )
