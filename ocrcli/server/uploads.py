"""Takes requests' files, within the limits on size, time and number."""

import asyncio
import shutil
import time
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path

from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import Message

from ocrcli.errors import InputError

MAX_BYTES = 100 * 2**20
MAX_SECONDS = 120  # The whole body must arrive in this time.
MAX_ARRIVING = 64  # This bounds the disk space and the open files that uploads take.
SLOW_BYTES_PER_SECOND = 50_000
GRACE_SECONDS = 1  # An upload that is this far behind the slow rate may lose its place to a new one.
RETRY_SECONDS = 2
FILE = "file"  # This field of a form holds the input.


class TooLargeError(InputError):
    """A request is past one of the server's limits."""


@dataclass(frozen=True, slots=True)
class Upload:
    folder: Path  # It is private to the request.
    name: str  # The client gave it, so it serves only as a label.
    abandoned: Future[None] = field(default_factory=Future)  # It is done once the client has left.

    @property
    def path(self) -> Path:
        return self.folder / FILE

    def abandon(self) -> None:
        if not self.abandoned.done():
            self.abandoned.set_result(None)


@dataclass(eq=False)
class _Arrival:
    deadline: asyncio.Timeout
    started: float = field(default_factory=time.monotonic)
    size: int = 0

    def seconds_behind(self) -> float:
        return time.monotonic() - self.started - self.size / SLOW_BYTES_PER_SECOND


class Arrivals:
    """The uploads that are under way. They take no place in the queue, so stalled ones hold up nobody."""

    def __init__(self) -> None:
        self._arriving: set[_Arrival] = set()

    async def save(self, request: Request, folder: Path, fields: Sequence[str]) -> Upload:
        async def counted() -> Message:
            message = await request.receive()
            arrival.size += len(message.get("body", b""))
            _check_size(arrival.size, len(fields))
            return message

        _check_size(int(request.headers.get("content-length", 0)), len(fields))
        self._make_room()
        try:
            async with asyncio.timeout(MAX_SECONDS) as deadline:
                self._arriving.add(arrival := _Arrival(deadline))
                return Upload(folder, await _save(Request(request.scope, counted), folder, fields))
        except TimeoutError:
            raise HTTPException(408, "The file arrived too slowly.", {"Connection": "close"}) from None
        finally:
            self._arriving.discard(arrival)

    def _make_room(self) -> None:
        if len(self._arriving) < MAX_ARRIVING:
            return
        slowest = max(self._arriving, key=_Arrival.seconds_behind)
        if slowest.seconds_behind() < GRACE_SECONDS:
            raise busy()
        self._arriving.remove(slowest)
        if not slowest.deadline.expired():
            slowest.deadline.reschedule(asyncio.get_running_loop().time())


def busy() -> HTTPException:
    return HTTPException(503, "The server is busy. Try again soon.", {"Retry-After": str(RETRY_SECONDS)})


def _check_size(size: int, files: int) -> None:
    if size > files * MAX_BYTES:
        raise TooLargeError(
            f"It is over the limit of {MAX_BYTES // 2**20} MiB.", "Split it, or use the command."
        )


async def _save(request: Request, folder: Path, fields: Sequence[str]) -> str:
    """Store each field's file under the field's name, and return the client's name for the first."""
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        with (folder / FILE).open("wb") as file:
            async for chunk in request.stream():
                file.write(chunk)
        return "-"
    async with request.form(max_files=len(fields), max_fields=16) as form:
        names = []
        for name in fields:
            if not isinstance(given := form.get(name), UploadFile):
                raise HTTPException(400, f"The form has no file in the field `{name}`.")
            with (folder / name).open("wb") as file:
                await asyncio.to_thread(shutil.copyfileobj, given.file, file)
            names.append(given.filename or "-")
        return names[0]
