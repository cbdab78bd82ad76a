"""Other scripts, for a model that finds and reads in one go. It may not even find their words."""

from collections.abc import Callable, Sequence

import numpy as np
import shapely

from ocrcli.arrays import Pixels
from ocrcli.geometry.band import Band
from ocrcli.geometry.polygons import shape
from ocrcli.layout.paper import is_paper
from ocrcli.lines.direction import PROBES, TURN_MARGIN
from ocrcli.lines.line import DOUBTFUL, evidence_of
from ocrcli.lines.model import LineModel
from ocrcli.lines.routing import Router, Scripts
from ocrcli.pipeline.turning import whole_page
from ocrcli.plugin import Detector, Model, Reading, Recogniser, Task
from ocrcli.results import Region
from ocrcli.writing.scripts import COMMON, LATIN, VIETNAMESE, is_vietnamese, script_of


class RereadingModel(Model):
    """A page that shows another script, or paper that reads badly, also goes through the line pipeline."""

    reads_any_direction = True

    def __init__(self, model: Model, scripts: Scripts, detector: Callable[[], Detector]) -> None:
        self.min_text_score = model.min_text_score
        self._model, self._scripts, self._detector = model, scripts, detector
        self._home = (model.scripts or frozenset()) | {LATIN, COMMON}

    def detect(self, image: Pixels) -> Sequence[Region]:
        return whole_page(self._model, Task.DETECT)(image)

    def spot(self, image: Pixels) -> Sequence[Region]:
        regions = whole_page(self._model, Task.SPOT, self._reads_upright)(image)
        read = _by_band(regions)
        router = Router(_Recalled(read, self._home), self._scripts, image, list(read))
        readable = self._scripts.finder.scripts.union(*(extra.scripts for extra in self._scripts.extras))
        is_doubtful = bool(router.foreign) or _reads_badly(regions)
        if router.foreign & readable or (
            is_doubtful and is_paper(image, (np.array(region.polygon) for region in regions))
        ):
            return self._with_foreign_lines(image, regions)
        if not router.foreign:
            return regions
        # Nothing reads this photo's script, so it is enough to say which regions are in it.
        return [
            Region(region.polygon, region.score, script=reading.script) if reading.script else region
            for region, reading in zip(read.values(), router.read(image, list(read)), strict=True)
        ]

    def _with_foreign_lines(self, image: Pixels, regions: Sequence[Region]) -> list[Region]:
        lines = LineModel(self._detector(), self._scripts.finder).with_scripts(self._scripts).spot(image)
        foreign = list(filter(self._is_foreign, lines))
        taken = shapely.union_all([shape(line.polygon) for line in foreign])
        outlines = [shape(region.polygon) for region in regions]
        free = [not foreign or 3 * outline.intersection(taken).area < outline.area for outline in outlines]
        return [region for region, is_free in zip(regions, free, strict=True) if is_free] + foreign

    def _reads_upright(self, image: Pixels, regions: Sequence[Region]) -> bool:
        likeliest = sorted(
            regions, key=lambda region: -len(region.text or "") * (region.text_score or 0) ** 4
        )
        bands = [band.facing(0) for band in _by_band(likeliest[:PROBES])]
        seen = self._scripts.finder.examine(image, bands + [band.flipped() for band in bands])
        evidence = [max(evidence_of(reading), 0) for reading, _ in seen]
        return sum(evidence[: len(bands)]) > sum(evidence[len(bands) :]) + TURN_MARGIN

    def _is_foreign(self, line: Region) -> bool:
        text = line.text or ""
        scripts = {
            line.script or COMMON,
            *map(script_of, text),
            VIETNAMESE if is_vietnamese(text) else COMMON,
        }
        return not scripts <= self._home


def _reads_badly(regions: Sequence[Region]) -> bool:
    """Clutter is small or faintly detected, so it counts for little."""
    weights = [shape(region.polygon).area * region.score**4 for region in regions]
    sure = [(region.text_score or 0) > DOUBTFUL for region in regions]
    return bool(2 * np.dot(weights, sure) <= sum(weights))


def _by_band(regions: Sequence[Region]) -> dict[Band, Region]:
    pairs = ((Band.within(np.array(region.polygon)), region) for region in regions)
    return {band: region for band, region in pairs if min(band.length, band.height) >= 1}


class _Recalled(Recogniser):
    """Answers with what the model has read already."""

    def __init__(self, regions: dict[Band, Region], scripts: frozenset[str]) -> None:
        self._regions, self.scripts = regions, scripts

    def read(self, image: Pixels, bands: Sequence[Band]) -> list[Reading]:
        regions = (self._regions[band] for band in bands)
        return [Reading.of(region.text or "", region.text_score or 0) for region in regions]
