"""A background thread that embeds the backlog."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Self

FOREGROUND_SECONDS = 2.0
"""How long a sync embeds before it leaves the rest to an `Embedder`. That is enough for the usual edit."""

_RETRY_SECONDS = 5.0
_log = logging.getLogger("citewell")


class Embedder:
    """Calls `embed`, with an event that stops it, when it is woken or to retry a failure. Waking restarts it."""

    def __init__(self, embed: Callable[[threading.Event], object]) -> None:
        self.problem: str | None = None
        """Why the latest try failed."""
        self.busy = False
        self._embed = embed
        self._woken, self._stop = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._work, daemon=True, name="citewell-embed")

    @property
    def alive(self) -> bool:
        return self._thread.is_alive()

    def wake(self) -> None:
        self._woken.set()

    @contextmanager
    def running(self, *, stop_seconds: float = 20.0) -> Iterator[Self]:
        self._thread.start()
        try:
            yield self
        finally:
            self._stop.set()
            self._woken.set()
            self._thread.join(stop_seconds)

    def _work(self) -> None:
        while self._woken.wait():
            self._woken.clear()
            if self._stop.is_set():
                return
            self.busy = True
            try:
                self._embed(self._woken)
                self.problem = None
            except Exception as error:
                if str(error) != self.problem and not self._stop.is_set():
                    _log.error("error: %s", error)
                self.problem = str(error)
                self._stop.wait(_RETRY_SECONDS)
                self._woken.set()
            self.busy = False
