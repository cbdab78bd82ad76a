"""Starts the server, and stops it once the requests in work are answered."""

import ipaddress
import socket
import threading
from contextlib import suppress

import python_multipart  # noqa: F401 (If it is missing, that is reported now, not at the first upload.)
import uvicorn

from ocrcli.errors import Notify, UsageError, describe
from ocrcli.models.choice import ModelChoice
from ocrcli.server.app import application
from ocrcli.server.guard import Guard
from ocrcli.server.readers import Readers


def run(choice: ModelChoice, host: str, port: int, token: str, notify: Notify) -> None:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        is_local = ipaddress.ip_address(address[0]).is_loopback
        if not (is_local or token):
            raise UsageError(
                f"On {host} anyone could use it.", "Set OCR_TOKEN to a long secret, or leave out --host."
            )
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        raise UsageError(
            f"Can't listen on {host}:{port}: {describe(error)}.", "Check --host and --port."
        ) from error
    # Without this, each answer's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    names = {"localhost", "127.0.0.1", "::1", host.lower(), str(address[0])} if is_local else None
    readers = Readers(choice, notify)
    threading.Thread(target=readers.keep_tidy, daemon=True).start()
    app = Guard(application(readers), names, token)
    config = uvicorn.Config(app, log_level="critical", access_log=False, server_header=False, lifespan="off")
    notify(f"Serving at http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/")
    with suppress(KeyboardInterrupt):  # Uvicorn raises the signal again when it has finished.
        uvicorn.Server(config).run([listener])
