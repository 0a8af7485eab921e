"""Waits for a folder to change."""

import threading
import time
from collections.abc import Callable, Generator
from contextlib import suppress
from pathlib import Path

POLL_SECONDS = 2.0
# The share of its time that a watcher may spend on looking through a large or slow folder.
_POLLING_SHARE = 0.05
_OUTDATED = object()


def changes(
    root: Path, look: Callable[[], object], *, stop: threading.Event, poll: bool = False
) -> Generator[Callable[[], bool], None, None]:
    """Yield at once, and again whenever `look` sees something else than before the last yield, until `stop` is set.

    The system's notifications make it prompt. It polls as well, since a network share sends none for other machines'
    writes, and there is no sure way to tell that a folder is on one.

    It yields a predicate for whether the next change has come or `stop` is set. Long work may call that often.
    """
    waits = _waits(root, stop, poll=poll)
    seen: object = _OUTDATED
    due = 0.0

    def timed_look() -> object:
        nonlocal due
        started = time.monotonic()
        now = look()
        due = time.monotonic() + max((time.monotonic() - started) / _POLLING_SHARE, POLL_SECONDS / 2)
        return now

    def changed() -> bool:
        nonlocal seen
        if seen is not _OUTDATED and time.monotonic() >= due and timed_look() != seen:
            seen = _OUTDATED
        return seen is _OUTDATED or stop.is_set()

    try:
        while not stop.is_set():
            if (now := timed_look()) != seen:
                seen = now
                yield changed
            while seen is not _OUTDATED and not next(waits, True) and time.monotonic() < due:
                pass
    finally:
        waits.close()


def _waits(root: Path, stop: threading.Event, *, poll: bool) -> Generator[bool, None, None]:
    """Yield True at a notification, and False after a while without one."""
    if not poll:
        import watchfiles

        # Notifications fail when the folder is missing, or the system has no more watches to give.
        with suppress(OSError, RuntimeError):
            for events in watchfiles.watch(
                root,
                watch_filter=None,
                stop_event=stop,
                rust_timeout=int(POLL_SECONDS * 1000),
                yield_on_timeout=True,
                ignore_permission_denied=True,
                force_polling=False,
            ):
                yield bool(events)
    while not stop.wait(POLL_SECONDS):
        yield False
