"""Find and read text: `ocrcli.load().spot("sign.jpg")`."""

from ocrcli.api import Reader, load
from ocrcli.documents import Document, Page
from ocrcli.errors import (
    DeviceError,
    FallbackWarning,
    InputError,
    OcrError,
    PluginError,
    UnreadWarning,
    UsageError,
    WeightsError,
)
from ocrcli.privacy import switch_off_usage_reports
from ocrcli.results import Block, Cell, Region, Word
from ocrcli.version import __version__

__all__ = [
    "Block",
    "Cell",
    "DeviceError",
    "Document",
    "FallbackWarning",
    "InputError",
    "OcrError",
    "Page",
    "PluginError",
    "Reader",
    "Region",
    "UnreadWarning",
    "UsageError",
    "WeightsError",
    "Word",
    "__version__",
    "load",
]

# The imports above load no third-party library, so this comes before any of them can report.
switch_off_usage_reports()
