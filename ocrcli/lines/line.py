"""A detection together with what it says."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from ocrcli.arrays import Pixels
from ocrcli.geometry.band import Band
from ocrcli.plugin import Detection, Reading, Recogniser

# Scores of readings.
DOUBT = 0.7  # a character less sure than this counts against its reading
DOUBTFUL = 0.88  # upside-down text and clutter can read nearly this well
SURE = 0.97  # only real text reads this well

FIRM_DETECTION = 0.7  # the detection score above which a line counts as text even if it can't be read
DOCUMENT_LINES = 16  # paper with fewer lines may be a sign or a label

# Lengths, in heights of the line.
SLACK = 0.25  # how far a band or a character may lie from its ink
WORD_HEIGHTS = 8  # a longer band holds more than one word
SHORT_HEIGHTS = 2.5  # a shorter band may be one tall character, so its shape shows no direction


@dataclass(frozen=True, slots=True, eq=False)
class Line:
    found: Detection
    reading: Reading

    @property
    def band(self) -> Band:
        return self.found.band

    @property
    def evidence(self) -> float:
        return evidence_of(self.reading)

    def share_between(self, first: int, last: int) -> tuple[float, float]:
        """Where the characters from `first` up to `last` start and stop, in shares of the length."""
        at = self.reading.positions
        inked = [index for index, each in enumerate(self.reading.characters) if not each.isspace()]
        before, after = (
            [index for index in inked if index < first],
            [index for index in inked if index >= last],
        )
        start = (at[before[-1]] + at[first]) / 2 if before else 0
        return start, (at[last - 1] + at[after[0]]) / 2 if after else 1

    def part(self, first: int, last: int) -> "Line":
        """Those characters alone, on a band that is cut to them."""
        start, stop = self.share_between(first, last)
        if start >= stop:
            return self
        reading = self.reading[first:last]
        positions = tuple((at - start) / (stop - start) for at in reading.positions)
        found = replace(self.found, band=self.band.section(start, stop))
        return Line(found, replace(reading, positions=positions))


def read_lines(recogniser: Recogniser, image: Pixels, found: Sequence[Detection]) -> list[Line]:
    readings = recogniser.read(image, [item.band for item in found]) if found else []
    return [Line(item, reading) for item, reading in zip(found, readings, strict=True)]


def evidence_of(reading: Reading) -> float:
    """For choosing between readings of one line: sure characters count for it, and unsure ones against."""
    return sum(score - DOUBT for score in reading.ink_scores)


def total_evidence(lines: Iterable[Line]) -> float:
    """An unreadable line does not count against the others."""
    return sum(max(line.evidence, 0) for line in lines)


def is_short(band: Band) -> bool:
    return not band.curved and band.length < SHORT_HEIGHTS * band.height


def runs_in(band: Band, direction: float) -> bool:
    return not band.curved and math.cos(band.angle - direction) > 0.9


def runs_across(band: Band, direction: float) -> bool:
    return math.cos(2 * (band.angle - direction)) < 0
