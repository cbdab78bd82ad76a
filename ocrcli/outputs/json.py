"""JSON and JSON Lines."""

import json
import re
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any

from ocrcli.outputs.writer import Subject, TextualWriter
from ocrcli.results import Page

SCHEMA = 1
LONG_LISTS = ("regions", "words", "blocks", "cells")
LISTED_BY_LINE = ("unread", "placeholders", *LONG_LISTS)
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff]")  # controls, line breaks, bytes of odd file names


class JsonLinesWriter(TextualWriter):
    between = ", "

    def page(self, page: Page) -> str:
        return _dumps(_data(page))

    def ends(self) -> tuple[str, str]:
        return _head(self.subject)[:-1] + ', "pages": [', "]}\n"


class JsonWriter(TextualWriter):
    between = ",\n"

    def page(self, page: Page) -> str:
        return _indented(_data(page), "    ")

    def ends(self) -> tuple[str, str]:
        return _head(self.subject, indent=2)[:-2] + ',\n  "pages": [\n', "\n  ]\n}\n"


def failure_line(source: str, error: str) -> bytes:
    return (_dumps({"schema": SCHEMA, "source": source, "error": error}) + "\n").encode()


def _head(subject: Subject, indent: int | None = None) -> str:
    return _dumps({"schema": SCHEMA, "source": subject.source, "model": subject.model}, indent)


def _indented(data: Any, indent: str) -> str:
    """Each page, region, word, block and cell starts a line, and has its numbers on that line."""

    def field(name: str, value: Any) -> str:
        if not (value and name in LISTED_BY_LINE):
            return f'"{name}": {_dumps(value)}'
        items = ",\n".join(_indented(item, indent + "  ") for item in value)
        return f'"{name}": [\n{items}\n{indent}]'

    if not isinstance(data, dict):
        return indent + _dumps(data)
    names = sorted(data, key="text".__ne__)  # The text comes first, since it is what people look for.
    return indent + "{" + ", ".join(field(name, data[name]) for name in names) + "}"


def _data(value: Any, digits: int = 4) -> Any:
    if isinstance(value, (str, int)):
        return value
    if isinstance(value, (tuple, list)):
        return [round(item, digits) if type(item) is float else _data(item, digits) for item in value]
    if not is_dataclass(value):
        return round(float(value), digits)
    items = ((name, getattr(value, name), digits) for name, digits in _fields_of(value.__class__))
    return {
        name: _data(item, digits) for name, item, digits in items if item is not None and item is not False
    }


@cache
def _fields_of(kind: Any) -> list[tuple[str, int]]:
    """Each field's name, and the decimals that its numbers get. The long lists come last."""
    names = sorted((field.name for field in fields(kind)), key=LONG_LISTS.__contains__)
    return [(name, 2 if name in ("polygon", "bezier", "unread") else 4) for name in names]


def _dumps(data: Any, indent: int | None = None) -> str:
    text = json.dumps(data, ensure_ascii=False, indent=indent)
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
