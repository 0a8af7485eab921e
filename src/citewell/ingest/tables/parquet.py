"""Write a table's Parquet file, and profile its columns."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from citewell.ingest.tables.totals import is_total_label
from citewell.settings import cores
from citewell.tables import LISTED_VALUES, Column, Table, literal, quoted

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_EXACT_ROWS = 500_000
"""Past this size, only columns with few different values have them counted."""
_COMMON, _LONGEST_VALUE = 5, 200
SMALL_BYTES = 100_000
"""A table whose file is smaller than this always fits in memory."""


def connect(spill: Path | None = None) -> "DuckDBPyConnection":
    """Return a database in memory that fetches no extension, and writes only under `spill`."""
    import duckdb

    settings: dict[str, str | bool | int | float | list[str]] = {
        "threads": min(cores(), 8),
        "memory_limit": "1GB",
        "temp_directory": str(spill or ""),
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "python_enable_replacements": False,
    }
    connection = duckdb.connect(config=settings)
    connection.execute("SET enable_progress_bar = false")
    return connection


@cache
def shared_database() -> "DuckDBPyConnection":
    """Return the database that small tables share, each through a cursor. Opening one costs more than a table."""
    return connect()


def rows_of(table: Table) -> str:
    """Return a query for the rows and columns of a table that its caller may read."""
    names = ", ".join(f"t.{quoted(column.name)}" for column in table.columns)
    file = f"read_parquet({literal(table.file)}, hive_partitioning = false)"
    if table.readable is None:
        return f"SELECT {names} FROM {file} t"
    runs = literal(",".join(f"{start}:{stop}" for start, stop in table.readable))
    places = f"SELECT unnest(range(r[1]::BIGINT, r[2]::BIGINT)) FROM (SELECT split(unnest(split({runs}, ',')), ':') r)"
    numbered = f'SELECT row_number() OVER () - 1 AS "row place", * FROM {file}'
    return f'SELECT {names} FROM ({numbered}) t WHERE t."row place" IN ({places}) ORDER BY t."row place"'


def saved(connection: "DuckDBPyConnection", select: str, table: Table, scratch: Path) -> Table:
    """Write the rows of `select` beside `scratch`, in a file named by its content, and return the table profiled."""
    temporary = scratch / "table.parquet"
    connection.execute(f"COPY ({select}) TO {literal(temporary)} (FORMAT parquet)")
    with temporary.open("r+b") as file:
        os.fsync(file.fileno())
    final = scratch.parent / name_for(temporary)
    try:
        temporary.replace(final)
    except PermissionError:  # On Windows, a reader has the same content open.
        final.stat()
    return profiled(connection, replace(table, file=final))


def name_for(path: Path) -> str:
    with path.open("rb") as file:
        return f"{hashlib.file_digest(file, 'sha256').hexdigest()[:32]}.parquet"


def profiled(connection: "DuckDBPyConnection", table: Table) -> Table:
    kind = "VIEW" if table.readable is None and table.file.stat().st_size >= SMALL_BYTES else "TABLE"
    connection.execute(f"CREATE OR REPLACE TEMP {kind} profiled AS {rows_of(table)}")
    rows = connection.execute("SELECT count(*) FROM profiled").fetchall()[0][0]
    return replace(table, rows=rows, columns=tuple(_profiled(connection, column, rows) for column in table.columns))


def _profiled(connection: "DuckDBPyConnection", column: Column, rows: int) -> Column:
    name = quoted(column.name)
    different = f"count(DISTINCT {name})" if rows <= _EXACT_ROWS else f"approx_count_distinct({name})"
    ends = ", ".join(f"left({end}({name})::VARCHAR, {_LONGEST_VALUE})" for end in ("min", "max"))
    filled, distinct, low, high = connection.execute(
        f"SELECT count({name}), {different}, {ends} FROM profiled"
    ).fetchall()[0]
    common: Sequence[tuple[str, int]] = ()
    if rows <= _EXACT_ROWS or distinct <= 2 * LISTED_VALUES:
        common = connection.execute(
            f"SELECT left(v::VARCHAR, {_LONGEST_VALUE}), n FROM (SELECT {name} AS v, count(*) AS n FROM profiled"
            f" WHERE {name} IS NOT NULL GROUP BY 1) ORDER BY n DESC, v LIMIT {LISTED_VALUES + 1}"
        ).fetchall()
        distinct = len(common) if len(common) <= LISTED_VALUES else max(distinct, len(common))
    notes = column.notes
    if any(is_total_label(value) for value, _ in common):
        notes = (*notes, f"Some rows have a total as their {column.header}. They were kept, so a sum may count twice.")
    return replace(
        column,
        missing=rows - filled,
        distinct=min(distinct, filled),
        low=low,
        high=high,
        common=tuple(common if distinct <= LISTED_VALUES else common[:_COMMON]),
        notes=tuple(dict.fromkeys(notes)),
    )
