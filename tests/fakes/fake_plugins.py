"""Plugins that the tests put on the path."""

import hashlib
import json
import os
import time
from dataclasses import replace

import ocrcli_abcnetv2
from ocrcli.plugin import FormulaReader, Model, Plugin, Reading, Recogniser, Task
from ocrcli.results import Region
from ocrcli.weights import Catalog, PinnedFile, Variant

PINNED_BYTES = b"weights " * 4000


class Shade(Model):
    """Says how bright a page is. It takes SHADE_SECONDS a page, and notes its loads in SHADE_LOADS."""

    reads_any_direction = True

    def __init__(self, *_):
        if loads := os.environ.get("SHADE_LOADS"):
            with open(loads, "a") as file:
                print(os.getpid(), file=file)

    def detect(self, image):
        return [Region(((0, 0), (8, 0), (8, 4), (0, 4)), 1.0)]

    def spot(self, image):
        time.sleep(float(os.environ.get("SHADE_SECONDS", 0)))
        if image.shape[1] == 13:
            raise ArithmeticError("an unlucky width")
        return [replace(self.detect(image)[0], text=f"shade {image[0, 0, 0]}", text_score=1.0)]


class Ruler(Recogniser):
    """Reads each line as its length in hundreds of pixels."""

    def read(self, image, bands):
        return [Reading.of(f"length {round(band.length / 100)}", 0.99) for band in bands]


class Sums(FormulaReader):
    def read(self, pictures):
        return ["y=2x+7"] * len(pictures)


class Composed(Shade):
    """Adds the engine's device to what its part reads."""

    def __init__(self, weights, task, engine):
        self.part, self.device = weights.parts["inner"](), engine.device

    def spot(self, image):
        return [replace(each, text=f"{each.text} on {self.device}") for each in self.part.spot(image)]


def _plugin(**files):
    variants = {name: Variant(name, "", ("en",), "CC0", "Mind the terms.", files, {}) for name in "ab"}
    return Plugin(frozenset(Task), Catalog("a", variants, {}), Shade)


def _pin(path, tasks, url=None):
    digest = hashlib.sha256(PINNED_BYTES).hexdigest()
    return PinnedFile("maker/model", "a" * 40, path, digest, len(PINNED_BYTES), frozenset(tasks), url)


def _resized(catalog):
    """The goldens were made at smaller sizes than the released settings."""
    sizes = json.loads(os.environ.get("GOLDEN_SIZES", "{}"))
    variants = {name: replace(v, settings=v.settings | sizes) for name, v in catalog.variants.items()}
    return replace(catalog, variants=variants)


shade = _plugin()
ruler = replace(shade, load=lambda *_: Ruler(), detector="dbnet")
sums = replace(shade, tasks=frozenset(), load=lambda *_: Sums(), reads_formulas=True)
_outer = replace(shade.catalog.variants["a"], parts={"inner": "shade:b"})
composed = Plugin(frozenset(Task), Catalog("a", {"a": _outer}, {}), Composed)
pinned = _plugin(
    finder=_pin("finder.bin", Task), reader=_pin("reader.bin", [Task.SPOT], os.environ.get("READER_URL"))
)
golden = replace(ocrcli_abcnetv2.plugin, catalog=_resized(ocrcli_abcnetv2.plugin.catalog))
