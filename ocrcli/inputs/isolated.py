"""Decodes in a child process, so that a decoder that crashes or stalls costs one file and not the job."""

import contextlib
import pickle
import queue
import subprocess
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

from ocrcli.errors import InputError
from ocrcli.inputs.decode import decode
from ocrcli.inputs.options import ReadOptions
from ocrcli.inputs.page import PageImage
from ocrcli.processes.children import replies_to_parent, requests_from_parent, send, start_child
from ocrcli.processes.memory import return_large_blocks

PAGE_SECONDS = 120
PATIENCE = 0.5  # seconds for which a file waits for a busy decoder


class IsolatedDecoder:
    """For one caller at a time."""

    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None
        self._listener = ThreadPoolExecutor(1)  # owns the child, and blocks on its replies

    def start(self) -> subprocess.Popen[bytes]:
        if self._child is None or self._child.poll() is not None:
            self.close()
            # Standard error is dropped, since libtiff and others print there.
            started = self._listener.submit(start_child, __name__, subprocess.PIPE, subprocess.DEVNULL)
            self._child = started.result()
        return self._child

    def __call__(self, path: Path, options: ReadOptions) -> Generator[PageImage]:
        child = self.start()
        finished = False
        try:
            send(child, (path.absolute(), options))
            while isinstance(reply := self._reply(child), PageImage):
                yield reply
            finished = True
        except (EOFError, OSError, pickle.UnpicklingError):
            raise InputError("It crashed the decoder.", "Save it again with another program.") from None
        finally:
            if not finished:  # pages may still be on their way
                self.close()
        if reply:
            raise reply

    def _reply(self, child: subprocess.Popen[bytes]) -> Any:
        assert child.stdout
        reply = self._listener.submit(pickle.load, child.stdout)
        # Counted in short waits, so that the time for which a job is suspended does not count.
        if not any(wait([reply], 1).done for _ in range(PAGE_SECONDS)):
            raise InputError(
                f"A page was still not decoded after {PAGE_SECONDS} seconds.",
                "Lower --dpi, leave the page out with --pages, or save the file again with another program.",
            )
        return reply.result()

    def close(self) -> None:
        """Never waits: a child that is stuck on a dead disk can't even be killed."""
        if child := self._child:
            child.kill()
            self._listener.submit(_reap, child)
            self._listener.shutdown(wait=False)
            self._child, self._listener = None, ThreadPoolExecutor(1)


class Decoders:
    """As few children as keep up, since each costs 50 MB and a fifth of a second. Threads may share them."""

    def __init__(self, usual: int) -> None:
        """There are more than `usual` only when long files or slow ones hold those."""
        self._idle: queue.LifoQueue[IsolatedDecoder] = queue.LifoQueue()
        for _ in range(usual):
            self._idle.put(IsolatedDecoder())
        self._idle.queue[-1].start()

    def __call__(self, path: Path, options: ReadOptions) -> Generator[PageImage]:
        try:
            decoder = self._idle.get(timeout=PATIENCE)
        except queue.Empty:
            decoder = IsolatedDecoder()
        try:
            with contextlib.closing(decoder(path, options)) as images:
                alone = []  # held back, so that its decoder is free while it is read
                for image in images:
                    if image.page_count == 1:
                        alone.append(image)
                    else:
                        yield image
        finally:
            self._idle.put(decoder)
        yield from alone


def _reap(child: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(OSError), child:
        child.wait()


def _serve() -> None:
    return_large_blocks()
    replies = replies_to_parent()
    for path, options in requests_from_parent():
        outcome = None
        try:
            for page in decode(path, options):
                pickle.dump(page, replies, protocol=5)
                replies.flush()
                del page
        except InputError as error:
            outcome = error
        pickle.dump(outcome, replies)
        replies.flush()


if __name__ == "__main__":
    _serve()
