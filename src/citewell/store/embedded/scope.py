"""Translates `Restrictions` and a `Selection` into the ranges of passage keys that a view holds."""

import json
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from citewell.store.embedded.database import Database
from citewell.store.embedded.paths import Paths
from citewell.store.embedded.ranges import Ranges
from citewell.store.restrictions import Restrictions, Selection, guarded_paths
from citewell.store.uploads import UPLOADS, is_upload

T = TypeVar("T")
Runs = Iterator[tuple[int, int]]

_REMEMBERED = 64
_ANY_UPLOAD = f"SELECT 1 FROM revisions WHERE source GLOB '{UPLOADS}*' LIMIT 1"
_BETWEEN = "SELECT first, stop, source, target FROM revisions WHERE first >= ? AND first < ?"
_OF_SOURCES = "SELECT first, stop FROM revisions WHERE source IN (SELECT value FROM json_each(?))"
_DATED = "SELECT first, stop FROM documents WHERE first >= ? AND first < ? AND date BETWEEN ? AND ?"
_REMOVED_AND_COPIES = """
    SELECT first, stop, source, target, digest, removed FROM revisions
    WHERE digest IN (SELECT digest FROM revisions WHERE removed >= ?) ORDER BY +first DESC
"""
_WITH_ACCESS = """
    SELECT first, stop, access FROM documents INDEXED BY documents_with_access
    WHERE access IS NOT NULL AND first >= ? AND first < ?
"""
_REPLACED = """
    SELECT old.first, old.stop, new.first, new.stop, old.digest = new.digest FROM revisions old
    CROSS JOIN revisions new ON (old.source = new.source OR old.digest = new.digest) AND +old.first < +new.first
    WHERE old.removed > ?1 AND +old.added <= ?1
    AND EXISTS (SELECT 1 FROM documents WHERE access IS NOT NULL AND first >= new.first AND first < new.stop)
"""


@dataclass(frozen=True, eq=False)
class EmbeddedScope:
    """A set of passages, with a cache of what has been computed about it."""

    keys: Ranges
    frequencies: dict[str, int] = field(default_factory=dict)
    _known: dict[Hashable, Any] = field(default_factory=dict)

    def once(self, question: Hashable, answer: Callable[[], T]) -> T:
        """Return `answer()`, or what it gave when `question` was last asked of this scope."""
        known: T | None = self._known.get(question)
        if known is None:
            known = answer()
            if len(self._known) > _REMEMBERED:
                self._known.clear()
            self._known[question] = known
        return known

    def part(self, keys: Ranges) -> "EmbeddedScope":
        """Return the scope of some of its keys."""
        return self if keys.size == self.keys.size else EmbeddedScope(keys)


class _IncrementalRanges:
    """The keys that pass a test of their stored rows. Those never change, so each key is tested once."""

    def __init__(self, choose: Callable[..., Runs], *criteria: object) -> None:
        self._choose = partial(choose, *criteria)
        self._so_far = Ranges(), 0

    def up_to(self, stop: int) -> Ranges:
        chosen, seen = self._so_far
        if stop > seen:
            chosen |= Ranges(self._choose(seen, stop))
            self._so_far = chosen, stop
        return chosen


class ScopeBuilder:
    """Narrows the scopes of one database. After an edit, it reads only what the edit wrote."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._allowed = lru_cache(_REMEMBERED)(partial(_IncrementalRanges, _allowed_revisions, database))
        self._denied = lru_cache(_REMEMBERED)(partial(_IncrementalRanges, _denied_documents, database))
        self._named = lru_cache(_REMEMBERED)(partial(_IncrementalRanges, _named_revisions, database))
        self._dated = lru_cache(_REMEMBERED)(partial(_IncrementalRanges, _dated_documents, database))
        self._firsts = np.empty(0, np.int64), 0

    def restricted(self, whole: EmbeddedScope, version: int, restrictions: Restrictions) -> EmbeddedScope:
        """Return the part of a version that a caller may see."""
        patterns, sources, groups = restrictions.denied_patterns, restrictions.denied_sources, restrictions.groups
        database, keys, own_uploads = self._database, whole.keys, restrictions.own_uploads
        if patterns or sources or database.rows(_ANY_UPLOAD):
            in_folder = self._allowed(patterns, sources).up_to(keys.stop)
            in_folder -= Ranges(_denied_by_later_path(database, patterns, sources, version))
            keys &= in_folder | Ranges(uploads_under(database, own_uploads) if own_uploads else ())
        keys -= self._denied(groups).up_to(keys.stop)
        return whole.part(keys - Ranges(_denied_by_later_access(database, groups, version)))

    def selected(self, scope: EmbeddedScope, selection: Selection) -> EmbeddedScope:
        """Return the part of `scope` that a request asks for."""
        return scope.once(selection, lambda: EmbeddedScope(self._select(scope.keys, selection))) if selection else scope

    def count_sources(self, scope: EmbeddedScope) -> int:
        """Return how many revisions have a passage in `scope`."""
        firsts = self._revisions_below(scope.keys.stop)
        starts, stops = scope.keys.runs.T
        numbers = np.searchsorted(firsts, starts, "right") - 1, np.searchsorted(firsts, stops)
        return Ranges(np.column_stack(numbers)).size

    def _select(self, visible: Ranges, selection: Selection) -> Ranges:
        keys = visible
        for patterns in selection.patterns:
            keys &= self._named(patterns).up_to(keys.stop)
        if not selection.uploads:
            keys -= Ranges(uploads_under(self._database, UPLOADS))
        if selection.dates:
            keys &= self._dated(*selection.dates).up_to(keys.stop)
        if selection.exempt:
            keys |= visible & Ranges(self._database.rows(_OF_SOURCES, json.dumps(sorted(selection.exempt))))
        return keys

    def _revisions_below(self, stop: int) -> NDArray[np.int64]:
        """Return the first key of every revision that begins below `stop`, and perhaps of others."""
        firsts, seen = self._firsts
        if stop > seen:
            rows = self._database.stream("SELECT first FROM revisions WHERE first >= ? AND first < ?", seen, stop)
            firsts = np.concatenate([firsts, np.fromiter((first for (first,) in rows), np.int64)])
            self._firsts = firsts, stop
        return firsts


def uploads_under(database: Database, prefix: str) -> list[tuple[int, int]]:
    return database.rows("SELECT first, stop FROM revisions WHERE source > ? AND source < ?", prefix, f"{prefix[:-1]}0")


def _named_revisions(database: Database, patterns: tuple[str, ...], start: int, end: int) -> Runs:
    named = Paths(patterns)
    return ((first, stop) for first, stop, source, _ in database.stream(_BETWEEN, start, end) if source in named)


def _dated_documents(database: Database, since: str, until: str, start: int, end: int) -> Runs:
    return database.stream(_DATED, start, end, since, until)


def _allowed_revisions(
    database: Database, patterns: frozenset[str], sources: frozenset[str], start: int, end: int
) -> Runs:
    """Yield the revisions, other than uploads, whose paths are not denied."""
    is_denied = _path_test(patterns, sources)
    for first, stop, source, target in database.stream(_BETWEEN, start, end):
        if not (is_upload(source) or is_denied(source, target)):
            yield first, stop


def _denied_by_later_path(database: Database, patterns: frozenset[str], sources: frozenset[str], version: int) -> Runs:
    """Yield the removed revisions whose text later appeared at a denied path."""
    is_denied, texts = _path_test(patterns, sources), set()
    for first, stop, source, target, digest, removed in database.stream(_REMOVED_AND_COPIES, version):
        if is_denied(source, target):
            texts.add(digest)
        elif removed is not None and digest in texts:
            yield first, stop


def _path_test(patterns: frozenset[str], sources: frozenset[str]) -> Callable[[str, str | None], bool]:
    """Return a test of whether a source, with its link's target, is denied."""
    named = Paths(patterns)
    return lambda source, target: any(path in sources or path in named for path in guarded_paths(source, target))


def _denied_documents(database: Database, groups: frozenset[str], start: int, end: int) -> Runs:
    """Yield the documents whose `access` line names none of `groups`."""
    is_denied = _access_test(groups)
    return ((first, stop) for first, stop, access in database.stream(_WITH_ACCESS, start, end) if is_denied(access))


def _denied_by_later_access(database: Database, groups: frozenset[str], version: int) -> Runs:
    """Yield the documents that are denied by an `access` line in a later revision with their source or text."""
    is_denied = _access_test(groups)
    documents = "SELECT first, stop, record, access FROM documents WHERE first >= ? AND first < ?"
    layout = "SELECT size, record, access FROM documents WHERE first >= ? AND first < ? ORDER BY first"
    for *old, first, stop, same_text in database.rows(_REPLACED, version):
        if same_text and database.rows(layout, *old) == database.rows(layout, first, stop):
            continue  # It was only read again or copied, and narrows nothing.
        later = database.stream(documents, first, stop)
        if records := {record for _, _, record, access in later if access is not None and is_denied(access)}:
            # A document with no id cannot be followed from one revision to the next, so any such line hides it.
            yield from (row[:2] for row in database.stream(documents, *old) if row[2] is None or row[2] in records)


def _access_test(groups: frozenset[str]) -> Callable[[str], bool]:
    return cache(lambda access: groups.isdisjoint(json.loads(access)))
