"""The Solr store's `View`."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any

from citewell.config import Config
from citewell.store.filters import Filters
from citewell.store.messages import no_such_passage, no_such_source
from citewell.store.restrictions import Selection, hides_a_part, narrow
from citewell.store.solr import candidates, dates, documents, entries, filters, tables
from citewell.store.solr.candidates import IN_ORDER, PASSAGE_FIELDS
from citewell.store.solr.client import PAGE, Doc, chunks
from citewell.store.solr.entries import Rows
from citewell.store.solr.filters import among
from citewell.store.solr.scope import SolrScope
from citewell.store.view import Collection, DocumentText, View, spread_titles
from citewell.store.visible_tables import definitions_in
from citewell.tables import Table
from citewell.types import Passage

_REMEMBERED_PASSAGES, _REMEMBERED_SOURCES = 5000, 2000
_SAMPLE = 500
_LARGEST_INTEGER = 2**62


@dataclass(frozen=True, eq=False)
class SolrView:
    """See `citewell.store.View`. A search brings its passages with it, so asking for them next costs no request."""

    version: int
    partial: bool
    _scope: SolrScope
    _files: str
    """A filter for the confirmed records of the file log."""
    _table_files: tables.TableFiles
    _config: Config
    _dimensions: int
    _owner: bool
    _unnarrowed: SolrScope | None = None
    _more: Callable[[View], list[Table]] | None = None
    _fetched: dict[int, Doc] = field(default_factory=dict, init=False)

    def narrowed(
        self,
        *,
        collection: str | None = None,
        path: str | tuple[str, ...] | None = None,
        since: str | None = None,
        until: str | None = None,
        also: frozenset[str] = frozenset(),
    ) -> "SolrView":
        return narrow(self, self._selected, self._config, Filters(path, since, until, collection), also)

    def having(self, terms: Sequence[str]) -> "SolrView":
        scope = self._scope.narrowed(filters.with_terms([terms]))
        return replace(self, _scope=scope, _unnarrowed=self._unnarrowed or self._scope)

    def count(self) -> int:
        return self._scope.totals()[0]

    def frequencies(self, terms: Iterable[str]) -> dict[str, int]:
        return candidates.frequencies(self._scope, terms)

    def by_keywords(self, weights: Mapping[str, float], *, k: int) -> list[tuple[int, float]]:
        docs = candidates.by_keywords(self._scope, weights, min(k, self.count())) if self.count() and k > 0 else []
        return [(doc["key"], doc["score"]) for doc in self._remembered(docs)]

    def by_vector(self, vector: Rows, *, k: int) -> list[tuple[int, float]]:
        docs = candidates.by_vector(self._scope, vector, min(k, self.count())) if self.count() and k > 0 else []
        return [(doc["key"], 2 * doc["score"] - 1) for doc in self._remembered(docs)]

    def by_names(self, names: Iterable[str], *, k: int) -> dict[str, list[int]]:
        return candidates.by_names(self._scope, names, k)

    def passages(self, keys: Sequence[int]) -> list[Passage]:
        return [entries.stored_passage(doc).passage for doc in self._each(keys)]

    def vectors(self, keys: Sequence[int]) -> list[Rows]:
        return [entries.rows_of(doc, self._dimensions) for doc in self._each(keys)]

    def by_id(self, id: str) -> list[Passage]:
        return self._in_order(among("label", [id]))

    def by_record(self, record: str) -> list[Passage]:
        return self._in_order(among("record", [record]))

    def in_source(self, source: str, *, first: int = 1, limit: int = 100, page: int | None = None) -> list[Passage]:
        if max(abs(first), abs(page or 0)) > _LARGEST_INTEGER or limit < 1 or self._lacks(source):
            return []
        chosen = [among("source_token", [source]), f"{{!cache=false}}number:[{max(int(first), 1)} TO *]"]
        return self._in_order(*chosen, *([] if page is None else [among("page", [page])]), limit=limit)

    def read(self, source: str) -> str:
        docs = self._scope.stream(among("source_token", [source]), kind="document", fields="body", sort="key asc")
        if texts := [json.loads(doc["body"]) for doc in docs]:
            return "\n\n".join(texts)
        raise no_such_source(source)

    def documents(self, terms: Sequence[Sequence[str]] | None) -> Iterator[DocumentText]:
        return documents.having(self._scope, terms)

    def original(self, source: str) -> str | None:
        records = ["kind:file", self._files, among("source_token", [source])]
        newest = self._scope.docs.found(records, entries.FILE_FIELDS, 1, sort="added desc")
        for file in map(entries.file_record, newest):
            if file.state and file.revision and not file.state.problem:
                if not self._owner and hides_a_part(source, file.state.warnings):
                    return None
                chosen = among("revision", [file.revision])
                for doc in self._scope.stream(chosen, kind="revision", fields=entries.REVISION_FIELDS, sort=""):
                    if self._scope.facets(chosen)["count"] == entries.stored_revision(doc, ()).revision.passages:
                        return file.state.digest
        return None

    def offset(self, passage: Passage) -> int:
        stored = entries.stored_passage(self._each([passage.key])[0])
        if not stored.passage.document:
            return 0
        earlier = among("source_token", [stored.passage.source]), f"{{!cache=false}}key:[* TO {stored.document}}}"
        scope = self._unnarrowed or self._scope
        return int(scope.facets(*earlier, kind="document", size="sum(length)").get("size", 0))

    def date(self, passage: Passage) -> str | None:
        return entries.stored_passage(self._each([passage.key])[0]).date

    def sources(self, *, limit: int | None = None) -> list[str]:
        first = self._first_sources()
        if len(first) <= _REMEMBERED_SOURCES or (limit is not None and limit <= len(first)):
            return first[:limit]
        return list(self._scope.values(field="source", limit=-1 if limit is None else limit))

    def stale(self) -> list[str]:
        docs = self._scope.docs.stream(["+kind:file +marks:stale", self._files], "revision")
        pages = chunks(doc["revision"] for doc in docs)
        return sorted(
            {source for page in pages for source in self._scope.values(among("revision", page), field="source")}
        )

    def collections(self) -> list[Collection]:
        views = {rule: self._selected(Selection.of_collection(rule)) for rule in self._config.collections}
        return [
            Collection(rule.name, rule.about, view._source_count(), tuple(view.titles(limit=5)), rule.authoritative)  # noqa: SLF001
            for rule, view in views.items()
            if view.count()
        ]

    def titles(self, *, limit: int) -> list[str]:
        cache = self._scope.cache
        if cache.sample is None:
            docs = self._scope.found(fields="key,body", rows=_SAMPLE, sort="shuffled asc")
            cache.sample = [(each.passage.source, each.passage.title) for each in map(entries.stored_passage, docs)]
        return spread_titles(cache.sample, limit)

    def tables(self) -> list[Table]:
        return tables.in_scope(self._scope, self._table_files, partial=self.partial) + self._more_tables

    def with_tables(self, more: Callable[[View], list[Table]]) -> "SolrView":
        return replace(self, _more=more)

    @cached_property
    def _more_tables(self) -> list[Table]:
        return self._more(replace(self, _more=None)) if self._more else []

    def pending(self) -> int:
        return 0

    def pending_sources(self) -> list[str]:
        return []

    def unfinished_tables(self) -> list[str]:
        return sorted(set(tables.unfinished(self._scope).values())) if self.partial else []

    def definitions(self) -> dict[str, dict[str, Any]]:
        return definitions_in(self, self._config, owner=self._owner)

    def _selected(self, selection: Selection) -> "SolrView":
        unnarrowed = self._unnarrowed or self._scope
        chosen = [] if selection.uploads else [filters.NO_UPLOAD]
        chosen += map(filters.under, selection.patterns)
        if selection.dates:
            chosen.append(dates.between(unnarrowed, *selection.dates))
        if chosen and selection.exempt:
            chosen = [filters.all_or_among(chosen, selection.exempt)]
        return replace(self, _scope=self._scope.narrowed(*chosen), _unnarrowed=unnarrowed)

    def _first_sources(self) -> list[str]:
        cache = self._scope.cache
        if cache.sources is None:
            cache.sources = list(self._scope.values(field="source", limit=_REMEMBERED_SOURCES + 1))
        return cache.sources

    def _lacks(self, source: str) -> bool:
        """Whether it is known to be absent. Following one link can ask for a dozen sources that are."""
        first = self._first_sources()
        return len(first) <= _REMEMBERED_SOURCES and source not in first

    def _source_count(self) -> int:
        """Solr only estimates the number of different values, so count those of one document by their first passage."""
        cache = self._scope.cache
        if cache.source_count is None:
            single = self._scope.facets("+marks:whole +number:1")["count"]
            cache.source_count = single + len(self._scope.values("-marks:whole", field="source"))
        return cache.source_count

    def _in_order(self, *chosen: str, limit: int = _LARGEST_INTEGER) -> list[Passage]:
        if limit <= PAGE:
            docs = self._scope.found(*chosen, fields=PASSAGE_FIELDS, rows=limit, sort=IN_ORDER)
        else:
            pages = self._scope.stream(*chosen, fields=PASSAGE_FIELDS, sort=IN_ORDER)
            docs = list(islice(pages, min(limit, _LARGEST_INTEGER)))
        return [entries.stored_passage(doc).passage for doc in self._remembered(docs)]

    def _each(self, keys: Sequence[int]) -> list[Doc]:
        docs = {key: doc for key in keys if (doc := self._fetched.get(key))}
        for page in chunks({key for key in keys if key not in docs and 0 < key < _LARGEST_INTEGER}):
            found = self._scope.found(among("key", page), fields=PASSAGE_FIELDS, rows=len(page))
            docs |= {doc["key"]: doc for doc in self._remembered(found)}
        if not docs.keys() >= set(keys):
            raise no_such_passage(self.version)
        return [docs[key] for key in keys]

    def _remembered(self, docs: list[Doc]) -> list[Doc]:
        if len(self._fetched) > _REMEMBERED_PASSAGES:
            self._fetched.clear()
        self._fetched.update({doc["key"]: doc for doc in docs})
        return docs
