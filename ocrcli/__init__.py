"""Find and read text: `ocrcli.load().spot("sign.jpg")`."""

from ocrcli.api import Reader, load
from ocrcli.errors import DeviceError, InputError, OcrError, PluginError, UsageError, WeightsError
from ocrcli.privacy import switch_off_usage_reports
from ocrcli.results import Document, Page, Region, Word

__version__ = "0.1.0"
__all__ = [
    "DeviceError",
    "Document",
    "InputError",
    "OcrError",
    "Page",
    "PluginError",
    "Reader",
    "Region",
    "UsageError",
    "WeightsError",
    "Word",
    "load",
]

# The imports above load no third-party library, so this comes before any of them can report.
switch_off_usage_reports()
