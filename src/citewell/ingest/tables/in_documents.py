"""The tables inside a document, as typed tables that know their passages and pages."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from citewell.ingest import limits
from citewell.ingest.blocks import File, ParsedDocument, ParsedTable, one_line
from citewell.ingest.tables.columns import decimal_mark_in, read_columns
from citewell.ingest.tables.detection import SheetTable
from citewell.ingest.tables.groups import regrouped
from citewell.ingest.tables.in_memory import save_rows, skipped_row_notes
from citewell.ingest.tables.totals import non_data_rows
from citewell.ingest.text.layout import BlockSpan, lay_out
from citewell.ingest.text.table_headers import is_figure
from citewell.quantities.cell_numbers import DecimalMark
from citewell.strikethrough import without_struck
from citewell.tables import Column, Place, Table
from citewell.types import Document

FEWEST_ROWS_OF_WORDS = 20
"""A smaller table with no column of numbers or dates has nothing to compute, and is only quoted."""
_BOUND = re.compile(r"^(?:up to|at least|at most|about|approximately|approx\.?|[~≈≤≥<>]) ?", re.IGNORECASE)
_NOTE_MARK = re.compile(r"(?<=[\d%)]) ?(?:\(\w\)|[*†‡]+)$")


def add_tables(file: File, parsed: ParsedDocument, document: Document) -> None:
    """Give the file the tables of one of its documents. Whoever may read that may compute on them."""
    mark = decimal_mark_in(document.text)
    for parts in _tables_in(lay_out(parsed).blocks):
        if len(file.tables) == limits.TABLES:
            file.warnings.append(f"only its first {limits.TABLES:,} tables can be computed on; split it")
            return
        if table := _typed(file, parts, document, mark):
            file.tables.append(ParsedTable(table, [parsed]))


def _tables_in(blocks: Sequence[BlockSpan]) -> list[list[BlockSpan]]:
    """Return each table that has a header, as its part on each page."""
    tables: list[list[BlockSpan]] = []
    for placed in (placed for placed in blocks if placed.block.kind == "table"):
        if not (placed.block.continues and tables):
            tables.append([])
        tables[-1].append(placed)
    return [parts for parts in tables if parts[0].block.level and parts[0].block.rows]


def _typed(file: File, parts: list[BlockSpan], document: Document, mark: DecimalMark | None) -> Table | None:
    header, rows = _grouped(parts[0].block.rows[0], [row for part in parts for row in part.block.rows[1:]])
    grid = regrouped(SheetTable([], header, [[*row] for row in rows], []))
    header, rows = grid.header or header, [list(map(str, row)) for row in grid.rows]
    aside = non_data_rows(rows, len(header))
    kept = [row for at, row in enumerate(rows) if at not in aside]
    if len(kept) < 2 or len(header) > limits.COLUMNS:
        return None
    printed = list(zip(*kept, strict=True))
    columns = [printed[0], *map(_without_bounds, printed[1:])]
    parses = read_columns(header, [Counter(cells) for cells in columns], mark)
    # Whole numbers in the first column only number the rows, or are codes.
    first, *others = (each.column.type for each in parses)
    if len(kept) < FEWEST_ROWS_OF_WORDS and first in ("VARCHAR", "BIGINT") and set(others) <= {"VARCHAR"}:
        return None
    start, end = parts[0].start, parts[-1].end
    own = [each for each in document.passages if each.start < end and start < each.start + len(each.text) - each.lead]
    heading = (own[0].section or document.title).rpartition(" > ")[2]
    table = Table(
        name="",
        source=file.name,
        sheet=heading,
        title=parts[0].block.caption,
        rows=0,
        columns=tuple(map(_noting_bounds, (each.column for each in parses), printed, columns)),
        notes=skipped_row_notes([rows[at] for at in sorted(aside)]) + grid.caveats,
        place=Place(own[0].number, own[-1].number, own[0].page, own[-1].page),
    )
    values = (map(each.values.get, cells) for each, cells in zip(parses, columns, strict=True))
    return save_rows(file, table, zip(*values, strict=True))


def _grouped(names: Sequence[str], printed: Sequence[Sequence[str]]) -> tuple[list[str], list[list[str]]]:
    """Return the header and the rows. A label alone in its row heads the rows below, and becomes a column."""
    header = [_plain(name) or ("item" if at == 0 else f"column {at + 1}") for at, name in enumerate(names)]
    cells = [[*map(_plain, row), *[""] * len(header)][: len(header)] for row in printed]
    # In a narrow table, a label alone may as well be a row whose value is missing.
    heads = [not any(row[1:]) and (len(header) > 2 or row[0].endswith(":")) for row in cells]
    if not any(row[0] for row, is_heading in zip(cells, heads, strict=True) if not is_heading):
        return header, list(filter(any, cells))  # The labels have a column of their own.
    rows, group = [], ""
    for row, is_heading in zip(cells, heads, strict=True):
        group = row[0].rstrip(":") if is_heading and row[0] else group
        rows += [[*row, group]] if any(row) and not is_heading else []
    return ([*header, "section"], rows) if any(row[-1] for row in rows) else (header, [row[:-1] for row in rows])


def _without_bounds(cells: tuple[str, ...]) -> tuple[str, ...]:
    """Among plain amounts, "up to $90" counts as $90."""
    if not any(map(is_figure, cells)):
        return cells
    return tuple(bare if is_figure(bare := _BOUND.sub("", cell)) else cell for cell in cells)


def _noting_bounds(column: Column, printed: Sequence[str], read: Sequence[str]) -> Column:
    bound = next((cell for cell, amount in zip(printed, read, strict=True) if cell != amount), None)
    note = f"Some cells of {column.header} are limits or estimates (“{bound}”), and count as that amount."
    return replace(column, notes=(*column.notes, note)) if bound else column


def _plain(cell: str) -> str:
    current = one_line(without_struck(cell))
    bare = _NOTE_MARK.sub("", current)
    return bare if is_figure(bare) else current
