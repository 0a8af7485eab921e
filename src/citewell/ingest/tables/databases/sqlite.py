"""SQLite, read as https://sqlite.org/security.html advises for a file that is not trusted."""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from citewell.ingest.tables.databases.stored import DatabaseContents, ForeignKey, StoredTable, damaged_error
from citewell.tables import quoted

_COMPUTED_WHEN_READ = 2
# The ordinary tables in which a full-text or R-tree index keeps its insides.
_SHADOWS = "config content data docsize idx node parent rowid segdir segments stat"


def read(path: Path) -> DatabaseContents:
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro&immutable=1", uri=True)) as connection:
        connection.text_factory = lambda text: text.decode(errors="replace")
        try:
            for setting in ("trusted_schema = OFF", "cell_size_check = ON", "ignore_check_constraints = ON"):
                connection.execute(f"PRAGMA {setting}")
            connection.set_authorizer(_authorize)
            return _contents(connection)
        except sqlite3.DatabaseError as error:
            raise damaged_error() from error


def _authorize(action: int, first: str | None, second: str | None, database: str | None, view: str | None) -> int:
    """Allow no function, and nothing inside a view or a trigger, whatever the file's schema claims them to be."""
    reads = action in (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_PRAGMA)
    return sqlite3.SQLITE_OK if reads and view is None else sqlite3.SQLITE_DENY


def _contents(connection: sqlite3.Connection) -> DatabaseContents:
    contents = DatabaseContents()
    listed = connection.execute("SELECT name, type, rootpage, sql FROM sqlite_master ORDER BY name").fetchall()
    virtual = {name: sql for name, kind, page, sql in listed if kind == "table" and not page}
    shadows = {f"{name}_{suffix}" for name in virtual for suffix in _SHADOWS.split()}
    for name, kind, _, sql in listed:
        if kind == "view" or name in virtual:
            contents.left_out.append(f"the {'view' if kind == 'view' else 'virtual table'} {name}")
            contents.hides_access |= name in virtual and "access" in str(sql).lower()
        elif kind == "table" and name not in shadows and not name.lower().startswith("sqlite_"):
            contents.tables.append(_table(connection, name, contents))
    by_name = {table.name.lower(): table for table in contents.tables}
    for table in contents.tables:
        table.foreign_keys += _foreign_keys(connection, table, by_name)
    return contents


def _table(connection: sqlite3.Connection, name: str, contents: DatabaseContents) -> StoredTable:
    declared = connection.execute(f"PRAGMA table_xinfo({quoted(name)})").fetchall()
    computed = {column for _, column, *_, hidden in declared if hidden == _COMPUTED_WHEN_READ}
    columns = contents.without_computed(name, {column: kind for _, column, kind, *_ in declared}, computed)
    if not computed:  # The check would work them out.
        _check(connection, name)
    items = ", ".join("NULL" if column in computed else quoted(column) for column in columns)
    rows = contents.rows(connection.execute(f"SELECT {items} FROM {quoted(name)} NOT INDEXED"))
    return StoredTable(name, columns, rows, [column for _, column, *_, in_key, _ in declared if in_key])


def _check(connection: sqlite3.Connection, name: str) -> None:
    """Some damage to a table's pages raises nothing, and would only give fewer rows."""
    with suppress(sqlite3.OperationalError):  # An index may need a collation that only the file's own program has.
        verdicts = connection.execute(f"PRAGMA quick_check({quoted(name)})").fetchall()
        if any(verdict.startswith("***") for (verdict,) in verdicts):
            raise damaged_error()


def _foreign_keys(
    connection: sqlite3.Connection, table: StoredTable, tables: dict[str, StoredTable]
) -> Iterator[ForeignKey]:
    """SQLite lets a key name its target in any case, leave out the primary key's name, or name what does not exist."""
    declared = connection.execute(f"PRAGMA foreign_key_list({quoted(table.name)})").fetchall()
    widths = Counter(number for number, *_ in declared)
    for number, _, other, column, target, *_ in reversed(declared):
        if widths[number] == 1 and (parent := tables.get(other.lower())):
            targets = (
                [name for name in parent.columns if name.lower() == target.lower()] if target else parent.primary_key
            )
            if len(targets) == 1:
                yield ForeignKey(column, parent.name, targets[0])
