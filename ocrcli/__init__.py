"""Find and read text: `ocrcli.load().spot("sign.jpg")`."""

from ocrcli.api.documents import Document, Page
from ocrcli.api.reader import Reader, load
from ocrcli.errors import (
    DeviceError,
    FallbackWarning,
    InputError,
    NoticeWarning,
    OcrError,
    PluginError,
    UnreadWarning,
    UsageError,
    WeightsError,
)
from ocrcli.processes.privacy import switch_off_usage_reports
from ocrcli.results import Block, Cell, Placeholder, Region, Word
from ocrcli.version import __version__

__all__ = [
    "Block",
    "Cell",
    "DeviceError",
    "Document",
    "FallbackWarning",
    "InputError",
    "NoticeWarning",
    "OcrError",
    "Page",
    "Placeholder",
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
