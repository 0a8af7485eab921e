"""PostgreSQL's tables and views, from one read-only snapshot. Each becomes a DuckDB file, beside its dictionary."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import psycopg
from psycopg import sql

from citewell.ingest import limits
from citewell.ingest.tables.parquet import connect
from citewell.ingest.text.metadata import key_of
from citewell.sources.mirror import Mirror, RemoteFile, SkippedFileError
from citewell.tables import literal, quoted

_COPY_BYTES = limits.UNPACKED_BYTES
_SETTINGS = """
SET LOCAL statement_timeout = '30min'; SET LOCAL lock_timeout = '30s'; SET LOCAL TimeZone = 'UTC';
SET LOCAL DateStyle = 'ISO'; SET LOCAL extra_float_digits = 1; SET LOCAL search_path = pg_catalog, public
"""
# Every column of what the role may read, but for the system's own tables, extensions' and partitions.
_COLUMNS = """
SELECT n.nspname, c.relname, obj_description(c.oid, 'pg_class'), a.attname,
    coalesce(base.typname, t.typname), col_description(c.oid, a.attnum), has_column_privilege(c.oid, a.attnum, 'SELECT')
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
    JOIN pg_type t ON t.oid = a.atttypid LEFT JOIN pg_type base ON base.oid = t.typbasetype
WHERE c.relkind IN ('r', 'p', 'v', 'm') AND NOT c.relispartition
    AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
    AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')
    AND NOT EXISTS (SELECT FROM pg_depend d WHERE (d.classid, d.objid, d.deptype) = (c.tableoid, c.oid, 'e'))
ORDER BY n.nspname, c.relname, a.attnum
"""
_TYPES = {
    "BOOLEAN": "bool",
    "BIGINT": "int2 int4 int8",
    "DOUBLE": "float4 float8 numeric money",
    "DATE": "date",
    "TIMESTAMP": "timestamp timestamptz",
}
_IN_DUCKDB = {theirs: ours for ours, listed in _TYPES.items() for theirs in listed.split()}
_CASTS = {"money": "::numeric", "timestamptz": "::timestamp"}


class _Column(NamedTuple):
    name: str
    type: str
    comment: str | None


@dataclass
class _Table:
    schema: str
    name: str
    comment: str | None
    columns: list[_Column] = field(default_factory=list)
    hides_access: bool = False

    @property
    def label(self) -> str:
        return re.sub(r"[/\\]", "_", self.name if self.schema == "public" else f"{self.schema}.{self.name}")

    @property
    def path(self) -> str:
        """In a folder of its own, so that one access rule closes both the table and its dictionary."""
        return f"{self.label}/{self.label}.duckdb"

    @property
    def query(self) -> sql.Composed:
        items = (sql.Identifier(each.name) + sql.SQL(_CASTS.get(each.type, "")) for each in self.columns)
        return sql.SQL("SELECT {} FROM {}").format(sql.SQL(", ").join(items), sql.Identifier(self.schema, self.name))


def fetch(mirror: Mirror) -> None:
    address = mirror.mount.address
    with psycopg.connect(address, connect_timeout=20, keepalives_idle=30, client_encoding="UTF8") as database:
        database.read_only, database.isolation_level = True, psycopg.IsolationLevel.REPEATABLE_READ
        database.execute(_SETTINGS)
        for table in _tables(database):
            mirror.tick()
            if not mirror.accepts(table.path):
                continue
            if table.hides_access:
                mirror.skipped[table.path] = "its column `access` says who may see each row, and cannot be read"
                continue
            try:
                rows, stamp = _checksum(database, table)
            except psycopg.Error as error:
                if database.broken:
                    raise
                mirror.fail(table.label, PermissionError(error.diag.message_primary))
                continue
            if rows * len(table.columns) > limits.CELLS:
                mirror.skipped[table.path] = f"it has more than {limits.CELLS:,} cells; add a view of a part of it"
                continue
            mirror.download(mirror.wanted([RemoteFile(table.path, stamp)]), partial(_export, database, table))
            if text := _dictionary(table).encode():
                page = RemoteFile(f"{table.label}/dictionary.md", hashlib.sha256(text).hexdigest(), len(text))
                mirror.download(mirror.wanted([page]), lambda _, into: into.write_bytes(text))


def _tables(database: psycopg.Connection[Any]) -> Iterator[_Table]:
    tables: dict[tuple[str, str], _Table] = {}
    for schema, name, comment, column, kind, about, readable in database.execute(_COLUMNS).fetchall():
        table = tables.setdefault((schema, name), _Table(schema, name, comment))
        if readable and kind != "bytea":
            table.columns.append(_Column(column, kind, about))
        else:
            table.hides_access |= key_of(column) == "access"
    return (table for table in tables.values() if table.columns)


def _checksum(database: psycopg.Connection[Any], table: _Table) -> tuple[int, str]:
    """Have the server count and hash the rows, in any order, so that a table that has not changed is not sent."""
    query = sql.SQL("SELECT count(*), sum(hashtextextended(ROW(t.*)::text, 0)) FROM ({}) t").format(table.query)
    with database.transaction():  # A savepoint: a view that fails does not end the snapshot.
        ((rows, digest),) = database.execute(query).fetchall()
    return rows, f"{rows} {digest} {[column[:2] for column in table.columns]}"


def _export(database: psycopg.Connection[Any], table: _Table, file: RemoteFile, into: Path) -> None:
    rows, copy = into.with_suffix(".csv"), sql.SQL("COPY ({}) TO STDOUT (FORMAT csv, NULL '\\N')").format(table.query)
    try:
        with database.transaction(), database.cursor().copy(copy) as blocks, rows.open("wb") as written:
            written.write(b"header\n")
            for block in blocks:
                written.write(block)
                if written.tell() > _COPY_BYTES:
                    raise SkippedFileError(
                        f"it has more than {_COPY_BYTES // limits.MEGABYTE:,} MB of rows; use a view"
                    )
        columns = ", ".join(f"{literal(c.name)}: '{_IN_DUCKDB.get(c.type, 'VARCHAR')}'" for c in table.columns)
        dialect = "auto_detect = false, skip = 1, header = false, delim = ',', quote = '\"', escape = '\"'"
        nulls = "nullstr = '\\N', allow_quoted_nulls = false, max_line_size = 50000000"
        read = f"read_csv({literal(rows)}, {dialect}, {nulls}, columns = {{{columns}}})"
        with connect() as duckdb:
            duckdb.execute(f"ATTACH {literal(into)} AS copied (TYPE duckdb, BLOCK_SIZE 16384)")
            duckdb.execute(f"CREATE TABLE copied.{quoted(table.label)} AS FROM {read} ORDER BY ALL")
            duckdb.execute("DETACH copied")
    finally:
        rows.unlink(missing_ok=True)


def _dictionary(table: _Table) -> str:
    """Return the comments as a page of the kind that the analyst reads definitions from, or nothing."""
    entries = [f"- `{each.name}`: {' '.join(each.comment.split())}" for each in table.columns if each.comment]
    if not entries and not table.comment:
        return ""
    blocks = [f"# {table.label}.duckdb", " ".join((table.comment or "").split()), "\n".join(entries)]
    return "\n\n".join(filter(None, blocks)) + "\n"
