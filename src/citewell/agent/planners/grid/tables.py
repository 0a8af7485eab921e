"""A saved grid as a typed table. It is made from the documents that the caller sees now, so it holds nothing else."""

import json
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from citewell.agent.planners.grid.cells import Cell
from citewell.agent.planners.grid.columns import TypedColumn, typed
from citewell.agent.planners.grid.documents import GridDocument, documents_in, label
from citewell.errors import StoreError
from citewell.ingest.tables.parquet import connect, saved
from citewell.store.grids import Rows, SavedGrid
from citewell.store.view import View
from citewell.tables import Column, GridTable, Quotation, literal, quoted, simple_names
from citewell.text import STOP_WORDS, counted, words

UNREAD = "unread"
"""Is stored for a cell that failed."""


class _Entry(NamedTuple):
    row: str
    text: str | None = None
    place: tuple[str, int, int, int] | None = None
    read: bool = True


def grid_table(grid: SavedGrid, rows: Rows, view: View, directory: Path) -> GridTable | None:
    """Return None if `view` holds no document that the grid has read: then not even its questions may show."""
    lines = [_entries(each, rows.get(each.key) or [UNREAD] * len(grid.questions)) for each in documents_in(view)]
    if not any(entry.read for line in lines for entry in line):
        return None
    subjects = list(map(_subject, grid.questions))
    first, *names = simple_names(["document", *subjects], "answer")
    columns = [Column(name=first, header=first, type="VARCHAR")]
    values: list[Sequence[object]] = [[line[0].row for line in lines]]
    quotations: list[Quotation] = []
    for name, subject, question, entries in zip(names, subjects, grid.questions, zip(*lines, strict=True), strict=True):
        column = typed(question, [entry.text for entry in entries])
        notes = tuple(_notes(name, column, entries, grid.name))
        header = f"{subject} ({column.unit})" if column.unit.isalpha() else subject
        columns.append(Column(name=name, header=header, type=column.type, unit=column.unit, notes=notes))
        values.append(column.values)
        kept = (entry for entry, value in zip(entries, column.values, strict=True) if value is not None)
        quotations += (Quotation(entry.row, name, *entry.place) for entry in kept if entry.place)
    table = GridTable(
        name=grid.name,
        source=f"the saved grid {grid.name}",
        rows=len(lines),
        columns=tuple(columns),
        quotations=tuple(quotations),
    )
    return _written(table, values, directory)


def _entries(document: GridDocument, cells: Sequence[Sequence[object] | None]) -> list[_Entry]:
    row, entries = label(document.source, document.record), []
    for stored in cells:
        if stored == UNREAD or not (cell := Cell.from_json(stored)):
            entries.append(_Entry(row, read=stored != UNREAD))
            continue
        passage = document.passages[cell.passage]
        text = cell.short_in(document) or " ".join(passage.text[slice(*cell.quote)].split())
        entries.append(_Entry(row, text, (document.source, passage.number, *cell.quote)))
    return entries


def _subject(question: str) -> str:
    """Return "notice period" for "What is the notice period?"."""
    return " ".join(word for word in words(question) if word.partition("'")[0] not in STOP_WORDS) or question


def _notes(name: str, column: TypedColumn, entries: Sequence[_Entry], grid: str) -> Iterator[str]:
    empty, unread = column.values.count(None), sum(not entry.read for entry in entries)
    misfits = [e.row for e, value in zip(entries, column.values, strict=True) if e.text and value is None]
    reasons = [f"{empty - unread - len(misfits):,} where no answer was found"] * (empty > unread + len(misfits) > 0)
    reasons += [f"{len(misfits):,} where the answer is not {column.holds} (as in {row})" for row in misfits[:1]]
    reasons += [f"{unread:,} not read since the document came or changed (run `citewell grid --name {grid}`)"] * bool(
        unread
    )
    said = f"In {name}, {empty:,} of {counted(len(entries), 'cell')} {'is' if empty == 1 else 'are'} empty"
    yield said + f": {'; '.join(reasons)}" * bool(reasons) + "."
    yield from (f"{name} {note}" for note in column.notes)


def _written(table: GridTable, values: Sequence[Sequence[object]], directory: Path) -> GridTable:
    lists = (literal(json.dumps(column, default=str)) for column in values)
    select = ", ".join(
        f"unnest(from_json({listed}, '[\"{column.type}\"]')) AS {quoted(column.name)}"
        for column, listed in zip(table.columns, lists, strict=True)
    )
    try:
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        with connect() as connection, tempfile.TemporaryDirectory(dir=directory) as scratch:
            written = saved(connection, f"SELECT {select}", table, Path(scratch))
    except OSError as error:
        raise StoreError(f"cannot keep a table in {directory}: {error.strerror}. Check the disk.") from None
    assert isinstance(written, GridTable)
    return written
