"""Runs a function in a child process, for several threads at once."""

import contextlib
import itertools
import os
import pickle
import subprocess
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Generic, TypeVar

from ocrcli.errors import InputError, OcrError, unexpected
from ocrcli.processes.children import replies_to_parent, requests_from_parent, send, start_child
from ocrcli.processes.runtime import tune_process

T = TypeVar("T")

CALL_SECONDS = 1800  # ample, since a call may convert a model and then read a huge page


class Remote(Generic[T]):
    """The child starts with the first call. A crash or a stall fails only the calls in work."""

    def __init__(self, make: Callable[[], Callable[..., T]], threads: int) -> None:
        """`make` gives the function, in the child. It must survive pickling."""
        self._setup, self._numbers, self._lock = (make, threads), itertools.count(), threading.Lock()
        self._child: subprocess.Popen[bytes] | None = None
        self._waiting: dict[int, Future[T]] = {}

    def __call__(self, *arguments: object) -> T:
        with self._lock:
            if not self._child:
                started = Future[subprocess.Popen[bytes]]()
                threading.Thread(target=self._listen, args=[started], daemon=True).start()
                self._child = started.result()
            self._waiting[number := next(self._numbers)] = answer = Future[T]()
            with contextlib.suppress(OSError):  # the child is dead, which the listener will report
                send(self._child, (number, arguments))
        return answer.result()

    def _listen(self, started: Future[subprocess.Popen[bytes]]) -> None:
        """This thread starts the child, since it must outlive it."""
        stalled = threading.Event()
        try:
            child = start_child(__name__, subprocess.PIPE, subprocess.DEVNULL)
            threading.Thread(target=self._watch, args=[child, stalled], daemon=True).start()
            send(child, self._setup)
        except Exception as error:
            started.set_exception(error)
            return
        started.set_result(child)
        assert child.stdout
        with contextlib.suppress(Exception):  # the pipe has ended, or what came is no reply
            while True:
                number, result = pickle.load(child.stdout)
                answer = self._waiting.pop(number)
                (answer.set_exception if isinstance(result, OcrError) else answer.set_result)(result)
        child.kill()
        with self._lock, contextlib.suppress(OSError), child:
            lost, self._waiting, self._child = self._waiting, {}, None
        fault = f"gave no answer for {CALL_SECONDS} seconds" if stalled.is_set() else "ended"
        for answer in lost.values():
            hint = "Run the command again, with fewer --threads if memory is short."
            answer.set_exception(InputError(f"The process that was reading it {fault}.", hint))

    def _watch(self, child: subprocess.Popen[bytes], stalled: threading.Event) -> None:
        """Kills a child that sits on one call. It takes no lock, since a sender may be stuck with that."""
        oldest, seconds = None, 0
        while child.poll() is None:
            time.sleep(1)  # counted in steps, so that the time for which a job is suspended does not count
            previous, oldest = oldest, min(self._waiting.copy(), default=None)
            is_idle = self._child is child and oldest is None
            seconds = 0 if is_idle or oldest != previous else seconds + 1
            if seconds >= CALL_SECONDS:
                stalled.set()
                child.kill()


def _serve() -> None:
    tune_process()
    replies, replying, requests = replies_to_parent(), threading.Lock(), requests_from_parent()
    make, threads = next(requests)
    function = make()

    def answer(number: int, arguments: tuple[Any, ...]) -> None:
        try:
            reply = pickle.dumps((number, _outcome(function, arguments)))
            with replying:
                replies.write(reply)
                replies.flush()
        except BaseException:  # or the parent would wait for ever
            os._exit(1)

    with ThreadPoolExecutor(threads) as pool:
        for request in requests:
            pool.submit(answer, *request)
            del request


def _outcome(function: Callable[..., object], arguments: tuple[Any, ...]) -> object:
    try:
        return function(*arguments)
    except OcrError as error:
        return error
    except Exception as error:  # it might not survive pickling
        return unexpected(error)


if __name__ == "__main__":
    _serve()
