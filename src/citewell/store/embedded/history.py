"""Versions: publishing the next one, listing them, and erasing the old."""

import json
import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

from citewell.config import AccessRule, Config
from citewell.store import versioning
from citewell.store.embedded.database import Database
from citewell.store.embedded.ranges import Ranges
from citewell.store.protocol import Move, Version

Departure = tuple[str, str, int]
"""A text's digest, a source that had it, and the version in which it went from there."""


class VersionContents(NamedTuple):
    """What one version holds, and the rules of its day."""

    keys: Ranges
    rules: tuple[AccessRule, ...]
    partial: bool


def contents(database: Database, number: int) -> VersionContents | None:
    for keys, rules, partial in database.rows("SELECT keys, rules, partial FROM versions WHERE number = ?", number):
        runs = Ranges(map(tuple, json.loads(keys)))
        return VersionContents(runs, Config.from_table(json.loads(rules)).rules, bool(partial))
    return None


def next_number(database: Database) -> int:
    """Return the number of the version that is being written. A partial one is not done with yet."""
    sql = "SELECT coalesce((SELECT max(number) + 1 FROM versions WHERE NOT partial), first_version) FROM state"
    return int(database.value(sql))


def publish(database: Database, number: int, rules: Sequence[AccessRule], *, partial: bool) -> bool:
    """Make version `number` out of the one before and the revisions written since, unless that changes nothing."""
    before = contents(database, number - 1)
    columns = "SELECT source, first, stop FROM revisions"
    added = database.rows(f"{columns} WHERE added = ? AND removed IS NULL", number)
    removed = database.rows(f"{columns} WHERE removed = ?1 AND added < ?1", number)
    access_changed = before is not None and before.rules != tuple(rules)
    if before and not (added or removed or access_changed):
        return False
    before = before or VersionContents(Ranges(), (), False)
    dropped = Ranges(row[1:] for row in removed)
    written = Ranges([(0, (database.value("SELECT max(key) FROM passages") or 0) + 1)])
    keys = (before.keys - dropped) | (Ranges(row[1:] for row in added) & written)
    changes = versioning.changes_between({row[0] for row in removed}, {row[0] for row in added})
    encoded = json.dumps(Config(rules=tuple(rules)).as_table()), json.dumps(list(keys))
    with database.transaction() as connection:
        connection.execute(
            "INSERT OR REPLACE INTO versions VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (number, versioning.timestamp(), partial, access_changed, keys.size, dropped.size, *encoded),
        )
        connection.execute("DELETE FROM changes WHERE version = ?", (number,))
        connection.executemany(
            "INSERT INTO changes VALUES (?, ?, ?)",
            ((number, kind, source) for kind, sources in changes.items() for source in sources),
        )
        connection.execute("UPDATE state SET stamp = stamp + 1")
    return True


def departures(database: Database) -> list[Departure]:
    """Return where each text has been, for a rebuild to tell that one has moved.

    What an interrupted sync wrote counts as oldest: that sync had not yet looked where the text came from.
    """
    sql = "SELECT digest, source, CASE WHEN added = ?1 THEN 0 ELSE coalesce(removed, ?1) END FROM revisions"
    return database.rows(sql, next_number(database))


def moves(database: Database, number: int, replaced: Sequence[Departure]) -> list[Move]:
    """Return the moves in version `number`. In a rebuild, `replaced` has the `departures` of the old index."""
    sql = """SELECT digest, source, added, removed FROM revisions
             WHERE digest IN (SELECT digest FROM revisions WHERE added = ? AND +removed IS NULL)"""
    rows = [*database.rows(sql, number), *((digest, source, 0, removed) for digest, source, removed in replaced)]
    return versioning.moves_among(rows, number)


def versions(database: Database, *, since: int = 0) -> list[Version]:
    def sources(number: int, kind: str) -> list[str]:
        rows = database.rows("SELECT source FROM changes WHERE version = ? AND kind = ? ORDER BY source", number, kind)
        return [source for (source,) in rows]

    sql = "SELECT number, created, access_changed, passages, partial FROM versions WHERE number >= ? ORDER BY number"
    return [
        Version(
            number=number,
            created=created,
            added=sources(number, "added"),
            changed=sources(number, "changed"),
            removed=sources(number, "removed"),
            access_changed=bool(access_changed),
            passages=passages,
            partial=bool(partial),
        )
        for number, created, access_changed, passages, partial in database.rows(sql, since)
    ]


def oldest_worth_keeping(database: Database) -> int:
    sql = "SELECT number, passages, dropped FROM versions ORDER BY number DESC"
    return versioning.oldest_worth_keeping(database.rows(sql))


def erase_before(database: Database, oldest: int) -> list[int]:
    """Delete the versions before `oldest`, and every revision that no other version holds. Return their numbers."""
    numbers = [number for (number,) in database.rows("SELECT number FROM versions WHERE number < ?", oldest)]
    # The second kind was written by a sync that was interrupted, and had changed again before it was published.
    unused = database.rows(
        "SELECT first, stop FROM revisions WHERE removed IS NOT NULL AND (removed <= ?1 OR removed = added "
        "AND NOT EXISTS (SELECT 1 FROM versions WHERE partial))",
        oldest,
    )
    if numbers or unused:
        with database.transaction() as connection:
            connection.execute("DELETE FROM versions WHERE number < ?", (oldest,))
            connection.execute("DELETE FROM changes WHERE version < ?", (oldest,))
            for first, stop in unused:
                _erase(connection, first, stop)
            connection.execute("UPDATE state SET stamp = stamp + 1")
    return numbers


def _erase(connection: sqlite3.Connection, first: int, stop: int) -> None:
    own = "passages WHERE key >= ?1 AND key < ?2"
    unshared = (
        f"id IN (SELECT vector FROM {own}) AND NOT EXISTS (SELECT 1 FROM passages WHERE vector = v.id AND key < ?1) "
        "AND NOT EXISTS (SELECT 1 FROM passages WHERE vector = v.id AND key >= ?2)"
    )
    for sql in (
        "DELETE FROM names WHERE (name, key) IN (SELECT value, p.key FROM passages p, json_each(p.names) "
        "WHERE p.key >= ?1 AND p.key < ?2)",
        f"DELETE FROM vectors AS v WHERE {unshared}",
        f"DELETE FROM pending AS v WHERE {unshared}",
        f"DELETE FROM {own}",
        "DELETE FROM documents WHERE first >= ?1 AND first < ?2",
        "DELETE FROM revisions WHERE first = ?1 AND stop = ?2",
    ):
        connection.execute(sql, (first, stop))
