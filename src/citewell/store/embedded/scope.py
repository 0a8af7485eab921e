"""Which passages a view holds. Every access rule is applied here, and nowhere else."""

import json
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from citewell.config import AccessRule
from citewell.store.embedded.database import Database
from citewell.store.embedded.paths import Paths
from citewell.store.embedded.ranges import Ranges
from citewell.store.protocol import InheritedAccess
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
class Scope:
    """A set of passages, with what has been worked out about it so far."""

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

    def part(self, keys: Ranges) -> "Scope":
        """Return the scope of some of its keys."""
        return self if keys.size == self.keys.size else Scope(keys)


class _Selection:
    """Keys that are chosen by what was written with them. That never changes, so each key is looked at once."""

    def __init__(self, choose: Callable[..., Runs], *criteria: object) -> None:
        self._choose = partial(choose, *criteria)
        self._so_far = Ranges(), 0

    def up_to(self, stop: int) -> Ranges:
        chosen, seen = self._so_far
        if stop > seen:
            chosen |= Ranges(self._choose(seen, stop))
            self._so_far = chosen, stop
        return chosen


class Scopes:
    """Narrows the scopes of one database. After an edit, it reads only what the edit wrote."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._open = lru_cache(_REMEMBERED)(partial(_Selection, _open_revisions, database))
        self._closed = lru_cache(_REMEMBERED)(partial(_Selection, _closed_documents, database))
        self._named = lru_cache(_REMEMBERED)(partial(_Selection, _named_revisions, database))
        self._dated = lru_cache(_REMEMBERED)(partial(_Selection, _dated_documents, database))
        self._firsts = np.empty(0, np.int64), 0

    def for_caller(
        self,
        whole: Scope,
        version: int,
        groups: frozenset[str],
        rules: frozenset[AccessRule],
        holds: frozenset[InheritedAccess],
        own_uploads: str | None,
    ) -> Scope:
        """Return the part of a version that a caller in `groups` may see, whose uploads begin with `own_uploads`."""
        closed = frozenset(rule.pattern for rule in rules if groups.isdisjoint(rule.groups))
        held = frozenset(hold.source for hold in holds if groups.isdisjoint(hold.groups))
        database, keys = self._database, whole.keys
        if closed or held or database.rows(_ANY_UPLOAD):
            in_folder = self._open(closed, held).up_to(keys.stop)
            in_folder -= Ranges(_closed_since(database, closed, held, version))
            keys &= in_folder | Ranges(uploads_under(database, own_uploads) if own_uploads else ())
        keys -= self._closed(groups).up_to(keys.stop)
        return whole.part(keys - Ranges(_narrowed_since(database, groups, version)))

    def under(self, scope: Scope, patterns: tuple[str, ...]) -> Scope:
        """Return the part of `scope` whose sources match one of `patterns`."""
        keys = scope.keys
        return scope.once(("under", patterns), lambda: Scope(keys & self._named(patterns).up_to(keys.stop)))

    def dated(self, scope: Scope, since: str | None, until: str | None) -> Scope:
        """Return the part of `scope` whose documents have a date from `since` to `until`."""
        keys = scope.keys
        return scope.once(("dated", since, until), lambda: Scope(keys & self._dated(since, until).up_to(keys.stop)))

    def joined(self, part: Scope, whole: Scope, sources: frozenset[str]) -> Scope:
        """Return `part` of `whole`, and what `whole` holds of `sources`."""

        def both() -> Scope:
            runs = Ranges(self._database.rows(_OF_SOURCES, json.dumps(sorted(sources))))
            return Scope(part.keys | (whole.keys & runs))

        return part.once(("joined", whole, sources), both)

    def collected(self, scope: Scope, patterns: tuple[str, ...]) -> Scope:
        """Return the part of `scope` in a collection. An upload is in none, or its name could open a closed one."""

        def in_folder() -> Scope:
            named = self.under(scope, patterns)
            return named.part(named.keys - Ranges(uploads_under(self._database, UPLOADS)))

        return scope.once(("collected", patterns), in_folder)

    def count_sources(self, scope: Scope) -> int:
        """Return how many revisions have a passage in `scope`."""
        firsts = self._revisions_below(scope.keys.stop)
        starts, stops = scope.keys.runs.T
        numbers = np.searchsorted(firsts, starts, "right") - 1, np.searchsorted(firsts, stops)
        return Ranges(np.column_stack(numbers)).size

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


def _dated_documents(database: Database, since: str | None, until: str | None, start: int, end: int) -> Runs:
    return database.stream(_DATED, start, end, since or "0001-01-01", until or "9999-12-31")


def _open_revisions(database: Database, closed: frozenset[str], held: frozenset[str], start: int, end: int) -> Runs:
    """Yield the folder's revisions that are neither closed nor held."""
    is_closed = _closing(closed, held)
    for first, stop, source, target in database.stream(_BETWEEN, start, end):
        if not (is_upload(source) or is_closed(source, target)):
            yield first, stop


def _closed_since(database: Database, closed: frozenset[str], held: frozenset[str], version: int) -> Runs:
    """Yield the revisions whose text has left its path, and is at one that is closed or held."""
    is_closed, texts = _closing(closed, held), set()
    for first, stop, source, target, digest, removed in database.stream(_REMOVED_AND_COPIES, version):
        if not is_upload(source) and is_closed(source, target):
            texts.add(digest)
        elif removed is not None and digest in texts:
            yield first, stop


def _closing(closed: frozenset[str], held: frozenset[str]) -> Callable[[str, str | None], bool]:
    """Return a test of whether a source is kept from the caller, by its own path or by its link's target."""
    named = Paths(closed)

    def is_closed(source: str, target: str | None) -> bool:
        return source in held or source in named or (target is not None and is_closed(target, None))

    return is_closed


def _closed_documents(database: Database, groups: frozenset[str], start: int, end: int) -> Runs:
    """Yield the documents that keep the caller out by their own word."""
    keeps_out = _keeping_out(groups)
    return ((first, stop) for first, stop, access in database.stream(_WITH_ACCESS, start, end) if keeps_out(access))


def _narrowed_since(database: Database, groups: frozenset[str], version: int) -> Runs:
    """Yield the documents that keep the caller out by the word of a later content of their source, or of their text."""
    keeps_out = _keeping_out(groups)
    documents = "SELECT first, stop, record, access FROM documents WHERE first >= ? AND first < ?"
    layout = "SELECT size, record, access FROM documents WHERE first >= ? AND first < ? ORDER BY first"
    for *old, first, stop, same_text in database.rows(_REPLACED, version):
        if same_text and database.rows(layout, *old) == database.rows(layout, first, stop):
            continue  # It was only read again or copied, and narrows nothing.
        later = database.stream(documents, first, stop)
        if records := {record for _, _, record, access in later if access is not None and keeps_out(access)}:
            # A document with no id cannot be followed from one content to the next, so any narrowing closes it.
            yield from (row[:2] for row in database.stream(documents, *old) if row[2] is None or row[2] in records)


def _keeping_out(groups: frozenset[str]) -> Callable[[str], bool]:
    return cache(lambda access: groups.isdisjoint(json.loads(access)))
