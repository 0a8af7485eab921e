"""Reads and embeds on a Dask cluster. Its workers need neither the folder nor the index."""

import threading
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from citewell.errors import CitewellError, UsageError
from citewell.ingest import READER_VERSION
from citewell.store.protocol import EncoderRecord
from citewell.sync import remote
from citewell.sync.jobs import Failed, Outcome, ParseJob
from citewell.sync.workers import Outcomes, Rows, in_order

if TYPE_CHECKING:
    from citewell.models.protocols import Encoder

T = TypeVar("T")
CONNECT_SECONDS = 10
WORKERLESS_SECONDS = 300
"""How long a cluster may have no worker at all."""
_MOST_TASKS = 256
"""Of each kind, at one time."""
_POLL_SECONDS = 1
_TRIES = 3
_QUIET = {"distributed.admin.large-graph-warning-threshold": "1TB"}
# By default a client keeps its last 1,000 messages of under 1 MB, and these hold documents.
_NO_MESSAGE_LOG = {"distributed.admin.low-level-log-length": 0}


class Cluster:
    """An `Executor` that connects to a scheduler when there is first something to do."""

    def __init__(self, address: str) -> None:
        if not isinstance(address, str) or not address.strip():
            raise UsageError("a scheduler is named by its address, as in tcp://HOST:8786.")
        self._address = address
        self._local = _ThreadSession()

    @property
    def batches_ahead(self) -> int:
        return min(2 * self._local.session.threads, _MOST_TASKS) if self._local.session else 0

    def run(self, jobs: Iterable[ParseJob]) -> Outcomes:
        return in_order(jobs, lambda job: self._connected().read(job))

    def prepare(self, encoder: "Encoder") -> None:
        """Each worker loads its own."""

    def embed(self, encoder: "Encoder", texts: Sequence[str]) -> Future[Rows]:
        return self._connected().embed(EncoderRecord.of(encoder), texts)

    def close(self) -> None:
        session, self._local.session = self._local.session, None
        if session:
            session.close()

    def _connected(self) -> "_Session":
        self._local.session = self._local.session or _Session(self._address)
        return self._local.session


class _ThreadSession(threading.local):
    """One thread may embed while another syncs, and each closes its connection when it is done."""

    session: "_Session | None" = None


class _Session:
    """One sync's connection. A thread here waits for each task in flight."""

    def __init__(self, address: str) -> None:
        try:
            import dask.config
            from distributed import Client
        except ImportError:
            raise UsageError("a scheduler needs Dask. Install citewell with its `cluster` extra.") from None
        try:
            with dask.config.set(_NO_MESSAGE_LOG):
                self._client: Any = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (ValueError, TypeError) as error:
            raise UsageError(f"cannot use the scheduler {address!r}: {error}. Give it as tcp://HOST:PORT.") from None
        except OSError:
            raise CitewellError(f"no Dask scheduler answers at {address}. Check that it runs.") from None
        # A file travels inside its task, however large: data scattered to a worker would be lost with that worker.
        self._settings = dask.config.set(_QUIET)
        self._address, self._closed = address, threading.Event()
        self._in_flight: set[Any] = set()
        self._reading, self._embedding = (ThreadPoolExecutor(_MOST_TASKS, "citewell-cluster") for _ in range(2))
        self.threads = sum(self._client.nthreads().values())
        self._counted = self._last_worker = time.monotonic()

    def read(self, job: ParseJob) -> Future[Outcome]:
        return self._reading.submit(self._read, job)

    def embed(self, encoder: EncoderRecord, texts: Sequence[str]) -> Future[Rows]:
        # Ahead of reading, whose results would otherwise pile up here.
        return self._embedding.submit(self._call, partial(remote.embed, encoder, texts), priority=1)

    def close(self) -> None:
        self._closed.set()
        for future in self._in_flight.copy():
            future.release()
        for pool in (self._reading, self._embedding):
            pool.shutdown(cancel_futures=True)
        self._client.close()
        self._settings.__exit__(None, None, None)

    def _read(self, job: ParseJob) -> Outcome:
        try:
            content = job.path.read_bytes()
        except OSError as error:
            return Failed(f"it cannot be opened: {error.strerror}")
        request = remote.ParseRequest(job.source, job.target, content, job.encoder, READER_VERSION)
        return remote.received(job, self._call(partial(remote.read, request), priority=0))

    def _call(self, task: Callable[[], T], *, priority: int) -> T:
        from distributed import KilledWorker

        try:
            for _ in range(_TRIES):  # Dask itself gives up on a task that was on several workers when they died.
                try:
                    result: T = self._wait(self._client.submit(remote.RemoteTask(task), priority=priority, pure=False))
                    return result
                except KilledWorker:
                    pass
            reason = "its workers keep dying"
        except CitewellError:
            raise
        except (Exception, CancelledError) as error:
            reason = " ".join(f"{type(error).__name__}: {error}".split())[:200]
        raise CitewellError(f"the cluster at {self._address} failed ({reason}). Index again to go on from here.")

    def _wait(self, future: Any) -> Any:
        """Dask gives a dead worker's tasks to the others, and would wait for ever if there were none."""
        done = threading.Event()
        future.add_done_callback(lambda _: done.set())
        self._in_flight.add(future)
        try:
            while not self._closed.is_set():
                if done.wait(_POLL_SECONDS):
                    return future.result()  # With no time-out, which would cancel the fetch that threads share.
                self._require_workers()
            raise CancelledError
        finally:
            self._in_flight.discard(future)

    def _require_workers(self) -> None:
        now = time.monotonic()
        if now - self._counted > _POLL_SECONDS:
            self._counted = now
            self.threads = sum(self._client.nthreads().values())
        if self.threads:
            self._last_worker = now
        elif now - self._last_worker > WORKERLESS_SECONDS:
            raise CitewellError(f"the scheduler at {self._address} has no worker. Start one, and index again.")
