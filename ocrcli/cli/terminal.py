"""Prints messages safely, and handles the command's signals and standard streams."""

import logging
import os
import re
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from typing import BinaryIO, NoReturn

from ocrcli.errors import OcrError
from ocrcli.files import remove_scratch_folders
from ocrcli.processes.runtime import tune_process

SIGNALLED = 128  # Shells add the signal's number to this.
INTERRUPTED = SIGNALLED + signal.SIGINT
PIPE_CLOSED = 141  # The shell reports this for any program whose pipe is closed.

signals_received: list[int] = []
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def run_and_exit(command: Callable[[], None]) -> NoReturn:
    """Run a program's command, report its error, and end the process."""
    tune_process()
    stop_on_signals()
    show_log()
    code = 0
    try:
        command()
    except SystemExit as ended:
        code = int(ended.code or 0)
    except OcrError as error:
        complain(error)
        code = error.exit_code
    except KeyboardInterrupt:
        code = INTERRUPTED
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    if code == INTERRUPTED and signals_received:
        code = SIGNALLED + signals_received[0]
    remove_scratch_folders()
    # Everything is stored by now. An orderly exit would wait for pages that are still being read.
    os._exit(code)


def visible(text: str) -> str:
    """Escape line breaks, and any other character that could control a terminal."""
    return _CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def notify(message: str) -> None:
    print(visible(message), file=sys.stderr, flush=True)


def complain(error: OcrError) -> None:
    first, *more = error.hint.split("\n")
    for line in (f"error: {error.message} {first}".rstrip(), *more):
        notify(line)


def show_log() -> None:
    """Print the library's log. It holds only steps that take long enough to look like a hang."""
    handler = logging.Handler()
    handler.emit = lambda record: notify(record.getMessage())  # type: ignore[method-assign]
    logger = logging.getLogger("ocrcli")
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)


def stop_on_signals() -> None:
    """Make SIGTERM and SIGHUP stop the command as Ctrl-C does."""

    def stop(number: int, _: object) -> None:
        signals_received.append(number)
        if len(signals_received) == 1:  # A second exception would cut the clean-up short.
            raise KeyboardInterrupt

    for name in ("SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) is not signal.SIG_IGN:  # Under nohup, SIGHUP stays ignored.
            signal.signal(number, stop)


@contextmanager
def standard_output_for_results() -> Iterator[BinaryIO]:
    """Reserve standard output. Whatever Ray, a plugin or a child process prints goes to standard error."""
    sys.stdout.flush()
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield results
    finally:
        os.dup2(results.fileno(), 1)
        with suppress(OSError):  # A failed write has been reported already.
            results.close()
