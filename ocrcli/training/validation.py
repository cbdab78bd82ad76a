"""Scores the saved weights as `ocr eval` would, through the whole pipeline."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import cv2
import numpy as np

from ocrcli.arrays import Pixels
from ocrcli.engines import Engine
from ocrcli.evaluation.label_formats import Label
from ocrcli.evaluation.metrics import LabelStyle, Scores, edit_distance, score_image
from ocrcli.evaluation.sets import Sample
from ocrcli.geometry.band import Band
from ocrcli.geometry.polygons import as_polygon
from ocrcli.inputs.page import PageImage
from ocrcli.lines import LineModel
from ocrcli.plugin import Model, Plugin, Recogniser, Task, Weights
from ocrcli.reading.page import read_page
from ocrcli.training.curves import H_MEANS, Record
from ocrcli.training.labelled import Example, pixels_of
from ocrcli.training.lines import seen_text, synthetic_strips
from ocrcli.training.material import Material
from ocrcli.training.scene import Mark, Scene
from ocrcli.training.synthetic.painter import Painter

SYNTHETIC_PAGES = 8
SYNTHETIC_SIDE = 768
LINES = 200
LINE_SIZE = (48, 768)
SEED = [0] * 8  # no training seed is this long

Case = tuple[Pixels, Sequence[Label], LabelStyle]


@dataclass(frozen=True, slots=True, eq=False)
class Validation:
    plugin: Plugin
    sets: Sequence[Sequence[Sample]]
    painter: Painter | None  # used if there are no sets
    seen: int = 0  # of the sets' images, which it also learns from

    @property
    def description(self) -> str:
        if not self.sets:
            return f"{SYNTHETIC_PAGES} synthetic pages"
        counts = {"held-out": sum(map(len, self.sets)) - self.seen, "training": self.seen}
        return " and ".join(f"{count} {kind}" for kind, count in counts.items() if count) + " images"

    def scores(self, weights: Weights, engine: Engine) -> Record:
        model, total = self.plugin.load(weights, Task.SPOT, engine), Scores()
        assert isinstance(model, Model), "a plugin that is trained finds its own text"
        for pixels, labels, style in self._real() if self.sets else self._synthetic():
            total += score_image(read_page(model, Task.SPOT, PageImage(0, pixels)).regions, labels, style)
        return {name: round(getattr(total, name).hmean, 2) for name in H_MEANS}

    def _real(self) -> Iterable[Case]:
        for samples in self.sets:
            style = LabelStyle.of(label for sample in samples for label in sample.labels)
            yield from ((pixels_of(sample.image), sample.labels, style) for sample in samples)

    def _synthetic(self) -> Iterator[Case]:
        assert self.painter
        rng = np.random.default_rng(SEED)
        for _ in range(SYNTHETIC_PAGES):
            scene = self.painter.scene(rng, SYNTHETIC_SIDE)
            labels = [Label(as_polygon(mark.band.outline()), mark.text or "", False) for mark in scene.marks]
            yield scene.pixels, labels, LabelStyle(self.painter.by_line)


@dataclass(frozen=True, slots=True, eq=False)
class LineValidation:
    """Where only a reader is trained: the share of characters that it gets right, on single lines."""

    plugin: Plugin
    material: Material
    examples: Sequence[Example]  # without them, synthetic lines serve

    @property
    def description(self) -> str:
        return f"the lines of {len(self.examples)} images" if self.examples else f"{LINES} synthetic lines"

    def scores(self, weights: Weights, engine: Engine) -> Record:
        loaded = self.plugin.load(weights, Task.SPOT, engine)
        recogniser = loaded.recogniser if isinstance(loaded, LineModel) else loaded
        assert isinstance(recogniser, Recogniser)
        errors = length = 0
        for scene in (example.scene() for example in self.examples) if self.examples else self._synthetic():
            marks = [mark for mark in scene.marks if mark.text and not mark.ignore]
            for mark, reading in zip(
                marks, recogniser.read(scene.pixels, [m.band for m in marks]), strict=True
            ):
                read = reading.text.upper() if mark.caseless else reading.text
                seen = seen_text(mark.text or "") if self.examples else mark.text or ""
                errors += edit_distance(seen, unicodedata.normalize("NFD", read))
                length += len(seen)
        return {"characters": round(100 * max(1 - errors / (length or 1), 0), 2)}

    def _synthetic(self) -> Iterator[Scene]:
        for strip in islice(synthetic_strips(self.material, np.random.default_rng(SEED), *LINE_SIZE), LINES):
            image = cv2.cvtColor(strip.pixels, cv2.COLOR_GRAY2RGB)
            yield Scene(image, [Mark(Band.over(image).grown(0, -LINE_SIZE[0] / 6), strip.text)])
