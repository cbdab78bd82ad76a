"""The one pipeline from a `Detector` and a `Recogniser` to regions."""

from ocrcli.lines.cutoff import is_on_paper
from ocrcli.lines.line import DOUBTFUL, SURE, Line, is_short
from ocrcli.lines.model import LineModel
from ocrcli.lines.spotters.completing import completed
from ocrcli.lines.spotters.framing import in_frames
from ocrcli.lines.words import as_region

__all__ = [
    "DOUBTFUL",
    "SURE",
    "Line",
    "LineModel",
    "as_region",
    "completed",
    "in_frames",
    "is_on_paper",
    "is_short",
]
