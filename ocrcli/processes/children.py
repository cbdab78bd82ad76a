"""Child processes that take pickled requests, and that end when their parent does, however it dies."""

import ctypes
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from functools import partial
from io import BufferedReader
from typing import IO, Any, BinaryIO

from ocrcli.processes.memory import new_block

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
    write_message(child.stdin, request)


def write_message(pipe: IO[bytes], message: object) -> None:
    """Arrays follow the pickle as plain bytes, which saves copying them."""
    arrays: list[pickle.PickleBuffer] = []
    pickled = pickle.dumps(message, 5, buffer_callback=arrays.append)
    pickle.dump((pickled, [array.raw().nbytes for array in arrays]), pipe)
    pipe.writelines(array.raw() for array in arrays)
    pipe.flush()


def read_message(pipe: IO[bytes]) -> Callable[[], Any]:
    """Return a function that unpickles the message, so that the thread that reads it need import nothing."""
    assert isinstance(pipe, BufferedReader)
    pickled, sizes = pickle.load(pipe)
    arrays = list(map(new_block, sizes))
    if list(map(pipe.readinto, arrays)) != sizes:
        raise EOFError
    return partial(pickle.loads, pickled, buffers=arrays)


def replies_to_parent() -> BinaryIO:
    """Take the child's standard output for replies. What libraries print goes to standard error."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    return replies


def requests_from_parent() -> Iterator[Any]:
    """Yield the child's requests. It exits as soon as the parent's pipe closes, even during a request."""
    if sys.platform == "linux":  # This works even while native code holds the GIL.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    requests: queue.SimpleQueue[Callable[[], Any]] = queue.SimpleQueue()
    # On Windows, loading NumPy looks at standard input, and waits for as long as a thread is reading it.
    from_parent = os.dup(0)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)

    def watch() -> None:
        try:
            with open(from_parent, "rb") as pipe:
                while True:
                    requests.put(read_message(pipe))
        finally:
            os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
    while True:
        yield requests.get()()
