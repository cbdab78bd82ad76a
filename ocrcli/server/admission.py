"""Lets a bounded number of requests wait for a thread, and stops the work of those whose client has left."""

import asyncio
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from starlette.exceptions import HTTPException
from starlette.requests import Request

from ocrcli.errors import AbandonedError, OcrError, unexpected
from ocrcli.server.uploads import FILE, Arrivals, Upload, busy

MAX_WAITING = 32  # This many requests may wait, besides those in work.

T = TypeVar("T")


class Queue:
    def __init__(self, capacity: int) -> None:
        self._capacity, self._admitted = capacity, 0
        self._threads, self._arrivals = ThreadPoolExecutor(capacity), Arrivals()

    @asynccontextmanager
    async def received(self, request: Request, *more_fields: str) -> AsyncIterator[Upload]:
        """Hold the request's files until the block ends."""
        self._check_room()  # A client need not send its file only to be refused.
        with TemporaryDirectory(prefix="ocr-") as folder:
            upload = await self._arrivals.save(request, Path(folder), (FILE, *more_fields))
            # Once the body is in, the only message that can come is that the client has left.
            leaving = asyncio.ensure_future(request.receive())
            leaving.add_done_callback(lambda _: upload.abandon())
            try:
                yield upload
            finally:
                leaving.cancel()

    async def run(self, upload: Upload, work: Callable[[Upload], T]) -> T:
        self._check_room()
        self._admitted += 1
        outcome = self._threads.submit(work, upload)
        upload.abandoned.add_done_callback(lambda _: outcome.cancel())  # It works until the work starts.
        try:
            return await asyncio.wrap_future(outcome)
        except asyncio.CancelledError:
            if upload.abandoned.done():
                raise AbandonedError from None
            raise
        except (OcrError, HTTPException, OSError):
            raise
        except Exception as error:
            raise unexpected(error) from error
        finally:
            self._admitted -= 1

    async def answer(self, request: Request, work: Callable[[Upload], T], *more_fields: str) -> T:
        async with self.received(request, *more_fields) as upload:
            return await self.run(upload, work)

    def _check_room(self) -> None:
        if self._admitted >= self._capacity + MAX_WAITING:
            raise busy()
