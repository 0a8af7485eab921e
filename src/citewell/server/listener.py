"""Runs an app on a socket with uvicorn, until Ctrl-C or SIGTERM."""

import logging
import signal
import socket
import threading
from contextlib import suppress
from typing import TYPE_CHECKING

import uvicorn
from starlette.types import ASGIApp

from citewell.errors import CitewellError, UsageError
from citewell.library import service_of
from citewell.server.process import limit_malloc_arenas, lower_thread_priority

if TYPE_CHECKING:
    from citewell.library import Library

_GRACE_SECONDS = 2
_KEEP_ALIVE_SECONDS = 75
"""Longer than clients and proxies keep an idle connection, so that none is closed just as they use it."""
_log = logging.getLogger("citewell")


def bind(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        reason = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise UsageError(f"cannot listen on {host}, port {port}: {reason}. Give another --port or --host.") from None
    # Connections inherit it. Without it a reply's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def server_for(app: ASGIApp) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        proxy_headers=False,  # A proxy is trusted by the address that really connected.
        access_log=False,  # Addresses hold the names of sources.
        server_header=False,
        log_config=None,
        lifespan="on",
        ws="none",
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    return uvicorn.Server(config)


def run(app: ASGIApp, listener: socket.socket, library: "Library") -> None:
    limit_malloc_arenas()
    loading = threading.Thread(target=_load_models, args=(library,), name="citewell-load", daemon=True)
    loading.start()
    # Uvicorn raises the signal again once it has shut down, and the library has yet to be closed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        server_for(app).run([listener])
    loading.join(_GRACE_SECONDS)


def _load_models(library: "Library") -> None:
    """Warm up the models, which on a new machine is a download, so that the first question does not wait."""
    try:
        models = service_of(library).index_models()
        _ = models.reranker
        lower_thread_priority()  # So that the reader, which only answers use, leaves the cores to searches.
        _ = models.reader, models.selector
    except CitewellError as error:
        _log.error("error: %s", error)
