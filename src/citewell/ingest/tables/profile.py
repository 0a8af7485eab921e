"""Describe a large table of numbers and codes, whose rows nobody would search for one by one."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from citewell.ingest.blocks import row_line
from citewell.ingest.tables.cells import Cell, FormattedNumber, cell_text, shape_of
from citewell.ingest.tables.detection import SheetTable
from citewell.text import clean

MOST_ROWS = 200
"""Up to this size every table's rows are searched."""
MOST_CATEGORIES = 30
"""A column with more different wordings than this holds names."""
FEWEST_PROSE_WORDS = 8
EXAMPLES = 3
OPENING_WORDS = "table rows columns"
"""The first line of every profile has these, by which `find` knows the documents whose rows are not indexed."""
MORE_ROWS = "more rows are in the table.)"
"""How the text of a large table ends, after its first rows."""

_CODE = re.compile(r"(?=\S*\d)[^\s@]+|[A-Z_/-]{1,4}")
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d+)?")
_ISO_DATE = re.compile(r"\d{4}-\d\d(?:-\d\d.*)?")


def profile(header: list[str], rows: Sequence[Sequence[Cell]]) -> str | None:
    """Return a line for the table and a line for each column, or None if its rows are to be searched."""
    if len(rows) <= MOST_ROWS:
        return None
    lines = [f"A table of {len(rows):,} rows with the columns {', '.join(header)}."]
    for column, name in enumerate(header):
        cells = Counter(row[column] for row in rows if column < len(row) and row[column] != "")
        values = [cell_text(cell) for cell, _ in cells.most_common()]
        if len(cells) > EXAMPLES and (figures := _figures(cells)):
            lines.append(f"{name}: numbers from {figures[0]} to {figures[-1]}")
            continue
        worded: list[str] = []
        for value in _worded(values):
            worded.append(value)
            if len(worded) > MOST_CATEGORIES or len(value.split()) >= FEWEST_PROSE_WORDS:
                return None
        lines.append(f"{name}: {_described(values, worded)}")
    return "\n".join(lines)


def _figures(cells: Counter[Cell]) -> list[FormattedNumber]:
    """Return a column of formatted numbers in order, or nothing for any other."""
    figures = [cell for cell in cells if isinstance(cell, FormattedNumber) and cell.value is not None]
    figures += [FormattedNumber(cell_text(cell), cell) for cell in cells if figures and isinstance(cell, int | float)]
    return sorted(figures, key=lambda figure: figure.value or 0) if len(figures) == len(cells) else []


def _worded(values: list[str]) -> Iterator[str]:
    return (value for value in values if not _CODE.fullmatch(value) and shape_of(value) == "text")


def _described(values: list[str], worded: list[str]) -> str:
    if len(values) > EXAMPLES and all(map(_PLAIN_NUMBER.fullmatch, values)):
        return f"numbers from {min(values, key=float)} to {max(values, key=float)}"
    if len(values) > EXAMPLES and all(map(_ISO_DATE.fullmatch, values)):
        return f"dates from {min(values)} to {max(values)}"
    if len(values) <= 12 or len(values) == len(worded):
        return ", ".join(sorted(values)) or "empty"
    return f"{len(values):,} different values, such as {', '.join(dict.fromkeys(values[:EXAMPLES] + worded))}"


def rows_text(found: SheetTable) -> str:
    lines = (row_line([" ".join(cell_text(cell).split()) for cell in row]) for row in found.rows)
    return clean("\n".join([row_line(found.header), *lines] if found.header else lines))
