"""The Python API."""

from __future__ import annotations

import io
import os
import warnings
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from ocrcli.api.documents import Document, Origin
from ocrcli.errors import FallbackWarning, InputError, NoticeWarning, Notify, UnreadWarning, UsageError
from ocrcli.files import stamp_of
from ocrcli.inputs.options import ReadOptions, read_options
from ocrcli.models import zoo
from ocrcli.models.choice import ModelChoice
from ocrcli.plugin import Task
from ocrcli.reading.service import Noted, Service

if TYPE_CHECKING:
    from PIL.Image import Image

    from ocrcli.arrays import Array

    Source = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes] | Array | Image
    Pages = str | int | Iterable[int] | None  # counted from 1

AHEAD = 4  # sources in work or waiting, for each core


class Reader(Service):
    """A model from `load`. Its networks are compiled on first use. Threads may share it."""

    def detect(
        self,
        source: Source,
        *,
        pages: Pages = None,
        dpi: float | None = None,
        password: str | None = None,
        crop: Sequence[float] | None = None,
    ) -> Document:
        """Where the text is in a file, its bytes, a Pillow image, or a uint8 array (grey, RGB or RGBA)."""
        return self._read(source, Task.DETECT, read_options(pages, dpi, password, crop=crop))

    def spot(
        self,
        source: Source,
        *,
        pages: Pages = None,
        dpi: float | None = None,
        password: str | None = None,
        crop: Sequence[float] | None = None,
        min_score: float | None = None,
        pdf_text: str = "auto",
    ) -> Document:
        """Where the text is, and what it says."""
        return self._read(source, Task.SPOT, read_options(pages, dpi, password, min_score, pdf_text, crop))

    def spot_many(self, sources: Iterable[Source], **options: Any) -> Iterator[Document | InputError]:
        """In order, on all cores, with `spot`'s options. A bad source yields its error."""
        if isinstance(sources, str | bytes | os.PathLike):
            raise UsageError("spot_many takes several sources.", "Put this one in a list, or use spot.")

        def spot(source: Source) -> Document | InputError:
            try:
                return self.spot(source, **options)
            except InputError as error:
                return error

        self.prepare(threads := self.device.threads)
        pending: deque[Future[Document | InputError]] = deque()
        pool = ThreadPoolExecutor(threads + 1)
        try:
            for source in sources:
                pending.append(pool.submit(spot, _taken(source)))
                if len(pending) > AHEAD * threads:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)

    def _read(self, source: Source, task: Task, options: ReadOptions) -> Document:
        if task is Task.SPOT and self.task is not Task.SPOT:
            raise UsageError(f"{self.name} was loaded to detect only.", "Load it with task='spot'.")
        name = os.fspath(source) if isinstance(source, str | os.PathLike) else "<image>"
        try:
            pages, origin = self._pages_and_origin(_taken(source), task, options)
        except InputError as error:
            raise InputError(f"{name}: {error.message}", error.hint) from error
        from ocrcli.reading.summary import Summary

        summary = Summary()
        for page, notice in pages:
            summary.add(page, notice)
        if summary.unread_notice:
            warnings.warn(f"{name}: {summary.unread_notice}", UnreadWarning, stacklevel=3)
        for notice in summary.other_notices:
            warnings.warn(f"{name}: {notice}", NoticeWarning, stacklevel=3)
        return Document.of(name, self.name, [page for page, _ in pages], origin)

    def _pages_and_origin(self, source: Any, task: Task, options: ReadOptions) -> tuple[list[Noted], Origin]:
        if isinstance(source, bytes):
            return self.pages(source, options, task), Origin(source, task, options)
        if isinstance(source, str | os.PathLike):
            pages = self.pages(path := Path(source).expanduser().absolute(), options, task)
            return pages, Origin(path, task, options, stamp_of(path))
        if isinstance(source, io.TextIOBase):
            raise InputError("It is open as text.", "Open it with mode 'rb'.")
        self.prepare()
        from ocrcli.inputs.raster import page_in_memory

        image = page_in_memory(source)
        return [(self.read_page(image, task, options), None)], Origin(image, task, options)


def _taken(source: Any) -> Any:
    """An open file's bytes, read at once, since its owner may close it."""
    if isinstance(source, bytearray | memoryview):
        return bytes(source)
    return source.read() if hasattr(source, "read") and not isinstance(source, io.TextIOBase) else source


def load(
    model: str = zoo.DEFAULT_MODEL,
    *,
    task: Task | str = Task.SPOT,
    lang: str | None = None,
    device: str = "auto",
    threads: int | None = None,
    precision: str = "auto",
    weights_dir: str | os.PathLike[str] | None = None,
    weights: str | os.PathLike[str] | None = None,
    recognisers: Iterable[str | os.PathLike[str]] = (),
    notify: Notify | None = None,
) -> Reader:
    """Choose a model, and fetch the weights that `task` needs unless they are here.

    `notify` hears of downloads and terms. Without it, terms are a `NoticeWarning`. If no variant is named and
    the default can't be fetched, the plugin's built-in one answers, with a `FallbackWarning`.
    """
    if task not in set(Task):
        raise UsageError(f"There is no task '{task}'.", "Choose detect or spot.")
    copies, own = (Path(path) if path else None for path in (weights_dir, weights))
    choice = ModelChoice(
        model,
        Task(task),
        lang,
        device,
        threads,
        precision,
        copies,
        own,
        recognisers=tuple(map(Path, recognisers)),
    )
    notices: list[str] = []
    heard: list[str] = []
    chosen = choice.resolve(notify or heard.append, notices.append, fall_back=True)
    if (terms := chosen.entry.variant.notice) in heard:
        warnings.warn(terms, NoticeWarning, stacklevel=2)
    for notice in notices:
        warnings.warn(notice, FallbackWarning, stacklevel=2)
    return Reader(chosen)
