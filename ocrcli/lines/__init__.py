"""The one pipeline from a `Detector` and a `Recogniser` to regions."""

from ocrcli.lines.ensemble import EnsembleModel
from ocrcli.lines.model import LineModel
from ocrcli.lines.rereading import RereadingModel
from ocrcli.lines.routing import Scripts

__all__ = ["EnsembleModel", "LineModel", "RereadingModel", "Scripts"]
