"""A source, options and formats in; results out. The Python API, folder jobs and Ray all use this."""

from __future__ import annotations

import threading
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from ocrcli.errors import InputError
from ocrcli.files import Data, stamp_of
from ocrcli.inputs.options import DEFAULTS, ReadOptions
from ocrcli.models.choice import ChosenModel
from ocrcli.outputs import Format
from ocrcli.plugin import Model, Task
from ocrcli.results import Page

if TYPE_CHECKING:
    from ocrcli.inputs.page import PageImage
    from ocrcli.models.loading import LoadedModel
    from ocrcli.reading.summary import Summary

#: Takes a finished file. The label tells one picture or table from the next; it is empty for a whole result.
Receive = Callable[[Format, Data, str], None]
Noted = tuple[Page, str | None]  # with its decoder's notice

_importing = threading.Lock()


def import_libraries(*modules: str) -> None:
    """One thread at a time: OpenCV, for one, is half made while it is being imported."""
    with _importing:
        for module in modules:
            import_module(module)


class PageLog:
    """Follows the reading of one source. This one keeps nothing."""

    def recall(self, image: PageImage) -> Page | None:
        """The page, if it need not be read. Called in order, before each is."""
        return None

    def keep(self, page: Page) -> None:
        """Called on the thread that has read it."""

    def count(self) -> None:
        """One more page is written. An exception here ends the reading."""


class Service:
    """Decodes and reads on the thread that calls it. Threads may share it."""

    def __init__(self, chosen: ChosenModel) -> None:
        self.name, self.task = chosen.name, chosen.task
        self.weights, self.device = chosen.weights, chosen.device
        self._chosen = chosen
        self._loaded: LoadedModel | None = None
        self._loading = threading.Lock()

    def prepare(self, streams: int = 1) -> Model:
        """Compile now, for `streams` threads that will read at once. Only the first call counts."""
        with self._loading:
            if self._loaded is None:
                import_libraries("ocrcli.reading.page", "ocrcli.models.loading")
                from ocrcli.models.loading import LoadedModel

                self._loaded = LoadedModel(self._chosen, self.device.start(min(streams, self.device.threads)))
            return self._loaded.model

    def read_page(self, image: PageImage, task: Task | None = None, options: ReadOptions = DEFAULTS) -> Page:
        self.prepare()
        from ocrcli.reading.page import read_page

        loaded = self._loaded
        assert loaded
        model = loaded.with_options(options.scripts, options.min_score)
        checker = loaded.scripts.finder if loaded.scripts and options.typed_text else None
        return read_page(model, task or self.task, image, checker, options.crop)

    def pages(self, source: Path | bytes, options: ReadOptions, task: Task | None = None) -> list[Noted]:
        with as_file(source) as path, closing(self._pages(path, options, task, PageLog())) as pages:
            return [(page, image.notice) for page, image in pages]

    def write(
        self,
        source: Path | bytes,
        name: str,
        options: ReadOptions,
        suffixes: Mapping[Format, str],
        receive: Receive,
        log: PageLog | None = None,
        task: Task | None = None,
    ) -> Summary:
        """Give `receive` the files of each format. If this raises, drop those files."""
        import_libraries("ocrcli.reading.summary")
        from ocrcli.outputs.writer import Subject
        from ocrcli.reading.summary import Summary

        summary, log = Summary(), log or PageLog()
        with as_file(source) as path, ExitStack() as stack:
            pages = stack.enter_context(closing(self._pages(path, options, task, log)))
            subject = Subject(name, path, self.name, options)
            writers = [
                stack.enter_context(closing(each.writer(subject, suffix, partial(receive, each))))
                for each, suffix in suffixes.items()
            ]
            for page, image in pages:
                summary.add(page, image.notice)
                for writer in writers:
                    writer.add(page, image)
                log.count()
            for writer in writers:
                writer.finish()
                summary.notices += writer.notices
        return summary

    def _pages(
        self, path: Path, options: ReadOptions, task: Task | None, log: PageLog
    ) -> Generator[tuple[Page, PageImage]]:
        import_libraries("ocrcli.reading.page", "ocrcli.inputs.decode")
        from ocrcli.inputs.decode import decode

        for image in decode(path, options):
            yield log.recall(image) or self._read_and_keep(image, task, options, log), image

    def _read_and_keep(self, image: PageImage, task: Task | None, options: ReadOptions, log: PageLog) -> Page:
        log.keep(page := self.read_page(image, task, options))
        return page


@contextmanager
def as_file(source: Path | bytes) -> Iterator[Path]:
    """Decoders and writers each open the file, so it must stay the same from the first to the last."""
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
        check()  # the likelier cause
        raise
    check()
