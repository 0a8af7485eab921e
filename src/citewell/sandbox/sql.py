"""One read-only statement over the tables that a view holds."""

import pickle
import subprocess
from collections.abc import Sequence

from citewell.sandbox import child, engine
from citewell.sandbox.results import QueryError, QueryResult, Result, UnknownTableError
from citewell.sandbox.statement import column_names, nodes, parse, table_names
from citewell.store.view import View
from citewell.tables import Table, unfinished_note

SECONDS, ROWS = 30.0, 1000
_NAMED = 10


def query(view: View, sql: str, *, seconds: float = SECONDS, rows: int = ROWS, trusted: bool = False) -> Result:
    """Return the result of `sql`, or raise QueryError.

    It runs in another process, because DuckDB cannot interrupt or bound the memory of a single function. A `trusted`
    statement is one that citewell compiled: it uses no such function, and runs in this one.
    """
    tree, known = parse(sql), {table.name: table for table in view.tables()}
    names = table_names(tree)
    if unknown := [name for name in names if name not in known]:
        raise UnknownTableError(
            f"There is no table {unknown[0][:80]}. {unfinished_note(view.unfinished_tables())}".strip()
        )
    # A name may mean a WITH clause in one place and a table in another.
    mentioned = {node["table_name"].lower() for node in nodes(tree, "BASE_TABLE")}
    run = engine.execute if trusted else _execute_in_child
    columns, found = run(sql, [table for name, table in known.items() if name in mentioned], seconds, rows + 1)
    tables = tuple(known[name] for name in names)
    used = frozenset(column.name for table in tables for column in table.columns) & column_names(tree)
    return Result(sql=sql.strip(), columns=columns, rows=found[:rows], cut=len(found) > rows, tables=tables, used=used)


def user_query(view: View, sql: str) -> QueryResult:
    """Run a person's own statement, confined and limited as a model's is. Raises QueryError, in one line."""
    if not isinstance(sql, str):
        raise QueryError(f"A query is a string, not {sql!r}.")
    try:
        result = query(view, sql)
    except UnknownTableError as error:
        names = [table.name for table in view.tables()]
        more = f" and {len(names) - _NAMED:,} more" if names[_NAMED:] else ""
        known = f"The tables are: {', '.join(names[:_NAMED])}{more}." if names else "There are none to query."
        raise QueryError(" ".join(f"{error} {known}".split())) from None
    notes = list(dict.fromkeys(result.notes))
    return QueryResult(columns=list(result.columns), rows=list(result.rows), cut=result.cut, notes=notes)


def _execute_in_child(sql: str, tables: Sequence[Table], seconds: float, rows: int) -> engine.Rows:
    try:
        done = subprocess.run(
            child.command(engine.__name__),
            input=pickle.dumps((sql, tables, seconds, rows)),
            capture_output=True,
            env=child.environment(),
            timeout=seconds + child.GRACE_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise engine.too_slow(seconds) from None
    if done.returncode:
        raise engine.too_large()
    reply: engine.Rows | QueryError = pickle.loads(done.stdout)
    if isinstance(reply, QueryError):
        raise reply
    return reply
