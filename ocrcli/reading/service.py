"""Opens a file, reads its pages and writes them. The Python API, jobs, Ray and the server all use this."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from ocrcli.errors import InputError
from ocrcli.files import stamp_of
from ocrcli.inputs.options import ReadOptions
from ocrcli.reading.executor import Executor, finished, import_libraries
from ocrcli.results import Page

if TYPE_CHECKING:
    from ocrcli.inputs.page import PageImage
    from ocrcli.outputs import Format, Receive
    from ocrcli.plugin import Task
    from ocrcli.reading.journal import Journal
    from ocrcli.reading.summary import Summary

    Decoder = Callable[[Path, ReadOptions], Generator[PageImage]]
    ReadPages = Generator[tuple[Page, PageImage]]


@dataclass(frozen=True, slots=True)
class OpenFile:
    path: Path
    options: ReadOptions
    indices: Sequence[int]  # These are the pages that the options choose.
    images: Iterator[PageImage]


@dataclass(frozen=True, slots=True)
class Service:
    """Where the work is done is up to the decoder and the executor. Threads may share a service."""

    decode: Decoder
    executor: Executor

    @contextmanager
    def open(self, source: Path | bytes, options: ReadOptions) -> Iterator[OpenFile]:
        """Decode the first page, which tells how many there are. The block fails if the file changes."""
        with as_file(source) as path, closing(self.decode(path, options)) as images:
            first = next(images)
            file = OpenFile(path, options, options.chosen(first.page_count), chain(iter([first]), images))
            del first  # Its pixels must not be held for the whole of a long file.
            yield file

    def read(self, file: OpenFile, task: Task | None = None, journal: Journal | None = None) -> ReadPages:
        """Yield the pages in order. Those in the `journal` are not read again, and new ones are added to it.

        While the executor has cores to spare, later pages are read beside the first.
        """
        pending: deque[tuple[Future[Page], PageImage]] = deque()
        keep = journal.add if journal else lambda page: None
        spare_pages, borrowed = self.executor.spare_pages, 0

        def oldest() -> tuple[Page, PageImage]:
            future, image = pending.popleft()
            return future.result(), image

        try:
            for image in file.images:
                known = journal.page(image.index) if journal else None
                page = finished(known) if known else self.executor.submit(image, task, file.options, keep)
                pending.append((page, image))
                if image.index + 1 < image.page_count and spare_pages.acquire(blocking=False):
                    borrowed += 1
                else:
                    yield oldest()
            while pending:
                yield oldest()
        finally:
            for _ in range(borrowed):
                spare_pages.release()

    def write(
        self,
        file: OpenFile,
        name: str,
        pages: ReadPages,
        suffixes: Mapping[Format, str],
        receive: Receive,
        on_page: Callable[[int], None],
    ) -> Summary:
        """Give `receive` the files of each format. If this raises, the caller must drop those files.

        `on_page` is told how many pages have been written. An exception from it ends the work.
        """
        import_libraries("ocrcli.reading.summary")
        from ocrcli.outputs.writer import Subject, write_pages
        from ocrcli.reading.summary import Summary

        def counted() -> ReadPages:
            for page, image in pages:
                summary.add(page, image.notice)
                yield page, image
                on_page(summary.pages)

        summary = Summary.for_model(self.executor.chosen)
        subject = Subject(name, file.path, self.executor.chosen.name, file.options)
        with closing(pages):
            summary.notices.extend(write_pages(subject, counted(), suffixes, receive))
        return summary


def decode_in_process(path: Path, options: ReadOptions) -> Generator[PageImage]:
    """Decode on the caller's thread. The libraries are imported at the first call."""
    import_libraries("ocrcli.inputs.decode")
    from ocrcli.inputs.decode import decode

    return decode(path, options)


@contextmanager
def as_file(source: Path | bytes) -> Iterator[Path]:
    """Give the source a path, and check that the file does not change: decoders and writers each open it."""
    if isinstance(source, bytes):
        with TemporaryDirectory() as folder:
            (path := Path(folder, "input")).write_bytes(source)
            yield path
        return

    def stamp() -> list[int] | None:
        with suppress(OSError):
            return stamp_of(source)
        return None

    def check() -> None:
        if stamp() != before:
            raise InputError("It changed while it was being read.", "Run the command again.")

    before = stamp()
    try:
        yield source
    except Exception:
        check()  # If the file has changed, that is the likelier cause.
        raise
    check()
