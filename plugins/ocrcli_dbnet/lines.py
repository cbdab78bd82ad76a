"""A detection together with what it says."""

from collections.abc import Sequence
from dataclasses import dataclass

from ocrcli.arrays import Pixels
from ocrcli_dbnet.kernels import Detection
from ocrcli_dbnet.recogniser import Reading, Recogniser


@dataclass(frozen=True, slots=True, eq=False)
class Line:
    found: Detection
    reading: Reading


def read_lines(
    recogniser: Recogniser, image: Pixels, found: Sequence[Detection], stretch: float | None = None
) -> list[Line]:
    readings = recogniser.read(image, [item.band for item in found], stretch)
    return [Line(item, reading) for item, reading in zip(found, readings, strict=True)]


def total_evidence(lines: Sequence[Line]) -> float:
    """Unreadable lines will be dropped, so they don't count against the others."""
    return sum(max(line.reading.evidence, 0) for line in lines)
