"""Which way up a page is and how far it is skewed, in Tesseract's terms."""

import math
from dataclasses import dataclass

import numpy as np

from ocrcli.geometry.polygons import dominant_angle, elongation, extent, heading
from ocrcli.results import Page

# Tesseract's users turn a page from a confidence of about 14, and it asks for 50 characters. So do we.
CONFIDENCE_SCALE = 2
MAX_CONFIDENCE = 30
MIN_LINE_HEIGHTS = 4  # A shorter line has too rough an angle.
MAX_SKEW = math.radians(20)  # Steeper text was more likely printed that way.


@dataclass(frozen=True, slots=True)
class Orientation:
    degrees: int  # The text is turned clockwise by 0, 90, 180 or 270.
    confidence: float


def orientation_of(page: Page) -> Orientation:
    """Each character that was read votes with its score. The confidence grows with the winner's lead."""
    votes = np.zeros(4)
    for region in page.regions:
        turns = round(heading(region.polygon) / (math.pi / 2)) % 4
        votes[turns] += len(region.text or "") * (region.text_score or 0)
    return Orientation(90 * int(votes.argmax()), confidence_of(2 * votes.max() - votes.sum()))


def confidence_of(lead: float) -> float:
    """Put a lead in characters on Tesseract's scale."""
    return min(CONFIDENCE_SCALE * math.sqrt(max(lead, 0)), MAX_CONFIDENCE)


def skew_of(page: Page) -> float:
    """Degrees clockwise by which the lines miss the nearest quarter turn. They need not have been read."""
    lines = [each.polygon for each in page.regions if elongation(each.polygon) >= MIN_LINE_HEIGHTS]
    if not lines:
        return 0
    angles, lengths = np.array(list(map(heading, lines))), np.array([max(extent(line)) for line in lines])
    skew = dominant_angle(angles, lengths**2, math.pi / 2)
    return round(math.degrees(skew), 2) if abs(skew) <= MAX_SKEW else 0
