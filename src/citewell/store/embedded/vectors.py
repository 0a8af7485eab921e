"""Nearest-neighbour search: an exact scan or, among very many, binary quantization with rescoring.

Nothing is learned from the stored vectors, as centroids or a graph would be, so hidden ones cannot affect a result.
"""

from collections.abc import Iterator

import numkong
import numpy as np
from numpy.typing import NDArray

from citewell.store.embedded import bitslices
from citewell.store.embedded.bitslices import Bitmap
from citewell.store.embedded.columns import Columns
from citewell.store.embedded.ranges import members

EXACT = 100_000
"""A view of up to this many passages is scanned whole."""
_SHORTLISTS = (1 / 256, 1 / 64, 1 / 16, 1 / 4)
_LEAST_ROWS_A_HIT = 60
# A quarter of a query's dimensions hold about 70% of its squared length.
_DIMENSIONS_READ, _COUNTS_DOUBLE = 1 / 4, 1.5
# If more of the nearest than this come from a shortlist's worse half, more of them probably lie beyond its end.
_STRAGGLERS = 0.04
_ROWS_AT_ONCE = 2048


def nearest(
    columns: Columns, vector: NDArray[np.int8], visible: NDArray[np.int64], *, k: int, ties: int
) -> list[tuple[int, float]]:
    """Return keys and cosines of the `k` nearest rows in the runs of positions `visible`, and up to `ties` as near."""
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
    """Return positions that seem to hold the `k` nearest, and their distances; None if signs are too poor a guide."""
    sizes = [size for share in _SHORTLISTS if (size := int(count * share)) >= k * _LEAST_ROWS_A_HIT]
    if not (sizes and columns.has_signs):
        return None
    agreement = bitslices.total(_agreements(columns, query[0]))
    among = bitslices.from_runs(visible, agreement[0].size * 64)
    for size in sizes:
        positions = bitslices.rows_in(bitslices.largest(agreement, among, size))
        better_half = bitslices.has(bitslices.largest(agreement, among, size // 2), positions)
        distances = _distances(columns.rows, query, positions)
        if not better_half.all() and np.count_nonzero(~better_half[_least(distances, k)]) <= k * _STRAGGLERS:
            return positions, distances
    return None


def _agreements(columns: Columns, query: NDArray[np.int8]) -> Iterator[tuple[int, Bitmap]]:
    """Yield, for each of the query's largest dimensions, the log of its weight and the rows that have its sign."""
    magnitudes = np.abs(query.astype(np.int16))
    largest = np.argsort(-magnitudes, kind="stable")[: max(int(len(query) * _DIMENSIONS_READ), 1)]
    double = magnitudes[largest[-1]] * _COUNTS_DOUBLE
    for dimension in sorted(largest.tolist()):
        yield int(magnitudes[dimension] >= double), columns.with_sign(dimension, positive=query[dimension] > 0)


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
