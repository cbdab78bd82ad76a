"""Other scripts, for a model that finds and reads in one go. It may not even find their words."""

from collections.abc import Callable, Sequence

import numpy as np
import shapely

from ocrcli.arrays import Pixels
from ocrcli.geometry.band import Band
from ocrcli.geometry.polygons import shape
from ocrcli.geometry.sides import band_of
from ocrcli.layout.paper import is_paper
from ocrcli.lines.line import DOUBTFUL
from ocrcli.lines.model import LineModel
from ocrcli.lines.routing import Router, Scripts
from ocrcli.plugin import Detector, Model, Reading, Recogniser
from ocrcli.results import Region
from ocrcli.writing.scripts import COMMON, LATIN, VIETNAMESE, is_vietnamese, script_of


class RereadingModel(Model):
    """A page that shows another script, or paper that reads badly, also goes through the line pipeline."""

    def __init__(self, model: Model, scripts: Scripts, detector: Callable[[], Detector]) -> None:
        self.view, self.min_text_score = model.view, model.min_text_score
        self.reads_any_direction = model.reads_any_direction
        self._model, self._scripts, self._detector = model, scripts, detector
        self._home = (model.scripts or frozenset()) | {LATIN, COMMON}

    def detect(self, image: Pixels) -> Sequence[Region]:
        return self._model.detect(image)

    def spot(self, image: Pixels) -> Sequence[Region]:
        regions = self._model.spot(image)
        if not self._may_be_foreign(image, regions):
            return regions
        lines = LineModel(self._detector(), self._scripts.finder).with_scripts(self._scripts).spot(image)
        foreign = list(filter(self._is_foreign, lines))
        taken = shapely.union_all([shape(line.polygon) for line in foreign])
        outlines = [shape(region.polygon) for region in regions]
        free = [not foreign or 3 * outline.intersection(taken).area < outline.area for outline in outlines]
        return [region for region, is_free in zip(regions, free, strict=True) if is_free] + foreign

    def _may_be_foreign(self, image: Pixels, regions: Sequence[Region]) -> bool:
        sure = sum((region.text_score or 0) > DOUBTFUL for region in regions)
        if 2 * sure <= len(regions) and is_paper(image, (np.array(region.polygon) for region in regions)):
            return True
        read = {band_of(np.array(region.polygon)): region for region in regions}
        bands = [band for band in read if min(band.length, band.height) >= 1]
        return bool(Router(_Recalled(read, self._home), self._scripts, image, bands).foreign)

    def _is_foreign(self, line: Region) -> bool:
        text = line.text or ""
        scripts = {
            line.script or COMMON,
            *map(script_of, text),
            VIETNAMESE if is_vietnamese(text) else COMMON,
        }
        return not scripts <= self._home


class _Recalled(Recogniser):
    """Answers with what the model has read already."""

    def __init__(self, regions: dict[Band, Region], scripts: frozenset[str]) -> None:
        self._regions, self.scripts = regions, scripts

    def read(self, image: Pixels, bands: Sequence[Band]) -> list[Reading]:
        regions = (self._regions[band] for band in bands)
        return [Reading.of(region.text or "", region.text_score or 0) for region in regions]
