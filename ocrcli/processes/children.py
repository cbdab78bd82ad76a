"""Child processes that take pickled requests, and that end when their parent does, however it dies."""

import ctypes
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from typing import Any, BinaryIO

_PR_SET_PDEATHSIG = 1


def start_child(module: str, stdout: int, stderr: int) -> subprocess.Popen[bytes]:
    """On Linux the child also ends with the thread that starts it, so that thread must outlive it."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module],  # -P: import nothing from the user's folder
        stdin=subprocess.PIPE,
        stdout=stdout,
        stderr=stderr,
        start_new_session=True,  # Ctrl-C is for the parent
    )


def send(child: subprocess.Popen[bytes], request: object) -> None:
    assert child.stdin
    # Wrapped, so that the child's watcher imports nothing. Arrays go beside it, which saves copying them.
    arrays: list[pickle.PickleBuffer] = []
    pickle.dump((pickle.dumps(request, 5, buffer_callback=arrays.append), arrays), child.stdin, 5)
    child.stdin.flush()


def replies_to_parent() -> BinaryIO:
    """In the child: its standard output, kept from any library that prints."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    return replies


def requests_from_parent() -> Iterator[Any]:
    """In the child. It exits as soon as the parent's pipe closes, even in the middle of a request."""
    if sys.platform == "linux":  # this works even while native code holds the GIL
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    requests: queue.SimpleQueue[tuple[bytes, list[bytes]]] = queue.SimpleQueue()
    # On Windows, loading NumPy looks at standard input, and waits for as long as a thread is reading it.
    from_parent = os.dup(0)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)

    def watch() -> None:
        try:
            with open(from_parent, "rb") as pipe:
                while True:
                    requests.put(pickle.load(pipe))
        finally:
            os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
    while True:
        yield _unwrapped(*requests.get())


def _unwrapped(request: bytes, arrays: list[bytes]) -> Any:
    return pickle.loads(request, buffers=arrays)
