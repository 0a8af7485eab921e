"""DuckDB. The file is attached beside an empty database, so that none of its macros takes the place of a function."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from citewell.ingest.blocks import Unreadable, needs_password
from citewell.ingest.tables.databases.stored import DatabaseContents, ForeignKey, StoredTable, damaged_error
from citewell.ingest.tables.parquet import connect
from citewell.tables import literal, quoted

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_OURS = "database_name = 'source'"
_AS_THEY_ARE = ("BOOLEAN", "DOUBLE", "DECIMAL", "VARCHAR", "DATE", "BLOB", "INTEGER", "INT")
_FETCHED_ROWS = 64


def read(path: Path) -> DatabaseContents:
    import duckdb

    with connect() as connection:
        try:
            connection.execute(f"SET allowed_directories = [{literal(path.parent)}]")
            connection.execute("SET enable_external_access = false; SET lock_configuration = true")
            connection.execute(f"ATTACH {literal(path)} AS source (TYPE duckdb, READ_ONLY)")
            return _contents(connection)
        except duckdb.OutOfMemoryException as error:
            raise MemoryError from error
        except duckdb.Error as error:
            said = str(error).replace(str(path), "").lower()
            if "encrypted" in said:
                raise needs_password() from error
            if "version" in said or "extension" in said:
                needed = "another release of DuckDB, or an extension"
                raise Unreadable(f"it needs {needed}; export its tables to Parquet") from error
            raise damaged_error() from error


def _contents(connection: "DuckDBPyConnection") -> DatabaseContents:
    def listed(fields: str, kind: str) -> list[Any]:
        return connection.execute(f"SELECT schema_name, {fields} FROM duckdb_{kind}() WHERE {_OURS}").fetchall()

    contents = DatabaseContents()
    contents.left_out += sorted(f"the view {_name(*view)}" for view in listed("view_name", "views"))
    tables = {
        (s, name): _table(connection, s, name, sql, contents) for s, name, sql in listed("table_name, sql", "tables")
    }
    folded = {(schema, name.lower()): table for (schema, name), table in tables.items()}
    fields = "table_name, constraint_type, constraint_column_names, referenced_table, referenced_column_names"
    for schema, name, kind, columns, other, targets in listed(fields, "constraints"):
        if kind == "PRIMARY KEY":
            tables[schema, name].primary_key = columns
        # DuckDB allows no key across schemas.
        elif kind == "FOREIGN KEY" and len(columns) == 1 and (parent := folded.get((schema, other.lower()))):
            named = (target for target in parent.columns if target.lower() == targets[0].lower())
            tables[schema, name].foreign_keys += (ForeignKey(columns[0], parent.name, target) for target in named)
    contents.tables += sorted(tables.values(), key=lambda table: table.name)
    return contents


def _name(schema: str, name: str) -> str:
    return name if schema == "main" else f"{schema}.{name}"


def _table(
    connection: "DuckDBPyConnection", schema: str, name: str, sql: str, contents: DatabaseContents
) -> StoredTable:
    table, label = f"source.{quoted(schema)}.{quoted(name)}", _name(schema, name)
    columns = {column: kind for column, kind, *_ in connection.execute(f"DESCRIBE {table}").fetchall()}
    computed: set[str] = set()
    if "GENERATED ALWAYS" in sql:
        on_disk = connection.execute(f"SELECT DISTINCT column_name FROM pragma_storage_info({literal(table)})")
        if not (stored := {column for (column,) in on_disk.fetchall()}):
            return StoredTable(label, columns, [])
        computed = columns.keys() - stored
        columns = contents.without_computed(label, columns, computed)
    items = ", ".join("NULL" if column in computed else _selected(column, kind) for column, kind in columns.items())
    return StoredTable(label, columns, contents.rows(_fetched(connection.execute(f"SELECT {items} FROM {table}"))))


def _selected(column: str, kind: str) -> str:
    """Return the column as a plain Python value: a list, a struct or an interval becomes its text."""
    if kind.startswith("TIMESTAMP") and not kind.endswith("]"):
        return f"make_timestamp(epoch_us({quoted(column)}))"  # In UTC, whatever this machine's zone is.
    if kind == "FLOAT":
        return f"{quoted(column)}::VARCHAR::DOUBLE"  # A plain cast turns 0.1 into 0.10000000149.
    plain = not kind.endswith("]") and kind.partition("(")[0].endswith(_AS_THEY_ARE)
    return quoted(column) if plain else f"{quoted(column)}::VARCHAR"


def _fetched(result: "DuckDBPyConnection") -> Iterator[tuple[Any, ...]]:
    while rows := result.fetchmany(_FETCHED_ROWS):
        yield from rows
