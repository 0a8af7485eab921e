"""Turn a document's grid of cells into a table block: find its title rows, and flatten a multi-row header."""

import re
from collections.abc import Sequence
from itertools import pairwise

from citewell.ingest.blocks import Block, one_line, paragraph, table
from citewell.quantities.cell_numbers import parse_number
from citewell.quantities.currencies import SIGNS

DEEPEST_HEADER = 4
_SAMPLE = 30
_YEAR = re.compile(r"(?:19|20)\d\d")
OPENING_SIGNS, CLOSING_SIGNS = frozenset(SIGNS), frozenset((")", "%", ")%"))

Row = list[str | None]
"""None stands where the cell to the left spans the column. A cell that spans rows is in each of them."""


def table_blocks(grid: Sequence[Row], header_rows: int | None = None) -> list[Block]:
    """Return the table, after its title rows. `header_rows` is what the file declares, if it does."""
    width = max(map(len, grid), default=0)
    rows = [[cell and one_line(cell) for cell in row] + [""] * (width - len(row)) for row in grid]
    titles: list[Block] = []
    while len(rows) > 2 and len(titles) < DEEPEST_HEADER and all(cell is None for cell in rows[0][1:]):
        titles.append(paragraph(rows.pop(0)[0] or ""))
    rows = [row for row in rows if any(row)]
    depth = 0 if header_rows == 0 else _depth(rows, max((header_rows or 1) - len(titles), 1))
    spread = [_spread(row, last=row is rows[depth - 1]) for row in rows[:depth]]
    names = [" ".join(dict.fromkeys(filter(None, cells))) for cells in zip(*spread, strict=True)]
    return [*titles, named_table(names, [[cell or "" for cell in row] for row in rows[depth:]])]


def named_table(names: list[str], body: Sequence[list[str]]) -> Block:
    """Return a table under a line of names, if there are any."""
    rows = [_with_signs(row) for row in body]
    return table(_without_spacers([names, *rows])) if any(names) and rows else table([names, *rows], header=False)


def is_figure(cell: str | None) -> bool:
    """Whether it is an amount. A bare year is as likely to name a column."""
    return bool(cell and parse_number(cell) and not _YEAR.fullmatch(cell))


def _depth(rows: Sequence[Row], declared: int) -> int:
    """Return how many rows the header takes: a label over several columns has their names, or units, below it."""
    depth = min(declared, DEEPEST_HEADER, max(len(rows) - 1, 1))
    while depth < min(DEEPEST_HEADER, len(rows) - 1) and not any(map(is_figure, rows[depth])):
        upper, lower, below = rows[depth - 1], rows[depth], rows[depth + 1 : depth + _SAMPLE]
        figures = [at for at in range(1, len(lower)) if 2 * sum(is_figure(row[at]) for row in below) > len(below)]
        divides = any(above is None and cell for above, cell in zip(upper, lower, strict=True))
        unnamed = lower[0] in ("", upper[0]) or any(not upper[at] for at in figures)
        if not divides and not (figures and unnamed and all(lower[at] for at in figures if not upper[at])):
            break
        if not divides and not any(lower[at] for at in figures):
            break
        depth += 1
    return depth


def _spread(row: Row, *, last: bool) -> list[str]:
    """Repeat each label over its columns. Where a format has no spans, they are the blanks that follow it."""
    spanless = None not in row and not last
    cells: list[str] = []
    for cell in row:
        covered = cell is None or (spanless and not cell and len(cells) > 1)
        cells.append(cells[-1] if covered and cells else cell or "")
    return cells


def _with_signs(row: list[str]) -> list[str]:
    """Accounts set a figure's currency sign and its closing bracket in cells of their own."""
    for left, right in pairwise([at for at, cell in enumerate(row) if cell]):
        if row[left] in OPENING_SIGNS and parse_number(row[right]):
            row[left], row[right] = "", row[left] + row[right]
        elif row[right] in CLOSING_SIGNS and row[left][-1:].isdigit():
            row[left], row[right] = row[left] + row[right], ""
    return row


def _without_spacers(rows: list[list[str]]) -> list[tuple[str, ...]]:
    """Drop empty columns with no name, and join neighbours under one name that never both have a value."""
    kept: list[tuple[str, ...]] = []
    for column in filter(any, zip(*rows, strict=True)):
        if kept and kept[-1][0] == column[0] and not any(map(all, zip(kept[-1][1:], column[1:], strict=True))):
            kept[-1] = tuple(ours or theirs for ours, theirs in zip(kept[-1], column, strict=True))
        else:
            kept.append(column)
    return list(zip(*kept, strict=True))
