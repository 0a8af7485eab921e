"""SQLite and DuckDB files. Each of a database's tables is searched as a sheet is, and becomes a typed table."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from citewell.ingest import limits
from citewell.ingest.blocks import ACCESS_UNKNOWN, File, ParsedDocument, ParsedTable, Unreadable, one_line
from citewell.ingest.tables.databases import duckdb, sqlite
from citewell.ingest.tables.databases.columns import read_column
from citewell.ingest.tables.databases.stored import DatabaseContents, StoredTable
from citewell.ingest.tables.detection import SheetTable
from citewell.ingest.tables.documents import table_documents
from citewell.ingest.tables.in_memory import empty_table, save_rows
from citewell.ingest.text.metadata import key_of
from citewell.tables import simple_names

_NAMED = 5


def read(file: File) -> Iterator[ParsedDocument]:
    contents = _contents(file)
    if not contents.tables:
        raise Unreadable("it is a database with no stored tables", empty=True)
    if left_out := contents.left_out:
        named = ", ".join(left_out[:_NAMED]) + (f" and {len(left_out) - _NAMED:,} more" if left_out[_NAMED:] else "")
        file.warnings.append(f"left out what would have to be run: {named[:400]}; store it in a table to have it read")
    if contents.hides_access:
        file.warnings.append(
            f"a virtual table is left out and {ACCESS_UNKNOWN}, so only the owner gets the original file"
        )
    names = {table.name: _column_names(table) for table in contents.tables}
    targets = {(key.table, key.target) for table in contents.tables for key in table.foreign_keys}
    for table in contents.tables:
        grid = SheetTable([], list(table.columns), table.rows, [])
        documents = list(table_documents(replace(file, tables_in=None), grid, table.name))
        yield from documents
        if file.tables_in:
            keys = {*table.primary_key, *(key.column for key in table.foreign_keys)}
            keys |= {column for column in table.columns if (table.name, column) in targets}
            # Either each row is a record, or the last document stands for them all.
            owners = documents[-len(table.rows) :] if 0 < len(table.rows) <= len(documents) else documents[-1:]
            _add_table(file, table, grid, names, keys, owners)


def _contents(file: File) -> DatabaseContents:
    """Go by the first bytes, since both engines' files are called .db. Only a copy is opened."""
    if file.data.startswith(b"SQLite format 3\0"):
        engine = sqlite.read
    elif file.data[8:12] == b"DUCK":
        engine = duckdb.read
    else:
        raise Unreadable("it is not a SQLite or DuckDB database, or it is encrypted; export its tables to CSV")
    with tempfile.TemporaryDirectory(dir=file.tables_in) as scratch:
        copy = Path(scratch) / "source.db"
        copy.write_bytes(file.data)
        return engine(copy)


def _column_names(table: StoredTable) -> dict[str, str]:
    """Return the `Column.name` of each column that can be computed on."""
    headers = [header for header in table.columns if key_of(header) != "access"]
    return dict(zip(headers, simple_names(headers, "column"), strict=True))


def _add_table(
    file: File,
    table: StoredTable,
    grid: SheetTable,
    names: dict[str, dict[str, str]],
    keys: set[str],
    owners: Sequence[ParsedDocument],
) -> None:
    """Every row counts: a database has no rows of totals to set aside."""
    own = names[table.name]
    if not 0 < len(own) <= limits.COLUMNS:
        file.warnings.append(f"the table {table.name} needs 1 to {limits.COLUMNS:,} columns to be computed on")
        return
    columns, values = [], []
    for at, (header, declared) in enumerate(table.columns.items()):
        if header in own:
            cells = [row[at] for row in table.rows]
            parse = read_column(own[header], header, declared, cells, is_key=header in keys)
            columns.append(parse.column)
            values.append(map(parse.values.get, cells))
    foreign_keys = dict.fromkeys(
        (own[key.column], one_line(key.table), names[key.table][key.target])
        for key in table.foreign_keys
        if key.column in own and key.target in names[key.table]
    )
    typed = replace(empty_table(file, grid, table.name, tuple(columns), ()), foreign_keys=tuple(foreign_keys))
    if saved := save_rows(file, typed, zip(*values, strict=True)):
        file.tables.append(ParsedTable(saved, owners))
