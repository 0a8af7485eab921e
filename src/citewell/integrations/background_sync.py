"""Background threads that keep an index up to date with its folder, and report their progress."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from citewell.errors import CitewellError
from citewell.library import Library, service_of
from citewell.progress import Progress
from citewell.store.uploads import is_upload
from citewell.sync.embedder import FOREGROUND_SECONDS, Embedder
from citewell.sync.embedding import EMBEDDING, after
from citewell.types import Caller

FIRST_SYNC_SECONDS = 20.0

_POLL_SECONDS = 0.05
_SECONDS_AFTER_A_FAULT = 5.0
_LONGEST_PAUSE_SECONDS = 4.0
"""How long a batch of embedding waits for requests. It is bounded, so that a busy server still finishes."""
_log = logging.getLogger("citewell")


class _Stopped(BaseException):
    """Ends a sync as Ctrl-C does, so that what it has done is kept."""


class BackgroundSync:
    """While it is `running`, syncs in one thread and embeds in another. Without `watch` it only embeds uploads."""

    def __init__(self, library: Library, *, watch: bool, is_busy: Callable[[], bool] = lambda: False) -> None:
        """Embedding yields the cores while `is_busy`."""
        self._is_busy = is_busy
        self.watching = watch
        self.in_first_sync = False
        """Whether its first sync is still going."""
        self.problem: str | None = None
        """Why the latest sync failed."""
        self.syncs = 0
        """How many have ended."""
        self.embedder = Embedder(self._embed)
        self._library, self._service = library, service_of(library)
        self._embedding: Progress | None = None
        self._tasks: dict[str, Progress] = {}
        self._stop = threading.Event()
        self._thread: threading.Thread | None = None
        self._started = 0.0

    @property
    def progress(self) -> list[Progress]:
        return [*self.reading, *filter(None, [self._tasks.get(EMBEDDING) or self._embedding])]

    @property
    def reading(self) -> list[Progress]:
        """The tasks that come before embedding. They hold the indexer's lock."""
        return [task for task in self._tasks.values() if task.task != EMBEDDING]

    @property
    def alive(self) -> bool:
        """After `running`, whether a sync outlasted the time that it was given to stop."""
        return self.embedder.alive or (self._thread is not None and self._thread.is_alive())

    def why_not_ready(self, caller: Caller | None) -> str | None:
        """Return why there is no index yet, or None. That must not be mistaken for a folder that lacks the answer."""
        in_first_sync, problem = self.in_first_sync, self.problem
        if not (in_first_sync or problem) or self._service.view(caller).version:
            return None
        if problem:
            return f"the folder cannot be indexed: {'the log says why.' if caller else problem}"
        return "the folder is being indexed for the first time. Try again shortly."

    async def wait_for_first_sync(self, seconds: float | None = None) -> None:
        """Wait for at most `seconds`, or else until FIRST_SYNC_SECONDS after the sync began."""
        deadline = self._started + FIRST_SYNC_SECONDS if seconds is None else time.monotonic() + seconds
        while self.in_first_sync and time.monotonic() < deadline:
            await asyncio.sleep(_POLL_SECONDS)

    @contextmanager
    def running(self, after_sync: Callable[[], None] = lambda: None, *, stop_seconds: float = 20.0) -> Iterator[None]:
        if self.watching:
            self.in_first_sync, self._started = True, time.monotonic()
            self._thread = threading.Thread(target=self._watch, args=[after_sync], daemon=True, name="citewell-follow")
            self._thread.start()
        with self.embedder.running(stop_seconds=stop_seconds):
            if not self.watching:
                self.embedder.wake()
            try:
                yield
            finally:
                self._stop.set()
                if self._thread:
                    self._thread.join(stop_seconds)

    def _embed(self, stop: threading.Event) -> None:
        def note(progress: Progress) -> None:
            self._embedding = progress
            self._service.on_progress(progress)
            pause_is_over = after(_LONGEST_PAUSE_SECONDS, stop.is_set)
            while progress.done != progress.total and self._is_busy() and not pause_is_over():
                stop.wait(_POLL_SECONDS)

        try:
            if not self._service.store.read_only:
                self._service.embed(None, stop, note, None if self.watching else is_upload)
        finally:
            self._embedding = None

    def _watch(self, after_sync: Callable[[], None]) -> None:
        with suppress(_Stopped):
            while not self._stop.is_set():
                try:
                    watch = self._library.watch(
                        stop=self._stop, on_progress=self._on_progress, embed_seconds=FOREGROUND_SECONDS
                    )
                    for outcome in watch:
                        self.embedder.wake()
                        if self.in_first_sync and not isinstance(outcome, CitewellError) and outcome.skipped:
                            _log.warning("note: some files could not be read. `citewell doctor` says why.")
                        self._after_sync(str(outcome) if isinstance(outcome, CitewellError) else None)
                        after_sync()
                except Exception as error:  # A watcher that silently stopped would go on serving deleted files.
                    self._after_sync(f"{type(error).__name__}: {error}")
                    self._stop.wait(_SECONDS_AFTER_A_FAULT)

    def _on_progress(self, progress: Progress) -> None:
        if self._stop.is_set():
            raise _Stopped
        tasks = self._tasks | {progress.task: progress}
        self._tasks = {name: task for name, task in tasks.items() if task.done != task.total}

    def _after_sync(self, problem: str | None) -> None:
        if problem and problem != self.problem:
            _log.error("error: %s", problem)
        self.problem, self._tasks, self.in_first_sync = problem, {}, False
        self.syncs += 1
