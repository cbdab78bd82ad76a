"""Refuses requests without the token, and requests from other sites' pages in the user's browser."""

import hmac
from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_ON_EVERY_ANSWER = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self';"
    " img-src blob: data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, names: Collection[str] | None, token: str) -> None:
        """`names` are the allowed host names. None allows any, since the token then protects the server."""
        self._app, self._names, self._token = app, names, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_ON_EVERY_ANSWER)
            await send(message)

        app = self._refusal(Headers(scope=scope), scope["path"]) or self._app
        await app(scope, receive, send_with_headers)

    def _refusal(self, headers: Headers, path: str) -> JSONResponse | None:
        host = headers.get("host", "").lower()
        # A foreign name that resolves to this machine would let that site's pages read our answers.
        if self._names is not None and _name_in(host) not in self._names:
            return JSONResponse({"error": "That is not this server's name."}, 403)
        if headers.get("origin", f"http://{host}").lower() not in (f"http://{host}", f"https://{host}"):
            return JSONResponse({"error": "Pages of other sites may not use this server."}, 403)
        scheme, _, given = headers.get("authorization", "").partition(" ")
        # Only bytes may be stripped: as Latin-1, the last byte of some UTF-8 letters is a space.
        is_right = hmac.compare_digest(given.encode("latin-1").strip(), self._token.encode())
        if self._token and path.startswith("/v1") and not (scheme.lower() == "bearer" and is_right):
            error = "The token is missing or wrong. Send it as `Authorization: Bearer TOKEN`."
            return JSONResponse({"error": error}, 401, {"WWW-Authenticate": "Bearer"})
        return None


def _name_in(host: str) -> str | None:
    try:
        return None if "@" in host else urlsplit(f"//{host}").hostname
    except ValueError:
        return None
