"""An answer that is sent while its work goes on, as one line of JSON for each event."""

import asyncio
import itertools
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from ocrcli.server.admission import Queue
from ocrcli.server.answers import fault_of
from ocrcli.server.uploads import MAX_SECONDS, Upload

SILENT_SECONDS = 10  # An empty line is sent this often, so that no proxy gives up on a slow page.
_HEADERS = [(b"content-type", b"application/jsonl"), (b"x-accel-buffering", b"no")]

Emit = Callable[[Mapping[str, object]], None]


class EventStream(Response):
    """Events wait on the disk, so a client that takes them slowly holds neither a thread nor memory."""

    def __init__(self, queue: Queue, work: Callable[[Emit, Upload], None]) -> None:
        super().__init__()
        self._queue, self._work = queue, work
        self._waiting = asyncio.Queue[Path | None]()  # None follows the last event.

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_body(body: bytes, more: bool = True) -> None:
            async with asyncio.timeout(MAX_SECONDS):
                await send({"type": "http.response.body", "body": body, "more_body": more})

        async with self._queue.received(Request(scope, receive)) as upload:
            await send({"type": "http.response.start", "status": 200, "headers": _HEADERS})
            last_line = asyncio.ensure_future(self._run(upload))
            try:
                with suppress(TimeoutError):  # The client has stopped taking the answer.
                    while line := await self._next_line():
                        await send_body(line)
                    await send_body(await last_line, more=False)
            finally:
                upload.abandon()
                await last_line  # The work must end before its folder is removed.

    async def _run(self, upload: Upload) -> bytes:
        """Do the work, and return the line that tells how it ended."""
        loop, numbers = asyncio.get_running_loop(), itertools.count()

        def emit(event: Mapping[str, object]) -> None:
            (path := upload.folder / f"event{next(numbers)}").write_bytes(_line(event))
            loop.call_soon_threadsafe(self._waiting.put_nowait, path)

        try:
            await self._queue.run(upload, partial(self._work, emit))
        except Exception as error:
            return _line(fault_of(error, on_page=True).body)
        finally:
            self._waiting.put_nowait(None)
        return _line({"done": True})

    async def _next_line(self) -> bytes | None:
        try:
            async with asyncio.timeout(SILENT_SECONDS):
                path = await self._waiting.get()
        except TimeoutError:
            return b"\n"
        if path is None:
            return None
        line = path.read_bytes()
        path.unlink()
        return line


def _line(event: Mapping[str, object]) -> bytes:
    return json.dumps(event).encode() + b"\n"
