"""A large CSV or Parquet file: types are inferred from a sample, and DuckDB reads the whole."""

import csv
import re
import tempfile
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from io import BytesIO
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from citewell.ingest import limits
from citewell.ingest.blocks import File, ParsedDocument, ParsedTable, heading, paragraph
from citewell.ingest.tables.cells import Cell, Sheet, cell_text
from citewell.ingest.tables.columns import NO_VALUE, ColumnParse, read_columns
from citewell.ingest.tables.delimited import dialect_of
from citewell.ingest.tables.detection import SheetTable, find_tables
from citewell.ingest.tables.groups import regrouped
from citewell.ingest.tables.in_memory import as_relation, csv_relation, empty_table, skipped_row_notes
from citewell.ingest.tables.parquet import connect, saved
from citewell.ingest.tables.profile import MORE_ROWS, MOST_ROWS, profile, rows_text
from citewell.ingest.tables.totals import non_data_rows
from citewell.ingest.text.encoding import decode
from citewell.ingest.text.metadata import key_of
from citewell.tables import Table, literal, quoted

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_READ_ROWS = 1000
"""How many of its rows `Library.read` gives."""
_PROBES, _PROBE_LINES = 20, 50
_ACCESS_CELL = re.compile(rb'(?i)(?<![^\n,;\t|" ])access[ "]*[,;\t|\r\n]')
_PLAIN = {
    "BIGINT": re.compile(r"-?\d+"),
    "DOUBLE": re.compile(r"-?(?:\d*+\.)?\d++(?:[eE][-+]?\d+)?"),
    "DATE": re.compile(r"\d{4}-\d\d-\d\d"),
    "TIMESTAMP": re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(?:\.\d+)?Z?"),
}


class LargeFile(NamedTuple):
    """A file as DuckDB can read it, with the columns c0, c1 and so on."""

    grid: SheetTable
    """Its layout and its first rows."""
    sample: Sequence[Sequence[Cell]]
    notes: tuple[str, ...]
    path: Path
    options: str | None
    """Those of `read_csv`; None for Parquet."""

    def relation(self, types: Sequence[str]) -> str:
        names = {f"c{at}": kind for at, kind in enumerate(types)}
        if self.options is not None:
            return csv_relation(self.path, names, self.options)
        casts = ", ".join(f"{name}::{kind} AS {name}" for name, kind in names.items())
        return f"(SELECT {casts} FROM read_parquet({literal(self.path)}) p({', '.join(names)}))"


def read_delimited(file: File) -> list[ParsedDocument] | None:
    """Return the one document of a large table of numbers and codes, or None if the file must be read cell by cell."""
    with tempfile.TemporaryDirectory(dir=file.tables_in) as scratch, suppress(csv.Error):
        source = _delimited(file.data, Path(scratch) / "source.csv")
        return source and read_source(file, source, Path(scratch))
    return None


def read_source(file: File, source: LargeFile, scratch: Path) -> list[ParsedDocument] | None:
    import duckdb

    header = source.grid.column_names
    if "access" in map(key_of, header) or len(header) > limits.COLUMNS:
        return None
    has_prose = not profile(header, source.sample)
    if has_prose and not file.may_outline:
        return None
    with connect(scratch / "spill") as connection:
        try:
            table = _load(connection, file, source, scratch)
        except (duckdb.InvalidInputException, duckdb.ConversionException):  # Such as quotation marks that do not pair.
            return None
    lines = [f"A table of {table.rows:,} rows with the columns {', '.join(header)}."]
    lines += [f"{column.header}: {column.summary}" for column in table.columns]
    first = replace(source.grid, rows=source.grid.rows[:_READ_ROWS])
    rest = f"\n({table.rows - len(first.rows):,} {MORE_ROWS}"
    titles = [heading(title, 1) for title in first.titles[:1]] + [paragraph("\n".join(first.titles[1:]))]
    document = ParsedDocument([*titles, paragraph("\n".join(lines))], appendix=rows_text(first) + rest)
    file.tables.append(ParsedTable(table, [document]))
    file.outlined.extend([table] * has_prose)
    return [document]


def _load(connection: "DuckDBPyConnection", file: File, source: LargeFile, scratch: Path) -> Table:
    """Let DuckDB convert the columns that look plain. One that turns out not to be is judged by all of its cells."""
    import duckdb

    header = source.grid.column_names
    cells = [Counter(row[at] for row in source.sample if at < len(row)) for at in range(len(header))]
    parses = read_columns(header, cells)
    irregular = {at for at, parse in enumerate(parses) if not _is_plain(parse, cells[at])}
    text, counted = source.relation(["VARCHAR"] * len(header)), set[int]()
    while True:
        for at in irregular - counted:
            counts = connection.execute(f"SELECT coalesce({_trimmed(f'c{at}')}, ''), count(*) FROM {text} GROUP BY 1")
            cells[at] = Counter(dict(counts.fetchall()))
        parses, counted = read_columns(header, cells) if irregular else parses, set(irregular)
        table = empty_table(file, source.grid, "", tuple(parse.column for parse in parses), source.notes)
        try:
            return saved(connection, _select(source, parses, irregular, scratch), table, scratch)
        except (duckdb.ConversionException, duckdb.InvalidInputException) as error:
            named = re.search(r'column "?c(\d+)', str(error))
            if not named or int(named[1]) in irregular:
                raise
            irregular.add(int(named[1]))


def _is_plain(parse: ColumnParse, cells: Counter[Cell]) -> bool:
    filled, kind = [cell for cell in cells if cell != ""], parse.column.type
    if kind not in _PLAIN:
        worded = any(cell_text(cell).lower() not in NO_VALUE for cell in filled)
        return kind == "VARCHAR" and worded and not parse.column.notes
    # Under a decimal comma, 1.234 looks plain and is not.
    return not parse.column.notes and all(
        _PLAIN[kind].fullmatch(cell_text(cell)) and ("." in cell_text(cell)) <= ("." in parse.values.get(cell, ""))
        for cell in filled
    )


def _select(source: LargeFile, parses: Sequence[ColumnParse], irregular: set[int], scratch: Path) -> str:
    types, items, joins = [], [], []
    for at, (column, values) in enumerate(parses):
        kind, item = "VARCHAR", _trimmed(f"c{at}")
        if at in irregular and (column.type != "VARCHAR" or column.notes):
            known = as_relation(values.items(), {"cell": "VARCHAR", "value": column.type}, scratch / f"{at}.csv")  # type: ignore[arg-type]
            joins.append(f"LEFT JOIN {known} m{at} ON m{at}.cell = {item}")
            item = f"m{at}.value"
        elif column.type == "BIGINT":  # Read as one, 1.5 would be rounded without a word.
            kind, item = (
                "DOUBLE",
                f"if(c{at} <> floor(c{at}) OR abs(c{at}) > 9e15, error('column c{at}'), c{at}::BIGINT)",
            )
        elif column.type == "DOUBLE":
            kind, item = "DOUBLE", f"if(isinf(c{at}), error('column c{at}'), nullif(c{at}, 'nan'::DOUBLE))"
        elif column.type != "VARCHAR":
            kind, item = column.type, f"c{at}"
        types.append(kind)
        items.append(f"{item} AS {quoted(column.name)}")
    filled = " OR ".join(f"c{at} IS NOT NULL" for at in range(len(types)))
    return f"SELECT {', '.join(items)} FROM {source.relation(types)} {' '.join(joins)} WHERE {filled}"


def _trimmed(name: str) -> str:
    """Trimming every cell takes as long as reading the file."""
    return f"if(prefix({name}, ' ') OR suffix({name}, ' ') OR {name} = '', nullif(trim({name}), ''), {name})"


def _delimited(data: bytes, path: Path) -> LargeFile | None:
    """Write the rows between the header and any totals to `path`, in UTF-8, if the file is one plain table."""
    if not data.isascii() or b"\0" in data:
        data = decode(data).encode()
    lines = list(islice(BytesIO(data), _READ_ROWS + 1))
    if len(lines) <= _READ_ROWS or any(b"\r" in line.rstrip() for line in lines) or _names_access(data):
        return None
    separator = dialect_of(b"".join(lines).decode("utf-8-sig", "replace")).separator
    head = _rows(lines, separator)
    grids = find_tables(Sheet("", head))
    if len(grids) != 1 or len(grids[0].rows) <= MOST_ROWS or grids[0].rows[0] not in head:
        return None
    if regrouped(grid := grids[0]) is not grid:
        return None
    width, start = len(grid.column_names), sum(map(len, lines[: head.index(grid.rows[0])]))
    reach = sum(map(len, lines)) * _PROBE_LINES // len(lines)
    probes = (data[at : at + reach].splitlines()[1:-1] for at in range(start, len(data), len(data) // _PROBES))
    foot = data[-reach:].splitlines(keepends=True)[1:]
    sample = [*grid.rows, *_rows(chain(*probes, foot), separator)]
    filled = [at for at, row in enumerate(sample) if any(row)]
    aside = [filled[at] for at in sorted(non_data_rows([sample[at] for at in filled], width, sample=True))]
    body = filled[: len(filled) - len(aside)]
    cut = len(sample) - 1 - body[-1]
    totals_close_it = filled[len(body) :] == aside and cut <= len(foot)
    if not totals_close_it or grid.header in sample or any(len(sample[at]) > width for at in body):
        return None
    path.write_bytes(memoryview(data)[start : len(data) - sum(map(len, foot[len(foot) - cut :]))])
    options = f"delim = {literal(separator)}, null_padding = {any(len(sample[at]) < width for at in body)}"
    return LargeFile(grid, [sample[at] for at in body], skipped_row_notes([sample[at] for at in aside]), path, options)


def _rows(lines: Iterable[bytes], separator: str) -> list[list[Cell]]:
    texts = (line.decode("utf-8-sig", "replace").strip("\r\n") for line in lines)
    return [[cell.strip() for cell in next(csv.reader([text], delimiter=separator))] for text in texts]


def _names_access(data: bytes) -> bool:
    """Whether a table further down, which no sample may meet, could have an `access` column."""
    return (b"ccess" in data or b"CCESS" in data) and bool(_ACCESS_CELL.search(data))
