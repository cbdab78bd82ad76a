"""The Python API."""

from __future__ import annotations

import io
import os
import warnings
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from ocrcli.api.documents import Document, Origin
from ocrcli.errors import FallbackWarning, InputError, NoticeWarning, Notify, UnreadWarning, UsageError
from ocrcli.files import stamp_of
from ocrcli.inputs.options import ReadOptions, read_options
from ocrcli.models import zoo
from ocrcli.models.choice import ChosenModel, ModelChoice
from ocrcli.plugin import Task
from ocrcli.reading.executor import InProcess, import_libraries
from ocrcli.reading.service import Service, decode_in_process

if TYPE_CHECKING:
    from PIL.Image import Image

    from ocrcli.arrays import Array
    from ocrcli.reading.service import ReadPages

    Source = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes] | Array | Image
    Pages = str | int | Iterable[int] | None  # Pages are counted from 1.

SOURCES_PER_CORE = 4  # `spot_many` has this many in work or waiting.


class Reader:
    """A model from `load`. Its networks are compiled on first use. Threads may share it."""

    def __init__(self, chosen: ChosenModel) -> None:
        self._chosen, self._executor = chosen, InProcess(chosen)
        self._service = Service(decode_in_process, self._executor)

    def prepare(self, streams: int = 1) -> None:
        """Compile the networks now, for `streams` threads that read at once. Only the first call counts."""
        self._executor.prepare(streams)

    def detect(
        self,
        source: Source,
        *,
        pages: Pages = None,
        dpi: float | None = None,
        password: str | None = None,
        crop: Sequence[float] | None = None,
    ) -> Document:
        """Find the text in a file, its bytes, a Pillow image, or a uint8 array (grey, RGB or RGBA)."""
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
        line: bool = False,
        characters: str | None = None,
    ) -> Document:
        """Find the text and read it. The sources are those of `detect`."""
        options = read_options(
            pages, dpi, password, min_score, pdf_text, crop, line=line, characters=characters
        )
        return self._read(source, Task.SPOT, options)

    def spot_many(self, sources: Iterable[Source], **options: Any) -> Iterator[Document | InputError]:
        """Read on all cores with `spot`'s options, and yield in order. A bad source yields its error."""
        if isinstance(sources, str | bytes | os.PathLike):
            raise UsageError("spot_many takes several sources.", "Put this one in a list, or use spot.")

        def spot(source: Source) -> Document | InputError:
            try:
                return self.spot(source, **options)
            except InputError as error:
                return error

        self.prepare(threads := self._chosen.device.threads)
        pending: deque[Future[Document | InputError]] = deque()
        pool = ThreadPoolExecutor(threads + 1)
        try:
            for source in sources:
                pending.append(pool.submit(spot, _taken(source)))
                if len(pending) > SOURCES_PER_CORE * threads:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)

    def _read(self, source: Source, task: Task, options: ReadOptions) -> Document:
        if task is Task.SPOT and self._chosen.task is not Task.SPOT:
            raise UsageError(f"{self._chosen.name} was loaded to detect only.", "Load it with task='spot'.")
        import_libraries("ocrcli.reading.summary")
        from ocrcli.reading.summary import Summary

        name = os.fspath(source) if isinstance(source, str | os.PathLike) else "<image>"
        summary, pages = Summary.for_model(self._chosen), []
        try:
            origin = _origin(source, task, options)
            for page, image in self._pages(origin):
                summary.add(page, image.notice)
                pages.append(page)
        except InputError as error:
            raise InputError(f"{name}: {error.message}", error.hint) from error
        if summary.unread_notice:
            warnings.warn(f"{name}: {summary.unread_notice}", UnreadWarning, stacklevel=3)
        for notice in summary.other_notices:
            warnings.warn(f"{name}: {notice}", NoticeWarning, stacklevel=3)
        if isinstance(origin.source, Path):
            origin = replace(origin, stamp=stamp_of(origin.source))
        return Document.of(name, self._chosen.name, pages, origin)

    def _pages(self, origin: Origin) -> ReadPages:
        if isinstance(origin.source, Path | bytes):
            with self._service.open(origin.source, origin.options) as file:
                yield from self._service.read(file, origin.task)
        else:
            yield self._executor.read_page(origin.source, origin.task, origin.options), origin.source


def _origin(source: Any, task: Task, options: ReadOptions) -> Origin:
    if isinstance(source := _taken(source), io.TextIOBase):
        raise InputError("It is open as text.", "Open it with mode 'rb'.")
    if isinstance(source, str | os.PathLike):
        return Origin(Path(source).expanduser().absolute(), task, options)
    if isinstance(source, bytes):
        return Origin(source, task, options)
    import_libraries("ocrcli.inputs.raster")
    from ocrcli.inputs.raster import page_in_memory

    return Origin(page_in_memory(source), task, options)


def _taken(source: Any) -> Any:
    """Read an open file at once, since its owner may close it. Other sources need no reading."""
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

    `notify` is told of downloads and licence terms. Without it, terms are a `NoticeWarning`. If no variant
    is named and the default can't be fetched, the built-in one is used, with a `FallbackWarning`.
    """
    if task not in set(Task):
        raise UsageError(f"There is no task '{task}'.", "Choose detect or spot.")
    copies, own = (Path(path) if path else None for path in (weights_dir, weights))
    choice = ModelChoice(model, Task(task), lang, device, threads, precision, copies, own)
    choice = replace(choice, recognisers=tuple(map(Path, recognisers)))
    notices: list[str] = []
    heard: list[str] = []
    chosen = choice.resolve(notify or heard.append, notices.append, fall_back=True)
    for model_used in (chosen, *chosen.added):
        if (terms := model_used.entry.variant.notice) in heard:
            warnings.warn(terms, NoticeWarning, stacklevel=2)
    for notice in notices:
        warnings.warn(notice, FallbackWarning, stacklevel=2)
    return Reader(chosen)
