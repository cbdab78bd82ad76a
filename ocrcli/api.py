"""The Python API. The command line is built on it."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ocrcli import zoo
from ocrcli.errors import InputError, OcrError, PluginError, UsageError, describe
from ocrcli.inputs.options import DecodeOptions, PageRanges
from ocrcli.plugin import Model, Task, Weights
from ocrcli.results import Document, Page
from ocrcli.weights.description import STATE
from ocrcli.weights.store import gather

if TYPE_CHECKING:
    from PIL.Image import Image

    from ocrcli.arrays import Array
    from ocrcli.engines.devices import Device
    from ocrcli.inputs.page import PageImage

    Source = str | os.PathLike[str] | Array | Image


class Reader:
    """A model from `load`. Its networks are compiled on first use. Threads may share it."""

    def __init__(self, entry: zoo.Entry, task: Task, weights: Weights, device: Device) -> None:
        self.name = entry.name
        self.task = task
        self.weights = weights
        self.device = device
        self._plugin = entry.plugin
        self._model: Model | None = None
        self._loading = threading.Lock()

    def detect(
        self,
        source: Source,
        *,
        pages: str | None = None,
        dpi: float | None = None,
        password: str | None = None,
    ) -> Document:
        """Where the text is in a file, a Pillow image, or a uint8 array (grey, RGB or RGBA)."""
        return self._read(source, Task.DETECT, decode_options(pages, dpi, password))

    def spot(
        self,
        source: Source,
        *,
        pages: str | None = None,
        dpi: float | None = None,
        password: str | None = None,
    ) -> Document:
        """Where the text is, and what it says."""
        return self._read(source, Task.SPOT, decode_options(pages, dpi, password))

    def read_page(self, image: PageImage, task: Task | None = None) -> Page:
        from ocrcli.pipeline.page import read_page

        return read_page(self.prepare(), task or self.task, image)

    def _read(self, source: Source, task: Task, options: DecodeOptions) -> Document:
        if task is Task.SPOT and self.task is not Task.SPOT:
            raise UsageError(f"{self.name} was loaded to detect only.", "Load it with task='spot'.")
        name = os.fspath(source) if isinstance(source, str | os.PathLike) else "<image>"
        try:
            pages = tuple(self.read_page(image, task) for image in _pages(source, options))
        except InputError as error:
            raise InputError(f"{name}: {error.message}", error.hint) from error
        return Document(name, self.name, pages)

    def prepare(self, streams: int = 1) -> Model:
        """Compile now, for `streams` threads that will read at once. Only the first call counts."""
        with self._loading:
            if self._model is None:
                engine = self.device.start(min(streams, self.device.threads))
                try:
                    self._model = self._plugin.load(self.weights, self.task, engine)
                except OcrError:
                    raise
                except Exception as error:
                    raise PluginError(f"{self.name} can't be loaded: {describe(error)}.") from error
            return self._model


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
    notify: Callable[[str], None] = lambda notice: None,
) -> Reader:
    """Choose a model, and fetch the weights that `task` needs unless they are here.

    `notify` hears of downloads and terms.
    """
    from ocrcli.engines.devices import choose_device

    entry = zoo.find(model, lang)
    if task not in entry.plugin.tasks:
        raise UsageError(f"{entry.name} can't {task}.", "`ocr models` lists what each model does.")
    chosen = choose_device(device, threads, precision)
    folder = weights_dir or os.environ.get("OCR_WEIGHTS_DIR")
    copies, own = (Path(path).expanduser() if path else None for path in (folder, weights))
    files = gather(entry.variant, Task(task), copies, own, notify)
    if own and STATE in files.files:  # results must not pass for those of the variant
        entry = replace(entry, variant=replace(entry.variant, name="trained"))
    return Reader(entry, Task(task), files, chosen)


def decode_options(pages: str | None, dpi: float | None, password: str | None) -> DecodeOptions:
    if dpi is not None and not 10 <= dpi <= 4800:
        raise UsageError(f"A resolution of {dpi:g} dpi is out of range.", "Choose 10 to 4800.")
    return DecodeOptions(dpi, None if pages is None else PageRanges.parse(pages), password)


def _pages(source: Source, options: DecodeOptions) -> Iterator[PageImage]:
    from ocrcli.inputs.decode import decode
    from ocrcli.inputs.raster import page_in_memory

    if isinstance(source, str | os.PathLike):
        return decode(Path(source), options)
    return iter([page_in_memory(source)])
