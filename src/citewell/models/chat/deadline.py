"""A deadline for a whole request. An HTTP client's timeouts apply to each read, so a slow stream escapes them."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache
from ssl import SSLContext
from typing import TypeVar

T = TypeVar("T")


def within(seconds: float, work: Callable[[], T]) -> T:
    """Return what `work` returns, or raise TimeoutError. Late work is left to end by itself."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    if seconds > 0:
        # Not a pool: its threads are waited for when the program exits.
        worker = threading.Thread(target=run, daemon=True)
        worker.start()
        worker.join(min(seconds, threading.TIMEOUT_MAX))
    if not outcome.done():
        raise TimeoutError("there was no reply in time.")
    return outcome.result()


@cache
def certificates() -> SSLContext:
    """Return one TLS context for all the short-lived clients, since each takes some 20 ms to load."""
    import httpx2

    return httpx2.create_ssl_context()
