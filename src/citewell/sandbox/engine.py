"""Run one statement in a DuckDB that can reach nothing but the tables it is given."""

import datetime
import math
import pickle
import sys
import threading
from collections.abc import Sequence
from decimal import Decimal

from citewell.ingest.tables.parquet import connect, rows_of
from citewell.sandbox.results import QueryError, Value
from citewell.tables import Table, literal, quoted

_LONGEST_CELL, _MOST_COLUMNS = 2000, 1000
Rows = tuple[tuple[str, ...], tuple[tuple[Value, ...], ...]]


def execute(sql: str, tables: Sequence[Table], seconds: float, rows: int) -> Rows:
    """Return the names of the result's columns, and up to `rows` of its rows."""
    import duckdb

    with connect() as connection:
        timer = threading.Timer(seconds, connection.interrupt)
        timer.start()
        try:
            for table in tables:
                # A file with rows that the caller may not read is copied from, and is then out of reach.
                kind = "VIEW" if table.readable is None else "TABLE"
                connection.execute(f"CREATE {kind} {quoted(table.name)} AS {rows_of(table)}")
            files = ", ".join(literal(table.file) for table in tables if table.readable is None)
            connection.execute(f"SET allowed_paths = [{files}]; SET enable_external_access = false")
            connection.execute("SET lock_configuration = true; BEGIN TRANSACTION READ ONLY")
            found = connection.sql(sql).limit(rows)
            if len(found.columns) > _MOST_COLUMNS:
                raise QueryError(f"A result may have {_MOST_COLUMNS:,} columns. Select fewer.")
            return tuple(found.columns), tuple(tuple(map(_plain, row)) for row in found.fetchall())
        except duckdb.InterruptException:
            raise too_slow(seconds) from None
        except (duckdb.OutOfMemoryException, MemoryError):
            raise too_large() from None
        except duckdb.Error as error:
            raise QueryError(_reason(str(error), tables)) from None
        finally:
            timer.cancel()
            timer.join()


def too_slow(seconds: float) -> QueryError:
    return QueryError(f"The query was stopped after {seconds:.0f} seconds. Write a simpler one.")


def too_large() -> QueryError:
    return QueryError("The query needs more memory than it may have. Write a simpler one.")


def serve() -> None:
    """Answer one request on standard input, in a process of its own."""
    from citewell.sandbox.child import limit

    sql, tables, seconds, rows = pickle.load(sys.stdin.buffer)
    limit(seconds)
    try:
        reply: Rows | QueryError = execute(sql, tables, seconds, rows)
    except QueryError as error:
        reply = error
    pickle.dump(reply, sys.stdout.buffer)


def _reason(message: str, tables: Sequence[Table]) -> str:
    if any(table.file.name in message for table in tables):
        return "A table's file cannot be read. Run `citewell doctor` on the folder."
    return " ".join(message.split("\n\nLINE ")[0].split())[:500]


def _plain(value: object) -> Value:
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date()
    return value if value is None or isinstance(value, int | datetime.date) else str(value)[:_LONGEST_CELL]
