"""Decodes in child processes, so that a decoder that crashes or stalls costs one file and not the job."""

import math
import queue
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from importlib import import_module
from pathlib import Path
from typing import Any

from ocrcli.errors import AbandonedError, InputError
from ocrcli.inputs.decode import decode
from ocrcli.inputs.options import ReadOptions
from ocrcli.inputs.page import PageImage
from ocrcli.processes.memory import return_large_blocks
from ocrcli.processes.remote import Program, Remote, serve

PAGE_SECONDS = 120
WAIT_SECONDS = 0.5  # A file waits this long for a busy decoder, and then gets a new one.


class ChildDecoders:
    """Starts as few children as keep up, since each costs 50 MB and 0.2 seconds. Threads may share it."""

    def __init__(self, cores: int) -> None:
        """There is a child for every two cores, and more only while long or slow files hold those."""
        stalled = InputError(
            f"A page was still not decoded after {PAGE_SECONDS} seconds.",
            "Save the file again with another program. Or lower --dpi, or leave the page out with --pages.",
        )
        crashed = InputError("It crashed the decoder.", "Save it again with another program.")
        self._program = Program(__name__, PAGE_SECONDS, stalled, crashed)
        self._idle = queue.LifoQueue[Remote]()
        for _ in range(math.ceil(cores / 2)):
            self._idle.put(Remote(self._program, threads=1))
        self._idle.queue[-1].child()  # It starts up while the caller imports its libraries.

    def __call__(
        self, path: Path, options: ReadOptions, abandoned: Future[None] | None = None
    ) -> Generator[PageImage]:
        """Once `abandoned` is done, decoding ends with an AbandonedError, even in the middle of a page."""
        try:
            decoder = self._idle.get(timeout=WAIT_SECONDS)
        except queue.Empty:
            decoder = Remote(self._program, threads=1)
        only_page = []  # It is held back, so that its decoder is free while it is read.
        try:
            child = decoder.child()
            coming = child.submit((path.absolute(), options))
            while image := _unless(abandoned, coming):
                coming = child.submit()  # The child stays just one page ahead, which keeps memory flat.
                if image.page_count == 1:
                    only_page.append(image)
                else:
                    yield image
        except (GeneratorExit, AbandonedError):  # The child may be busy with a page that nobody wants.
            child.kill()
            raise
        finally:
            self._idle.put(decoder)
        yield from only_page

    def release_spare(self) -> None:
        """End the idle children, apart from the one that the next file will get."""
        with self._idle.mutex:
            for decoder in self._idle.queue[:-1]:
                decoder.close()


def _unless(abandoned: Future[None] | None, coming: Future[PageImage | None]) -> PageImage | None:
    if abandoned:
        either: list[Future[Any]] = [coming, abandoned]
        if abandoned in wait(either, return_when=FIRST_COMPLETED).done:
            raise AbandonedError
    return coming.result()


def _make_decoder() -> Callable[..., PageImage | None]:
    import_module("ocrcli.inputs.raster")  # The parent is still starting, so the first file need not wait.
    pages: Iterator[PageImage] = iter(())

    def next_page(file: tuple[Path, ReadOptions] | None = None) -> PageImage | None:
        """Open a file if one is given. Return the open file's next page, or None after its last."""
        nonlocal pages
        if file:
            pages = decode(*file)
        return next(pages, None)

    return next_page


if __name__ == "__main__":
    return_large_blocks()
    serve(_make_decoder)
