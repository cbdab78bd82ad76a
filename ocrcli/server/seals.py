"""Lets the browser keep the pages that were read, so that the server need not keep or read them again."""

import base64
import hmac
import secrets
import zlib

from starlette.exceptions import HTTPException

from ocrcli.reading.journal import decoded_page, encoded_page
from ocrcli.results import Page


class Seals:
    """The writers trust their pages' sizes and indices, so only pages that this process made come back."""

    def __init__(self) -> None:
        self._key = secrets.token_bytes()

    def sealed(self, page: Page) -> str:
        packed = base64.b64encode(zlib.compress(encoded_page(page), 1))
        return (self._seal(packed) + b"." + packed).decode()

    def opened(self, sealed: bytes) -> Page:
        seal, _, packed = sealed.strip().partition(b".")
        if not hmac.compare_digest(seal, self._seal(packed)):
            raise HTTPException(409, "These pages were not read by this run of the server.")
        return decoded_page(zlib.decompress(base64.b64decode(packed)))

    def _seal(self, packed: bytes) -> bytes:
        return hmac.digest(self._key, packed, "sha256").hex().encode()
