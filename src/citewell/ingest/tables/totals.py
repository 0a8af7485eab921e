"""Detect the rows of totals, subtotals and remarks, which are not data."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from citewell.ingest.tables.cells import UNCACHED_FORMULA, Cell, FormattedNumber, cell_text
from citewell.quantities.cell_numbers import parse_number
from citewell.text import fold

_WORD = (
    r"(?:(?:grand|sub|sous)[- ]?)?(?:total[se]?|totaal|sum|summe|somme|suma|gesamt\w*|zwischensumme|итого|合计|合計)"
)
_LABEL = re.compile(rf"{_WORD}(?:\b.{{0,40}})?|.{{1,40}}[ -]{_WORD}:?|average:?|mean:?")
_BARE_LABEL = re.compile(rf"{_WORD}:?")
_FEWEST_SUMMED = 2

Row = Sequence[Cell]


def is_total_label(cell: Cell) -> bool:
    return isinstance(cell, str) and bool(_BARE_LABEL.fullmatch(fold(cell)))


def _label(row: Row) -> str | None:
    worded = (cell for cell in row[:4] if isinstance(cell, str) and cell[:1] > "9")
    return next((cell for cell in worded if _LABEL.fullmatch(fold(cell))), None)


def non_data_rows(rows: Sequence[Row], width: int, *, sample: bool = False) -> set[int]:
    """Return the places of total rows, and of remarks that stand alone in a row.

    A label is not enough, as a customer may be called Total. The row must also add up, or lack what the others have.
    In a `sample` nothing adds up, so a last row with figures and no words is taken for a total.
    """
    named = _naming_columns(rows, width)
    aside = {at for at, row in enumerate(rows) if width > 2 and _is_remark(row, at, len(rows))}
    if rows and UNCACHED_FORMULA in rows[-1] and set(rows[-1]) <= {"", UNCACHED_FORMULA}:
        aside.add(len(rows) - 1)
    labels = {at: label for at, row in enumerate(rows) if at not in aside and (label := _label(row))}
    repeats = Counter(labels.values())
    labelled = {at for at, label in labels.items() if repeats[label] == 1 or is_total_label(label)}
    data = [at for at in range(len(rows)) if at not in aside and at not in labelled]
    if not data:
        return set()
    if named and not any(_cell(rows[data[-1]], column) != "" for column in named):
        (aside if sample else labelled).add(data.pop())  # Its label may be left out.
    if not labelled:
        return aside
    whole = _Sums([rows[at] for at in data], width)
    edges = [-1, *sorted(labelled), len(rows)]
    for before, at, after in zip(edges, edges[1:], edges[2:], strict=False):
        row, last = rows[at], not data or at > data[-1]
        near = (_Sums(rows[before + 1 : at], width), whole, _Sums(rows[at + 1 : after], width))
        sparse = sum(_cell(row, column) != "" for column in named) <= min(1, len(named) - 1)
        closes = last and is_total_label(next(cell for cell in row if cell != ""))
        unsaved = UNCACHED_FORMULA in row and sparse  # Its sum cannot be checked.
        if any(sums.match(row) for sums in near) or unsaved or closes or (sparse and _label_fits(row, last)):
            aside.add(at)
    return aside


def _label_fits(row: Row, last: bool) -> bool:
    return any(map(is_total_label, row)) or (last and bool(_label(row)))


def _cell(row: Row, column: int) -> Cell:
    return row[column] if column < len(row) else ""


def _naming_columns(rows: Sequence[Row], width: int) -> list[int]:
    """Return the columns that nearly always hold something other than a number."""
    sample = rows[:: max(1, len(rows) // 200)]
    worded = (
        sum(_cell(row, at) not in ("", UNCACHED_FORMULA) and not amounts_in(row[at]) for row in sample)
        for at in range(width)
    )
    return [at for at, count in enumerate(worded) if count >= 0.7 * len(sample)]


def _is_remark(row: Row, at: int, count: int) -> bool:
    """Whether it is a line such as "Source: accounts" at the foot, rather than a record with one field."""
    filled = [cell for cell in row if cell != ""] if at >= count - 5 else []
    return (
        len(filled) == 1
        and bool(re.search(r"^[*#]|: |(?: \S+){2}", cell_text(filled[0])))
        and not amounts_in(filled[0])
    )


def amounts_in(cell: Cell) -> tuple[float, float] | None:
    """Return a cell's number under each decimal mark."""
    if isinstance(cell, FormattedNumber):
        return None if cell.value is None else (cell.value, cell.value)
    if not isinstance(cell, str):
        return (cell, cell) if isinstance(cell, int | float) else None
    number = parse_number(cell)
    return number and (float(number.under(".")), float(number.under(",")))


class _Sums:
    """What each column of some rows adds up to, worked out when it is first asked for."""

    def __init__(self, rows: Sequence[Row], width: int) -> None:
        self._rows, self._width = rows, width
        self._known: dict[int, list[float]] = {}

    def match(self, row: Row) -> bool:
        """Whether at least half of the row's figures are these sums. A rate or a price has none."""
        figures = {at: amounts for at, cell in enumerate(row[: self._width]) if (amounts := amounts_in(cell))}
        equal = [
            any(math.isclose(a, b, rel_tol=1e-6, abs_tol=0.011) for a, b in zip(amounts, self._of(at), strict=True))
            for at, amounts in figures.items()
            if amounts[0]
        ]
        # One row is its own sum, which proves something only beside a label.
        enough = len(self._rows) >= _FEWEST_SUMMED or (len(self._rows) == 1 and bool(_label(row)) and all(equal))
        return enough and any(equal) and sum(equal) * 2 >= len(equal)

    def _of(self, column: int) -> list[float]:
        if column not in self._known:
            amounts = [each for row in self._rows if (each := amounts_in(_cell(row, column)))]
            self._known[column] = [sum(each[mark] for each in amounts) for mark in (0, 1)]
        return self._known[column]
