"""Parse a query's result into numbers with row labels, and find where a sentence mentions those rows."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from citewell.quantities.calendar_words import MONTHS
from citewell.quantities.extract import find_quantities
from citewell.quantities.quantity import NOT_AMOUNTS, Quantity
from citewell.text import fold
from citewell.verify.evidence import Evidence
from citewell.verify.figures import same

_PLAIN_NUMBER = re.compile(r"(?<![\w.:-])-?\d+(?:\.\d+)?(?:e[-+]?\d+)?(?![\w:-]|\.\d)")
_YEAR = re.compile(r"(?:19|20)\d\d")
_PARTS_OF_A_YEAR = {
    "quarter": {str(n): f"Q{n}" for n in range(1, 5)},
    "month": {str(n): name.title() for name, n in reversed(MONTHS.items())},
}
_CAPITALISED = re.compile(r"\b[A-Z][a-z]{2,8}\b")


class ResultCell(NamedTuple):
    """A number in a result, with the words of its row."""

    value: float
    header: str
    labels: tuple[str, ...]
    piece: Evidence
    row: int
    is_total: bool = False
    """Whether its row is a total: it has no label, or is the sum of the others."""


def cells_of(piece: Evidence) -> list[ResultCell]:
    cells = list(_numbers(piece))
    sums: dict[str, list[float]] = {}
    for cell in cells:
        sums.setdefault(cell.header, []).append(cell.value)
    halves = {header: sum(values) / 2 for header, values in sums.items() if len(values) > 2}
    totals = {c.row for c in cells if math.isclose(c.value, halves.get(c.header, math.nan)) and _is_named_total(c)}
    return [cell._replace(is_total=cell.row in totals or not cell.labels) for cell in cells]


def _is_named_total(cell: ResultCell) -> bool:
    return any(has_words(word, label) for label in cell.labels for word in ("total", "all", "overall"))


def _numbers(piece: Evidence) -> Iterator[ResultCell]:
    header, *rows = (line.split(" | ") for line in piece.text.split("\n"))
    by_year = len(header) > 1 and len(rows) > 1 and all(_YEAR.fullmatch(row[0]) for row in rows)
    for number, row in enumerate(rows):
        labels = tuple(cell for cell in row if not _PLAIN_NUMBER.fullmatch(cell) and cell != "NULL")
        year = row[:by_year]
        part = _part_of_a_year(header[by_year], row[by_year]) if min(len(header), len(row)) > by_year + 1 else ""
        labels = (" ".join([part, *year]), *labels) if part else (*year, *labels)
        for place, cell in list(enumerate(row))[by_year + bool(part) :]:
            # What code prints is lines of words and numbers, not cells.
            for value in _PLAIN_NUMBER.findall(cell):
                yield ResultCell(float(value), header[min(place, len(header) - 1)], labels, piece, number)


def _part_of_a_year(column: str, cell: str) -> str:
    """Return "Q3" or "March" for the 3 that SQL's `quarter` or `month` gives: it names its row, and is no figure."""
    names = _PARTS_OF_A_YEAR.get(column.lower().partition("(")[0].strip('"').rpartition("_")[2], {})
    return names.get(cell, "")


def matches_cell(quantity: Quantity, cell: ResultCell) -> bool:
    """Whether the quantity is the cell, perhaps rounded or as a percentage."""
    if quantity.kind in NOT_AMOUNTS or quantity.loose:
        return False
    size = abs(cell.value)
    readings = [size]
    if quantity.kind == "percent":
        scaled = re.search(r"\b100(?:\.0*)? ?\*|\* ?100\b", str(cell.piece.query))
        readings = [size, size * 100] if scaled and size <= 1 else [size] if scaled else [size * 100]
        readings += [size] if size > 1 or re.search("pct|percent", cell.header) else []
    number = abs(quantity.number)
    return any(abs(exact - number) <= min(quantity.step / 2, exact / 20) * (1 + 1e-9) for exact in readings)


def rows_named(claim: str, cells: Sequence[ResultCell]) -> set[str]:
    return {label for _, _, label in row_mentions(claim, cells)}


def row_mentions(claim: str, cells: Sequence[ResultCell]) -> list[tuple[int, int, str]]:
    """Return the start, end and label of each mention of a row, in order. "December" mentions `2025-12-01`."""
    periods = [quantity for quantity in find_quantities(claim) if quantity.kind in ("date", "code")]
    for word in _CAPITALISED.finditer(claim):
        if (month := MONTHS.get(word[0].lower())) and not any(q.start <= word.start() < q.end for q in periods):
            periods.append(Quantity("date", *word.span(), parts=(None, month, None)))
    places, lower = [], claim.lower()
    for label in dict.fromkeys(label for cell in cells for label in cell.labels if label):
        if label.lower() in lower:
            places += [(*found.span(), label) for found in re.finditer(_whole(label), claim, re.I)]
        elif periods and (spelled := find_quantities(label)) and spelled[0].kind in ("date", "code"):
            places += [(period.start, period.end, label) for period in periods if same(period, spelled[0])]
    return sorted(places)


def has_words(words: str, text: str) -> bool:
    return bool(re.search(_whole(fold(words)), fold(text)))


def _whole(words: str) -> str:
    return rf"(?<!\w){re.escape(words)}(?!\w)"
