"""Type and save a table whose rows are in memory."""

import csv
import tempfile
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from citewell.ingest import limits
from citewell.ingest.blocks import File, ParsedDocument, ParsedTable, one_line
from citewell.ingest.tables.cells import Cell, cell_text
from citewell.ingest.tables.columns import ColumnParse, read_columns
from citewell.ingest.tables.detection import SheetTable
from citewell.ingest.tables.parquet import SMALL_BYTES, connect, saved, shared_database
from citewell.ingest.tables.totals import non_data_rows
from citewell.ingest.text.metadata import key_of
from citewell.quantities.currencies import currency_in
from citewell.strikethrough import OPENING, without_struck
from citewell.tables import Column, Table, literal

_NAMED_ROWS = 3
_STRUCK = "What is struck out is not counted."


def add_table(file: File, grid: SheetTable, sheet: str, documents: Sequence[ParsedDocument]) -> None:
    """Give the file a table. `documents` has each row's document: whoever may not read that may not count the row."""
    if file.tables_in is None or len(grid.rows) < (1 if grid.header else 2):
        return
    header = grid.column_names
    places = [at for at, name in enumerate(header) if key_of(name) != "access"]
    if not 0 < len(places) <= limits.COLUMNS:
        file.warnings.append(f"a table needs 1 to {limits.COLUMNS:,} columns to be computed on")
        return
    rows = grid.rows
    if len(places) < len(header) or any(len(row) < len(header) for row in rows):
        rows = [[row[at] if at < len(row) else "" for at in places] for row in rows]
    amended = {at: [_without_struck(cell) for cell in row] for at, row in enumerate(rows) if any(map(_is_struck, row))}
    rows = [amended.get(at, row) for at, row in enumerate(rows)]
    aside = non_data_rows(rows, len(places))
    kept = [at for at, row in enumerate(rows) if at not in aside and row.count("") < len(row)]
    if not kept:
        return
    columns = [[rows[at][place] for at in kept] for place in range(len(places))]
    parses = read_columns([header[at] for at in places], [Counter(cells) for cells in columns])
    notes = skipped_row_notes([rows[at] for at in sorted(aside)]) + (_STRUCK,) * bool(amended) + grid.caveats
    notes += tuple(filter(None, map(_mixed_amounts_note, parses)))
    table = empty_table(file, grid, sheet, tuple(parse.column for parse in parses), notes)
    values = zip(*(map(each.values.get, cells) for each, cells in zip(parses, columns, strict=True)), strict=True)
    if whole := save_rows(file, table, values):
        file.tables.append(ParsedTable(whole, [documents[at] for at in kept]))


def _mixed_amounts_note(parse: ColumnParse) -> str:
    """Return a caveat if the column says what each row's amounts are, which a sum would not heed."""
    values = set(parse.values.values()) - {""} if parse.column.type == "VARCHAR" else set()
    if len(values) > 1 and all(currency_in(value) == value for value in values):
        return f"Its rows are in several currencies, by {parse.column.header}, and no amount is converted."
    if {value.upper() for value in values} == {"CR", "DR"}:
        return f"Its rows are credits and debits, by {parse.column.header}, and no amount is given a sign for that."
    return ""


def _is_struck(cell: Cell) -> bool:
    return isinstance(cell, str) and OPENING in cell


def _without_struck(cell: Cell) -> Cell:
    return one_line(without_struck(str(cell))) if _is_struck(cell) else cell


def save_rows(file: File, table: Table, rows: Iterable[Sequence[str | None]]) -> Table | None:
    """Return the table, saved and profiled. One that cannot be written does not cost the file its text."""
    import duckdb

    try:
        with tempfile.TemporaryDirectory(dir=file.tables_in) as name:
            path = Path(name, "rows.csv")
            source = as_relation(rows, {column.name: column.type for column in table.columns}, path)
            with shared_database().cursor() if path.stat().st_size < SMALL_BYTES else connect(Path(name)) as connection:
                return saved(connection, f"SELECT * FROM {source}", table, Path(name))
    except (OSError, duckdb.Error) as error:
        shared_database.cache_clear()  # A fatal error leaves a database unusable.
        file.warnings.append(f"its table cannot be computed on ({one_line(str(error))[:120]}); save the file again")
        return None


def empty_table(file: File, grid: SheetTable, sheet: str, columns: tuple[Column, ...], notes: tuple[str, ...]) -> Table:
    title = one_line(" ".join(grid.titles))[:300]
    return Table(name="", source=file.name, sheet=one_line(sheet), title=title, rows=0, columns=columns, notes=notes)


def skipped_row_notes(rows: Sequence[Sequence[Cell]]) -> tuple[str, ...]:
    if not rows:
        return ()
    labels = "; ".join(one_line(next(cell_text(cell) for cell in row if cell != ""))[:40] for row in rows[:_NAMED_ROWS])
    return (f"Rows of totals or remarks are not counted ({len(rows):,}: “{labels}”).",)


def as_relation(rows: Iterable[Sequence[str | None]], types: dict[str, str], path: Path) -> str:
    """Return SQL that reads `rows`. Through a file is the one quick way into DuckDB that needs no other package."""
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL, lineterminator="\n").writerows(rows)
    size = path.stat().st_size + 1000
    # A line may be as long as the file, and the reader sets aside room by the longest.
    room = f"max_line_size = {min(size, limits.TEXT_BYTES)}, buffer_size = {min(size, limits.TEXT_BYTES) * 2}"
    return csv_relation(path, types, f"delim = ',', new_line = '\\n', parallel = false, {room}")


def csv_relation(path: Path, types: dict[str, str], options: str) -> str:
    columns = ", ".join(f"{literal(name)}: '{kind}'" for name, kind in types.items())
    fixed = "auto_detect = false, header = false, hive_partitioning = false, quote = '\"', escape = '\"'"
    return f"read_csv({literal(path)}, columns = {{{columns}}}, {fixed}, {options})"
