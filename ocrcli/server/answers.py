"""Turns results and errors into HTTP answers."""

import json
from dataclasses import dataclass

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from ocrcli.errors import InputError, OcrError, UsageError, describe
from ocrcli.server.advice import field_for, reworded
from ocrcli.server.formats import media_type
from ocrcli.server.readers import Answer
from ocrcli.server.uploads import TooLargeError

NOTICE = "OCR-Notice"
PAGE_ROUTES = "/v1/page/"  # The answers of these routes are worded for the web page.
FAULTS = (OcrError, HTTPException, RequestValidationError, ClientDisconnect, OSError)

_STATUSES = ((TooLargeError, 413), (InputError, 422), (UsageError, 400))


@dataclass(frozen=True, slots=True)
class Fault:
    status: int
    body: dict[str, str]


def result_response(request: Request, answer: Answer) -> Response:
    notices = reworded(" ".join(answer.notices), _is_from_page(request)).encode().decode("latin-1")
    headers = {NOTICE: notices} if notices else {}
    return Response(answer.content, headers=headers, media_type=media_type(answer.format))


def fault_response(request: Request, error: Exception) -> Response:
    fault = fault_of(error, _is_from_page(request))
    headers = error.headers if isinstance(error, HTTPException) else None
    return Response(json.dumps(fault.body), fault.status, headers, "application/json")


def fault_of(error: Exception, on_page: bool) -> Fault:
    if isinstance(error, OcrError):
        body = {"error": f"{error.message} {reworded(error.hint, on_page)}".strip()}
        if on_page and (field := field_for(error.hint)):
            body["field"] = field
        return Fault(next((status for kind, status in _STATUSES if isinstance(error, kind)), 500), body)
    if isinstance(error, HTTPException):
        status, cause = error.status_code, str(error.detail)
    elif isinstance(error, RequestValidationError):
        status, cause = 400, " ".join(f"{each['loc'][-1]}: {each['msg']}." for each in error.errors())
    elif isinstance(error, ClientDisconnect):
        status, cause = 400, "The client has left."
    else:
        status, cause = 500, f"The server failed: {describe(error)}."
    return Fault(status, {"error": cause})


def _is_from_page(request: Request) -> bool:
    path: str = request.scope["path"]
    return path.startswith(PAGE_ROUTES)
