"""Tables in the embedded store: a row of the database for each, which names a Parquet file beside it."""

import json
import shutil
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from citewell.store.embedded.database import Database, damaged
from citewell.store.embedded.ranges import Ranges
from citewell.store.embedded.scope import EmbeddedScope
from citewell.store.protocol import TableEntry
from citewell.store.serialization import decoded_table, encoded_table
from citewell.store.visible_tables import narrowed_table, offered
from citewell.tables import Table

# It is made with the first table.
_SCHEMA = """CREATE TABLE IF NOT EXISTS tables (
    revision INTEGER, number INTEGER, file TEXT NOT NULL, profile TEXT NOT NULL, owners TEXT NOT NULL,
    PRIMARY KEY (revision, number)
)"""
_EXISTS = "SELECT 1 FROM sqlite_master WHERE name = 'tables'"


def directory(database: Database) -> Path:
    return database.path.parent / "tables"


def insert(connection: sqlite3.Connection, revision: int, entries: Sequence[TableEntry]) -> None:
    for number, (table, owners) in enumerate(entries):
        connection.execute(_SCHEMA)
        row = (revision, number, table.file.name, encoded_table(table), json.dumps(owners))
        connection.execute("INSERT INTO tables VALUES (?, ?, ?, ?, ?)", row)


def entries(database: Database, revision: int) -> list[TableEntry]:
    """Return what `insert` was given."""
    sql = "SELECT profile, file, owners FROM tables WHERE revision = ? ORDER BY number"
    return [
        TableEntry(decoded_table(profile, directory(database) / file), tuple(map(tuple, json.loads(owners))))
        for profile, file, owners in (database.rows(sql, revision) if database.rows(_EXISTS) else ())
    ]


def sweep(database: Database) -> list[Path]:
    """Delete the tables of erased revisions, and what an interrupted sync left. Return the files that stay."""
    wanted: set[str] = set()
    if database.rows(_EXISTS):
        erased = "FROM tables WHERE revision NOT IN (SELECT first FROM revisions)"
        if database.rows(f"SELECT 1 {erased} LIMIT 1"):
            with database.transaction() as connection:
                connection.execute(f"DELETE {erased}")
        wanted = {file for (file,) in database.rows("SELECT file FROM tables")}
    stale = [path for path in directory(database).glob("*") if path.name not in wanted]
    for path in stale:
        with suppress(OSError):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    return [path for path in stale if path.exists()]


def check(database: Database, home: Path) -> None:
    """Raise if a table's file is gone, or is not what its name says."""
    from citewell.ingest.tables.parquet import name_for

    for (file,) in database.rows("SELECT DISTINCT file FROM tables") if database.rows(_EXISTS) else ():
        path = directory(database) / file
        if not path.is_file() or name_for(path) != file:
            raise damaged(home, "the file of a table is missing or has changed")


def in_scope(database: Database, scope: EmbeddedScope, written: Ranges | None) -> list[Table]:
    """Return the tables of which `scope` holds a row. They are named among themselves, so a name tells of no other."""
    return list(scope.once("tables", lambda: offered(_visible(database, scope, written))))


def unfinished(database: Database, scope: EmbeddedScope, written: Ranges | None) -> list[str]:
    """Return the sources in `scope` that have a table, and of which only some passages are `written`."""
    if written is None or not database.rows(_EXISTS):
        return []
    sql = "SELECT DISTINCT source, first, stop FROM tables JOIN revisions ON first = revision ORDER BY source"
    return [source for source, *run in database.rows(sql) if scope.keys.touches(*run) and not written.covers(*run)]


def _visible(database: Database, scope: EmbeddedScope, written: Ranges | None) -> Iterator[Table]:
    if not database.rows(_EXISTS):
        return
    sql = "SELECT first, stop, number, file FROM tables JOIN revisions ON first = revision ORDER BY source, number"
    for first, stop, number, file in database.rows(sql):
        # Rows that are not written yet would look just like rows that the caller may not read.
        if not scope.keys.touches(first, stop) or (written is not None and not written.covers(first, stop)):
            continue
        whole = scope.keys.covers(first, stop)
        wanted = "SELECT profile, CASE WHEN NOT ? THEN owners END FROM tables WHERE revision = ? AND number = ?"
        for profile, owners in database.rows(wanted, whole, first, number):
            table = decoded_table(profile, directory(database) / file)
            if whole:
                yield table
            elif readable := tuple(Ranges(run[:2] for run in json.loads(owners) if first + run[2] in scope.keys)):
                yield narrowed_table(table, readable)
