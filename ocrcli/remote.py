"""Runs a function in a child process, for several threads at once."""

import contextlib
import itertools
import os
import pickle
import subprocess
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Generic, TypeVar

from ocrcli.children import replies_to_parent, requests_from_parent, send, start_child
from ocrcli.errors import InputError, OcrError, unexpected
from ocrcli.runtime import tune_process

T = TypeVar("T")


class Remote(Generic[T]):
    """The child starts with the first call, and again after a crash, which fails the calls in work."""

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
        try:
            child = start_child(__name__, subprocess.PIPE, subprocess.DEVNULL)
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
        for answer in lost.values():
            hint = "Run the command again, with fewer --threads if memory is short."
            answer.set_exception(InputError("The process that was reading it ended.", hint))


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
