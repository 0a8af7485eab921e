"""Removes from tables and their definitions all that would reveal something outside a view."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from citewell.config import Config
from citewell.store.uploads import is_upload
from citewell.store.view import View
from citewell.tables import Table, named

_QUOTED_CELLS = re.compile(r"^(?>([^“]*?) \()[^“]*+“.*”[^“”]*?\)(?=\.(?: To change|$))")


def offered(visible: Iterable[Table]) -> list[Table]:
    """Name the tables of one view, and keep only the foreign keys of which it shows both ends."""
    tables = named(list(visible))
    shown = {(table.source, table.sheet, column.name) for table in tables for column in table.columns}

    def keys_of(t: Table) -> tuple[tuple[str, str, str], ...]:
        return tuple(key for key in t.foreign_keys if {(t.source, t.sheet, key[0]), (t.source, *key[1:])} <= shown)

    return [replace(table, foreign_keys=keys_of(table)) for table in tables]


def narrowed_table(table: Table, readable: tuple[tuple[int, int], ...]) -> Table:
    """Profile the readable rows afresh. Notes lose the cells that they quote, and columns that only others fill go."""
    from citewell.ingest.tables.parquet import connect, profiled

    columns = tuple(replace(column, notes=_without_cells(column.notes)) for column in table.columns)
    with connect() as connection:
        part = profiled(connection, replace(table, columns=columns, readable=readable))
    filled = tuple(column for column in part.columns if column.missing < part.rows)
    return replace(part, columns=filled or part.columns[:1], notes=_without_cells(table.notes))


def definitions_in(view: View, config: Config, *, owner: bool) -> dict[str, dict[str, Any]]:
    """See `View.definitions`."""
    entries = {term: json.loads(entry) for term, entry in config.definitions}
    if owner or not entries:
        return entries
    visible = view.tables()
    # A caller chooses an upload's name and columns, so they must reveal no entry about a hidden table.
    seen = [table for table in visible if not is_upload(table.source)]
    names = {name for table in seen for name in (table.name, table.source)}
    columns = {name for table in seen for column in table.columns for name in (column.name, column.header)}
    return {
        term: entry
        for term, entry in entries.items()
        if (str(entry["table"]) in names if "table" in entry else str(entry.get("column", term)) in columns)
        or (visible and term == "fiscal year")  # It is about every table.
    }


def _without_cells(notes: Sequence[str]) -> tuple[str, ...]:
    bare = (_QUOTED_CELLS.sub(r"\1", note) for note in notes)
    return tuple(note for note in bare if "“" not in note)
