"""The routes for programs."""

from functools import partial
from typing import Annotated, Any

from fastapi import Depends, FastAPI, Header, Query, Request, Response

from ocrcli.inputs.options import read_options
from ocrcli.outputs import format_named
from ocrcli.plugin import Task
from ocrcli.server.admission import Queue
from ocrcli.server.answers import FAULTS, fault_response, result_response
from ocrcli.server.parameters import PictureParameters, ReadParameters
from ocrcli.server.readers import Readers
from ocrcli.server.web_page import add_web_page
from ocrcli.version import __version__

_FILE = {"type": "string", "format": "binary"}
_FORM = {"type": "object", "properties": {"file": _FILE}, "required": ["file"]}
_TAKES_A_FILE: dict[str, Any] = {
    "requestBody": {
        "required": True,
        "content": {"application/octet-stream": {"schema": _FILE}, "multipart/form-data": {"schema": _FORM}},
    }
}
_STATUSES: dict[int | str, dict[str, Any]] = {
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
    queue = Queue(readers.capacity)
    for kind in FAULTS:
        app.add_exception_handler(kind, fault_response)
    add_web_page(app, readers, queue)
    for task in Task:
        _add_task(app, task, readers, queue)

    @app.get("/healthz", summary="Answers once the model is loaded")
    async def healthz() -> dict[str, str]:
        return {"status": "ok", "model": readers.name}

    @app.post("/v1/picture", summary="One page as a JPEG", openapi_extra=_TAKES_A_FILE, responses=_STATUSES)
    async def picture(
        request: Request, password: Password, given: Annotated[PictureParameters, Query()]
    ) -> Response:
        work = partial(readers.picture, options=read_options(str(given.page), None, password))
        return result_response(request, await queue.answer(request, work))

    return app


def _add_task(app: FastAPI, task: Task, readers: Readers, queue: Queue) -> None:
    summary = f"What `ocr {task}` would write"

    @app.post(f"/v1/{task}", name=task, summary=summary, openapi_extra=_TAKES_A_FILE, responses=_STATUSES)
    async def read(
        request: Request, password: Password, given: Annotated[ReadParameters, Query()]
    ) -> Response:
        work = partial(readers.answer, asked=given.request(task, password), format=format_named(given.format))
        return result_response(request, await queue.answer(request, work))
