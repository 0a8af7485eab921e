"""BM25 and vector search in a scope. Neither hidden nor removed passages have any effect on the result."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from citewell.errors import StoreError
from citewell.store.embedded import vectors
from citewell.store.embedded.compression import unpack_passage
from citewell.store.embedded.database import Database
from citewell.store.embedded.derived import Indexes
from citewell.store.embedded.keywords import Filter
from citewell.store.embedded.scope import EmbeddedScope
from citewell.store.view import K1, B

# Up to this many passages with one score are put in the order of their sources; of more, the index picks.
_TIES = 2000
_ROUNDING = 1e-6
_BROAD = 1 / 8
_CACHED_TERMS = 50_000


class Candidates:
    """Keyword and vector search over a scope that is not empty."""

    def __init__(self, database: Database, indexes: Indexes, scope: EmbeddedScope) -> None:
        self._database = database
        self._keywords, self._columns, self._vectorless = indexes.keywords, indexes.columns, indexes.vectorless
        self._scope = scope

    def frequencies(self, terms: Iterable[str]) -> dict[str, int]:
        with self._reading():
            only = self._filter()
            if only is None:
                return self._keywords.frequencies(terms, None)
            known = self._scope.frequencies
            counts = {term: known.get(term, -1) for term in terms}
            new = self._keywords.frequencies([term for term, count in counts.items() if count < 0], only)
        if len(known) > _CACHED_TERMS:
            known.clear()
        known.update(new)
        return counts | new

    def by_keywords(self, weights: Mapping[str, float], k: int) -> list[tuple[int, float]]:
        weights = {term: weight for term, weight in weights.items() if weight > 0}
        k = min(k, self._scope.keys.size)
        wanted = k + 8 + k // 4
        found = self._best(weights, wanted)
        if len(found) == wanted and found[-1][1] >= found[k - 1][1] * (1 - _ROUNDING):
            found = self._best(weights, wanted + _TIES)
            bar = found[k - 1][1]
            tied = {key: bar for key, score in found if abs(score - bar) <= bar * _ROUNDING}
            found = [hit for hit in found[:k] if hit[0] not in tied] + self._in_order(tied)[:wanted]
        return self._rescored([key for key, _ in found if key in self._scope.keys], weights)[:k]

    def having(self, terms: Sequence[Sequence[str]]) -> list[int]:
        """Return, in order, every key whose passage has all the terms of any one list."""
        with self._reading():
            return sorted(key for key in self._keywords.having(terms, self._filter()) if key in self._scope.keys)

    def by_vector(self, vector: NDArray[np.int8], k: int) -> list[tuple[int, float]]:
        positions = self._embedded_positions()
        nearest = vectors.nearest(self._columns, vector, positions, k=k, ties=_TIES) if len(positions) else []
        cosines = {key: cosine for key, cosine in nearest if key in self._scope.keys}
        if len(set(cosines.values())) == len(cosines):
            return list(cosines.items())
        return self._in_order(cosines)[:k]

    def _in_order(self, scores: Mapping[int, float]) -> list[tuple[int, float]]:
        return _ranked((scores[key], source, key) for key, source in self._rows("key, source", scores))

    def _best(self, weights: Mapping[str, float], limit: int) -> list[tuple[int, float]]:
        """Return the best `limit` in scope, by tantivy's score."""
        with self._reading():
            only = self._filter()
            if only is None:
                return self._keywords.best(weights, None, limit=limit)
            share = self._scope.keys.size / self._keywords.count
            if share >= _BROAD:
                # A filter stops tantivy from skipping blocks, so first see whether the best of all are enough.
                wanted = int(limit * 2 / share)
                found = self._keywords.best(weights, None, limit=wanted)
                visible = [hit for hit in found if hit[0] in self._scope.keys]
                if len(visible) >= limit or len(found) < wanted:
                    return visible[:limit]
            return self._keywords.best(weights, only, limit=limit)

    def _rescored(self, keys: list[int], weights: Mapping[str, float]) -> list[tuple[int, float]]:
        """Score again, because tantivy's mean passage length counts passages that are forbidden or removed."""
        mean = max(self._scope.once("length", lambda: self._columns.length(self._positions)), 1) / self._scope.keys.size
        sought = [(f" {term} ", weight * (K1 + 1)) for term, weight in sorted(weights.items())]
        scored = []
        for key, source, *stored in self._rows("key, source, text, terms", keys):
            _, terms = unpack_passage(*stored)
            damping = K1 * (1 - B + B * (terms.count(" ") + 1) / mean)
            spaced = f" {terms.replace(' ', '  ')} "
            score = sum(
                [weight * count / (count + damping) for term, weight in sought if (count := spaced.count(term))]
            )
            scored.append((score, source, key))
        return _ranked(scored)

    def _filter(self) -> Filter | None:
        keys, stored, stop = self._scope.keys, self._keywords.count, self._columns.stop
        if keys.size == stored:
            return None
        return self._scope.once(("filter", stored, stop), lambda: Filter(keys, stored=stored, stop=stop))

    @cached_property
    def _positions(self) -> NDArray[np.int64]:
        return self._columns.positions(self._scope.keys)

    def _embedded_positions(self) -> NDArray[np.int64]:
        if not self._vectorless.size:
            return self._positions
        keys = self._scope.once(("embedded", self._vectorless), lambda: self._scope.keys - self._vectorless)
        return self._columns.positions(keys)

    def _rows(self, columns: str, keys: Iterable[int]) -> list[Any]:
        sql = "FROM passages JOIN revisions ON first = revision WHERE key IN (SELECT value FROM json_each(?))"
        return self._database.rows(f"SELECT {columns} {sql}", json.dumps(list(keys)))

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StoreError("the keyword index cannot be read. Run `citewell doctor` to repair it.") from error


def _ranked(scored: Iterable[tuple[float, str, int]]) -> list[tuple[int, float]]:
    return [(key, score) for score, _, key in sorted(scored, key=lambda row: (-row[0], row[1], row[2]))]
