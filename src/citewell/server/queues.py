"""Bounded queues of work. Each kind has its own, so that slow answers hold up no search."""

import asyncio
import math
import threading
import time
from collections import Counter, deque
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import asynccontextmanager
from typing import Any, NamedTuple, TypeVar

from citewell.server.errors import retry_later
from citewell.settings import cores

T = TypeVar("T")
LONG_WAIT_SECONDS = 1.0
_LONGEST_RETRY_SECONDS = 60


class _Job(NamedTuple):
    work: Callable[[], Any]
    future: "Future[Any]"


class WorkQueue:
    """A few threads, and a queue in which callers take turns. `room` and `share` count running work too."""

    def __init__(self, name: str, *, workers: int, room: int, share: int) -> None:
        self.name = name
        self._workers, self._room, self._share = workers, room, share
        self._pool = ThreadPoolExecutor(workers, thread_name_prefix=f"citewell-{name}")
        self._lock = threading.RLock()
        self._waiting: dict[str, deque[_Job]] = {}
        self._held: Counter[str] = Counter()
        self._running = 0
        self._usual_seconds = 1.0

    @property
    def depth(self) -> int:
        with self._lock:
            return self._held.total()

    def is_behind(self, queued_at: float) -> bool:
        """Whether work that was queued at this `time.monotonic` has waited long, with much more behind it."""
        return time.monotonic() - queued_at > LONG_WAIT_SECONDS and self.depth > 2 * self._workers

    def submit(self, who: str, work: Callable[[], T]) -> "asyncio.Future[T]":
        """Queue `work`, or refuse it at once. Cancelling frees its place, or if it has started, does so at its end."""
        job = _Job(work, Future())
        with self._lock:
            if self._held[who] >= self._share:
                raise retry_later(429, f"you have {self._share} {self.name} under way. Wait for one.", self._wait())
            if self.depth >= self._room:
                raise retry_later(
                    503, f"the server has too many {self.name} under way. Try again shortly.", self._wait()
                )
            self._held[who] += 1
            self._waiting.setdefault(who, deque()).append(job)
            job.future.add_done_callback(lambda _: self._release(who, job))
            if self._running < self._workers:
                self._running += 1
                self._pool.submit(self._drain)
        return asyncio.wrap_future(job.future)

    @asynccontextmanager
    async def turn(self, who: str) -> AsyncIterator[None]:
        """Take up one of the queue's threads, for work that runs elsewhere."""
        loop, started, over = asyncio.get_running_loop(), asyncio.Event(), threading.Event()

        def stand_in() -> None:
            loop.call_soon_threadsafe(started.set)
            over.wait()

        place = self.submit(who, stand_in)
        try:
            await started.wait()
            yield
        finally:
            place.cancel()
            over.set()

    def close(self) -> None:
        self._pool.shutdown()

    def _drain(self) -> None:
        while job := self._next():
            if job.future.set_running_or_notify_cancel():
                started = time.monotonic()
                try:
                    job.future.set_result(job.work())
                except BaseException as error:
                    job.future.set_exception(error)
                self._usual_seconds += (time.monotonic() - started - self._usual_seconds) / 5

    def _next(self) -> _Job | None:
        with self._lock:
            if not self._waiting:
                self._running -= 1
                return None
            who = next(iter(self._waiting))
            theirs = self._waiting.pop(who)
            job = theirs.popleft()
            if theirs:
                self._waiting[who] = theirs
            return job

    def _release(self, who: str, job: _Job) -> None:
        with self._lock:
            self._held -= Counter([who])
            if job in (theirs := self._waiting.get(who, deque())):
                theirs.remove(job)
                if not theirs:
                    del self._waiting[who]

    def _wait(self) -> int:
        """Return about how long it takes for half of the queue to pass."""
        return min(math.ceil(self._usual_seconds * self.depth / self._workers / 2) or 1, _LONGEST_RETRY_SECONDS)


class WorkQueues(NamedTuple):
    searches: WorkQueue
    answers: WorkQueue
    reads: WorkQueue
    downloads: WorkQueue
    uploads: WorkQueue
    hints: WorkQueue
    removals: WorkQueue

    def use_models(self) -> bool:
        """Whether a search or an answer is under way."""
        return bool(self.searches.depth or self.answers.depth)

    @classmethod
    def for_machine(cls, answers: int) -> "WorkQueues":
        return cls(
            # One more than the cores, to keep them busy while a search is in Python or waits for the store.
            searches=WorkQueue("searches", workers=cores() + 1, room=256, share=64),
            answers=WorkQueue("answers", workers=answers, room=answers + 31, share=answers + 7),
            reads=WorkQueue("reads", workers=4, room=256, share=64),
            downloads=WorkQueue("downloads", workers=2, room=64, share=16),
            uploads=WorkQueue("uploads", workers=4, room=32, share=8),
            hints=WorkQueue("suggestions", workers=1, room=64, share=8),
            # Apart from uploads, so that removing one that is under way does not wait behind it.
            removals=WorkQueue("removals", workers=2, room=32, share=8),
        )
