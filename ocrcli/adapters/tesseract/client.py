"""Has a running `ocr serve` read an image, which saves importing libraries and loading the model."""

import json
import os
from contextlib import closing
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from ocrcli.adapters.tesseract.settings import Settings
from ocrcli.errors import InputError, OcrError, UsageError, describe
from ocrcli.inputs.kinds import is_pdf_file

ANSWER_SECONDS = 600
_FORMATS: dict[tuple[str, ...], str] = {(".txt",): "text", (".tsv",): "tsv"}
_CONNECTIONS = {"http": HTTPConnection, "https": HTTPSConnection}
_HINT = "Check that OCR_SERVER is the address of a running `ocr serve`, or unset it."


def server_can_answer(path: Path, settings: Settings) -> bool:
    """Tell whether the server writes what this command would. It has none of Tesseract's own layouts."""
    has_own_layout = settings.in_rows or settings.keeps_spaces or settings.page_separator != "\f"
    is_whole_image = not (settings.options.pages or is_pdf_file(str(path)))
    return settings.suffixes in _FORMATS and is_whole_image and not has_own_layout


def read_on_server(address: str, path: Path, settings: Settings, lang: str | None) -> tuple[bytes, str]:
    """Return the result, and the server's notices."""
    options = settings.options
    asked = {
        "format": _FORMATS[settings.suffixes],
        "lang": lang,
        "line": options.line,
        "characters": options.characters,
    }
    query = urlencode({name: value for name, value in asked.items() if value})
    token, image = os.environ.get("OCR_TOKEN"), path.read_bytes()
    headers = {"Authorization": f"Bearer {token}".encode()} if token else {}
    try:
        url = urlsplit(address)
        if url.scheme not in _CONNECTIONS or not url.hostname:
            raise UsageError(f"OCR_SERVER is '{address}'.", "Write it as in http://127.0.0.1:8000.")
        with closing(_CONNECTIONS[url.scheme](url.netloc, timeout=ANSWER_SECONDS)) as server:
            server.request("POST", f"{url.path.rstrip('/')}/v1/spot?{query}", image, headers)
            answer = server.getresponse()
            content = answer.read()
    except (HTTPException, OSError, ValueError) as error:
        raise OcrError(f"{address} gave no answer: {describe(error)}.", _HINT) from error
    if answer.status == HTTPStatus.OK:
        return content, answer.getheader("OCR-Notice", "").encode("latin-1").decode(errors="replace")
    if answer.status == HTTPStatus.UNAUTHORIZED:
        raise UsageError(f"{address} needs its token.", "Set OCR_TOKEN to it.")
    try:
        cause = json.loads(content)["error"]
    except (KeyError, TypeError, ValueError) as error:
        raise OcrError(f"{address} answered {answer.status}.", _HINT) from error
    raise InputError(str(cause))
