"""What all writers have in common."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from ocrcli.inputs.page import PageImage
from ocrcli.results import Page, Region

#: Takes a finished file. The label tells one page's picture from the next; it is empty for a whole result.
Emit = Callable[[bytes, str], None]

_NOT_TEXT = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True, slots=True)
class Subject:
    """The input that a writer describes."""

    source: str
    path: Path
    model: str
    password: str | None = field(default=None, repr=False)


class Writer:
    """Gets one input's pages in order. Their pixels are not kept, so a long file needs little memory."""

    def __init__(self, subject: Subject, suffix: str, emit: Emit) -> None:
        self.subject = subject
        self.suffix = suffix
        self.emit = emit

    def add(self, page: Page, image: PageImage) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        """Emit whatever is left."""


class TextualWriter(Writer):
    """For formats that are a string for each page, put together."""

    def __init__(self, subject: Subject, suffix: str, emit: Emit) -> None:
        super().__init__(subject, suffix, emit)
        self._pages: list[str] = []

    def page(self, page: Page) -> str:
        raise NotImplementedError

    def document(self, pages: list[str]) -> str:
        raise NotImplementedError

    def add(self, page: Page, image: PageImage) -> None:
        self._pages.append(self.page(page))

    def finish(self) -> None:
        self.emit(self.document(self._pages).encode(), "")


def plain(text: str) -> str:
    """Text that can't act as a separator or a terminal command, and that XML allows."""
    return _NOT_TEXT.sub(lambda match: " " if match[0].isspace() else "\ufffd", text)


def blocks_of(page: Page) -> Iterator[list[list[Region]]]:
    """Each paragraph, as lines of regions."""
    for _, block in groupby(page.regions, lambda region: region.block):
        yield [list(line) for _, line in groupby(block, lambda region: region.line)]


def pixel_box(polygons: Iterable[Iterable[tuple[float, float]]]) -> tuple[int, int, int, int]:
    xs, ys = zip(*(point for polygon in polygons for point in polygon), strict=True)
    return round(min(xs)), round(min(ys)), round(max(xs)), round(max(ys))
