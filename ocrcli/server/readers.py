"""The loaded models, and the work of one request on them."""

import threading
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from io import BytesIO
from pathlib import Path

from PIL import Image, ImageDraw

from ocrcli.errors import InputError, Notify, UsageError
from ocrcli.inputs.isolated import ChildDecoders
from ocrcli.inputs.options import ReadOptions
from ocrcli.inputs.page import PageImage
from ocrcli.models import zoo
from ocrcli.models.choice import ModelChoice
from ocrcli.outputs import Format, check_task
from ocrcli.outputs.delivery import Delivery
from ocrcli.plugin import Task
from ocrcli.reading.pool import Pool
from ocrcli.reading.service import Service
from ocrcli.reading.summary import Summary
from ocrcli.results import Page
from ocrcli.writing.languages import scripts_of

MAX_REQUEST_PAGES = 200


class TooLargeError(InputError):
    """A request is past one of the server's limits."""


class ClientLeftError(InputError):
    """The client has closed its connection, so nobody waits for the answer."""


@dataclass(frozen=True, eq=False)
class ReadRequest:
    """What one request asks for. With no `task`, it asks only for the picture of a page."""

    task: Task | None
    format: Format
    options: ReadOptions
    lang: str | None = None
    cancelled: threading.Event = field(default_factory=threading.Event)


class Readers:
    def __init__(self, choice: ModelChoice, notify: Notify) -> None:
        self._choice, self._notify = choice, notify
        self._chosen = chosen = choice.resolve(notify, notify, fall_back=True)
        self._decoders, pool = ChildDecoders(chosen.device.threads), Pool(chosen)
        self._shared = self._alone = self._warm(pool, chosen.device.threads)
        if chosen.device.name == "cpu" and chosen.device.threads > 1:
            # A network's cores per page are fixed when it is compiled. This second copy puts all cores
            # on one page, so a request that comes alone is not left with a single core.
            self._alone = self._warm(Pool(chosen, files=1), 1)
        self._by_files = {self._files(choice.lang): self._shared}
        self._in_work, self._counting, self._loading = 0, threading.Lock(), threading.Lock()
        self.name, self.capacity = chosen.name, pool.capacity

    def answer(self, asked: ReadRequest, path: Path, name: str) -> tuple[bytes, Summary]:
        def stop_if_cancelled(pages_done: int = 0) -> None:
            if asked.cancelled.is_set():
                raise ClientLeftError("The client has left.")

        stop_if_cancelled()
        if asked.task:
            check_task(asked.format, asked.task)
        if asked.task is Task.SPOT and self._chosen.task is not Task.SPOT:
            raise UsageError(f"{self.name} can't spot.", "Use /v1/detect.")
        delivery, suffixes = Delivery(), {asked.format: asked.format.suffix}
        options = replace(asked.options, scripts=scripts_of(asked.lang))
        with self._service(asked.lang) as service, service.open(path, options) as file:
            stop_if_cancelled()
            if (count := len(file.indices)) > MAX_REQUEST_PAGES:
                message = f"It has {count} pages, and the limit is {MAX_REQUEST_PAGES}."
                raise TooLargeError(message, "Choose some with `pages`.")
            pages = service.read(file, asked.task) if asked.task else _unread(file.images)
            summary = service.write(file, name, pages, suffixes, delivery.collect, stop_if_cancelled)
        return delivery.printed, summary

    @contextmanager
    def _service(self, lang: str | None) -> Iterator[Service]:
        service = self._for(lang) if lang else self._shared
        with self._counting:
            self._in_work += 1
            is_alone = self._in_work == 1
        try:
            yield self._alone if is_alone and service is self._shared else service
        finally:
            with self._counting:
                self._in_work -= 1

    def _for(self, lang: str) -> Service:
        """Only the few languages that have weights of their own need another model."""
        files = self._files(lang)
        if files not in self._by_files:
            with self._loading:
                if files not in self._by_files:
                    choice = replace(self._choice, lang=lang)
                    chosen = replace(choice.resolve(self._notify, self._notify, fall_back=True), expected=())
                    is_same = chosen.weights == self._chosen.weights
                    self._by_files[files] = self._shared if is_same else Service(self._decoders, Pool(chosen))
        return self._by_files[files]

    def _files(self, lang: str | None) -> frozenset[str]:
        return frozenset(file.name for file in zoo.find(self._choice.model, lang).variant.files.values())

    def _warm(self, pool: Pool, streams: int) -> Service:
        """Return a service that has read one picture, so that the first request does not wait to compile."""
        pool.prepare(streams)
        picture = Image.new("RGB", (320, 64), "white")
        ImageDraw.Draw(picture).text((12, 16), "Ready to read", "black", font_size=28)
        picture.save(data := BytesIO(), "PNG")
        service = Service(self._decoders, pool)
        with service.open(data.getvalue(), ReadOptions()) as file:
            list(service.read(file))
        return service


def _unread(images: Iterator[PageImage]) -> Generator[tuple[Page, PageImage]]:
    """Give each image a page without regions, so that a writer draws only the image."""
    for image in images:
        height, width = image.pixels.shape[:2]
        yield Page(image.index, width, height, regions=()), image
