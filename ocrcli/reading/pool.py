"""The service for jobs and the server, which fills every core."""

from __future__ import annotations

import math
import queue
import threading
from collections import deque
from collections.abc import Callable, Generator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ocrcli.errors import InputError, describe
from ocrcli.inputs.options import DEFAULTS, ReadOptions
from ocrcli.models.choice import ChosenModel
from ocrcli.outputs import Format
from ocrcli.plugin import Model, Task
from ocrcli.processes.memory import return_large_blocks
from ocrcli.processes.remote import Remote
from ocrcli.reading.service import PageLog, Service, import_libraries
from ocrcli.results import Page

if TYPE_CHECKING:
    from ocrcli.inputs.page import PageImage

PAGES_A_PROCESS = 4  # at once. A page holds the GIL for about a fifth of its time.


class PooledService(Service):
    """It decodes in child processes, and reads a page on each core: on many cores, in several processes."""

    def __init__(self, chosen: ChosenModel, formats: Mapping[Format, str], files: int | None) -> None:
        """`files`, if the job's size is known, lets a small job put several cores on each page."""
        from ocrcli.inputs.isolated import Decoders

        super().__init__(chosen)
        return_large_blocks()
        threads, self._files = chosen.device.threads, files
        # Each process has a spare page, which takes the core of one that waits for the GIL.
        self._at_once = threads + (threads > 1) * self._processes_for(threads)
        self.capacity = self._at_once + 1  # one file is decoded or written while the others are read
        self._model_threads = ThreadPoolExecutor(self._at_once)
        self._readers: list[Callable[..., Page]] = []
        # A reader's number for each page that it can take. Low ones go first: a small job needs no child.
        self._places, self._sharing = queue.PriorityQueue[int](), threading.Lock()
        self._spare_pages = threading.Semaphore(threads)  # that files may hold beyond one each
        # The first decoder starts up while this thread, still alone, imports what the others will need.
        self._decode = Decoders(math.ceil(threads / 2))
        import_libraries("ocrcli.reading.page", "ocrcli.models.loading", *(each.module for each in formats))
        chosen.device.start(1)

    def prepare(self, streams: int = 1) -> Model:
        with self._sharing:
            if not self._readers:
                self._share_cores(min(streams, self.device.threads))
        return super().prepare(math.ceil(streams / len(self._readers)))

    def read_page(self, image: PageImage, task: Task | None = None, options: ReadOptions = DEFAULTS) -> Page:
        self.prepare()
        number = self._places.get()
        try:
            return self._readers[number](image, task, options)
        finally:
            self._places.put(number)

    def _processes_for(self, streams: int) -> int:
        return math.ceil(streams / PAGES_A_PROCESS) if self.device.name == "cpu" else 1

    def _share_cores(self, streams: int) -> None:
        count, whole = self._processes_for(streams), self.device
        places = [place % count for place in range(self._at_once)]
        # Together these are just the threads that the user allows.
        self.device, *others = (
            replace(whole, threads=len(range(at, whole.threads, count))) for at in range(count)
        )
        self._readers.append(super().read_page)
        for number, device in enumerate(others, 1):
            make = partial(_reader, replace(self._chosen, device=device), math.ceil(streams / count))
            self._readers.append(Remote(make, places.count(number)))
        for number in places:
            self._places.put(number)

    def _pages(
        self, path: Path, options: ReadOptions, task: Task | None, log: PageLog
    ) -> Generator[tuple[Page, PageImage]]:
        """In order. While cores are free, later pages are read beside the first."""
        pending: deque[tuple[Future[Page], PageImage]] = deque()
        borrowed = 0
        try:
            with closing(self._decode(path, options)) as images:
                for image in images:
                    if known := log.recall(image):
                        (page := Future[Page]()).set_result(known)
                    else:
                        self.prepare(self._files * image.page_count if self._files else self.capacity)
                        page = self._model_threads.submit(self._read_and_keep, image, task, options, log)
                    pending.append((page, image))
                    if image.index + 1 < image.page_count and self._spare_pages.acquire(blocking=False):
                        borrowed += 1
                    else:
                        yield _finished(*pending.popleft())
            while pending:
                yield _finished(*pending.popleft())
        finally:
            for _ in range(borrowed):
                self._spare_pages.release()


def _reader(chosen: ChosenModel, streams: int) -> Callable[..., Page]:
    """In a child."""
    return_large_blocks()
    service = Service(chosen)
    service.prepare(streams)
    return service.read_page


def _finished(future: Future[Page], image: PageImage) -> tuple[Page, PageImage]:
    try:
        return future.result(), image
    except OSError as error:  # or it would pass for a fault of the output's disk
        raise InputError(f"Reading it failed: {describe(error)}.") from error
