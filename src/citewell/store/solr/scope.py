"""The passages of one view, as filters. Every query of a view goes through here, and so carries all of them."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from citewell.errors import StoreError
from citewell.store.solr import gc
from citewell.store.solr.client import Doc, Docs
from citewell.store.solr.manifest import ManifestStore
from citewell.tables import Table


@dataclass
class ScopeCache:
    """What has been computed about a scope. Views with the same filters share it."""

    totals: tuple[int, int] | None = None
    frequencies: dict[str, int] = field(default_factory=dict)
    sources: list[str] | None = None
    """The first of them."""
    sample: list[tuple[str, str]] | None = None
    source_count: int | None = None
    tables: list[Table] | None = None
    unmarked: list[tuple[int, str]] | None = None
    """See `dates`."""


class ErasureGuard:
    """Notices that a version is being garbage-collected, so that its readers get an error, not partial results."""

    def __init__(self, manifests: ManifestStore, generation: int, stamp: int, *, checked_at: float) -> None:
        self._manifests, self._generation, self._stamp, self._checked_at = manifests, generation, stamp, checked_at

    def check(self) -> None:
        if (now := time.monotonic()) - self._checked_at > gc.GRACE_SECONDS:
            if not self._manifests.read().still_has(self._generation, self._stamp):
                raise StoreError("the version that was being read has been erased meanwhile. Try again.")
            self._checked_at = now


@dataclass(frozen=True)
class SolrScope:
    docs: Docs
    filters: tuple[str, ...]
    """The first chooses the version."""
    guard: ErasureGuard
    caches: Callable[[tuple[str, ...]], ScopeCache]

    @property
    def cache(self) -> ScopeCache:
        return self.caches(self.filters)

    def narrowed(self, *chosen: str) -> "SolrScope":
        return replace(self, filters=(*self.filters, *chosen))

    def whole_version(self) -> "SolrScope":
        """Return the scope of its version before any caller, collection or path narrowed it."""
        return replace(self, filters=self.filters[:1])

    def totals(self) -> tuple[int, int]:
        """Return the number of passages, and how many terms they have in all."""
        cache = self.cache
        if cache.totals is None:
            facets = self.facets(length="sum(length)")
            cache.totals = facets["count"], int(facets.get("length", 0))
        return cache.totals

    def select(self, *chosen: str, **params: object) -> Any:
        return self._checked(self.docs.select(self._all("passage", chosen), **params))

    def found(self, *chosen: str, fields: str, rows: int, **params: object) -> list[Doc]:
        docs: list[Doc] = self.select(*chosen, fl=fields, rows=rows, **params)["response"]["docs"]
        return docs

    def facets(self, *chosen: str, kind: str = "passage", **wanted: object) -> Any:
        return self._checked(self.docs.facets(self._all(kind, chosen), **wanted))

    def values(self, *chosen: str, field: str, limit: int = -1) -> dict[Any, int]:
        values: dict[Any, int] = self._checked(self.docs.values(self._all("passage", chosen), field, limit))
        return values

    def stream(self, *chosen: str, kind: str = "passage", fields: str, sort: str) -> Iterator[Doc]:
        for doc in self.docs.stream(self._all(kind, chosen), fields, sort=sort):
            yield self._checked(doc)
        self.guard.check()

    def _all(self, kind: str, chosen: tuple[str, ...]) -> list[str]:
        return [f"kind:{kind}", *self.filters, *chosen]

    def _checked(self, reply: Any) -> Any:
        self.guard.check()
        return reply
