"""Runs ABCNet's stages on a page: detection, pooling, encoding and decoding."""

from collections.abc import Iterator, Mapping

import numpy as np

from ocrcli.arrays import Array, Pixels
from ocrcli.engines import Network
from ocrcli.plugin import Model
from ocrcli.results import Region
from ocrcli.writing.scripts import scripts_in
from ocrcli_abcnetv2.decoding import decode, decode_ctc
from ocrcli_abcnetv2.instances import find_instances, network_input
from ocrcli_abcnetv2.pooling import pooled_groups
from ocrcli_abcnetv2.regions import best_of, region_of, with_reading, without_repeats
from ocrcli_abcnetv2.second_reader import SecondReader
from ocrcli_abcnetv2.settings import Settings


class AbcNet(Model):
    def __init__(self, stages: Mapping[str, Network], settings: Settings, alphabet: str) -> None:
        self.view, self.min_text_score = settings.max_size, settings.min_text_score
        self._stages, self._settings, self._alphabet = stages, settings, alphabet
        self.scripts, self.cuts_long_words = scripts_in(alphabet), settings.cuts_long_words
        reader = stages.get("reader")
        self._second = reader and SecondReader(reader, alphabet, spelling=settings.spelling)

    def detect(self, image: Pixels) -> list[Region]:
        return self._merged([each for batch in self._inputs(image) for each in self._find(*batch, image)[0]])

    def spot(self, image: Pixels) -> list[Region]:
        regions = [each for batch in self._inputs(image) for each in self._spot(*batch, image)]
        return self._merged(self._second(image, without_repeats(regions)) if self._second else regions)

    def looks(self, image: Pixels) -> list[list[Region]]:
        """For each zoom, every region that it spots, however low the score."""
        looks = (self._spot(*batch, image) for batch in self._inputs(image))
        return [self._second(image, look) if self._second else look for look in looks]

    def _merged(self, regions: list[Region]) -> list[Region]:
        return best_of(regions) if len(self._settings.zooms) > 1 else regions

    def _inputs(self, image: Pixels) -> Iterator[tuple[Array, Array]]:
        return (network_input(image, self._settings, zoom) for zoom in self._settings.zooms)

    def _spot(self, batch: Array, resized: Array, image: Pixels) -> list[Region]:
        regions, maps, curves = self._find(batch, resized, image)
        if not regions:
            return []
        stages, settings = self._stages, self._settings
        order, parts = [], []
        groups = pooled_groups(stages["coordconv"], stages["align"], maps, curves, settings.finest_stride)
        for group, pooled in groups:
            if settings.pixels:
                pooled = pooled + stages["pixels"](batch, curves[group].astype(np.float32))[0]
            order += group.tolist()
            parts.append(stages["encoder"](pooled)[0])
        encoded = np.concatenate(parts)
        if settings.decoder == "ctc":
            readings = decode_ctc(stages["ctc"](encoded)[0], self._alphabet)
        else:
            readings = decode(stages["decoder"], encoded, self._alphabet, settings.steps)
        return [with_reading(regions[index], reading) for index, reading in zip(order, readings, strict=True)]

    def _find(self, batch: Array, resized: Array, image: Pixels) -> tuple[list[Region], list[Array], Array]:
        """The regions, with the feature maps and the curves on them that reading needs."""
        outputs = self._stages["detector"](batch)
        found = find_instances(outputs[3:], self._settings)
        placed = found.on_page(resized, np.array(image.shape[1::-1]))
        visible = (placed.boxes[:, 1] > placed.boxes[:, 0]).all(axis=1)
        kept = visible & (found.scores.astype(float).round(3) >= self._settings.min_score)
        regions = list(map(region_of, placed.curves[kept], placed.scores[kept].tolist()))
        return regions, outputs[:3], found.curves[kept]
