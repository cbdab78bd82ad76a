"""The loaded models, and the work of one request on them."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from io import BytesIO
from pathlib import Path

from PIL import Image, ImageDraw

from ocrcli.batch.destinations import Delivery, Stream
from ocrcli.batch.finding import Input
from ocrcli.errors import InputError, Notify, UsageError
from ocrcli.inputs.options import ReadOptions
from ocrcli.inputs.page import PageImage
from ocrcli.models import zoo
from ocrcli.models.choice import ModelChoice
from ocrcli.outputs import Format, check_task
from ocrcli.plugin import Task
from ocrcli.reading.pool import PooledService
from ocrcli.reading.service import PageLog
from ocrcli.reading.summary import Summary
from ocrcli.results import Page
from ocrcli.writing.languages import scripts_of

MOST_PAGES = 200


class TooLargeError(InputError):
    """A request is past one of the server's limits."""


class ClientLeftError(InputError):
    """Nobody waits for the answer any more."""


@dataclass(eq=False)
class Order(PageLog):
    """What one request asks for. With no `task`, only the picture of a page."""

    task: Task | None
    format: Format
    options: ReadOptions
    lang: str | None = None
    cancelled: threading.Event = field(default_factory=threading.Event)

    def recall(self, image: PageImage) -> Page | None:
        self.count()
        if (pages := len(self.options.chosen(image.page_count))) > MOST_PAGES:
            raise TooLargeError(
                f"It has {pages} pages, and the limit is {MOST_PAGES}.", "Choose some with `pages`."
            )
        height, width = image.pixels.shape[:2]
        return None if self.task else Page(image.index, width, height, regions=())

    def count(self) -> None:
        if self.cancelled.is_set():
            raise ClientLeftError("The client has left.")


class Readers:
    def __init__(self, choice: ModelChoice, notify: Notify) -> None:
        self._choice, self._notify = choice, notify
        self._chosen = choice.resolve(notify, notify, fall_back=True)
        self._shared = _warm(PooledService(self._chosen, {}, None), self._chosen.device.threads)
        # On a CPU, a request that comes alone is answered sooner by a copy that puts all cores on one page.
        is_split = self._chosen.device.name == "cpu" and self._chosen.device.threads > 1
        self._alone = _warm(PooledService(self._chosen, {}, 1), 1) if is_split else self._shared
        self._by_files = {self._files(choice.lang): self._shared}
        self._in_work, self._counting, self._loading = 0, threading.Lock(), threading.Lock()
        self.name, self.capacity = self._chosen.name, self._shared.capacity

    def answer(self, order: Order, path: Path, name: str) -> tuple[bytes, Summary]:
        order.count()
        if order.task:
            check_task(order.format, order.task)
        if order.task is Task.SPOT and self._chosen.task is not Task.SPOT:
            raise UsageError(f"{self.name} can't spot.", "Use /v1/detect.")
        delivery, suffixes = Delivery(), {order.format: order.format.suffix}
        options = replace(order.options, scripts=scripts_of(order.lang))
        with (
            self._service(order.lang) as service,
            Stream(suffixes).receiving(Input(name, "", ""), delivery) as receive,
        ):
            summary = service.write(path, name, options, suffixes, receive, order, order.task)
        return b"".join(delivery.printed), summary

    @contextmanager
    def _service(self, lang: str | None) -> Iterator[PooledService]:
        service = self._for(lang) if lang else self._shared
        with self._counting:
            self._in_work += 1
            is_alone = self._in_work == 1
        try:
            yield self._alone if is_alone and service is self._shared else service
        finally:
            with self._counting:
                self._in_work -= 1

    def _for(self, lang: str) -> PooledService:
        """Only the few languages that have weights of their own need another model."""
        files = self._files(lang)
        if files not in self._by_files:
            with self._loading:
                if files not in self._by_files:
                    choice = replace(self._choice, lang=lang)
                    chosen = replace(choice.resolve(self._notify, self._notify, fall_back=True), expected=())
                    is_same = chosen.weights == self._chosen.weights
                    self._by_files[files] = self._shared if is_same else PooledService(chosen, {}, None)
        return self._by_files[files]

    def _files(self, lang: str | None) -> frozenset[str]:
        return frozenset(file.name for file in zoo.find(self._choice.model, lang).variant.files.values())


def _warm(service: PooledService, streams: int) -> PooledService:
    """So that the first request does not pay for compiling."""
    service.prepare(streams)
    picture = Image.new("RGB", (320, 64), "white")
    ImageDraw.Draw(picture).text((12, 16), "Ready to read", "black", font_size=28)
    picture.save(data := BytesIO(), "PNG")
    service.pages(data.getvalue(), ReadOptions())
    return service
