"""Find and read text: `ocrcli.load().spot("sign.jpg")`."""

from importlib import import_module
from typing import TYPE_CHECKING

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

# Commands and their child processes import this package too, and start sooner without the API.
_LAZY_MODULES = {"Document": "documents", "Page": "documents", "Reader": "reader", "load": "reader"}

if TYPE_CHECKING:
    from ocrcli.api.documents import Document, Page
    from ocrcli.api.reader import Reader, load
else:

    def __getattr__(name: str) -> object:
        if name not in _LAZY_MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"ocrcli.api.{_LAZY_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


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
