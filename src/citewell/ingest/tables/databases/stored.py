"""What a reader of a database returns, and the limits that hold for every engine."""

import datetime
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from citewell.ingest import limits
from citewell.ingest.blocks import Unreadable
from citewell.ingest.tables.cells import Cell
from citewell.ingest.text.metadata import key_of

_LONGEST_BLOB = 32
"""Up to this many bytes, a blob is likely an id or a hash, on which tables may be joined."""


class ForeignKey(NamedTuple):
    """A key of one column, with every name spelled as the database's tables spell it."""

    column: str
    table: str
    target: str


@dataclass(slots=True)
class StoredTable:
    name: str
    columns: dict[str, str]
    """The declared type of each, by name."""
    rows: list[list[Cell]]
    primary_key: Sequence[str] = ()
    foreign_keys: list[ForeignKey] = field(default_factory=list)


@dataclass(slots=True)
class DatabaseContents:
    """Gathers a database's tables, and stops at a limit: a small file can hold very many or very long cells."""

    tables: list[StoredTable] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    """What would have to be run to be read, such as "the view totals"."""
    hides_access: bool = False
    """Whether any of that may say who can read it."""
    _cells: int = 0
    _characters: int = 0

    def rows(self, fetched: Iterable[Sequence[object]]) -> list[list[Cell]]:
        rows = []
        for values in fetched:
            rows.append(row := list(map(_cell, values)))
            self._cells += len(row)
            self._characters += sum(len(cell) for cell in row if isinstance(cell, str))
            if self._cells > limits.CELLS:
                raise Unreadable(f"its tables have more than the limit of {limits.CELLS:,} cells; {_EXPORT}")
            if self._characters > limits.UNPACKED_BYTES:
                most = limits.UNPACKED_BYTES // limits.MEGABYTE
                raise Unreadable(f"its tables hold more than the limit of {most:,} MB of text; {_EXPORT}")
        return rows

    def without_computed(self, table: str, columns: dict[str, str], computed: set[str]) -> dict[str, str]:
        """Return the columns to keep. A computed `access` stays, to be read as empty, which closes each row."""
        self.left_out += (f"the computed column {table}.{name}" for name in columns if name in computed)
        return {name: kind for name, kind in columns.items() if name not in computed or key_of(name) == "access"}


_EXPORT = "export those that you need to CSV or Parquet"


def damaged_error() -> Unreadable:
    return Unreadable("it is a damaged database; restore it from a backup, or export it again")


def _cell(value: object) -> Cell:
    if isinstance(value, bytes):
        return value.hex() if len(value) <= _LONGEST_BLOB else f"({len(value):,} bytes)"
    if isinstance(value, float | Decimal):
        return "" if math.isnan(value) else float(value)
    return "" if value is None else value if isinstance(value, int | datetime.date) else str(value).strip()
