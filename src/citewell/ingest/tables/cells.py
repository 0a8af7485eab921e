"""Cells and sheets as they are read, before tables are detected or types inferred."""

import datetime
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from citewell.ingest import limits
from citewell.ingest.blocks import Block, Unreadable
from citewell.quantities.currencies import SIGNS


@dataclass(frozen=True, slots=True)
class FormattedNumber:
    """A workbook's number under a format. It is read as the sheet shows it, and computed on at its full precision."""

    text: str
    value: float | None
    unit: str = ""

    def __str__(self) -> str:
        return self.text


UNCACHED_FORMULA = FormattedNumber("(formula with no saved result)", None)

Cell = str | FormattedNumber | int | float | bool | datetime.date | datetime.time | datetime.timedelta
"""A workbook's cell keeps its type. Delimited text gives strings. An empty cell is ""."""
Shape = Literal["empty", "year", "number", "date", "text"]

_YEAR = re.compile(r"(?:19|20)\d\d")
_DATE = re.compile(r"(?:\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d{4}-\d\d)(?:[T ][\d:.+Z -]+(?:[AP]M)?)?")
_NUMBER = re.compile(rf"[-+−(]?(?:[{SIGNS}] ?)?[-−]?[.,]?\d[\d.,:'’ \xa0\u202f]*(?:[eE][-+]?\d+)?[%{SIGNS}]?[-)]?")


class Sheet(NamedTuple):
    name: str
    rows: list[list[Cell]]
    """They may differ in length. An empty row is kept, as it may part two tables."""
    comments: Sequence[Block] = ()
    caveats: tuple[str, ...] = ()
    """For whatever is computed from its tables."""


class CellStyle(NamedTuple):
    """What a workbook shows at a place, counted from 0, besides the bare value that its reader gives."""

    sheet: str
    row: int
    column: int
    code: str = ""
    """Its number format."""
    text: str = ""
    """Its text with struck-out and superscript parts marked, or its number as shown."""
    struck: bool = False
    unsaved: bool = False
    comment: tuple[str, str] | None = None
    """The text and its author."""


class Hidden(NamedTuple):
    """Rows or columns that someone hid. Those that are only filtered or folded away are one click from being read."""

    sheet: str
    rows: range = range(0)
    columns: range = range(0)


def check_cells(count: int) -> None:
    if count > limits.CELLS:
        raise Unreadable(f"it spans more than the limit of {limits.CELLS:,} cells; split it, or clear stray cells")


def cell_text(cell: Cell) -> str:
    """Return a cell as text: dates as ISO 8601, and numbers to the 15 digits that a spreadsheet keeps."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e18 else f"{cell:.15g}"
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(round(abs(cell.total_seconds())), 60)
        return f"{'-' if cell.days < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(cell)


def shape_of(cell: Cell) -> Shape:
    """Classify a cell by its looks alone, which is enough to tell a header from data."""
    if isinstance(cell, FormattedNumber):
        return "number" if cell.value is None else shape_of(cell.value)
    text = cell_text(cell)
    if not text:
        return "empty"
    if len(text) > 40:
        return "text"
    if _YEAR.fullmatch(text):
        return "year"
    if _DATE.fullmatch(text):
        return "date"
    return "number" if _NUMBER.fullmatch(text) else "text"
