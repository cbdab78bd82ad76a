"""Calls a function in a child process. Decoders and page readers both run this way.

The parent sends numbered calls, and the child answers each with its number and a result or an error.
The first call holds the arguments from which the child makes its function.
"""

import itertools
import os
import subprocess
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from functools import partial
from typing import Any

from ocrcli.errors import InputError, OcrError, unexpected
from ocrcli.processes.children import (
    read_message,
    replies_to_parent,
    requests_from_parent,
    send,
    start_child,
    write_message,
)


@dataclass(frozen=True, slots=True)
class Program:
    """What a child runs, and what its callers are told if it fails."""

    module: str  # When run as a script, this module calls `serve`.
    call_seconds: int  # A child that takes longer over one call is killed.
    stalled: InputError
    crashed: InputError


class Child:
    """One process. Threads may share it. A crash or a stall fails its unanswered calls and all later ones."""

    def __init__(self, program: Program) -> None:
        self._program, self._numbers, self._sending = program, itertools.count(), threading.Lock()
        self._waiting: dict[int, Future[Any]] = {}
        self._fault: InputError | None = None
        self._started = Future[subprocess.Popen[bytes]]()
        threading.Thread(target=self._listen, daemon=True).start()
        self._process = self._started.result()
        threading.Thread(target=self._watch, daemon=True).start()

    @property
    def is_alive(self) -> bool:
        return not self._fault and self._process.poll() is None

    def submit(self, *arguments: object) -> Future[Any]:
        with self._sending:
            self._waiting[number := next(self._numbers)] = answer = Future[Any]()
            try:
                send(self._process, (number, arguments))
            except (OSError, ValueError):  # The pipe is broken or closed.
                self.kill()
        if self._fault:  # The child may have been given up before this call was added.
            self.kill()
        return answer

    def kill(self, fault: InputError | None = None) -> None:
        """Fail the unanswered calls at once. This never waits, since a child on a dead disk can't end."""
        self._fault = self._fault or fault or self._program.crashed
        self._started.result().kill()
        with suppress(KeyError):
            while True:
                self._waiting.popitem()[1].set_exception(copy(self._fault))

    def _listen(self) -> None:
        """Start the child and take its answers. On Linux the child ends with the thread that started it."""
        try:
            # Standard error is dropped, since libtiff and others print there.
            process = start_child(self._program.module, subprocess.PIPE, subprocess.DEVNULL)
        except Exception as error:
            self._started.set_exception(error)
            return
        self._started.set_result(process)
        assert process.stdout
        with suppress(OSError), process:
            with suppress(Exception):  # The pipe has ended, or what came is not an answer.
                while True:
                    self._deliver(*read_message(process.stdout)())
            self.kill()

    def _deliver(self, number: int, result: object) -> None:
        answer = self._waiting.pop(number)
        (answer.set_exception if isinstance(result, OcrError) else answer.set_result)(result)  # type: ignore[arg-type]

    def _watch(self) -> None:
        """Kill a child that stalls. This takes no lock, since a sender may be stuck while holding it."""
        oldest, seconds = None, 0
        while not self._fault:
            # Time is counted in steps, so that it stands still while the job is suspended.
            threading.Event().wait(1)
            previous, oldest = oldest, min(self._waiting.copy(), default=None)
            seconds = 0 if oldest is None or oldest != previous else seconds + 1
            if seconds >= self._program.call_seconds:
                self.kill(self._program.stalled)


class Remote:
    """Starts a child when one is first needed, and a new one after that has died."""

    def __init__(self, program: Program, threads: int, *setup: object) -> None:
        """The child makes its function from `setup`, and runs it on `threads` threads."""
        self._program, self._setup, self._lock = program, (threads, *setup), threading.Lock()
        self._child: Child | None = None

    def child(self) -> Child:
        with self._lock:
            if not (self._child and self._child.is_alive):
                self._child = Child(self._program)
                self._child.submit(*self._setup)
            return self._child

    def close(self) -> None:
        """End the child, if there is one. A later call starts another."""
        with self._lock:
            if self._child:
                self._child.kill()

    def __call__(self, *arguments: object) -> Any:
        return self.child().submit(*arguments).result()


def serve(make_function: Callable[..., Callable[..., object]]) -> None:
    """Answer the parent's calls until it ends. This runs in the child."""
    replies, replying, requests = replies_to_parent(), threading.Lock(), requests_from_parent()

    def answer(number: int, work: Callable[[], object]) -> None:
        try:
            reply = number, _outcome(work)
            with replying:
                write_message(replies, reply)
        except BaseException:  # The parent would otherwise wait for this answer.
            os._exit(1)

    number, (threads, *setup) = next(requests)
    function = make_function(*setup)
    answer(number, lambda: None)
    with ThreadPoolExecutor(threads) as pool:
        for number, arguments in requests:
            pool.submit(answer, number, partial(function, *arguments))
            del arguments  # A page's pixels must not be held until the next call.


def _outcome(work: Callable[[], object]) -> object:
    try:
        return work()
    except OcrError as error:
        return error
    except Exception as error:  # Another library's error might not survive pickling.
        return unexpected(error)
