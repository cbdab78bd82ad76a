"""Traces curved lines exactly. A detector is most exact on level text, so it looks again along each curve."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ocrcli.arrays import Pixels
from ocrcli.geometry.band import Band
from ocrcli.geometry.polygons import shape
from ocrcli.lines.line import SLACK, Line, total_evidence
from ocrcli.lines.scales import COVERED
from ocrcli.plugin import Detection, Detector

GUIDE_HEIGHT = 80  # pixels of the straightened guide
NEARLY_AS_GOOD = 0.9  # the share of evidence that will do for a line with a better outline
FOLLOWED = 0.7  # the share of a line that an unread tracing must cover


def traced_by_length(detector: Detector, image: Pixels, item: Detection) -> list[Detection]:
    """With no recogniser to judge, the guide that shows the longest line wins, if it shows enough."""

    def length(found: Sequence[Detection]) -> float:
        return sum(each.band.length for each in found)

    best = max(_tracings(detector, image, item), key=length, default=[])
    return best if length(best) > FOLLOWED * item.band.length else [item]


def traced_by_reading(
    detector: Detector, image: Pixels, line: Line, read: Callable[[Sequence[Detection]], list[Line]]
) -> list[Line]:
    """The tracing that reads best, or nothing if the line reads better as it is."""
    best = max(map(read, _tracings(detector, image, line.found)), key=total_evidence, default=[])
    return best if total_evidence(best) > NEARLY_AS_GOOD * total_evidence([line]) else []


def _tracings(detector: Detector, image: Pixels, item: Detection) -> list[list[Detection]]:
    """For each guide, the lines along it that the detection could stand for."""
    tracings = []
    for guide in item.guides:
        own = shape(item.band.grown(*(SLACK * item.band.height,) * 2).outline())
        found = [(each, shape(each.band.outline())) for each in _find_along(detector, image, guide)]
        near = [each for each, outline in found if outline.intersection(own).area > COVERED * outline.area]
        tracings.append([replace(each, band=each.band.facing(item.band.angle)) for each in near])
    return tracings


def _find_along(detector: Detector, image: Pixels, guide: Band) -> list[Detection]:
    width = max(round(GUIDE_HEIGHT * guide.length / guide.height), 1)
    found = []
    for item in detector.find(guide.straighten(image, width, GUIDE_HEIGHT), 1):
        band = item.band.facing(0)
        # A line at the guide's edge is a neighbour.
        if abs(band.angle) < 0.5 and abs(band.centre[:, 1].mean() / GUIDE_HEIGHT - 0.5) < 0.35:
            found.append(Detection(guide.embed(band.scaled((1 / width, 1 / GUIDE_HEIGHT))), item.score))
    return found
