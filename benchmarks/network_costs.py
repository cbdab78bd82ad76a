"""What each model's two networks cost on the same work: python benchmarks/network_costs.py SET...

On one core, both detectors get each page at half a megapixel, and both recognisers get the lines that
`dbnet:small` finds in it. A recogniser's time includes cutting its strips and decoding them.
"""

import math
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from measure import hardware
from passes import loaded

from ocrcli.geometry.canvas import resized
from ocrcli.lines.direction import aligned
from ocrcli.training.labelled import pixels_of

EVERY = 6  # One image in so many is taken.
PAGE_SIZE = (640, 768)


def seconds_of(work: Callable[[], object]) -> float:
    """The second run counts, since the first meets new input shapes."""
    work()
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main() -> None:
    images = [
        pixels_of(path) for name in sys.argv[1:] for path in sorted(Path(name, "images").iterdir())[::EVERY]
    ]
    pages = [resized(image, *PAGE_SIZE)[None] for image in images]
    finder = loaded("dbnet:small").detector
    lines = [
        [aligned(item, 0).band for item in finder.find(image, 800 / math.sqrt(image.size / 3))]
        for image in images
    ]
    print(hardware())
    print(f"| Seconds | Detector, {len(pages)} pages | Reader, {sum(map(len, lines))} lines | In int8 |")
    for name in ("dbnet:small", "dbnet:mini"):
        model = loaded(name)
        assert model.recogniser
        network = vars(model.detector)["_network"]
        times = [sum(seconds_of(partial(network, page)) for page in pages)]
        for reader in dict.fromkeys([model.recogniser, model.recogniser.for_documents()]):
            times.append(
                sum(seconds_of(partial(reader.read, *each)) for each in zip(images, lines, strict=True))
            )
        print(f"| `{name}` |", " | ".join(f"{seconds:.2f}" for seconds in times), "|")


if __name__ == "__main__":
    main()
