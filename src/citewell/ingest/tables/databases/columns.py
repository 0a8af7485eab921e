"""Type a database's column. Unlike a sheet's, its values were written by a program, and are kept as they are."""

import datetime
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from citewell.ingest.tables.cells import Cell, cell_text
from citewell.ingest.tables.columns import ColumnParse, read_columns, unit_in
from citewell.tables import ColumnType
from citewell.text import clean

_DECLARED: dict[str, ColumnType] = {
    **dict.fromkeys(("INTERVAL", "POINT"), "VARCHAR"),
    **dict.fromkeys(("REAL", "FLOA", "DOUB", "DEC", "NUM"), "DOUBLE"),
    **dict.fromkeys(("TIMESTAMP", "DATETIME"), "TIMESTAMP"),
    "INT": "BIGINT",
    "DATE": "DATE",
    "BOOL": "BOOLEAN",
}


def read_column(name: str, header: str, declared: str, cells: Sequence[Cell], *, is_key: bool) -> ColumnParse:
    """Text is judged as a sheet's is, since SQLite has no dates, and an import from CSV makes every column text."""
    counts = Counter(cells)
    filled = [cell for cell in counts if cell != ""]
    kinds = set(map(type, cells)) - (set() if any(isinstance(cell, str) for cell in filled) else {str})
    (guess,) = read_columns([header], [counts if str in kinds else {}])
    column = replace(guess.column, name=name)
    if str in kinds:
        # A key that was respelled would no longer match the other table's.
        respelled = is_key and any(guess.values.get(cell) != cell_text(cell) for cell in filled)
        if column.type != "VARCHAR" and not respelled:
            return ColumnParse(column, guess.values)
        as_text = replace(column, type="VARCHAR", unit="", grain="", notes=())
        return ColumnParse(as_text, {cell: clean(cell_text(cell)) for cell in filled})
    kind = _type_of(kinds, filled) if kinds else _declared_type(declared)
    unit = unit_in(header) if kind in ("BIGINT", "DOUBLE") else ""
    return ColumnParse(replace(column, type=kind, unit=unit), {cell: str(cell) for cell in filled})


def _type_of(kinds: set[type], cells: Sequence[Cell]) -> ColumnType:
    if kinds == {bool}:
        return "BOOLEAN"
    if kinds <= {datetime.date, datetime.datetime}:
        timed = any(isinstance(cell, datetime.datetime) and cell.time() != datetime.time() for cell in cells)
        return "TIMESTAMP" if timed else "DATE"
    fits = kinds == {int} and all(isinstance(cell, int) and -(2**63) <= cell < 2**63 for cell in cells)
    return "BIGINT" if fits else "DOUBLE"


def _declared_type(declared: str) -> ColumnType:
    """Go by a part of the type's name, as SQLite's rules of affinity do."""
    return next((kind for part, kind in _DECLARED.items() if part in declared.upper()), "VARCHAR")
