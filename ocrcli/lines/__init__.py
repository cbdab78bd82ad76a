"""The one pipeline from a `Detector` and a `Recogniser` to regions."""

from ocrcli.lines.line import Line
from ocrcli.lines.model import LineModel
from ocrcli.lines.words import as_region

__all__ = ["Line", "LineModel", "as_region"]
