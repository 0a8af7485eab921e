"""Ctrl-C and SIGTERM end a command within seconds, even inside native code that does not check for signals."""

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
"""For unwinding. After it the process exits at once, which an index survives as it does a kill."""
_handled = threading.Event()


class Terminated(BaseException):
    """SIGTERM. It is not a KeyboardInterrupt, at which some commands cancel only their current work."""


@contextmanager
def exit_on_signals() -> Iterator[None]:
    """Start a watchdog thread that ends the process if a signal is not handled in time. For the main thread."""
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


def mark_handled() -> None:
    """Tell the watchdog that the command has dealt with a Ctrl-C, and goes on."""
    _handled.set()


def _watch(reader: socket.socket) -> None:
    with reader:
        while received := reader.recv(1):
            if (number := received[0]) in (signal.SIGINT, signal.SIGTERM):
                logging.disable()  # A server logs each request that it cuts off, with a traceback.
                if not (_handled if number == signal.SIGINT else threading.Event()).wait(GRACE_SECONDS):
                    os._exit(128 + number)
                _handled.clear()
                logging.disable(logging.NOTSET)


def _terminate(*details: object) -> NoReturn:
    raise Terminated


def _unless_interrupt(report: Callable[["sys.UnraisableHookArgs"], object], event: "sys.UnraisableHookArgs") -> None:
    if not isinstance(event.exc_value, KeyboardInterrupt | Terminated):
        report(event)
