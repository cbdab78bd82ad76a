"""Where a page's time goes, on one core: python benchmarks/parts.py SET... [-m MODEL]

Each set is read twice, and the second time counts, so loading and new input shapes are given apart.
"""

import argparse
import time
import warnings
from collections import Counter
from pathlib import Path
from typing import Any
from unittest.mock import patch

from measure import hardware

import ocrcli
from ocrcli.arrays import Array
from ocrcli.engines import Network
from ocrcli.processes.runtime import tune_process

#: Each part of the default, by what its file's path holds. Any other file is one of PaddlePaddle's.
PARTS = {
    "ocrcli_dbnet/mini/detector": "Page network",
    "ocrcli_dbnet/mini/recogniser": "Line reader",
    "ocrcli_abcnetv2": "Spotter",
    "ocrcli_scripts": "Scripts",
}


def timed_networks(seconds: Counter[str]) -> Any:
    from ocrcli.engines.openvino_engine import OpenVinoEngine

    load = OpenVinoEngine.load

    def timed_load(engine: OpenVinoEngine, path: Path, **options: Any) -> Network:
        network = load(engine, path, **options)
        part = next((name for mark, name in PARTS.items() if mark in path.as_posix()), "PP-OCR")

        def timed(*inputs: Array) -> list[Array]:
            start = time.perf_counter()
            outputs = network(*inputs)
            seconds[part] += time.perf_counter() - start  # type: ignore[assignment]
            return outputs

        return timed

    return patch.object(OpenVinoEngine, "load", timed_load)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("-m", "--model", default="auto")
    parser.add_argument("--every", type=int, default=2, help="take one image in so many")
    arguments = parser.parse_args()
    tune_process()
    warnings.simplefilter("ignore")
    parts = (*PARTS.values(), "PP-OCR")
    print(hardware(), "\n| ms a page |", " | ".join(parts), "| The rest | Once a job |")
    for labelled in arguments.sets:
        images, seconds, totals = (
            sorted((labelled / "images").iterdir())[:: arguments.every],
            Counter[str](),
            [],
        )
        with timed_networks(seconds):
            reader = ocrcli.load(arguments.model, device="cpu", threads=1)
            for _ in range(2):
                seconds.clear()
                start = time.perf_counter()
                for image in images:
                    reader.spot(image)
                totals.append(time.perf_counter() - start)
        shares = [*(seconds[part] for part in parts), totals[1] - seconds.total()]
        cells = " | ".join(f"{1000 * share / len(images):.0f}" for share in shares)
        print(f"| {labelled.name} | {cells} | {totals[0] - totals[1]:.1f} s |", flush=True)


if __name__ == "__main__":
    main()
