"""Keep an index in step with its folder in the background, and know how far that has come."""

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
from citewell.sync.embedding import EMBEDDING
from citewell.types import Caller

FIRST_SYNC_SECONDS = 20.0

_POLL_SECONDS = 0.05
_SECONDS_AFTER_A_FAULT = 5.0
_log = logging.getLogger("citewell")


class _Stopped(BaseException):
    """Ends a sync as Ctrl-C does, so that what it has done is kept."""


class BackgroundSync:
    """While it is `running`, syncs in one thread and embeds in another. Without `watch` it only embeds uploads."""

    def __init__(self, library: Library, *, watch: bool) -> None:
        self.watching = watch
        self.catching_up = False
        """Whether its first sync is still going."""
        self.problem: str | None = None
        """Why the latest sync failed."""
        self.syncs = 0
        """How many have ended."""
        self.embedder = Embedder(self._embed)
        self._library = library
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

    def obstacle(self, caller: Caller | None) -> str | None:
        """Return why there is no index yet, if there is none. That must not pass for a folder that lacks the answer."""
        catching_up, problem = self.catching_up, self.problem
        if not (catching_up or problem) or service_of(self._library).view(caller).version:
            return None
        if problem:
            return f"the folder cannot be indexed: {'the log says why.' if caller else problem}"
        return "the folder is being indexed for the first time. Try again shortly."

    async def caught_up(self, seconds: float | None = None) -> None:
        """Wait for the first sync: for `seconds`, or else until FIRST_SYNC_SECONDS after it began."""
        deadline = self._started + FIRST_SYNC_SECONDS if seconds is None else time.monotonic() + seconds
        while self.catching_up and time.monotonic() < deadline:
            await asyncio.sleep(_POLL_SECONDS)

    @contextmanager
    def running(self, after_sync: Callable[[], None] = lambda: None, *, stop_seconds: float = 20.0) -> Iterator[None]:
        if self.watching:
            self.catching_up, self._started = True, time.monotonic()
            self._thread = threading.Thread(target=self._follow, args=[after_sync], daemon=True, name="citewell-follow")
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
            service_of(self._library).on_progress(progress)

        try:
            if not service_of(self._library).store.read_only:
                service_of(self._library).embed(None, stop, note, None if self.watching else is_upload)
        finally:
            self._embedding = None

    def _follow(self, after_sync: Callable[[], None]) -> None:
        with suppress(_Stopped):
            while not self._stop.is_set():
                try:
                    watch = self._library.watch(
                        stop=self._stop, on_progress=self._note, embed_seconds=FOREGROUND_SECONDS
                    )
                    for outcome in watch:
                        self.embedder.wake()
                        if self.catching_up and not isinstance(outcome, CitewellError) and outcome.skipped:
                            _log.warning("note: some files could not be read. `citewell doctor` says why.")
                        self._ended(str(outcome) if isinstance(outcome, CitewellError) else None)
                        after_sync()
                except Exception as error:  # One that silently stopped following would go on serving deleted files.
                    self._ended(f"{type(error).__name__}: {error}")
                    self._stop.wait(_SECONDS_AFTER_A_FAULT)

    def _note(self, progress: Progress) -> None:
        if self._stop.is_set():
            raise _Stopped
        tasks = self._tasks | {progress.task: progress}
        self._tasks = {name: task for name, task in tasks.items() if task.done != task.total}

    def _ended(self, problem: str | None) -> None:
        if problem and problem != self.problem:
            _log.error("error: %s", problem)
        self.problem, self._tasks, self.catching_up = problem, {}, False
        self.syncs += 1
