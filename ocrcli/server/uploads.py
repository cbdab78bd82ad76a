"""Takes a request's file, within the limits on size and time."""

import asyncio
import shutil
from pathlib import Path

from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import Message

from ocrcli.server.readers import TooLargeError

MAX_BYTES = 100 * 2**20
MAX_SECONDS = 120  # The whole body must arrive in this time, so that slow clients can't hold the queue.


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise TooLargeError(
            f"It is over the limit of {MAX_BYTES // 2**20} MiB.", "Split it, or use the command."
        )


async def save(request: Request, path: Path) -> str:
    """Store the upload, and return the client's name for it, which serves only as a label."""
    size = 0

    async def counted() -> Message:
        nonlocal size
        message = await request.receive()
        check_size(size := size + len(message.get("body", b"")))
        return message

    try:
        async with asyncio.timeout(MAX_SECONDS):
            return await _save(Request(request.scope, counted), path)
    except TimeoutError:
        raise HTTPException(408, f"The file did not arrive within {MAX_SECONDS} seconds.") from None


async def _save(request: Request, path: Path) -> str:
    with path.open("wb") as file:
        if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
            async for chunk in request.stream():
                file.write(chunk)
            return "-"
        async with request.form(max_files=1, max_fields=16) as form:
            if not isinstance(upload := form.get("file"), UploadFile):
                raise HTTPException(400, "The form has no file in the field `file`.")
            await asyncio.to_thread(shutil.copyfileobj, upload.file, file)
            return upload.filename or "-"
