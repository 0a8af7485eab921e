"""The embedded store's `View`. Nothing leaves it whose key is outside its scope."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from citewell.config import Config
from citewell.store.embedded import pending, tables
from citewell.store.embedded.candidates import Candidates
from citewell.store.embedded.compression import unpack_document, unpack_passage, unpack_vectors
from citewell.store.embedded.database import Database
from citewell.store.embedded.derived import Indexes
from citewell.store.embedded.ranges import Ranges
from citewell.store.embedded.scope import EmbeddedScope, ScopeBuilder
from citewell.store.filters import Filters
from citewell.store.messages import no_such_passage, no_such_source
from citewell.store.restrictions import Selection, hides_a_part, narrow
from citewell.store.view import Collection, DocumentText, View, spread_titles
from citewell.store.visible_tables import definitions_in
from citewell.tables import Table
from citewell.types import Passage

_PASSAGES = """
    SELECT id, source, document, number, record, title, section, page, text, terms, start, lead, names, links, key
    FROM passages JOIN revisions ON first = revision
"""
_LISTED = "(SELECT value FROM json_each(?))"
_DOCUMENT_OF = "FROM documents WHERE first <= ? ORDER BY first DESC LIMIT 1"
_DOCUMENT_TEXT = "text, (SELECT text FROM passages WHERE key = first)"
_SOURCE = "(SELECT source FROM revisions r WHERE r.first = revision)"
_PAGES = "SELECT start - lead, text, page FROM passages WHERE key >= ? AND key < ? ORDER BY key"
# Of a name that very many passages have, this many are put in order.
_NAME_BATCH = 256
_LARGEST_INTEGER = 2**62
_NO_KEYS = Ranges()


@dataclass(frozen=True)
class EmbeddedView:
    """See `citewell.store.View`."""

    version: int
    partial: bool
    _database: Database
    _indexes: Indexes | None
    _scopes: ScopeBuilder
    _scope: EmbeddedScope
    _config: Config
    _dimensions: int
    _owner: bool = False
    _written: Ranges | None = None
    """All the keys of a partial version, whoever may see them. None for a whole one."""
    _unnarrowed: EmbeddedScope | None = None
    _more: Callable[[View], list[Table]] | None = None

    def narrowed(
        self,
        *,
        collection: str | None = None,
        path: str | tuple[str, ...] | None = None,
        since: str | None = None,
        until: str | None = None,
        also: frozenset[str] = frozenset(),
    ) -> "EmbeddedView":
        return narrow(self, self._selected, self._config, Filters(path, since, until, collection), also)

    def having(self, terms: Sequence[str]) -> "EmbeddedView":
        keys = np.array(self._candidates.having([terms]) if self.count() else [], np.int64)
        scope = self._scope.part(Ranges(np.column_stack([keys, keys + 1])))
        return replace(self, _scope=scope, _unnarrowed=self._unnarrowed or self._scope)

    def count(self) -> int:
        return self._scope.keys.size

    def frequencies(self, terms: Iterable[str]) -> dict[str, int]:
        return self._candidates.frequencies(terms) if self.count() else dict.fromkeys(terms, 0)

    def by_keywords(self, weights: Mapping[str, float], *, k: int) -> list[tuple[int, float]]:
        return self._candidates.by_keywords(weights, k) if self.count() and k > 0 else []

    def by_vector(self, vector: NDArray[np.int8], *, k: int) -> list[tuple[int, float]]:
        return self._candidates.by_vector(vector, k) if self.count() and k > 0 else []

    def pending(self) -> int:
        return self._pending.size

    def pending_sources(self) -> list[str]:
        return sorted(source for source, _ in pending.by_source(self._database, self._pending))

    def by_names(self, names: Iterable[str], *, k: int) -> dict[str, list[int]]:
        known = "SELECT value FROM json_each(?) WHERE EXISTS (SELECT 1 FROM names WHERE name = value)"
        found = {}
        for (name,) in self._database.rows(known, json.dumps(list(dict.fromkeys(names)))):
            if rows := sorted(islice(self._passages_named(name), max(k, _NAME_BATCH))):
                found[name] = [key for _, key in rows[:k]]
        return found

    def passages(self, keys: Sequence[int]) -> list[Passage]:
        return [_passage(row) for row in self._each(f"{_PASSAGES} WHERE key IN {_LISTED}", keys)]

    def vectors(self, keys: Sequence[int]) -> list[NDArray[np.int8]]:
        sql = f"SELECT rows, key FROM passages LEFT JOIN vectors ON vectors.id = vector WHERE key IN {_LISTED}"
        return [unpack_vectors(rows, self._dimensions) for rows, _ in self._each(sql, keys)]

    def passages_with_terms(self, keys: Sequence[int]) -> list[tuple[Passage, str]]:
        """See `citewell.search.candidates.StoresTerms`."""
        return [_with_terms(row) for row in self._each(f"{_PASSAGES} WHERE key IN {_LISTED}", keys)]

    def by_id(self, id: str) -> list[Passage]:
        return [_passage(row) for row in self._visible(f"{_PASSAGES} WHERE id = ? ORDER BY source", _storable(id))]

    def by_record(self, record: str) -> list[Passage]:
        sql = """SELECT key FROM documents d JOIN passages ON key >= d.first AND key < d.stop
                 JOIN revisions r ON r.first = d.revision WHERE d.record = ? ORDER BY source, key"""
        return self.passages([key for (key,) in self._visible(sql, _storable(record))])

    def in_source(self, source: str, *, first: int = 1, limit: int = 100, page: int | None = None) -> list[Passage]:
        start, stop = self._revision(source) or (0, 0)
        if max(abs(first), abs(page or 0)) > _LARGEST_INTEGER:
            return []
        sql = f"{_PASSAGES} WHERE key >= ?1 AND key < ?2 AND (?3 IS NULL OR page = ?3) ORDER BY key"
        rows = self._visible(sql, start + max(first, 1) - 1, stop, page)
        return [_passage(row) for row in islice(rows, max(0, min(limit, stop - start)))]

    def read(self, source: str) -> str:
        revision = self._revision(source)
        if revision is None:
            raise no_such_source(source)
        sql = f"SELECT {_DOCUMENT_TEXT}, first FROM documents WHERE first >= ? AND first < ? ORDER BY first"
        return "\n\n".join(unpack_document(*texts) for *texts, _ in self._visible(sql, *revision))

    def documents(self, terms: Sequence[Sequence[str]] | None) -> Iterator[DocumentText]:
        if terms is None or not self.count():
            firsts = "SELECT first FROM documents WHERE first >= ? AND first < ?"
            keys = [key for run in self._scope.keys for (key,) in self._database.rows(firsts, *run)]
        else:
            keys = self._candidates.having(terms)
        stop = 0
        for key in keys:
            if key >= stop:
                sql = f"SELECT first, stop, {_SOURCE}, {_DOCUMENT_TEXT} {_DOCUMENT_OF}"
                first, stop, source, *texts = self._database.rows(sql, key)[0]
                pages = self._database.rows(_PAGES, first, stop)
                ends = [(start + len(unpack_passage(text)[0]), page) for start, text, page in pages]
                yield DocumentText(source, unpack_document(*texts), ends)

    def original(self, source: str) -> str | None:
        sql = """SELECT files.digest, warnings, first, stop FROM files CROSS JOIN revisions USING (source)
                 WHERE source = ? AND problem IS NULL AND removed IS NULL AND complete"""
        for digest, warnings, first, stop in self._database.rows(sql, _storable(source)):
            whole = first in self._scope.keys and not (Ranges([(first, stop)]) - self._scope.keys).size
            if whole and (self._owner or not hides_a_part(source, json.loads(warnings or "[]"))):
                return str(digest)
        return None

    def offset(self, passage: Passage) -> int:
        offset, revision, first = self._document("offset, revision, first", passage)
        sql = "SELECT first, size FROM documents WHERE first >= ? AND first < ?"
        keys = (self._unnarrowed or self._scope).keys
        whole = next(keys.within(revision, first), None) == (revision, first)
        before = () if whole else self._database.stream(sql, revision, first)
        return int(offset - sum(size + 2 for key, size in before if key not in keys))

    def date(self, passage: Passage) -> str | None:
        date: str | None = self._document("date", passage)[0]
        return date

    def sources(self, *, limit: int | None = None) -> list[str]:
        if limit is None:
            return list(self._sources())
        return list(self._scope.once(("sources", limit), lambda: list(islice(self._sources(), limit))))

    def stale(self) -> list[str]:
        rows = self._database.rows(
            "SELECT source, first, stop FROM files CROSS JOIN revisions USING (source) "
            "WHERE problem IS NOT NULL AND removed IS NULL ORDER BY source"
        )
        return [source for source, *run in rows if self._scope.keys.touches(*run)]

    def collections(self) -> list[Collection]:
        found = []
        for rule in self._config.collections:
            part = self._scopes.selected(self._scope, Selection.of_collection(rule))
            if part.keys.size:
                sources, titles = self._scopes.count_sources(part), replace(self, _scope=part).titles(limit=5)
                found.append(Collection(rule.name, rule.about, sources, tuple(titles), rule.authoritative))
        return found

    def titles(self, *, limit: int) -> list[str]:
        sql = f"SELECT source, title FROM passages JOIN revisions ON first = revision WHERE key IN {_LISTED}"

        def sampled() -> list[str]:
            keys = self._scope.keys.spread(max(500, limit * 4))
            return spread_titles(self._database.rows(sql, json.dumps(keys)), limit)

        return list(self._scope.once(("titles", limit), sampled))

    def tables(self) -> list[Table]:
        return tables.in_scope(self._database, self._scope, self._written) + self._more_tables

    def with_tables(self, more: Callable[[View], list[Table]]) -> "EmbeddedView":
        return replace(self, _more=more)

    @cached_property
    def _more_tables(self) -> list[Table]:
        return self._more(replace(self, _more=None)) if self._more else []

    def unfinished_tables(self) -> list[str]:
        return tables.unfinished(self._database, self._scope, self._written)

    def definitions(self) -> dict[str, dict[str, Any]]:
        return definitions_in(self, self._config, owner=self._owner)

    @cached_property
    def _candidates(self) -> Candidates:
        assert self._indexes, "only an empty view has none"
        return Candidates(self._database, self._indexes, self._scope)

    @cached_property
    def _pending(self) -> Ranges:
        waiting = self._indexes and self._indexes.pending
        if not (waiting and waiting.size):
            return _NO_KEYS
        return self._scope.once(("pending", waiting), lambda: self._scope.keys & waiting)

    def _passages_named(self, name: str) -> Iterator[tuple[str, int]]:
        """Yield the source and key of the passages in scope that have `name`, skipping long stretches outside."""
        sql = """SELECT source, key FROM names JOIN revisions ON first = revision
                 WHERE name = ? AND key >= ? ORDER BY key LIMIT ?"""
        keys, start = self._scope.keys, 0
        while run := next(keys.within(start, keys.stop), None):
            rows = self._database.rows(sql, name, run[0], _NAME_BATCH)
            yield from (row for row in rows if row[1] in keys)
            start = rows[-1][1] + 1 if len(rows) == _NAME_BATCH else keys.stop

    def _sources(self) -> Iterator[str]:
        rows = self._database.stream("SELECT source, first, stop FROM revisions ORDER BY source")
        return (source for source, *run in rows if self._scope.keys.touches(*run))

    def _selected(self, selection: Selection) -> "EmbeddedView":
        scope = self._scopes.selected(self._scope, selection)
        return replace(self, _scope=scope, _unnarrowed=self._unnarrowed or self._scope)

    def _revision(self, source: str) -> tuple[int, int] | None:
        runs = self._database.rows("SELECT first, stop FROM revisions WHERE source = ?", _storable(source))
        return next((run for run in runs if self._scope.keys.touches(*run)), None)

    def _document(self, columns: str, passage: Passage) -> Any:
        rows = self._database.rows(f"SELECT {columns} {_DOCUMENT_OF}", passage.key)
        if passage.key not in self._scope.keys or not rows:
            raise no_such_passage(self.version)
        return rows[0]

    def _visible(self, sql: str, *values: object) -> Iterator[Any]:
        """Yield the rows whose last column is a key in scope."""
        return (row for row in self._database.stream(sql, *values) if row[-1] in self._scope.keys)

    def _each(self, sql: str, keys: Sequence[int]) -> list[Any]:
        """Return the row of each key, which is its last column."""
        wanted = json.dumps([int(key) for key in keys if key in self._scope.keys])
        rows = {row[-1]: row for row in self._database.rows(sql, wanted)}
        try:
            return [rows[key] for key in keys]
        except KeyError:
            raise no_such_passage(self.version) from None


def passages_with(database: Database, keys: Iterable[int]) -> list[Passage]:
    """Return the passages with these keys, whoever may see them."""
    rows = database.rows(f"{_PASSAGES} WHERE key IN {_LISTED} ORDER BY key", json.dumps(list(keys)))
    return list(map(_passage, rows))


def _passage(row: Any) -> Passage:
    return _with_terms(row)[0]


def _with_terms(row: Any) -> tuple[Passage, str]:
    text, terms = unpack_passage(*row[8:10])
    start, lead, names, links, key = row[10:]
    fields: Any = (*row[:8], text, start, lead, _listed(names), _listed(links), key)
    return Passage(*fields), terms


def _listed(encoded: str | None) -> tuple[str, ...]:
    return tuple(json.loads(encoded)) if encoded else ()


def _storable(text: str) -> str | None:
    """Return `text`, or None, which equals nothing, if SQLite would refuse it for a lone surrogate."""
    return text if text.encode(errors="ignore").decode() == text else None
