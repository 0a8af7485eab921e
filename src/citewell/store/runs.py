"""Stored runs, in a database of their own so that they survive a rebuild of the index."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Protocol

from citewell.store.sidecar import Sidecar
from citewell.types import Caller

FORMAT = 1
MOST_RUNS = 5000
MOST_BYTES = 100_000_000

_PAGE = 50
_SCHEMA = """
CREATE TABLE IF NOT EXISTS runs (
    place INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    conversation TEXT NOT NULL,
    caller TEXT,  -- NULL is the owner.
    version INTEGER NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS runs_by_conversation ON runs (conversation);
CREATE INDEX IF NOT EXISTS runs_by_caller ON runs (caller);
"""
_THEIRS = "(:caller IS NULL OR caller = :caller)"


class RunLog(Protocol):
    """Each run's JSON, with who asked and at which version. Past the limits, the oldest make room."""

    def add(self, id: str, conversation: str, caller: Caller | None, version: int, body: str) -> None: ...

    def newest(self, caller: Caller | None, *, id: str | None = None) -> Iterator[str]:
        """Yield a caller's runs, or for the owner everyone's, newest first."""

    def conversation(self, id: str, caller: Caller | None, *, before: bool = False) -> list[str]:
        """Return the latest runs, oldest first, of a conversation that is this very caller's.

        `id` is its own, one of its runs', or "last". With `before`, only the runs before that one are returned.
        """

    def erase(self, id: str | None, caller: Caller | None) -> int:
        """Erase one run or conversation, or all, of those that `newest` would yield. Return how many runs."""

    def keep_versions(self, versions: Iterable[int]) -> int:
        """Erase the runs made at any other version, since they quote its text. Return how many."""


class RunStore:
    """A `RunLog` on this machine."""

    def __init__(self, home: Path) -> None:
        self._file = Sidecar(home / "runs.db", _SCHEMA, format=FORMAT, if_damaged="Delete it; it holds only past runs.")

    def check(self) -> None:
        self._file.check()

    def add(self, id: str, conversation: str, caller: Caller | None, version: int, body: str) -> None:
        with self._file.open(create=True) as db:
            place = db.execute(
                "INSERT INTO runs (id, conversation, caller, version, body) VALUES (?, ?, ?, ?, ?)",
                (id, conversation, _name(caller), version, body),
            ).lastrowid
            db.execute("DELETE FROM runs WHERE place <= ? - ?", (place, MOST_RUNS))
            while _bytes_used(db) > MOST_BYTES:
                db.execute("DELETE FROM runs WHERE place = (SELECT min(place) FROM runs)")

    def newest(self, caller: Caller | None, *, id: str | None = None) -> Iterator[str]:
        """A page at a time, so that no writer waits long."""
        given = {"caller": _name(caller), "id": _ascii(id), "before": 2**62}
        chosen = f"{_THEIRS} AND place < :before" + ("" if id is None else " AND id = :id")
        while True:
            with self._file.open() as db:
                query = f"SELECT place, body FROM runs WHERE {chosen} ORDER BY place DESC LIMIT {_PAGE}"
                rows = db.execute(query, given).fetchall()
            yield from (body for _, body in rows)
            if len(rows) < _PAGE:
                return
            given["before"] = rows[-1][0]

    def conversation(self, id: str, caller: Caller | None, *, before: bool = False) -> list[str]:
        given = {"caller": _name(caller), "id": _ascii(id)}
        with self._file.open() as db:
            named = "SELECT conversation, place FROM runs WHERE caller IS :caller AND :id IN (id, conversation, 'last')"
            found = db.execute(f"{named} ORDER BY place DESC LIMIT 1", given).fetchone()
            if found is None:
                return []
            query = f"SELECT body FROM runs WHERE conversation = ? AND place < ? ORDER BY place DESC LIMIT {_PAGE}"
            rows = db.execute(query, (found[0], found[1] if before else 2**62)).fetchall()
        return [body for (body,) in reversed(rows)]

    def erase(self, id: str | None, caller: Caller | None) -> int:
        with self._file.open() as db:
            query = f"DELETE FROM runs WHERE {_THEIRS} AND (:id IS NULL OR :id IN (id, conversation))"
            return db.execute(query, {"caller": _name(caller), "id": _ascii(id)}).rowcount

    def keep_versions(self, versions: Iterable[int]) -> int:
        with self._file.open() as db:
            query = "DELETE FROM runs WHERE version NOT IN (SELECT value FROM json_each(?))"
            return db.execute(query, (json.dumps(list(versions)),)).rowcount


def _name(caller: Caller | None) -> str | None:
    return None if caller is None else json.dumps(caller.name)


def _ascii(id: str | None) -> str | None:
    """An id that is typed wrongly can hold half a character, which SQLite refuses."""
    return id if id is None else id.encode("ascii", "replace").decode()


def _bytes_used(db: sqlite3.Connection) -> int:
    pages, free, size = (
        db.execute(f"PRAGMA {name}").fetchone()[0] for name in ("page_count", "freelist_count", "page_size")
    )
    return int((pages - free) * size)
