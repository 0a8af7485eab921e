"""What a query and a chart give back."""

import datetime
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Literal

from citewell.errors import UsageError
from citewell.tables import Table

Value = str | int | float | bool | datetime.date | None
ChartKind = Literal["bar", "line", "scatter", "histogram"]


def shown(value: Value) -> str:
    """Return a cell as text, without the noise in the last digits of a sum."""
    if isinstance(value, float):
        return f"{Decimal(f'{value:.13g}'):f}"
    return "NULL" if value is None else str(value)


class QueryError(UsageError):
    """A statement was refused, failed, or passed a limit."""


class UnknownTableError(QueryError):
    """A statement names a table that does not exist, or that the caller may not see."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Result:
    """The rows of one statement."""

    sql: str
    columns: tuple[str, ...]
    rows: tuple[tuple[Value, ...], ...]
    cut: bool = False
    """Whether there were more rows than the limit."""
    tables: tuple[Table, ...] = ()
    """The tables that it read."""
    used: frozenset[str] = frozenset()
    """The names of their columns that it mentions."""

    @property
    def value(self) -> float | None:
        """The last number in the first row, which is the figure of a query that computes one or ranks by one."""
        numbers = [cell for row in self.rows[:1] for cell in row if type(cell) in (int, float)]
        return float(numbers[-1]) if numbers else None  # type: ignore[arg-type]

    @property
    def notes(self) -> tuple[str, ...]:
        """Those of its tables, and of the columns that it mentions."""
        used = [column for table in self.tables for column in table.columns if column.name in self.used]
        return (*(note for table in self.tables for note in table.notes), *(note for c in used for note in c.notes))


@dataclass(frozen=True, slots=True, kw_only=True)
class QueryResult:
    """What `Library.sql` returns."""

    columns: list[str]
    rows: list[tuple[Value, ...]]
    cut: bool
    """Whether the result has more rows than these. It was computed over whole tables either way."""
    notes: list[str]
    """Caveats on how the tables and columns that it uses were read, such as rows of totals that are not counted."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Chart:
    """A picture of a query's result."""

    title: str
    description: str
    """What it shows, in words, for whoever cannot see it."""
    svg: str = field(repr=False)
    png: bytes = field(repr=False)

    def save(self, path: str | Path) -> None:
        """Write it as SVG if `path` ends in .svg, and otherwise as PNG."""
        Path(path).write_bytes(self.svg.encode() if Path(path).suffix.lower() == ".svg" else self.png)
