"""What a statement reads, from DuckDB's own syntax tree."""

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from citewell.ingest.tables.parquet import connect
from citewell.sandbox.results import QueryError

LONGEST = 20_000
_ROW_GENERATORS = ("range", "generate_series", "unnest")
_ONE_SELECT = "Only one SELECT statement can be run."

Node = dict[str, Any]


@lru_cache(maxsize=32)
def parse(sql: str) -> Node:
    """Return the tree of one SELECT statement, which must not be changed. Raises QueryError for anything else."""
    if len(sql) > LONGEST:
        raise QueryError(f"A statement may have {LONGEST:,} characters.")
    import duckdb

    try:
        with connect() as connection:
            parsed = json.loads(connection.execute("SELECT json_serialize_sql(?::VARCHAR)", [sql]).fetchall()[0][0])
    except (duckdb.Error, RecursionError, ValueError, TypeError, RuntimeError):
        raise QueryError("The statement cannot be read. Write a simpler one.") from None
    if parsed["error"]:
        mistake = parsed["error_message"].split("\n\nLINE ")[0] if parsed.get("error_type") == "parser" else _ONE_SELECT
        raise QueryError(" ".join(mistake.split())[:500])
    if len(parsed["statements"]) != 1:
        raise QueryError(_ONE_SELECT)
    tree: Node = parsed["statements"][0]["node"]
    for node in nodes(tree, "TABLE_FUNCTION"):
        if (name := node["function"].get("function_name", "")).lower() not in _ROW_GENERATORS:
            raise QueryError(f"{name}() is not available. Read from the tables by their names.")
    return tree


def nodes(tree: Any, kind: str | None = None) -> Iterator[Node]:
    """Yield every node of a tree, or those of one type."""
    waiting = [tree]
    while waiting:
        node = waiting.pop()
        if isinstance(node, dict):
            if kind is None or node.get("type") == kind:
                yield node
            waiting += reversed(node.values())
        elif isinstance(node, list):
            waiting += reversed(node)


def table_names(tree: Node) -> list[str]:
    """Return the names that it reads from, except those of its own common table expressions (WITH)."""
    names: list[str] = []
    waiting: list[tuple[Any, frozenset[str]]] = [(tree, frozenset())]
    while waiting:
        node, clauses = waiting.pop()
        if isinstance(node, list):
            waiting += ((each, clauses) for each in reversed(node))
        elif isinstance(node, dict):
            if node.get("type") == "BASE_TABLE" and (
                node.get("schema_name") or node["table_name"].lower() not in clauses
            ):
                names.append(node["table_name"].lower())
            parts = []
            for entry in node.get("cte_map", {}).get("map", ()):
                # In `WITH sales AS (SELECT * FROM sales)` the inner name is the table's.
                before, clauses = clauses, clauses | {entry["key"].lower()}
                parts.append((entry, clauses if _is_recursive(entry) else before))
            parts += [(value, clauses) for key, value in node.items() if key != "cte_map"]
            waiting += reversed(parts)
    return list(dict.fromkeys(names))


def column_names(tree: Node) -> set[str]:
    return {node["column_names"][-1].lower() for node in nodes(tree, "COLUMN_REF")}


def selected_constants(tree: Node) -> list[str]:
    """Return the constants that it outputs as if they were data: in VALUES, or selected with no column."""
    items = [item for node in nodes(tree) for item in (*node.get("select_list", ()), *node.get("values", ()))]
    bare = [item for item in items if not any(map(_reads, nodes(item)))]
    return [
        str(node["literal"].get("text", "") if "literal" in node else node["value"].get("value", ""))
        for node in nodes(bare, "VALUE_CONSTANT")
    ]


def _is_recursive(clause: Node) -> bool:
    return any(nodes(clause, "RECURSIVE_CTE_NODE"))


def _reads(node: Node) -> bool:
    counts = str(node.get("function_name")).startswith("count")
    return counts or node.get("class") in ("COLUMN_REF", "STAR", "SUBQUERY", "WINDOW")
