"""The executor for jobs and the server. It reads a page on each core, in several processes if need be."""

import math
import queue
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

from ocrcli.engines.devices import FEEDERS
from ocrcli.errors import InputError, describe
from ocrcli.inputs.options import ReadOptions
from ocrcli.inputs.page import PageImage
from ocrcli.models.choice import ChosenModel
from ocrcli.outputs import Format
from ocrcli.plugin import Task
from ocrcli.processes.memory import return_large_blocks
from ocrcli.processes.remote import Program, Remote
from ocrcli.reading.executor import InProcess, Keep, import_libraries
from ocrcli.results import Page

PAGES_PER_PROCESS = 4  # A page holds the GIL for about a fifth of its time, so more would only wait.
CALL_SECONDS = 1800  # This is long, since a call may convert a model and then read a huge page.
_HINT = "Run the command again, with fewer --threads if memory is short."
_READER = Program(
    "ocrcli.reading.pool_child",
    CALL_SECONDS,
    stalled=InputError(f"The process that was reading it gave no answer for {CALL_SECONDS} seconds.", _HINT),
    crashed=InputError("The process that was reading it ended.", _HINT),
)


class Pool:
    def __init__(self, chosen: ChosenModel, files: int | None = None, formats: Iterable[Format] = ()) -> None:
        """If the number of `files` is known, a small job puts several cores on each page."""
        return_large_blocks()
        threads = chosen.device.threads
        self.chosen, self.spare_pages, self._files = chosen, threading.Semaphore(threads), files
        # Each process gets one more page, which takes the core of a page that waits for the GIL.
        self._pages_at_once = threads + (threads > 1) * self._processes_for(threads)
        self.capacity = self._pages_at_once + 1  # One file is decoded or written while the others are read.
        self._threads = ThreadPoolExecutor(self._pages_at_once)
        self._readers: list[Callable[..., Page]] = []
        # This holds a reader's number for each page that it can take. The lowest number goes first,
        # and reader 0 is this process, so a small job starts no child.
        self._places, self._sharing = queue.PriorityQueue[int](), threading.Lock()
        # Libraries are imported now, before several threads can need them at once.
        import_libraries("ocrcli.models.loading", *(each.module for each in formats))
        chosen.device.start(1)

    def prepare(self, streams: int) -> None:
        """Divide the cores among `streams` pages, and compile the model. Only the first call does so."""
        with self._sharing:
            if not self._readers:
                self._share_cores(min(streams, self.chosen.device.threads))
        self._own.prepare(self._streams_each)

    def submit(self, image: PageImage, task: Task | None, options: ReadOptions, keep: Keep) -> Future[Page]:
        self.prepare(self._files * image.page_count if self._files else self.capacity)
        return self._threads.submit(self._read_page, image, task, options, keep)

    def close(self) -> None:
        """Wait for the pages in work, and end the further processes."""
        self._threads.shutdown(cancel_futures=True)
        for reader in self._readers:
            if isinstance(reader, Remote):
                reader.close()

    def _read_page(self, image: PageImage, task: Task | None, options: ReadOptions, keep: Keep) -> Page:
        number = self._places.get()
        try:
            page = self._readers[number](image, task, options)
        except OSError as error:  # It would otherwise be taken for a fault of the output's disk.
            raise InputError(f"Reading it failed: {describe(error)}.") from error
        finally:
            self._places.put(number)
        keep(page)
        return page

    def _processes_for(self, streams: int) -> int:
        count, device = math.ceil(streams / PAGES_PER_PROCESS), self.chosen.device.name
        return count if device == "cpu" else min(count, FEEDERS if device.startswith("cuda") else 1)

    def _share_cores(self, streams: int) -> None:
        count, device = self._processes_for(streams), self.chosen.device
        places = [place % count for place in range(self._pages_at_once)]
        # Together the processes use exactly the threads that the user allows.
        shares = (replace(device, threads=len(range(at, device.threads, count))) for at in range(count))
        own, *others = (replace(self.chosen, device=share) for share in shares)
        self._own, self._streams_each = InProcess(own), math.ceil(streams / count)
        self._readers.append(self._own.read_page)
        for number, chosen in enumerate(others, 1):
            self._readers.append(Remote(_READER, places.count(number), chosen, self._streams_each))
        for number in places:
            self._places.put(number)
