"""The routes."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from importlib import resources
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from fastapi import Depends, FastAPI, Header, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from ocrcli.errors import InputError, OcrError, UsageError
from ocrcli.inputs.options import read_options
from ocrcli.outputs import Format, format_named
from ocrcli.plugin import Task
from ocrcli.server import uploads
from ocrcli.server.readers import Readers, ReadRequest, TooLargeError
from ocrcli.version import __version__

MAX_WAITING = 32  # This many requests may wait, besides those in work.
RETRY_SECONDS = 2
NOTICE = "OCR-Notice"

_MEDIA_TYPES = {
    Format.JSON: "application/json",
    Format.JSONL: "application/jsonl",
    Format.TEXT: "text/plain",
    Format.MARKDOWN: "text/markdown",
    Format.CSV: "text/csv",
    Format.TSV: "text/tab-separated-values",
    Format.HOCR: "application/xhtml+xml",
    Format.PDF: "application/pdf",
    Format.IMAGE: "image/jpeg",
}
_WEB_PAGE = {
    "/": ("index.html", "text/html"),
    "/page.js": ("page.js", "text/javascript"),
    "/page.css": ("page.css", "text/css"),
}
_FILE = {"type": "string", "format": "binary"}
_FORM = {"type": "object", "properties": {"file": _FILE}, "required": ["file"]}
_TAKES_A_FILE: dict[str, Any] = {
    "requestBody": {
        "required": True,
        "content": {"application/octet-stream": {"schema": _FILE}, "multipart/form-data": {"schema": _FORM}},
    }
}
_FAULTS: dict[int | str, dict[str, Any]] = {
    400: {"description": "A parameter is wrong."},
    413: {"description": "The file has too many bytes or pages."},
    422: {"description": "The file can't be read."},
    503: {"description": "The queue is full. See Retry-After."},
}


def _password(
    header: Annotated[str, Header(alias="OCR-Password", description="Give it in UTF-8.")] = "",
) -> str | None:
    """Starlette gives a header's bytes as Latin-1. Bytes that aren't UTF-8 reach the PDF unchanged."""
    return header.encode("latin-1").decode(errors="surrogateescape") or None


Password = Annotated[str | None, Depends(_password)]


def application(readers: Readers) -> FastAPI:
    # FastAPI's pages of documentation would load their scripts from other hosts.
    app = FastAPI(title="ocr", version=__version__, docs_url=None, redoc_url=None)
    queue = _Queue(readers)
    for kind in (OcrError, HTTPException, RequestValidationError, ClientDisconnect):
        app.add_exception_handler(kind, _as_json)
    for path, (name, media_type) in _WEB_PAGE.items():
        _add_file(app, path, name, media_type)
    for task in Task:
        _add_task(app, task, queue)

    @app.get("/healthz", summary="Answers once the model is loaded")
    async def healthz() -> dict[str, str]:
        return {"status": "ok", "model": readers.name}

    @app.post("/v1/picture", summary="One page as a JPEG", openapi_extra=_TAKES_A_FILE, responses=_FAULTS)
    async def picture(request: Request, password: Password, page: int = 1) -> Response:
        asked = ReadRequest(None, Format.IMAGE, read_options(str(page), None, password))
        return await queue.answer(request, asked)

    return app


def _add_file(app: FastAPI, path: str, name: str, media_type: str) -> None:
    content = resources.files(__package__).joinpath("page", name).read_bytes()
    app.add_route(path, lambda request: Response(content, media_type=media_type), include_in_schema=False)


def _add_task(app: FastAPI, task: Task, queue: "_Queue") -> None:
    summary = f"What `ocr {task}` would write"

    @app.post(f"/v1/{task}", name=task, summary=summary, openapi_extra=_TAKES_A_FILE, responses=_FAULTS)
    async def read(
        request: Request,
        password: Password,
        format: Annotated[str, Query(description=", ".join(Format))] = "json",
        pages: Annotated[str | None, Query(description="Read only these pages, as in 1-3,7,10-.")] = None,
        lang: Annotated[str | None, Query(description="It is rarely needed. Try ru or rus+eng.")] = None,
        crop: Annotated[str | None, Query(description="Read only the area X,Y,W,H, in pixels.")] = None,
        min_score: Annotated[float | None, Query(description="Give a cut-off from 0 to 1.")] = None,
    ) -> Response:
        options = read_options(pages, None, password, min_score, crop=crop)
        # In a query, a plus stands for a space.
        asked = ReadRequest(task, format_named(format), options, lang and "+".join(lang.split()))
        return await queue.answer(request, asked)


class _Queue:
    def __init__(self, readers: Readers) -> None:
        self._readers, self._admitted = readers, 0
        self._threads = ThreadPoolExecutor(readers.capacity)

    async def answer(self, request: Request, asked: ReadRequest) -> Response:
        uploads.check_size(int(request.headers.get("content-length", 0)))
        if self._admitted >= self._readers.capacity + MAX_WAITING:
            raise HTTPException(
                503, "The server is busy. Try again soon.", {"Retry-After": str(RETRY_SECONDS)}
            )
        self._admitted += 1
        try:
            with TemporaryDirectory(prefix="ocr-") as folder:
                name = await uploads.save(request, path := Path(folder, "input"))
                # Once the body is in, the only message that can come is that the client has left.
                leaving = asyncio.ensure_future(request.receive())
                leaving.add_done_callback(lambda _: asked.cancelled.set())
                try:
                    work = self._threads.submit(self._readers.answer, asked, path, name)
                    result, summary = await asyncio.wrap_future(work)
                finally:
                    leaving.cancel()
        finally:
            self._admitted -= 1
        notices = " ".join(summary.all_notices).encode().decode("latin-1")
        return Response(
            result, headers={NOTICE: notices} if notices else {}, media_type=_MEDIA_TYPES[asked.format]
        )


def _as_json(request: Request, error: Exception) -> Response:
    headers = None
    if isinstance(error, HTTPException):
        status, cause, headers = error.status_code, str(error.detail), error.headers
    elif isinstance(error, RequestValidationError):
        status, cause = 400, " ".join(f"{each['loc'][-1]}: {each['msg']}." for each in error.errors())
    else:
        statuses = ((TooLargeError, 413), (InputError, 422), (UsageError | ClientDisconnect, 400))
        status, cause = next((code for kind, code in statuses if isinstance(error, kind)), 500), str(error)
    return Response(json.dumps({"error": cause}), status, headers, "application/json")
