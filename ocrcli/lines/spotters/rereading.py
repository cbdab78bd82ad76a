"""Reads other scripts for a spotter. That needs the line pipeline, since the spotter may miss their words."""

from collections.abc import Callable, Sequence

import numpy as np
import shapely

from ocrcli.arrays import Pixels
from ocrcli.geometry.band import Band
from ocrcli.geometry.paper import is_paper
from ocrcli.geometry.polygons import shape
from ocrcli.lines.direction import TURN_MARGIN
from ocrcli.lines.line import DOUBTFUL, evidence_of
from ocrcli.lines.model import LineModel
from ocrcli.lines.scripts.routing import Router
from ocrcli.lines.spotters.completing import completed
from ocrcli.lines.spotters.turning import whole_page
from ocrcli.plugin import Model, Reading, Recogniser, Scripts, Task
from ocrcli.results import Region
from ocrcli.writing.scripts import COMMON, LATIN, VIETNAMESE, is_vietnamese, script_of

PROBED_WORDS = 4  # words that are read both ways up, to see whether the page is upright
CODE_DIGITS = 7  # more than a year, a price or a date has


class RereadingModel(Model):
    """Also runs the line pipeline, on pages in another script and on paper that the spotter reads badly."""

    reads_any_direction = True

    def __init__(self, model: Model, scripts: Scripts, built_in: Callable[[], LineModel]) -> None:
        """`built_in` loads the model that finds and reads the lines."""
        self.min_text_score = model.min_text_score
        self._model, self._scripts, self._built_in = model, scripts, built_in
        self._home = (model.scripts or frozenset()) | {LATIN, COMMON}

    def detect(self, image: Pixels) -> Sequence[Region]:
        return whole_page(self._model, Task.DETECT)(image)

    def spot(self, image: Pixels) -> Sequence[Region]:
        regions = whole_page(self._model, Task.SPOT, self._reads_upright)(image)
        read = _by_band(regions)
        router = Router(_Recalled(read, self._home), self._scripts, image, list(read))
        readable = self._scripts.finder.scripts.union(*(extra.scripts for extra in self._scripts.extras))
        needs_lines = self._model.cuts_long_words or bool(router.foreign) or _reads_badly(regions)
        on_paper = needs_lines and is_paper(image, regions)
        completing = self._model.cuts_long_words and (on_paper or any(map(_may_be_part_of_a_code, regions)))
        if completing or on_paper or router.foreign & readable:
            return self._with_lines(image, regions, completing=completing)
        if not router.foreign:
            return regions
        # Nothing reads this photo's script, so it is enough to say which regions are in it.
        return [
            Region(region.polygon, region.score, script=reading.script) if reading.script else region
            for region, reading in zip(read.values(), router.read(image, list(read)), strict=True)
        ]

    def _with_lines(self, image: Pixels, regions: Sequence[Region], *, completing: bool) -> list[Region]:
        model = self._built_in() if completing else LineModel(self._built_in().detector, self._scripts.finder)
        lines = model.with_scripts(self._scripts).spot(image)
        if completing:
            own = [line for line in lines if not self._is_foreign(line)]
            regions = completed(regions, own, self.min_text_score)
        foreign = list(filter(self._is_foreign, lines))
        taken = shapely.union_all([shape(line.polygon) for line in foreign])
        outlines = [shape(region.polygon) for region in regions]
        free = [not foreign or 3 * outline.intersection(taken).area < outline.area for outline in outlines]
        return [region for region, is_free in zip(regions, free, strict=True) if is_free] + foreign

    def _reads_upright(self, image: Pixels, regions: Sequence[Region]) -> bool:
        likeliest = sorted(
            regions, key=lambda region: -len(region.text or "") * (region.text_score or 0) ** 4
        )
        bands = [band.facing(0) for band in _by_band(likeliest[:PROBED_WORDS])]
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


def _may_be_part_of_a_code(region: Region) -> bool:
    return sum(map(str.isdigit, region.text or "")) >= CODE_DIGITS


def _reads_badly(regions: Sequence[Region]) -> bool:
    """Whether under half of the text's area reads well. Small or weak detections count for little."""
    weights = [shape(region.polygon).area * region.score**4 for region in regions]
    sure = [(region.text_score or 0) > DOUBTFUL for region in regions]
    return bool(2 * np.dot(weights, sure) <= sum(weights))


def _by_band(regions: Sequence[Region]) -> dict[Band, Region]:
    pairs = ((Band.within(region.polygon), region) for region in regions)
    return {band: region for band, region in pairs if min(band.length, band.height) >= 1}


class _Recalled(Recogniser):
    """Gives the spotter's own readings to the script router, so that nothing is read twice."""

    def __init__(self, regions: dict[Band, Region], scripts: frozenset[str]) -> None:
        self._regions, self.scripts = regions, scripts

    def read(self, image: Pixels, bands: Sequence[Band]) -> list[Reading]:
        regions = (self._regions[band] for band in bands)
        return [Reading.of(region.text or "", region.text_score or 0) for region in regions]
