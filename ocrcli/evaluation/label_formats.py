"""Parsers for the label files that people already have."""

import ast
import json
import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from ocrcli.errors import InputError, Notify, describe
from ocrcli.evaluation import icdar
from ocrcli.results import Polygon

T = TypeVar("T")

_ILLEGIBLE = re.compile(r'[\s"]*###[\s",;]*')  # A spreadsheet pads its short rows with separators.
_TOTAL_TEXT = re.compile(
    r"x:\s*\[\[(.*?)\]\],\s*y:\s*\[\[(.*?)\]\],\s*ornt:.*?transcriptions:\s*(\[.*\])[\s,]*", re.DOTALL
)


@dataclass(frozen=True, slots=True)
class Label:
    polygon: Polygon
    text: str
    ignore: bool  # The text is illegible, so neither finding it nor missing it counts.


def read_listing(path: Path) -> Iterator[tuple[str, list[Label]]]:
    """Read a file with a line for each image: our `labels.jsonl` or PaddleOCR's `Label.txt`."""

    def parse(line: str) -> tuple[str, list[Label]]:
        if line.startswith("{"):
            sample = json.loads(line)
            return sample["image"], [
                _label(r["polygon"], r["text"], r.get("ignore", False)) for r in sample["regions"]
            ]
        if not (match := re.fullmatch(r"(.+?)\s+(\[\s*(\{.*)?\])", line)):
            raise ValueError("expected a JSON object, or an image's path and a JSON list")
        regions = json.loads(match[2])
        return match[1], [
            _label(r["points"], r["transcription"], r.get("difficult", False) or r["transcription"] == "*")
            for r in regions
        ]

    return _each(path, _lines(_text_of(path)), parse)


def read_image_labels(path: Path, on_final_comma: Notify = lambda place: None) -> list[Label]:
    """Read one image's file, in ICDAR's or Total-Text's form.

    `on_final_comma` is told of each line whose last comma is taken for text, though it may be a typo.
    """
    text = _text_of(path)
    if text.lstrip().startswith("x:"):
        found = re.finditer(r"^\s*?(x:.*?)(?=^\s*x:|\Z)", text, re.DOTALL | re.MULTILINE)  # Entries may wrap.
        entries = [(text.count("\n", 0, each.start(1)) + 1, each[1].strip()) for each in found]
        return list(_each(path, entries, _total_text))
    lines = icdar.without_padding(_lines(text))
    rows = list(_each(path, lines, icdar.row_of))
    labels = [_label(row.points, word, False) for row, word in zip(rows, icdar.texts_of(rows), strict=True)]
    for (number, line), label in zip(lines, labels, strict=True):
        if line[-1] == icdar.separator_of(line) == "," and label.text.endswith(",") and not label.ignore:
            on_final_comma(f"{path}, line {number}")
    return labels


def read_transcripts(path: Path) -> Iterator[tuple[str, str]]:
    """Read a JSON Lines file with each image's path and its whole text."""

    def parse(line: str) -> tuple[str, str]:
        sample = json.loads(line)
        if not (isinstance(sample["image"], str) and isinstance(sample["text"], str)):
            raise ValueError("the image and the text must be strings")
        return sample["image"], sample["text"]

    return _each(path, _lines(_text_of(path)), parse)


def read_transcript(path: Path) -> str:
    """Read one image's whole text."""
    return _text_of(path)


def _total_text(entry: str) -> Label:
    if not (match := _TOTAL_TEXT.fullmatch(entry)):
        raise ValueError("expected x: [[...]], y: [[...]], ornt: [...], transcriptions: [...]")
    xs, ys = _numbers(match[1]), _numbers(match[2])
    if len(xs) != len(ys):
        raise ValueError(f"there are {len(xs)} values of x and {len(ys)} of y")
    word = "".join(ast.literal_eval(match[3]))
    return _label(list(zip(xs, ys, strict=True)), word, word in ("#", ""))


def _label(points: Any, text: Any, ignore: Any) -> Label:
    if not isinstance(text, str) or ignore not in (True, False):
        raise ValueError("the text must be a string, and the flag true or false")
    polygon = tuple((float(x), float(y)) for x, y in points)
    if not all(math.isfinite(x + y) for x, y in polygon):
        raise ValueError("a coordinate is not a number")
    return Label(polygon, text, bool(ignore) or bool(_ILLEGIBLE.fullmatch(text)))


def _numbers(text: str) -> list[float]:
    return [float(number) for number in text.replace(",", " ").split()]


def _text_of(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8.", "Save it as UTF-8.") from None
    except OSError as error:
        raise InputError(f"Can't read {path}: {describe(error)}.") from error


def _lines(text: str) -> list[tuple[int, str]]:
    return [(number, line.strip()) for number, line in enumerate(text.split("\n"), 1) if line.strip()]


def _each(path: Path, entries: Sequence[tuple[int, str]], parse: Callable[[str], T]) -> Iterator[T]:
    for number, entry in entries:
        try:
            yield parse(entry)
        except (KeyError, SyntaxError, TypeError, ValueError) as error:
            cause = f"there is no {error}" if isinstance(error, KeyError) else describe(error)
            raise InputError(f"{path}, line {number}: {cause}.", "Correct that line.") from error
