"""The output formats. A writer's libraries are imported only when it is used."""

from __future__ import annotations

from collections.abc import Callable
from enum import StrEnum
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from ocrcli.catalog import Task
from ocrcli.errors import UsageError
from ocrcli.files import Data

if TYPE_CHECKING:
    from ocrcli.outputs.writer import Writer


class Format(StrEnum):
    JSON = "json"
    JSONL = "jsonl"
    TEXT = "text"
    MARKDOWN = "markdown"
    CSV = "csv"
    XLSX = "xlsx"
    TSV = "tsv"
    HOCR = "hocr"
    PDF = "pdf"
    IMAGE = "image"

    @property
    def suffix(self) -> str:
        return {Format.TEXT: ".txt", Format.MARKDOWN: ".md", Format.IMAGE: ".jpg"}.get(self, f".{self}")

    @property
    def shows_pages(self) -> bool:
        return self in (Format.PDF, Format.IMAGE)

    @property
    def is_binary(self) -> bool:
        return self.shows_pages or self is Format.XLSX

    @property
    def module(self) -> str:
        return f"{__name__}.{_WRITERS[self][0]}"

    @property
    def writer(self) -> type[Writer]:
        writer: type[Writer] = getattr(import_module(self.module), _WRITERS[self][1])
        return writer


#: It takes a finished file. The label tells pictures or tables apart, and is empty for a whole result.
Receive = Callable[[Format, Data, str], None]

_WRITERS = {
    Format.JSON: ("json", "JsonWriter"),
    Format.JSONL: ("json", "JsonLinesWriter"),
    Format.TEXT: ("text", "TextWriter"),
    Format.MARKDOWN: ("markdown", "MarkdownWriter"),
    Format.CSV: ("csv", "CsvWriter"),
    Format.XLSX: ("xlsx", "XlsxWriter"),
    Format.TSV: ("tsv", "TsvWriter"),
    Format.HOCR: ("hocr", "HocrWriter"),
    Format.PDF: ("pdf.writer", "PdfWriter"),
    Format.IMAGE: ("drawing", "DrawingWriter"),
}
_BY_SUFFIX = (
    {format.suffix: format for format in Format}
    | dict.fromkeys((".jpeg", ".png", ".webp", ".bmp", ".tif", ".tiff"), Format.IMAGE)
    | dict.fromkeys((".html", ".xhtml"), Format.HOCR)
    | {".ndjson": Format.JSONL, ".markdown": Format.MARKDOWN}
)
_NOT_OURS = (".xml", ".doc", ".docx", ".xls", ".yaml", ".svg", ".gif", ".heic", ".avif")


def format_named(name: str) -> Format:
    """By its own name, or by its suffix."""
    name = name.strip().lower().removeprefix(".")
    format = next((each for each in Format if name in (each, each.suffix[1:])), None)
    if format is None:
        raise UsageError(f"There is no format '{name}'.", f"Choose from: {', '.join(Format)}.")
    return format


def check_task(format: Format, task: Task) -> None:
    if task is Task.DETECT and format in (Format.TEXT, Format.MARKDOWN, Format.CSV, Format.XLSX, Format.PDF):
        raise UsageError(f"The format {format} needs the text to be read.", "Use `ocr spot`.")


def format_of(path: Path) -> Format | None:
    """The format that a file's suffix asks for, or None if the name is a folder's."""
    if path.suffix.lower() in _NOT_OURS:
        raise UsageError(
            f"There is no format for {path.suffix} files.",
            f"Use one of {' '.join(_BY_SUFFIX)}, or end a folder's name with a slash.",
        )
    return _BY_SUFFIX.get(path.suffix.lower())
