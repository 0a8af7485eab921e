"""Timeouts and cancellation for code that may never return."""

import contextvars
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

T = TypeVar("T")

_POLL_SECONDS = 0.05


class CancelledError(Exception):
    """The run's `cancel` event was set."""


class OutOfTimeError(Exception):
    """The work was still going when its time ran out."""


def raise_if_cancelled(cancel: threading.Event) -> None:
    if cancel.is_set():
        raise CancelledError


def within(seconds: float, cancel: threading.Event, work: Callable[[], T]) -> T:
    """Return what `work` returns. Python cannot stop a thread, so work that is given up on ends by itself."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    deadline = time.monotonic() + seconds
    threading.Thread(target=contextvars.copy_context().run, args=(run,), daemon=True, name="citewell-call").start()
    while not wait([future], _POLL_SECONDS).done:
        raise_if_cancelled(cancel)
        if time.monotonic() >= deadline:
            raise OutOfTimeError
    return future.result()
