"""The only module that talks to the network."""

import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
import huggingface_hub as hub
from huggingface_hub.utils import build_hf_headers, http_backoff  # type: ignore[attr-defined]

from ocrcli.catalog import PinnedFile
from ocrcli.errors import FetchError, describe
from ocrcli.files import replacing

CONNECT_SECONDS = 5  # This covers looking up the name, trying all its addresses and the handshake.


def check_available(file: PinnedFile) -> None:
    """Retry a busy server, but give up at once on one that refuses or can't be reached.

    The Hub client alone would retry an unreachable server for minutes.
    """
    url, connected, answer = _url(file), threading.Event(), Future[httpx2.Response]()

    def trace(event: str, _: object) -> None:
        if "send_request_headers" in event:
            connected.set()

    def ask() -> None:
        try:
            reply = http_backoff(
                "HEAD",
                url,
                headers={} if file.url else build_hf_headers(),  # Only the Hub gets the user's token.
                timeout=hub.constants.HF_HUB_ETAG_TIMEOUT,
                follow_redirects=False,
                retry_on_exceptions=(httpx2.ReadError, httpx2.RemoteProtocolError),
                extensions={"trace": trace},
            )
            answer.set_result(reply)
        except Exception as error:
            answer.set_exception(error)
        connected.set()

    with _fetching(file):
        if hub.is_offline_mode():
            raise OSError("it is not on this machine and HF_HUB_OFFLINE is set")
        threading.Thread(target=ask, daemon=True).start()  # Looking up a name has no timeout of its own.
        if not connected.wait(CONNECT_SECONDS):
            raise OSError(f"there was no connection within {CONNECT_SECONDS} seconds")
        if (reply := answer.result()).is_error:
            reply.raise_for_status()


def download(file: PinnedFile, target: Path) -> None:
    """Put the file at `target`, its place in the cache. The caller checks the hash."""
    with _fetching(file):
        if file.url:
            reply = http_backoff("GET", file.url, timeout=hub.constants.HF_HUB_DOWNLOAD_TIMEOUT)
            with replacing(target) as scratch:
                scratch.write_bytes(reply.raise_for_status().content)
            return
        fetch = partial(hub.hf_hub_download, file.repo, file.path, revision=file.revision)
        try:
            fetch()
        except httpx2.HTTPError:  # The client retries an error before the transfer, but not during it.
            fetch()


def _url(file: PinnedFile) -> str:
    return file.url or hub.hf_hub_url(file.repo, file.path, revision=file.revision)


@contextmanager
def _fetching(file: PinnedFile) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The clients raise many unrelated types.
        reply = getattr(error, "response", None)
        reason = f"it answered {reply.status_code} {reply.reason_phrase}" if reply else describe(error)
        raise FetchError(
            f"Can't fetch {file.name} from {urlsplit(_url(file)).hostname}: {reason}.",
            "\nWays out:"
            "\n  - On a connected machine run `ocr models pull MODEL --to DIR`, copy DIR here,"
            " and add `--weights-dir DIR`."
            f"\n  - Save the file yourself as DIR/{file.name}, and add `--weights-dir DIR`."
            "\n  - Set HF_ENDPOINT to a Hub mirror or HTTPS_PROXY to your proxy, and unset HF_HUB_OFFLINE.",
        ) from error
