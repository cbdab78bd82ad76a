"""Draws scenes from the labelled sets and from synthetic text, in the plan's proportions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np
from numpy.random import Generator

from ocrcli.arrays import Pixels
from ocrcli.geometry.paper import has_even_background
from ocrcli.training.augment import from_afar, random_view
from ocrcli.training.chance import one_of
from ocrcli.training.labelled import Example
from ocrcli.training.plan import Plan
from ocrcli.training.scene import Scene
from ocrcli.training.synthetic.painter import Painter
from ocrcli.training.synthetic.press import Press
from ocrcli.training.synthetic.scribe import Scribe

FROM_AFAR = 0.12  # the share of pages that are shrunk, as for a distant look


@dataclass(frozen=True, eq=False)
class Material:
    examples: Sequence[Example]
    painter: Painter | None
    plan: Plan
    scribe: Scribe | None = None  # it writes for a `LineReader`, as the painter does for the other networks

    @cached_property
    def pages(self) -> list[Example]:
        return [example for example in self.examples if not example.is_crop]

    def is_synthetic(self, rng: Generator) -> bool:
        return not self.pages or rng.random() < self.plan.synthetic

    def real(self, rng: Generator) -> Scene:
        """A page, whole and unchanged."""
        return one_of(rng, self.pages).scene()

    def synthetic(self, rng: Generator, *, photos: bool = True) -> Scene:
        """With `photos`, the sets' pictures serve as grounds, at the cost of decoding them."""
        assert self.painter
        return self.painter.scene(rng, self.plan.crop, lambda: self._ground(rng) if photos else None)

    def crop(self, rng: Generator) -> Scene:
        """A square of the plan's size, of either kind."""
        if self.is_synthetic(rng):
            return self.synthetic(rng)
        return random_view(rng, self.real(rng), self.plan.crop, self.plan.heights)

    def page(self, rng: Generator) -> Scene:
        """As `crop`, for a detector of lines. Its synthetic documents have whole layouts, and no texts."""
        side = self.plan.crop
        if not (self.painter and self.is_synthetic(rng)):
            whole = self.real(rng)
            on_paper = has_even_background(whole.pixels, (mark.band.outline() for mark in whole.marks))
            scene = replace(random_view(rng, whole, side, self.plan.heights), on_paper=on_paper)
        elif not self._press:
            return self.synthetic(rng)
        elif rng.random() < self.plan.documents:
            scene = self._press.scene(rng, side)
        else:
            return self.painter.signs(rng, side, lambda: self._ground(rng))
        return from_afar(scene, one_of(rng, (2, 3, 4))) if rng.random() < FROM_AFAR else scene

    @cached_property
    def _press(self) -> Press | None:
        """It marks lines, so it does not serve beside sets that are labelled by word."""
        by_line = self.painter and self.painter.by_line
        return Press(self.scribe, self.plan.heights) if self.scribe and by_line else None

    def _ground(self, rng: Generator) -> Pixels | None:
        if not self.pages:
            return None
        view = random_view(rng, self.real(rng), self.plan.crop, self.plan.heights, aimed=0)
        for mark in view.marks:
            outline = mark.band.grown(2, 2).outline().astype(np.int32)
            x, y = outline[0].clip(0, self.plan.crop - 1)
            cv2.fillPoly(view.pixels, [outline], view.pixels[y, x].tolist())
        return view.pixels
