"""A detection together with what it says."""

from collections.abc import Sequence
from dataclasses import dataclass

from ocrcli.arrays import Pixels
from ocrcli_dbnet.kernels import Detection
from ocrcli_dbnet.recogniser import HEIGHT, STRETCH, Reading, Recogniser, with_margins

PITCH = 13  # strip pixels that a character needs
MIN_STRETCH = 0.6
MANY = 8  # fewer lines are cheap anyway, and in a photo they are seldom alike


@dataclass(frozen=True, slots=True, eq=False)
class Line:
    found: Detection
    reading: Reading


def read_lines(
    recogniser: Recogniser, image: Pixels, found: Sequence[Detection], stretch: float = STRETCH
) -> list[Line]:
    readings = recogniser.read(image, [item.band for item in found], stretch)
    return [Line(item, reading) for item, reading in zip(found, readings, strict=True)]


def stretch_for(samples: Sequence[Line], count: int) -> float:
    """For `count` more lines of the same page. Wide characters, such as Chinese, can be read narrower."""
    bands = [(with_margins(line.found.band), line.reading) for line in samples if line.reading.score > 0.95]
    pitches = [HEIGHT * band.length / band.height / len(reading.text) for band, reading in bands]
    if count < MANY or not pitches:
        return STRETCH
    return min(max(PITCH / min(pitches), MIN_STRETCH), STRETCH)


def total_evidence(lines: Sequence[Line]) -> float:
    """Unreadable lines will be dropped, so they don't count against the others."""
    return sum(max(line.reading.evidence, 0) for line in lines)
