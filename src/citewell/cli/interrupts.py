"""Ctrl-C and SIGTERM end a command within seconds, even if it is deep in a model or a library that does not look up."""

import logging
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import NoReturn

GRACE_SECONDS = 3.5
"""For unwinding. After it the process simply ends, which an index outlives as it does a kill."""
_survived = threading.Event()


class Terminated(BaseException):
    """SIGTERM. It is no KeyboardInterrupt, which some commands take for an order to drop only what they are doing."""


@contextmanager
def ending_promptly() -> Iterator[None]:
    """For the main thread, around a whole command."""
    # Python runs a handler only between bytecodes, but writes to this socket at once.
    reader, writer = socket.socketpair()
    writer.setblocking(False)
    before = signal.set_wakeup_fd(writer.fileno(), warn_on_full_buffer=False), signal.signal(signal.SIGTERM, _terminate)
    threading.Thread(target=_watch, args=[reader], daemon=True, name="citewell-signals").start()
    # One that lands in a finaliser, or while the interpreter shuts down, would be printed with its traceback.
    sys.unraisablehook = partial(_unless_interrupt, sys.unraisablehook)
    try:
        yield
    finally:
        signal.set_wakeup_fd(before[0])
        signal.signal(signal.SIGTERM, before[1])
        writer.close()


def survive() -> None:
    """Say that the command has dealt with a Ctrl-C, and goes on."""
    _survived.set()


def _watch(reader: socket.socket) -> None:
    with reader:
        while received := reader.recv(1):
            if (number := received[0]) in (signal.SIGINT, signal.SIGTERM):
                logging.disable()  # A server logs each request that it cuts off, with a traceback.
                if not (_survived if number == signal.SIGINT else threading.Event()).wait(GRACE_SECONDS):
                    os._exit(128 + number)
                _survived.clear()
                logging.disable(logging.NOTSET)


def _terminate(*details: object) -> NoReturn:
    raise Terminated


def _unless_interrupt(report: Callable[["sys.UnraisableHookArgs"], object], event: "sys.UnraisableHookArgs") -> None:
    if not isinstance(event.exc_value, KeyboardInterrupt | Terminated):
        report(event)
