"""Leaves out print that shows through from the back. It is faint, and reads better in a mirror."""

from collections.abc import Sequence

from ocrcli.arrays import Pixels
from ocrcli.geometry.band import Band
from ocrcli.lines.line import DOUBTFUL, FIRM_DETECTION, SURE, Line, evidence_of, is_short
from ocrcli.plugin import Recogniser

FAINT = 0.9  # the detection score that such print stays below
PROOF_LETTERS = 8  # that must read well in a mirror, for a page to have any


def without_show_through(recogniser: Recogniser, image: Pixels, lines: Sequence[Line]) -> list[Line]:
    """A page with no sure line may be mirrored as a whole, and keeps its lines, so that they are reported."""
    faint = [line for line in lines if line.found.score < FAINT and line.reading.score < SURE]
    if all(is_short(line.band) for line in faint) or not any(line.reading.score >= SURE for line in lines):
        return list(lines)
    mirrored = recogniser.read(image, [Band(line.band.top[::-1], line.band.bottom[::-1]) for line in faint])
    better = {
        line: reading
        for line, reading in zip(faint, mirrored, strict=True)
        if evidence_of(reading) > max(line.evidence, 0)
    }
    if not any(each.score > DOUBTFUL and len(each.text) >= PROOF_LETTERS for each in better.values()):
        return list(lines)
    return [line for line in lines if line not in better and line.found.score > FIRM_DETECTION]
