"""Finds the nearest vectors: by comparing them all, or, among very many, those whose signs agree best."""

from bisect import bisect_left

import numkong
import numpy as np
from numpy.typing import NDArray

from citewell.store.embedded.columns import BLOCK, Columns, signs_of
from citewell.store.embedded.ranges import members

EXACT = 100_000
"""A view of up to this many passages is scanned whole."""
_SHORTLISTS = (1 / 64, 1 / 16, 1 / 4)
_LEAST_RIVALS = 100
# The sign of a dimension in which the query is near zero says nothing, and only adds noise.
_TELLING_DIMENSIONS = 0.6
# If more of the nearest than this come from a shortlist's worse half, more of them probably lie beyond its end.
_STRAGGLERS = 0.04
_HIDDEN = 255
_ROWS_AT_ONCE = 2048


def nearest(
    columns: Columns, vector: NDArray[np.int8], visible: NDArray[np.int64], *, k: int, ties: int
) -> list[tuple[int, float]]:
    """Return keys and cosines of the `k` nearest rows in the runs of places `visible`, and up to `ties` as near."""
    query = np.ascontiguousarray(vector, np.int8).reshape(1, -1)
    count = int(np.diff(visible).sum())
    shortlisted = _shortlisted(columns, query, visible, count, k) if count > EXACT else None
    positions, distances = shortlisted or (every := members(visible), _distances(columns.rows, query, every))
    near = _least(distances, k)
    near = near[np.argsort(distances[near], kind="stable")[: k + ties]]
    return list(zip(columns.keys[positions[near]].tolist(), (1 - distances[near]).tolist(), strict=True))


def _shortlisted(
    columns: Columns, query: NDArray[np.int8], visible: NDArray[np.int64], count: int, k: int
) -> tuple[NDArray[np.int64], NDArray[np.float32]] | None:
    """Return places that seem to hold the `k` nearest, and their distances; None if signs are too poor a guide.

    Only visible rows have a say in it, so what a caller finds does not depend on what is hidden or removed.
    """
    sizes = [size for share in _SHORTLISTS if (size := int(count * share)) >= k * _LEAST_RIVALS]
    if not sizes:
        return None
    differences = _differences(columns, query, visible)
    for size in sizes:
        bar = bisect_left(range(_HIDDEN), size, key=lambda most: int(np.count_nonzero(differences <= most)))
        positions = np.flatnonzero(differences <= bar)
        distances, listed = _distances(columns.rows, query, positions), differences[positions]
        if np.count_nonzero(listed[_least(distances, k)] >= np.median(listed)) <= k * _STRAGGLERS:
            return positions, distances
    return None


def _differences(columns: Columns, query: NDArray[np.int8], visible: NDArray[np.int64]) -> NDArray[np.uint8]:
    """Return in how many of the query's telling dimensions each row has the other sign."""
    # Few enough are chosen for a count to fit in a byte.
    ranks = np.argsort(np.argsort(-np.abs(query.astype(np.int16)), kind="stable"))
    signs, telling = signs_of(query > 0), signs_of(ranks < min(query.size * _TELLING_DIMENSIONS, _HIDDEN - 1))
    lengths = np.diff(visible.ravel(), prepend=0, append=len(columns.rows))
    hidden = np.repeat(np.arange(len(lengths)) % 2 == 0, lengths)
    differences = np.empty(len(hidden), np.uint8)
    for start, block in zip(range(0, len(hidden), BLOCK), columns.signs, strict=False):
        if not hidden[start : start + BLOCK].all():
            other = block ^ signs
            other &= telling
            np.add.reduce(np.bitwise_count(other), axis=0, dtype=np.uint8, out=differences[start : start + BLOCK])
    differences[hidden] = _HIDDEN
    return differences


def _least(values: NDArray[np.float32], count: int) -> NDArray[np.int64]:
    """Return where the `count` least values are, and any that equal the last of them."""
    last = min(count, len(values)) - 1
    return np.flatnonzero(values <= np.partition(values, last)[last])


def _distances(rows: NDArray[np.int8], query: NDArray[np.int8], positions: NDArray[np.int64]) -> NDArray[np.float32]:
    distances = np.empty(len(positions), np.float32)
    for start in range(0, len(positions), _ROWS_AT_ONCE):
        some = positions[start : start + _ROWS_AT_ONCE]
        adjacent = some[-1] - some[0] == len(some) - 1
        chosen = rows[some[0] : some[-1] + 1] if adjacent else rows.take(some, axis=0)
        numkong.angular(chosen, query, out=distances[start : start + _ROWS_AT_ONCE])
    return distances
