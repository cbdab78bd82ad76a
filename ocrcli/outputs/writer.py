"""What all writers have in common."""

import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path
from tempfile import SpooledTemporaryFile

from ocrcli.files import Data, opened
from ocrcli.inputs.options import DEFAULTS, ReadOptions
from ocrcli.inputs.page import PageImage
from ocrcli.outputs import Format, Receive
from ocrcli.results import Block, Page, Region

Emit = Callable[[Data, str], None]  # This is `Receive` for one format.

IN_MEMORY = 4 * 2**20  # A result of more bytes than this waits on the disk.
_NOT_TEXT = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True, slots=True)
class Subject:
    """The input that a writer describes."""

    source: str
    path: Path
    model: str
    options: ReadOptions = DEFAULTS


class Writer:
    """Gets one input's pages in order. Their pixels are not kept, so a long file needs little memory."""

    def __init__(self, subject: Subject, suffix: str, emit: Emit) -> None:
        self.subject = subject
        self.suffix = suffix
        self.emit = emit
        self.notices: list[str] = []  # They are shown to the user.

    def add(self, page: Page, image: PageImage) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        """Emit whatever is left."""

    def close(self) -> None:
        """Release what is held. This is called after a failure too."""


class TextualWriter(Writer):
    """Writes a format that consists of one string for each page."""

    between = ""  # This goes between two pages.

    def __init__(self, subject: Subject, suffix: str, emit: Emit) -> None:
        super().__init__(subject, suffix, emit)
        self.count = 0
        self._pages = SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115

    def page(self, page: Page) -> str:
        raise NotImplementedError

    def ends(self) -> tuple[str, str]:
        """Return the text before the pages and the text after them."""
        return "", ""

    def add(self, page: Page, image: PageImage) -> None:
        self._pages.write((self.between * bool(self.count) + self.page(page)).encode())
        self.count += 1

    def finish(self) -> None:
        head, tail = self.ends()
        with SpooledTemporaryFile(IN_MEMORY) as whole:
            whole.write(head.encode())
            shutil.copyfileobj(opened(self._pages), whole)
            whole.write(tail.encode())
            self.emit(whole, "")

    def close(self) -> None:
        self._pages.close()


def write_pages(
    subject: Subject,
    pages: Iterable[tuple[Page, PageImage]],
    suffixes: Mapping[Format, str],
    receive: Receive,
) -> list[str]:
    """Give each page to a writer for each format, and return the writers' notices."""
    with ExitStack() as stack:
        writers = [
            stack.enter_context(closing(format.writer(subject, suffix, partial(receive, format))))
            for format, suffix in suffixes.items()
        ]
        for page, image in pages:
            for writer in writers:
                writer.add(page, image)
        for writer in writers:
            writer.finish()
    return [notice for writer in writers for notice in writer.notices]


def plain(text: str) -> str:
    """Replace characters that could act as separators or terminal commands, or that XML forbids."""
    return _NOT_TEXT.sub(lambda match: " " if match[0].isspace() else "\ufffd", text)


def blocks_of(page: Page) -> Iterator[tuple[Block, list[list[Region]]]]:
    """Yield each block with its regions, grouped into lines."""
    grouped = groupby(page.with_placeholders(), lambda region: region.block)
    for block, (_, regions) in zip(page.blocks, grouped, strict=True):
        yield block, [list(line) for _, line in groupby(regions, lambda region: region.line)]


def pixel_box(polygons: Iterable[Iterable[tuple[float, float]]]) -> tuple[int, int, int, int]:
    xs, ys = zip(*(point for polygon in polygons for point in polygon), strict=True)
    return round(min(xs)), round(min(ys)), round(max(xs)), round(max(ys))
