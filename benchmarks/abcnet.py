"""ABCNet v2's tuned path against eager float32 PyTorch with CoordConv on whole maps, as the original has it.

python benchmarks/abcnet.py CHECKPOINT [--instances N]

Made-up weights find hundreds of large instances, so by default both paths read the same 20 word-sized ones.
"""

import argparse
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from measure import hardware, measure
from PIL import Image

from ocrcli.arrays import Array
from ocrcli.engines import Network
from ocrcli.engines.devices import usable_cores
from ocrcli.models.choice import ChosenModel, ModelChoice
from ocrcli.plugin import Model, Task
from ocrcli.reading.executor import InProcess
from ocrcli_abcnetv2 import instances, pooling

SIGN = Path(__file__).parents[1] / "examples/sign.jpg"


def words(count: int) -> Callable[..., instances.Instances]:
    """Scattered over the resized image, 20 to 130 pixels high and four times as wide."""
    chance = np.random.default_rng(0)
    band = np.array([(0, 0), (1.3, -0.2), (2.7, -0.2), (4, 0), (4, 1), (2.7, 0.8), (1.3, 0.8), (0, 1)])
    curves = band * np.geomspace(20, 130, count)[:, None, None] + chance.uniform(
        30, (1250, 860), (count, 1, 2)
    )

    def find(*arguments: Any) -> instances.Instances:
        instances.find_instances(*arguments)  # its time counts all the same
        return instances.Instances(np.ones(count), curves[:, [0, 4]], curves)

    return find


def densely(
    coordconv: Network, align: Network, maps: Sequence[Array], curves: Array, finest_stride: int
) -> Iterator[tuple[Array, Array]]:
    for level, features in enumerate(maps):
        (located,) = coordconv(features, pooling.coordinates(*features.shape[2:]))
        if len(members := np.flatnonzero(pooling.pool_levels(curves) == level)):
            yield members, align(located, (curves[members] / (finest_stride << level)).astype(np.float32))[0]


def eager(chosen: ChosenModel) -> Model:
    from ocrcli.engines.torch_engine import TorchEngine
    from ocrcli_abcnetv2 import load

    patch("ocrcli_abcnetv2.model.pooled_groups", densely).start()
    with patch("ocrcli_abcnetv2.network.fold_batch_norms", lambda network: network.eval()):
        return load(chosen.weights, chosen.task, TorchEngine("cpu", usable_cores(), exact=True))


def time_path(path: str, checkpoint: Path, count: int) -> float:
    chosen = ModelChoice("abcnetv2", Task.SPOT, device="cpu", weights=checkpoint).resolve(print, print)
    model = eager(chosen) if path == "eager" else InProcess(chosen).prepare().model
    if count:
        patch("ocrcli_abcnetv2.model.find_instances", words(count)).start()
    image = np.asarray(Image.open(SIGN).resize((1280, 720)))
    times = []
    for _ in range(3):
        start = time.perf_counter()
        model.spot(image)
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("--instances", type=int, default=20, help="0 reads those that the weights find")
    parser.add_argument("--path", choices=("tuned", "eager"), help="time only this one")
    arguments = parser.parse_args()
    if arguments.path:
        print(time_path(arguments.path, arguments.checkpoint, arguments.instances))
        return
    print(hardware())
    runs = {path: measure([sys.executable, *sys.argv, "--path", path]) for path in ("tuned", "eager")}
    for path, run in runs.items():
        print(f"{path}: {float(run.output):.2f} s an image, {run.megabytes:.0f} MB")
    print(f"ratio: {float(runs['eager'].output) / float(runs['tuned'].output):.2f}")


if __name__ == "__main__":
    main()
