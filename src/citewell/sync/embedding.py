"""Deferred embedding of the backlog that a sync left. It needs no lock, so other syncs go on meanwhile."""

import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from typing import TYPE_CHECKING

from citewell.errors import CitewellError, ModelError
from citewell.progress import OnProgress, Progress
from citewell.store.protocol import Backlog
from citewell.sync.workers import Executor, Rows

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from citewell.models.protocols import Encoder

EMBEDDING = "Embedding"
_SMALLEST_BATCH, _LARGEST_BATCH = 16, 192
_BATCH_SECONDS = 0.4
"""A search that needs the encoder waits for the batch that is under way, and so does a request to stop."""
_FIRST_CHECKPOINT_SECONDS, _CHECKPOINT_SECONDS = 2.0, 30.0


class Checkpoints:
    """Checkpoints with backoff: often at first, so that there is soon something to search, but each costs a commit."""

    def __init__(self, checkpoint: Callable[[], None], *, at_once: bool) -> None:
        self._checkpoint = checkpoint
        self._started = time.monotonic()
        self._due = self._started + (0 if at_once else _FIRST_CHECKPOINT_SECONDS)

    def if_due(self) -> bool:
        if due := time.monotonic() >= self._due:
            self._checkpoint()
            now = time.monotonic()
            self._due = now + min(max(_FIRST_CHECKPOINT_SECONDS, (now - self._started) / 2), _CHECKPOINT_SECONDS)
        return due


def embed(
    backlog: Backlog, encoder: "Encoder", executor: Executor, on_progress: OnProgress, stop: Callable[[], bool]
) -> int:
    """Embed until nothing is left or it is told to `stop`, and return how many texts. A kill loses only a batch."""
    in_flight: deque[tuple[list[bytes], Future[Rows]]] = deque()
    checkpoints, size, done = Checkpoints(backlog.checkpoint, at_once=False), _SMALLEST_BATCH, 0
    reported = False
    try:
        while not stop():
            started = time.monotonic()
            if texts := backlog.take(_LARGEST_BATCH if executor.batches_ahead else size):
                reported = True
                on_progress(Progress(EMBEDDING, done, done + max(backlog.remaining(), 1), "passages"))
                in_flight.append((list(texts), executor.embed(encoder, list(texts.values()))))
            elif not in_flight:
                break
            if not texts or len(in_flight) > executor.batches_ahead:
                digests, rows = in_flight.popleft()
                backlog.put(by_digest(digests, rows.result(), encoder))
                done += len(digests)
                fitting = int(size * _BATCH_SECONDS / max(time.monotonic() - started, 1e-3))
                size = min(max(fitting, _SMALLEST_BATCH), _LARGEST_BATCH)
                checkpoints.if_due()
    except BaseException:
        with suppress(CitewellError):
            backlog.checkpoint()
        raise
    backlog.checkpoint()
    if reported:
        on_progress(Progress(EMBEDDING, done, done, "passages"))
    return done


def by_digest(digests: Sequence[bytes], rows: Rows, encoder: "Encoder") -> Mapping[bytes, "NDArray[np.int8]"]:
    if len(rows) != len(digests) or any(each.shape[1:] != (encoder.dimensions,) for each in rows):
        raise ModelError(f"{encoder.name} gave vectors of the wrong number or size. Check the model.")
    return dict(zip(digests, rows, strict=True))


def after(seconds: float | None, stop: Callable[[], bool] = lambda: False) -> Callable[[], bool]:
    """Return a predicate for whether `seconds` have passed from now, or `stop` says so."""
    deadline = time.monotonic() + (float("inf") if seconds is None else seconds)
    return lambda: time.monotonic() >= deadline or stop()
