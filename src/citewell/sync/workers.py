"""A process pool for parsing, so that a parser that hangs or crashes costs one file."""

import faulthandler
import gc
import os
import pickle
import pkgutil
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from citewell.errors import CitewellError
from citewell.ingest import limits
from citewell.settings import cores, setting
from citewell.sync.jobs import Failed, Outcome, ParseJob

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from citewell.models.protocols import Encoder

Rows = list["NDArray[np.int8]"]
Outcomes = Generator[tuple[ParseJob, Outcome] | None, None, None]
"""None is a heartbeat, yielded while an outcome is slow."""
_HEARTBEAT_SECONDS = 0.5
_TASK = "citewell.sync.jobs:run"
_MOST_WORKERS = 8
# How far reading may run ahead of embedding.
_AHEAD_FILES, _AHEAD_BYTES = 256, 64_000_000
_READY = b"ready\n"
_START = "import sys; sys.path.append(sys.argv[1]); from citewell.sync.workers import serve; serve(*sys.argv[2:])"


class Executor(Protocol):
    """Where files are read and passages are embedded."""

    @property
    def batches_ahead(self) -> int:
        """How many more batches to hand to `embed` before waiting for the oldest."""

    def run(self, jobs: Iterable[ParseJob]) -> Outcomes:
        """Yield each job with its outcome, in order. A bad file is an outcome, never an error."""

    def prepare(self, encoder: "Encoder") -> None:
        """Get ready to embed, while the first file is being read."""

    def embed(self, encoder: "Encoder", texts: Sequence[str]) -> Future[Rows]:
        """Start `encoder.embed_passages`."""

    def close(self) -> None:
        """Release what a sync has used. Another sync may follow."""


class Workers:
    """An `Executor` on this machine. It starts a process only when there is a file for it."""

    batches_ahead = 0

    def __init__(self, *, task: str = _TASK, seconds: float | None = None) -> None:
        self._task = task
        self._seconds = seconds

    def run(self, jobs: Iterable[ParseJob]) -> Outcomes:
        count = min(cores(), _MOST_WORKERS)
        workers = [Worker(self._task, self._seconds) for _ in range(count)]
        idle = list(workers)

        def read(job: ParseJob) -> Outcome:
            worker = idle.pop()
            try:
                return worker.read(job)
            finally:
                idle.append(worker)

        pool = ThreadPoolExecutor(count, thread_name_prefix="citewell-read")
        try:
            yield from in_order(jobs, lambda job: pool.submit(read, job))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            for worker in workers:
                worker.kill()
            pool.shutdown()
            for worker in workers:
                worker.reap()

    def prepare(self, encoder: "Encoder") -> None:
        """Loading a built-in encoder takes about as long as starting a worker."""
        if load := getattr(encoder, "load", None):
            load()

    def embed(self, encoder: "Encoder", texts: Sequence[str]) -> Future[Rows]:
        """Embed synchronously: the encoder already uses every core."""
        done: Future[Rows] = Future()
        done.set_result(encoder.embed_passages(texts))
        return done

    def close(self) -> None:
        """Its processes end with each `run`."""


def in_order(jobs: Iterable[ParseJob], start: Callable[[ParseJob], Future[Outcome]]) -> Outcomes:
    """Start jobs with bounded read-ahead, and yield each with its outcome."""
    ahead: deque[tuple[ParseJob, Future[Outcome]]] = deque()
    weight = 0
    for job in jobs:
        ahead.append((job, start(job)))
        weight += job.size
        while ahead and (len(ahead) >= _AHEAD_FILES or weight > _AHEAD_BYTES or ahead[0][1].done()):
            weight -= ahead[0][0].size
            yield from _first(ahead)
    while ahead:
        yield from _first(ahead)


def _first(ahead: deque[tuple[ParseJob, Future[Outcome]]]) -> Outcomes:
    job, future = ahead.popleft()
    while not wait([future], _HEARTBEAT_SECONDS).done:
        yield None
    yield job, future.result()


class Worker:
    """A parser subprocess, which is restarted if it dies."""

    def __init__(self, task: str = _TASK, seconds: float | None = None) -> None:
        self._task, self._seconds = task, seconds or limits.SECONDS
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        self._killed = False

    def read(self, job: ParseJob) -> Outcome:
        for _ in range(2):  # The first death may be no fault of this file's.
            process = self._process or self._start()
            assert process.stdin and process.stdout
            started = time.monotonic()
            with suppress(EOFError, OSError, pickle.UnpicklingError):
                pickle.dump(job, process.stdin)
                process.stdin.flush()
                outcome: Outcome = pickle.load(process.stdout)
                return outcome
            self.reap()
            if time.monotonic() - started >= self._seconds:
                return Failed(f"reading it took longer than the limit of {self._seconds:g} seconds; split it")
        return Failed("its parser crashed; save it again, or in another format")

    def kill(self) -> None:
        with self._lock:
            self._killed = True
            if self._process:
                self._process.kill()

    def reap(self) -> None:
        with self._lock:
            process, self._process = self._process, None
        if process:
            process.kill()
            with suppress(OSError), process:
                pass

    def _start(self) -> subprocess.Popen[bytes]:
        # -P and absolute entries alone keep the current directory, which may be the untrusted folder, off the path.
        paths = [path for path in os.environ.get("PYTHONPATH", "").split(os.pathsep) if Path(path).is_absolute()]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(paths), "OPENBLAS_NUM_THREADS": "1"}
        command = [sys.executable, "-P", "-c", _START, str(Path(__file__).parents[2]), self._task, str(self._seconds)]
        errors = None if setting("debug") else subprocess.DEVNULL
        try:
            with self._lock:
                if self._killed:
                    raise OSError("the sync has ended")
                process = self._process = subprocess.Popen(
                    command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors, env=environment
                )
            assert process.stdout
            while (line := process.stdout.readline()) != _READY:  # A sitecustomize may print something first.
                if not line:
                    raise OSError("it ended at once")
        except OSError as error:
            raise CitewellError(
                f"cannot start a process to read files ({error}). Set CITEWELL_DEBUG=1 to see its output."
            ) from error
        return process


def serve(task: str, seconds: str) -> None:
    """The worker's main loop: run each job from standard input, until that is closed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the indexer, which must not take it for a bad file.
    threading.Thread(target=_exit_with_parent, args=[os.getppid()], daemon=True).start()
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Parsers print.
    gc.set_threshold(100_000)  # A long PDF makes millions of objects, and hardly a cycle.
    run = pkgutil.resolve_name(task)
    replies.write(b"\n" + _READY)
    with suppress(EOFError, BrokenPipeError):
        while True:
            replies.flush()
            job = pickle.load(sys.stdin.buffer)
            # This timer needs neither the interpreter, which a stuck parser may hold, nor an indexer that is alive.
            faulthandler.dump_traceback_later(float(seconds), exit=True)
            outcome = run(job)
            faulthandler.cancel_dump_traceback_later()
            pickle.dump(outcome, replies, pickle.HIGHEST_PROTOCOL)
            del outcome


def _exit_with_parent(parent: int) -> None:
    """Do not go on with a long file for an indexer that was killed."""
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)
