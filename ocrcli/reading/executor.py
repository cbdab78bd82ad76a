"""An executor runs the model on decoded pages. The one here does so on the caller's thread."""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent.futures import Future
from importlib import import_module
from typing import TYPE_CHECKING, Protocol

from ocrcli.inputs.options import DEFAULTS, ReadOptions
from ocrcli.results import Page

if TYPE_CHECKING:
    from ocrcli.inputs.page import PageImage
    from ocrcli.models.choice import ChosenModel
    from ocrcli.models.loading import LoadedModel
    from ocrcli.plugin import Task

Keep = Callable[[Page], None]  # It gets a page as soon as that is read, on the thread that read it.

_importing = threading.Lock()


class Executor(Protocol):
    chosen: ChosenModel
    #: A file may always have one page in work. For each further one it takes a unit of this.
    spare_pages: threading.Semaphore

    def submit(self, image: PageImage, task: Task | None, options: ReadOptions, keep: Keep) -> Future[Page]:
        """Start to read a page. Without a `task`, the model does the one that it was chosen for."""


class InProcess:
    """Reads a page on the thread that submits it. Threads may share it."""

    def __init__(self, chosen: ChosenModel) -> None:
        self.chosen, self.spare_pages = chosen, threading.Semaphore(0)
        self._loaded: LoadedModel | None = None
        self._loading = threading.Lock()

    def prepare(self, streams: int = 1) -> LoadedModel:
        """Compile the model for `streams` threads that read at once. Only the first call does so."""
        with self._loading:
            if self._loaded is None:
                import_libraries("ocrcli.models.loading")
                from ocrcli.models.loading import LoadedModel

                device = self.chosen.device
                self._loaded = LoadedModel(self.chosen, device.start(min(streams, device.threads)))
            return self._loaded

    def read_page(self, image: PageImage, task: Task | None = None, options: ReadOptions = DEFAULTS) -> Page:
        loaded = self.prepare()
        from ocrcli.reading.page import read_page

        model = loaded.with_options(options.scripts, options.min_score)
        if options.characters:
            model = model.with_characters(options.characters)
        checker = loaded.scripts.finder if loaded.scripts and options.typed_text else None
        page = read_page(model, task or self.chosen.task, image, checker, options.crop, line=options.line)
        if not loaded.formula_reader:
            return page
        from ocrcli.reading.formulas import with_latex

        return with_latex(loaded.formula_reader, page, image.pixels)

    def submit(self, image: PageImage, task: Task | None, options: ReadOptions, keep: Keep) -> Future[Page]:
        keep(page := self.read_page(image, task, options))
        return finished(page)


def finished(page: Page) -> Future[Page]:
    (future := Future[Page]()).set_result(page)
    return future


def import_libraries(*modules: str) -> None:
    """Import what reading needs, and `modules`. Threads take turns, or one could see OpenCV half imported."""
    with _importing:
        for module in ("ocrcli.reading.page", *modules):
            import_module(module)
