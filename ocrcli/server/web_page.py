"""The web page's files, and the routes that only its scripts use."""

from collections.abc import Iterator
from functools import partial
from importlib import resources
from pathlib import PurePath
from typing import Annotated
from urllib.parse import unquote

from fastapi import Depends, FastAPI, Header, Query, Request, Response

from ocrcli.inputs.page import PageImage
from ocrcli.outputs import Format, format_named
from ocrcli.results import Page
from ocrcli.server import formats, uploads
from ocrcli.server.admission import Queue
from ocrcli.server.advice import reworded
from ocrcli.server.answers import PAGE_ROUTES, result_response
from ocrcli.server.events import Emit, EventStream
from ocrcli.server.page_view import view_of
from ocrcli.server.parameters import ReadParameters
from ocrcli.server.readers import Answer, Readers, ReadRequest, check_page_count
from ocrcli.server.seals import Seals
from ocrcli.server.uploads import Upload

SEALED = "sealed"  # This field of a form holds a sealed page on each line.
_MEDIA_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}


def _password(header: Annotated[str, Header(alias="OCR-Password")] = "") -> str | None:
    """The page sends it percent-encoded, since a header would lose spaces at its ends."""
    return unquote(header) or None


Password = Annotated[str | None, Depends(_password)]
Given = Annotated[ReadParameters, Query()]


def add_web_page(app: FastAPI, readers: Readers, queue: Queue) -> None:
    seals = Seals()
    for file in resources.files(__package__).joinpath("page").iterdir():
        if media_type := _MEDIA_TYPES.get(PurePath(file.name).suffix):
            _add_file(app, "/" + file.name.removesuffix("index.html"), file.read_bytes(), media_type)

    @app.get(f"{PAGE_ROUTES}setup", include_in_schema=False)
    async def setup() -> dict[str, object]:
        return {"formats": formats.menu(readers.task), "maxBytes": uploads.MAX_BYTES}

    @app.post(f"{PAGE_ROUTES}read", include_in_schema=False)
    async def read(password: Password, given: Given) -> Response:
        return EventStream(queue, partial(_read, readers, seals, given.request(readers.task, password)))

    @app.post(f"{PAGE_ROUTES}write", include_in_schema=False)
    async def write(request: Request, password: Password, given: Given) -> Response:
        asked, format = given.request(readers.task, password), format_named(given.format)
        answer = await queue.answer(request, partial(_write, readers, seals, asked, format), SEALED)
        return result_response(request, answer)


def _add_file(app: FastAPI, path: str, content: bytes, media_type: str) -> None:
    app.add_route(path, lambda request: Response(content, media_type=media_type), include_in_schema=False)


def _read(readers: Readers, seals: Seals, asked: ReadRequest, emit: Emit, upload: Upload) -> None:
    def on_page(page: Page, image: PageImage) -> None:
        emit({"page": view_of(page, image) | {"sealed": seals.sealed(page)}})

    notices = readers.read_each(upload, asked, lambda count: emit({"count": count}), on_page)
    emit({"notice": reworded(" ".join(notices), on_page=True)})


def _write(readers: Readers, seals: Seals, asked: ReadRequest, format: Format, upload: Upload) -> Answer:
    """Write the sealed pages. Without any, as after a restart of the server, the file is read again."""

    def pages() -> Iterator[Page]:
        with sealed.open("rb") as lines:
            for count, line in enumerate(lines, 1):
                check_page_count(count)
                yield seals.opened(line)

    if (sealed := upload.folder / SEALED).is_file() and sealed.stat().st_size:
        return readers.write(upload, asked.options, pages(), format)
    return readers.answer(upload, asked, format)
