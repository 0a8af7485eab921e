"""Reports and pivot tables name a group once, beside or above its rows. Here each row is given its group's name."""

import math
from collections.abc import Sequence
from dataclasses import replace

from citewell.ingest.blocks import one_line
from citewell.ingest.tables.cells import UNCACHED_FORMULA, Cell, cell_text, shape_of
from citewell.ingest.tables.detection import SheetTable
from citewell.ingest.tables.totals import amounts_in, is_total_label, non_data_rows
from citewell.ingest.text.metadata import key_of

SECTION = "section"
_DEEPEST = 4
_SAMPLE = 30

Row = list[Cell]


def regrouped(table: SheetTable) -> SheetTable:
    """Return the table with its groups spelled out, or the same table if it has none."""
    header = table.header or []
    # A label must not pass from a row that is closed to one that is open.
    if len(header) < 2 or len(table.rows) < 3 or "access" in map(key_of, header) or not _may_have_groups(table.rows):
        return table
    rows = [[*row, *[""] * (len(header) - len(row))] for row in table.rows]
    totals = {at for at in non_data_rows(rows, len(header)) if not _is_lone_label(rows[at])}
    data = [at for at in range(len(rows)) if at not in totals]
    filled_columns = _forward_fill(rows, data, totals)
    caveats = [f"Blank cells of {header[column]} were given the label above them." for column in filled_columns]
    if filled_columns:
        heads = {at for at in data[:-1] if rows[at][1] == "" and _heads(table.rows[at], rows[at], rows[at + 1])}
        # A group's own figures above its rows are its subtotal.
        sums = [at for at in heads if not _is_lone_label(rows[at])]
        heads -= set(sums) - _subtotals(rows, data) if sums else set()
        kept = [row for at, row in enumerate(rows) if at not in heads]
        return replace(table, rows=kept, caveats=(*table.caveats, *caveats))
    heads = _headings(rows, data) or _subtotals(rows, data)
    return _with_sections(table, rows, heads, totals) if heads and SECTION not in map(key_of, header) else table


def _may_have_groups(rows: Sequence[Row]) -> bool:
    """A quick look, which spares most tables the rest."""
    if shape_of(rows[0][0]) in ("empty", "number"):
        return False
    blanks = any(row[0] == "" or row[1:2] == [""] for row in rows[:1000])
    return blanks or _is_lone_label(rows[0]) or _members(rows, list(range(min(len(rows), 1000))), 0) > 0


def _is_lone_label(row: Row) -> bool:
    return row[0] != "" and all(cell == "" for cell in row[1:])


def _heads(written: Row, row: Row, below: Row) -> bool:
    return written[0] != "" and below[0] == row[0] and below[1] != ""


def _forward_fill(rows: list[Row], data: list[int], totals: set[int]) -> list[int]:
    """Fill the leading columns in which each label is written once, and return them."""
    filled_columns: list[int] = []
    for column in range(min(len(rows[0]) - 1, _DEEPEST)):
        labels = [tuple(rows[at][: column + 1]) for at in data if rows[at][column] != ""]
        blank = len(data) - len(labels)
        is_outer = len(labels) == len(set(labels)) and all(shape_of(label[-1]) != "number" for label in labels)
        named = {cell_text(label[-1]) for label in labels}
        summed = any(name in cell_text(rows[at][column]) for at in list(totals)[:_SAMPLE] for name in named)
        # A few gaps in a column of names are missing values.
        is_sparse = blank > 0 and (summed or (len(labels) > 1 and blank > 1 and 4 * blank >= len(data)))
        first = next((rows[at] for at in data if not (filled_columns and _is_lone_label(rows[at]))), None)
        # Only the innermost labels, or the figures of a table that has no other, may repeat or be missing.
        is_label = column == 0 or any(shape_of(cell) == "text" for cell in (first or [])[column + 1 :])
        # In a table with gaps all over, a blank is only one more.
        full = [rows[at] for at in data[:1000] if not _is_lone_label(rows[at])]
        is_dense = any(all(row[inner] != "" for row in full) for inner in range(column + 1, len(rows[0])))
        if not (first and first[column] != "" and is_outer and is_sparse and is_label and is_dense):
            break
        above: Row = []
        for row in (rows[at] for at in data):
            if row[column] != "":
                above = row
            elif above and above[:column] == row[:column]:
                row[column] = above[column]
        filled_columns.append(column)
    return filled_columns


def _headings(rows: list[Row], data: list[int]) -> set[int]:
    """Return the labels that stand alone above rows with figures. The first row must be one, or they are gaps."""
    filled = [at for at in data if not _is_lone_label(rows[at])]
    alone = {at for at in data if filled and at < filled[-1] and _is_lone_label(rows[at])}
    has_figures = any(cell == UNCACHED_FORMULA or amounts_in(cell) for at in filled[:_SAMPLE] for cell in rows[at][1:])
    runs = sum(at + 1 not in alone for at in alone)
    is_headed = runs > 1 and data[0] in alone and len(filled) > runs
    return alone if is_headed and (has_figures or len(rows[0]) > 2) else set()


def _subtotals(rows: list[Row], data: list[int]) -> set[int]:
    """Return the rows that head others and hold their sum, as in a compact pivot table, if all rows are so arranged."""
    heads, place = set(), 0
    while place < len(data):
        if not (count := _members(rows, data, place)):
            return set()
        heads.add(data[place])
        place += 1 + count
    return heads if len(heads) > 1 and len(data) > 2 * len(heads) else set()


def _members(rows: Sequence[Row], data: list[int], place: int) -> int:
    """Return how many of the rows below add up to this one in every column of figures, or 0."""
    wanted = {at: found[0] for at, cell in enumerate(rows[data[place]]) if at and (found := amounts_in(cell))}
    sums = dict.fromkeys(wanted, 0.0)
    for below in range(place + 1, len(data)) if any(wanted.values()) else ():
        row = rows[data[below]]
        for at in sums:
            sums[at] += ((at < len(row) and amounts_in(row[at])) or (0,))[0]
        if all(math.isclose(sums[at], wanted[at], abs_tol=0.011) for at in sums):
            return below - place
    return 0


def _with_sections(table: SheetTable, rows: list[Row], heads: set[int], totals: set[int]) -> SheetTable:
    kept: list[Row] = []
    section, remarks = "", []
    for at, row in enumerate(rows):
        if at in heads:
            if not _is_lone_label(row) or at + 1 in heads:  # What no row takes over stays in the text.
                remarks.append(one_line(" ".join(map(cell_text, row))))
            section = cell_text(row[0]).rstrip(":")
        else:
            is_total = at in totals or is_total_label(row[0])
            kept.append([*row, "" if is_total else section])
            section = "" if is_total else section
    caveat = f"Rows that head others are not counted. Their labels are in the column {SECTION}."
    header, notes = [*(table.header or []), SECTION], [*remarks, *table.notes]
    return replace(table, header=header, rows=kept, notes=notes, caveats=(*table.caveats, caveat))
