"""Parquet. A small file is read as a sheet is, and a large one of numbers and codes is left to DuckDB."""

import datetime
import tempfile
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path
from typing import Any

from citewell.ingest.blocks import File, ParsedDocument
from citewell.ingest.tables.cells import Cell, check_cells
from citewell.ingest.tables.detection import SheetTable
from citewell.ingest.tables.documents import table_documents
from citewell.ingest.tables.large import LargeFile, read_source
from citewell.ingest.tables.parquet import connect
from citewell.tables import literal

_MOST_CELLS, _SAMPLE_ROWS = 1_000_000, 2000
# Python's own types for times with a zone need another package.
_AS_THEY_ARE = ("BOOLEAN", "DOUBLE", "DECIMAL", "INTEGER", "BIGINT", "VARCHAR", "DATE")


def read(file: File) -> list[ParsedDocument]:
    with tempfile.TemporaryDirectory(dir=file.tables_in) as scratch, connect() as connection:
        path = Path(scratch) / "source.parquet"
        path.write_bytes(file.data)
        whole = f"read_parquet({literal(path)}, hive_partitioning = false)"
        columns = [row[:2] for row in connection.execute(f"DESCRIBE SELECT * FROM {whole}").fetchall()]
        header = [name for name, _ in columns]
        items = (
            f"#{at}" if kind.startswith(_AS_THEY_ARE) else f"#{at}::VARCHAR" for at, (_, kind) in enumerate(columns, 1)
        )
        select = f"SELECT {', '.join(items)} FROM {whole}"
        cells = connection.execute(f"SELECT count(*) FROM {whole}").fetchall()[0][0] * len(header)
        if cells > _MOST_CELLS and file.tables_in:
            head = _rows(connection.execute(f"{select} LIMIT {_SAMPLE_ROWS}").fetchall())
            spread = connection.execute(f"{select} USING SAMPLE reservoir({_SAMPLE_ROWS} ROWS) REPEATABLE (1)")
            source = LargeFile(SheetTable([], header, head, []), head + _rows(spread.fetchall()), (), path, None)
            if documents := read_source(file, source, Path(scratch)):
                return documents
        check_cells(cells)
        rows = _rows(connection.execute(select).fetchall())
    return list(table_documents(file, SheetTable([], header, rows, []), ""))


def _rows(rows: Iterable[tuple[Any, ...]]) -> list[list[Cell]]:
    return [cells for row in rows if (cells := list(map(_cell, row))).count("") < len(cells)]


def _cell(value: Any) -> Cell:
    if isinstance(value, list):
        return ", ".join(map(str, value))
    if isinstance(value, Decimal):
        return float(value)
    return "" if value is None else value if isinstance(value, int | float | datetime.date) else str(value).strip()
