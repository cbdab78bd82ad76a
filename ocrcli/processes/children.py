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
        [sys.executable, "-P", "-m", module],  # With -P, it imports nothing from the user's folder.
        stdin=subprocess.PIPE,
        stdout=stdout,
        stderr=stderr,
        start_new_session=True,  # Ctrl-C then reaches only the parent.
    )


def send(child: subprocess.Popen[bytes], request: object) -> None:
    assert child.stdin
    # The request is pickled twice, so that the thread that receives it imports nothing.
    # Arrays travel outside the inner pickle, which saves copying them.
    arrays: list[pickle.PickleBuffer] = []
    pickle.dump((pickle.dumps(request, 5, buffer_callback=arrays.append), arrays), child.stdin, 5)
    child.stdin.flush()


def replies_to_parent() -> BinaryIO:
    """Take the child's standard output for replies. What libraries print goes to standard error."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    return replies


def requests_from_parent() -> Iterator[Any]:
    """Yield the child's requests. It exits as soon as the parent's pipe closes, even during a request."""
    if sys.platform == "linux":  # This works even while native code holds the GIL.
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
