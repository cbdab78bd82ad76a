"""Decodes in a child process, so that a decoder's crash costs one file and not the job."""

import contextlib
import os
import pickle
import subprocess
import sys
from collections.abc import Generator
from pathlib import Path

from ocrcli.errors import InputError
from ocrcli.inputs.decode import decode
from ocrcli.inputs.options import DecodeOptions
from ocrcli.inputs.page import PageImage
from ocrcli.memory import return_large_blocks


class IsolatedDecoder:
    """For one thread. The child starts on first use, and ends when its pipes close, however we die."""

    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None

    def __call__(self, path: Path, options: DecodeOptions) -> Generator[PageImage]:
        if self._child is None or self._child.poll() is not None:
            self.close()
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],  # -P: import nothing from the user's folder
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,  # libtiff and others print there
                start_new_session=True,  # Ctrl-C is for the parent
            )
        requests, replies = self._child.stdin, self._child.stdout
        assert requests and replies
        finished = False
        try:
            pickle.dump((path.absolute(), options), requests)
            requests.flush()
            while isinstance(reply := pickle.load(replies), PageImage):
                yield reply
            finished = True
        except (EOFError, OSError, pickle.UnpicklingError):
            raise InputError("It crashed the decoder.", "Save it again with another program.") from None
        finally:
            if not finished:  # pages may still be on their way
                self.close()
        if reply:
            raise reply

    def close(self) -> None:
        if child := self._child:
            self._child = None
            with contextlib.suppress(OSError), child:
                child.kill()


def _serve() -> None:
    return_large_blocks()
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a library's print must not end up among the replies
    requests = os.fdopen(0, "rb")
    while requests.peek(1):
        outcome = None
        try:
            for page in decode(*pickle.load(requests)):
                pickle.dump(page, replies, protocol=5)
                replies.flush()
                del page
        except InputError as error:
            outcome = error
        pickle.dump(outcome, replies)
        replies.flush()


if __name__ == "__main__":
    _serve()
