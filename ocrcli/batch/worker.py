"""The work on one file. The local runner and Ray's workers both call it."""

import queue
import threading
from collections import deque
from collections.abc import Generator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path

from ocrcli.api import Reader
from ocrcli.batch.destinations import Destination
from ocrcli.batch.finding import Input
from ocrcli.errors import InputError, OcrError, describe
from ocrcli.inputs.isolated import IsolatedDecoder
from ocrcli.inputs.options import DecodeOptions
from ocrcli.inputs.page import PageImage
from ocrcli.memory import return_large_blocks
from ocrcli.outputs.writer import Subject
from ocrcli.results import Page


@dataclass(frozen=True, slots=True)
class Outcome:
    item: Input
    pages: int = 0
    printed: bytes = b""  # for standard output
    error: str | None = None
    skipped: bool = False


class Worker:
    """One model, read by a thread for each core, and fed by the threads that call `process`."""

    def __init__(
        self, reader: Reader, options: DecodeOptions, destination: Destination, files: int | None
    ) -> None:
        """`files`, if the job's size is known, lets a small job put several cores on each page."""
        self._reader, self._options, self._destination, self._files = reader, options, destination, files
        return_large_blocks()
        threads = reader.device.threads
        self.capacity = threads + 1  # one file is decoded or written while the others are read
        self._model_threads = ThreadPoolExecutor(threads)
        self._spare_pages = threading.Semaphore(threads)  # that files may hold beyond one each
        self._decoders: queue.LifoQueue[IsolatedDecoder] = queue.LifoQueue()
        for _ in range(self.capacity):
            self._decoders.put(IsolatedDecoder())
        self._model_threads.submit(self._warm_up)

    def _warm_up(self) -> None:
        """While the first file is decoded. Whatever fails here fails again, and is reported, on its page."""
        import_module("ocrcli.pipeline.page")
        self._reader.device.start(1)

    def process(self, item: Input) -> Outcome:
        """A fault of this file is in the outcome. A fault that would hit every file is raised."""
        printed: list[bytes] = []
        subject = Subject(item.source, Path(item.path), self._reader.name, self._options.password)
        count = 0
        try:
            with (
                self._destination.receiving(item, printed) as receive,
                closing(self._pages(subject.path)) as pages,
            ):
                suffixes = self._destination.suffixes.items()
                writers = [
                    format.writer(subject, suffix, partial(receive, format)) for format, suffix in suffixes
                ]
                for page, image in pages:
                    count += 1
                    for writer in writers:
                        writer.add(page, image)
                for writer in writers:
                    writer.finish()
        except InputError as error:
            return Outcome(item, error=str(error))
        except OcrError:
            raise
        except Exception as error:
            return Outcome(item, error=f"Reading it failed with {type(error).__name__}: {describe(error)}.")
        return Outcome(item, count, b"".join(printed))

    def _pages(self, path: Path) -> Generator[tuple[Page, PageImage]]:
        """In order. While cores are free, later pages are read beside the first."""
        decoder = self._decoders.get()
        pending: deque[tuple[Future[Page], PageImage]] = deque()
        borrowed = 0
        try:
            with closing(decoder(path, self._options)) as images:
                for image in images:
                    self._reader.prepare(self._files * image.page_count if self._files else self.capacity)
                    pending.append((self._model_threads.submit(self._reader.read_page, image), image))
                    if image.index + 1 < image.page_count and self._spare_pages.acquire(blocking=False):
                        borrowed += 1
                    else:
                        yield _finished(*pending.popleft())
            while pending:
                yield _finished(*pending.popleft())
        finally:
            for _ in range(borrowed):
                self._spare_pages.release()
            self._decoders.put(decoder)


def _finished(future: Future[Page], image: PageImage) -> tuple[Page, PageImage]:
    try:
        return future.result(), image
    except OSError as error:  # or it would pass for a fault of the output's disk
        raise InputError(f"Reading it failed: {describe(error)}.") from error
