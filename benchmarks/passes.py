"""What each pass of the line pipeline gains and costs: python benchmarks/passes.py SET...

Each image is read with every pass, and then without each in turn. A network's answer to one question is
kept with the time that it took, so the runs differ only by the work that a pass adds.
"""

import argparse
import hashlib
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from functools import cache, partial
from pathlib import Path
from unittest.mock import patch

import cv2
from measure import hardware

from ocrcli.arrays import Pixels
from ocrcli.engines.devices import usable_cores
from ocrcli.evaluation.metrics import LabelStyle, Scores, score_image
from ocrcli.evaluation.sets import Sample, read_set
from ocrcli.geometry.band import Band
from ocrcli.inputs.decode import decode
from ocrcli.inputs.options import FIRST_PAGE
from ocrcli.lines import LineModel
from ocrcli.lines.scales import overview_scale
from ocrcli.models.choice import ModelChoice
from ocrcli.plugin import Detection, Detector, Reading, Recogniser, Task
from ocrcli.reading.executor import InProcess
from ocrcli.reading.page import read_page

#: For each pass, its function in `ocrcli.lines`, and what stands in for that to leave the pass out.
PASSES = {
    "Distant look": ("scales.with_large_text", lambda detector, image, found: found),
    "Closer look": (
        "scales.with_small_text",
        lambda detector, image, found: (found, overview_scale(detector, image)),
    ),
    "Curves": ("curves.traced_by_reading", lambda *_: []),
    "Turned lines": ("direction.other_way_round", lambda recogniser, image, line, way: line),
    "Rings": ("rings.completed", lambda recogniser, image, line: line),
    "Small print": ("scales.small_print", lambda *_: []),
}


class Remembering(Detector, Recogniser):
    """Stands in for both networks on one page. `saved` adds up the seconds that it has spared."""

    def __init__(self, model: LineModel, page: Pixels) -> None:
        assert model.recogniser
        self._detector, self._recogniser, self._page, self.saved = model.detector, model.recogniser, page, 0.0
        self._found: dict[object, tuple[Sequence[Detection], float]] = {}
        self._read: dict[object, tuple[Reading, float]] = {}
        for part, contract in ((model.detector, Detector), (model.recogniser, Recogniser)):
            vars(self).update({name: getattr(part, name) for name in contract.__annotations__})

    def find(self, image: Pixels, scale: float) -> Sequence[Detection]:
        start = time.process_time()
        if (key := (self._key(image), scale)) not in self._found:
            self._found[key] = self._detector.find(image, scale), time.process_time() - start
        self.saved += self._found[key][1] - (time.process_time() - start)
        return self._found[key][0]

    def read(self, image: Pixels, bands: Sequence[Band]) -> list[Reading]:
        start, picture = time.process_time(), self._key(image)
        keys = [(picture, band.top.tobytes(), band.bottom.tobytes()) for band in bands]
        new = {key: band for key, band in zip(keys, bands, strict=True) if key not in self._read}
        readings = self._recogniser.read(image, list(new.values()))
        seconds, widths = time.process_time() - start, [band.length / band.height for band in new.values()]
        for key, reading, width in zip(new, readings, widths, strict=True):
            self._read[key] = reading, seconds * width / sum(widths)
        self.saved += sum(self._read[key][1] for key in keys) - (time.process_time() - start)
        return [self._read[key][0] for key in keys]

    def _key(self, image: Pixels) -> object:
        return None if image is self._page else (image.shape, hashlib.sha1(image.tobytes()).digest())


@cache
def loaded(name: str) -> LineModel:
    cv2.setNumThreads(1)
    chosen = ModelChoice(name, Task.SPOT, device="cpu", threads=1).resolve(print, print, fall_back=True)
    model = InProcess(chosen).prepare().model
    assert isinstance(model, LineModel)
    return model


def read_each_way(name: str, style: LabelStyle, sample: Sample) -> list[tuple[Scores, float]]:
    """With all passes, and then without each."""
    image = next(decode(sample.image, FIRST_PAGE))
    networks, results = Remembering(loaded(name), image.pixels), []
    model = LineModel(networks, networks)
    for without in (None, None, *PASSES.values()):  # the first run only fills the memory
        networks.saved, start = 0, time.process_time()
        with patch(f"ocrcli.lines.{without[0]}", without[1]) if without else nullcontext():
            page = read_page(model, Task.SPOT, image)
        seconds = time.process_time() - start + networks.saved
        results.append((score_image(page.regions, sample.labels, style), seconds))
    return results[1:]


def gains(name: str, samples: Sequence[Sample], style: LabelStyle, pool: ProcessPoolExecutor) -> list[str]:
    runs = zip(*pool.map(partial(read_each_way, name, style), samples), strict=True)
    (whole, seconds), *others = ((sum((s for s, _ in run), Scores()), sum(t for _, t in run)) for run in runs)
    return [
        f"{whole.read.hmean - scores.read.hmean:+z.1f}"
        f" / {whole.characters.hmean - scores.characters.hmean:+z.1f}"
        f" / {1 - without / seconds:z.0%}"
        for scores, without in others
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("--model", default="dbnet:mini")
    parser.add_argument("--half", choices=("tuning", "held-out"), default="held-out")
    arguments = parser.parse_args()
    columns = []
    with ProcessPoolExecutor(usable_cores()) as pool:
        for samples in map(read_set, arguments.sets):
            style = LabelStyle.of(label for sample in samples for label in sample.labels)
            columns.append(gains(arguments.model, samples[arguments.half == "held-out" :: 2], style, pool))
    print(f"{hardware()}\nGain in `read` / gain in `characters` / share of the time")
    print("| Pass |", " | ".join(path.name for path in arguments.sets), "|")
    print("|---" * (len(columns) + 1) + "|")
    for each, *cells in zip(PASSES, *columns, strict=True):
        print(f"| {each} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
