"""The stages in order."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import shapely

from ocrcli.arrays import Array, Pixels, Points
from ocrcli.engines import Network
from ocrcli.geometry.band import Band
from ocrcli.geometry.bezier import trace
from ocrcli.geometry.polygons import as_polygon
from ocrcli.plugin import Model
from ocrcli.results import Region, Word
from ocrcli_abcnetv2.decoding import Reading, decode
from ocrcli_abcnetv2.instances import find_instances, network_input
from ocrcli_abcnetv2.pooling import pooled_groups
from ocrcli_abcnetv2.settings import Settings

OUTLINE_POINTS = 20  # on each side
STRAIGHT = 0.03  # a side that strays less than this share of the height from its chord


class AbcNet(Model):
    def __init__(self, stages: Mapping[str, Network], settings: Settings, alphabet: str) -> None:
        self.view = settings.max_size
        self._stages, self._settings, self._alphabet = stages, settings, alphabet

    def detect(self, image: Pixels) -> list[Region]:
        return self._find(image)[0]

    def spot(self, image: Pixels) -> list[Region]:
        regions, maps, curves = self._find(image)
        if not regions:
            return []
        stages = self._stages
        groups = pooled_groups(stages["coordconv"], stages["align"], maps, curves)
        indices, encoded = zip(
            *((group, stages["encoder"](pooled)[0]) for group, pooled in groups), strict=True
        )
        readings = decode(stages["decoder"], np.concatenate(encoded), self._alphabet, self._settings.steps)
        return [
            _read(regions[index], reading)
            for index, reading in zip(np.concatenate(indices), readings, strict=True)
        ]

    def _find(self, image: Pixels) -> tuple[list[Region], list[Array], Array]:
        """The regions, with the feature maps and the curves on them that reading needs."""
        batch, resized = network_input(image, self._settings)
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


def _band(curve: Points) -> Band:
    return Band(trace(curve[:4], OUTLINE_POINTS), trace(curve[:3:-1], OUTLINE_POINTS))


def _outline(curve: Points) -> Points:
    band = _band(curve)
    strays = max(
        shapely.LineString(side).hausdorff_distance(shapely.LineString(side[[0, -1]]))
        for side in (band.top, band.bottom)
    )
    return (
        curve[[0, 3, 4, 7]] if strays < STRAIGHT * band.height else np.vstack([band.top, band.bottom[::-1]])
    )


def _read(region: Region, reading: Reading) -> Region:
    """The network places whole instances, so a line's words get even shares of it by their length."""
    band, length = _band(np.array(region.bezier)), len(reading.text)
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
