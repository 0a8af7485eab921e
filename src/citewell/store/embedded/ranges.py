"""Sets of passage keys. A source's keys are consecutive, so a set takes room by its runs and not by its size."""

from array import array
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

_RUN = np.dtype((np.int64, 2))


class Ranges:
    """An unchanging set of integers, made from (first, stop) pairs."""

    def __init__(self, runs: Iterable[tuple[int, int]] | NDArray[np.int64] = ()) -> None:
        pairs: NDArray[Any] = runs if isinstance(runs, np.ndarray) else np.fromiter(runs, _RUN)
        firsts, stops = np.sort(pairs[pairs[:, 0] < pairs[:, 1]], axis=0).T
        gaps = np.flatnonzero(firsts[1:] > stops[:-1])
        edges = np.concatenate([firsts[:1], np.column_stack([stops[gaps], firsts[gaps + 1]]).ravel(), stops[-1:]])
        # `bisect` is several times as fast on an array of Python's own as on one of numpy's.
        self.edges = array("q", edges.tobytes())
        self.runs = np.frombuffer(self.edges, np.int64).reshape(-1, 2)
        self.size = int(np.diff(self.runs).sum())
        self.stop = self.edges[-1] if self.edges else 0

    def __iter__(self) -> Iterator[tuple[int, int]]:
        return zip(self.edges[::2], self.edges[1::2], strict=True)

    def __contains__(self, key: int) -> bool:
        return bisect_right(self.edges, key) % 2 == 1

    def __or__(self, other: "Ranges") -> "Ranges":
        return Ranges(np.concatenate([self.runs, other.runs]))

    def __and__(self, other: "Ranges") -> "Ranges":
        return self._part(other, inside=True)

    def __sub__(self, other: "Ranges") -> "Ranges":
        return self._part(other, inside=False)

    def holds(self, keys: NDArray[np.int64]) -> NDArray[np.bool_]:
        inside: NDArray[np.bool_] = np.searchsorted(self.runs.ravel(), keys, "right") % 2 == 1
        return inside

    def within(self, first: int, stop: int) -> Iterator[tuple[int, int]]:
        """Yield the runs between `first` and `stop`."""
        at = bisect_right(self.edges, first) // 2 * 2
        while first < stop and at < len(self.edges) and self.edges[at] < stop:
            yield max(first, self.edges[at]), min(stop, self.edges[at + 1])
            at += 2

    def touches(self, first: int, stop: int) -> bool:
        return next(self.within(first, stop), None) is not None

    def covers(self, first: int, stop: int) -> bool:
        return next(self.within(first, stop), None) == (first, stop)

    def spread(self, count: int) -> list[int]:
        """Return up to `count` keys, evenly spaced."""
        ranks = np.arange(0, self.size, max(1, -(-self.size // max(count, 1))))
        passed = np.cumsum(np.diff(self.runs))
        run = np.searchsorted(passed, ranks, "right")
        keys: list[int] = (self.runs[run, 1] - (passed[run] - ranks)).tolist()
        return keys

    def _part(self, other: "Ranges", *, inside: bool) -> "Ranges":
        cuts = np.sort(np.concatenate([self.runs, other.runs]), axis=None)
        pieces = np.column_stack([cuts[:-1], cuts[1:]])
        return Ranges(pieces[self.holds(cuts[:-1]) & (other.holds(cuts[:-1]) == inside)])


def members(runs: NDArray[np.int64]) -> NDArray[np.int64]:
    """Return every integer in the (first, stop) pairs."""
    sizes = runs[:, 1] - runs[:, 0]
    every: NDArray[np.int64] = np.repeat(runs[:, 1] - np.cumsum(sizes), sizes) + np.arange(sizes.sum())
    return every
