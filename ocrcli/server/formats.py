"""How the server presents the writers' formats. One that is not named here is served as plain bytes."""

from contextlib import suppress

from ocrcli.errors import UsageError
from ocrcli.outputs import Format, check_task
from ocrcli.plugin import Task

#: These are each format's label on the web page and its media type, in the order of the page's menu.
_KNOWN = {
    "text": ("Plain text", "text/plain"),
    "markdown": ("Markdown", "text/markdown"),
    "pdf": ("Searchable PDF", "application/pdf"),
    "xlsx": ("Tables for Excel", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
    "csv": ("Tables as CSV", "text/csv"),
    "json": ("JSON", "application/json"),
    "jsonl": ("JSON Lines", "application/jsonl"),
    "tsv": ("TSV", "text/tab-separated-values"),
    "hocr": ("hOCR", "application/xhtml+xml"),
    "image": ("This page, drawn", "image/jpeg"),
}


def media_type(format: Format) -> str:
    return _presentation(format)[1]


def menu(task: Task) -> list[dict[str, str | bool]]:
    """Describe, for the web page, each format that results of this task can be written in."""
    entries, order = [], [*_KNOWN, *Format]
    for format in sorted(Format, key=order.index):
        with suppress(UsageError):
            check_task(format, task)
            entries.append(_entry(format))
    return entries


def _entry(format: Format) -> dict[str, str | bool]:
    label, kind = _presentation(format)
    return {
        "name": format,
        "label": label,
        "suffix": format.suffix,
        "isText": kind.startswith("text/") or kind.endswith(("json", "jsonl", "+xml")),
        "needsFile": format.shows_pages,
        "isOnePage": format is Format.IMAGE,
    }


def _presentation(format: Format) -> tuple[str, str]:
    return _KNOWN.get(format, (format.upper(), "application/octet-stream"))
