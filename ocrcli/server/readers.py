"""The work of one request. It runs on a thread of the queue."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import repeat
from typing import Any, NoReturn

from ocrcli.errors import AbandonedError, Notify, UsageError
from ocrcli.inputs.isolated import ChildDecoders
from ocrcli.inputs.options import ReadOptions
from ocrcli.inputs.page import PageImage
from ocrcli.models.choice import ModelChoice
from ocrcli.outputs import Format, check_task
from ocrcli.outputs.delivery import Delivery
from ocrcli.outputs.writer import Subject, write_pages
from ocrcli.plugin import Task
from ocrcli.processes.memory import return_free_memory
from ocrcli.reading.service import OpenFile, Service
from ocrcli.reading.summary import Summary
from ocrcli.results import Page
from ocrcli.server.models import CALM_ROUNDS, Models
from ocrcli.server.uploads import TooLargeError, Upload
from ocrcli.writing.languages import scripts_of

MAX_REQUEST_PAGES = 200
ROUND_SECONDS = 1  # The server tidies up this often.

OnPage = Callable[[Page, PageImage], None]


@dataclass(frozen=True, slots=True)
class ReadRequest:
    task: Task
    options: ReadOptions
    lang: str | None = None


@dataclass(frozen=True, slots=True)
class Answer:
    format: Format
    content: bytes
    notices: list[str]


class Readers:
    def __init__(self, choice: ModelChoice, notify: Notify) -> None:
        self._models = Models(choice, notify)
        chosen = self._models.chosen
        self._decoders = ChildDecoders(chosen.device.threads)
        self.name, self.task, self.capacity = chosen.name, chosen.task, self._models.capacity
        self._quiet_rounds = 0

    def answer(self, upload: Upload, asked: ReadRequest, format: Format) -> Answer:
        check_task(format, asked.task)
        delivery, suffixes = Delivery(), {format: format.suffix}
        with self._opened(upload, asked) as (service, file):
            pages = service.read(file, asked.task)
            summary = service.write(file, upload.name, pages, suffixes, delivery.collect, lambda done: None)
        return Answer(format, delivery.printed, summary.all_notices)

    def read_each(
        self, upload: Upload, asked: ReadRequest, on_open: Callable[[int], None], on_page: OnPage
    ) -> list[str]:
        """Tell how many pages are chosen, hand each over when it is read, and return the notices."""
        summary = Summary()
        with self._opened(upload, asked) as (service, file), closing(service.read(file, asked.task)) as pages:
            on_open(len(file.indices))
            for page, image in pages:
                summary.add(page, image.notice)
                on_page(page, image)
        return summary.all_notices

    def write(self, upload: Upload, options: ReadOptions, pages: Iterable[Page], format: Format) -> Answer:
        """Write pages that have been read before. They must be the ones that `options` choose."""
        check_task(format, self.task)
        with closing(self._decoders(upload.path, options, upload.abandoned)) as decoded:
            # Only the writers that show pages use the pixels, so the file is not decoded for the others.
            images: Iterable[Any] = decoded if format.shows_pages else repeat(None)
            return self._written(upload, options, zip(pages, images, strict=format.shows_pages), format)

    def picture(self, upload: Upload, options: ReadOptions) -> Answer:
        """Give the image a page without regions, so that the writer draws only the image."""
        (image,) = self._decoders(upload.path, options, upload.abandoned)
        height, width = image.pixels.shape[:2]
        return self._written(upload, options, [(Page(image.index, width, height, ()), image)], Format.IMAGE)

    def keep_tidy(self) -> NoReturn:
        """Give back the memory that the present load does not need. This runs on a thread of its own."""
        while True:
            time.sleep(ROUND_SECONDS)
            self._quiet_rounds += 1
            if has_calmed := self._quiet_rounds == CALM_ROUNDS:
                self._decoders.release_spare()
            if self._models.tidy() or has_calmed:
                return_free_memory()

    @contextmanager
    def _opened(self, upload: Upload, asked: ReadRequest) -> Iterator[tuple[Service, OpenFile]]:
        if asked.task is Task.SPOT and self.task is not Task.SPOT:
            raise UsageError(f"{self.name} can't spot.", "Use /v1/detect.")
        options = replace(asked.options, scripts=scripts_of(asked.lang))
        try:
            with self._models.borrowed(asked.lang) as pool:
                service = Service(partial(self._decoders, abandoned=upload.abandoned), pool)
                with service.open(upload.path, options) as file:
                    check_page_count(len(file.indices))
                    yield service, file
        finally:
            self._quiet_rounds = 0

    def _written(
        self, upload: Upload, options: ReadOptions, pages: Iterable[tuple[Page, PageImage]], format: Format
    ) -> Answer:
        def while_wanted() -> Iterator[tuple[Page, PageImage]]:
            for page in pages:
                if upload.abandoned.done():
                    raise AbandonedError
                yield page

        delivery, subject = Delivery(), Subject(upload.name, upload.path, self.name, options)
        notices = write_pages(subject, while_wanted(), {format: format.suffix}, delivery.collect)
        return Answer(format, delivery.printed, notices)


def check_page_count(count: int) -> None:
    if count > MAX_REQUEST_PAGES:
        message = f"It has {count} pages, and the limit is {MAX_REQUEST_PAGES}."
        raise TooLargeError(message, "Choose some with --pages.")
