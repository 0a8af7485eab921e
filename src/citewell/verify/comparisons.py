"""Check superlatives, comparisons and trends ("highest", "more than", "rose") against a query's result."""

import re
from collections.abc import Sequence

from citewell.quantities.extract import find_quantities
from citewell.verify.lexical import NEGATION
from citewell.verify.result_cells import ResultCell, matches_cell, row_mentions
from citewell.verify.segments import topics

_RISE = "grew grow grown grows growing rose rise risen rises rising increase increased increases up gained climbed"
_FALL = """fell fall falls fallen falling drop drops dropped decline declined declines decrease decreased decreases down
shrank shrunk loss lost negative minus"""
_MORE, _LESS = "higher larger bigger greater more longer", "lower smaller less fewer shorter"
_MOST, _LEAST = "highest largest biggest greatest most longest", "lowest smallest least fewest shortest"
VOCABULARY = " ".join([_RISE, _FALL, _MORE, _LESS, _MOST, _LEAST])


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile(
        rf"(?<!\bat )(?<!second[ -])(?<!third[ -])(?<!next )\b(?:{'|'.join(words.split())})\b(?<!\bup(?= to ))", re.I
    )


FALL = _any_of(f"{_FALL} {_LESS}")
CHANGE = re.compile(r"growth|change|diff|delta", re.I)
"""The name of a column whose sign is a direction."""
_CHANGES = _any_of(_RISE), _any_of(_FALL)
_EXTREMES = _any_of(_MOST), _any_of(_LEAST)
_COMPARES = _any_of(_MORE), _any_of(_LESS)
_CLAUSE = re.compile(r"; |,? (?:but|while|whereas|then|followed by|ahead of) ", re.I)
_FROM_TO = re.compile(r"\b(from|to) \W?$", re.I)
_PERIOD = re.compile(r"\d{4}(?:-[Qq]?\d|$)")


def contradiction(claim: str, cells: Sequence[ResultCell]) -> str | None:
    """Return what the result shows instead, if the claim ranks or compares its rows wrongly in every column."""
    columns: dict[tuple[str, str], list[ResultCell]] = {}
    for cell in cells:
        if not (cell.is_total and cell.labels):
            columns.setdefault((cell.piece.id, cell.header), []).append(cell)
    for clause in _CLAUSE.split(claim):
        if NEGATION.search(clause):
            continue
        meant, places = _columns_meant(clause, list(columns.values())), row_mentions(clause, cells)
        if (
            reason := _check_superlative(clause, places, meant)
            or _check_comparison(clause, places, meant)
            or _check_trend(clause, places, meant)
        ):
            return reason
    return None


def _columns_meant(clause: str, columns: list[list[ResultCell]]) -> list[list[ResultCell]]:
    """Return the columns whose figures the clause gives, and those whose names it has; failing both, all."""
    figures = [q for q in find_quantities(clause) if any(map(str.isdigit, clause[q.start : q.end]))]
    quoted = [column for column in columns if any(matches_cell(q, cell) for q in figures for cell in column)]
    said = set(topics(clause))
    named = [column for column in columns if said.intersection(topics(column[0].header.replace("_", " ")))]
    return [*quoted, *(column for column in named if column not in quoted)] or columns


def _sign(clause: str, pair: tuple[re.Pattern[str], re.Pattern[str]]) -> int:
    return bool(pair[0].search(clause)) - bool(pair[1].search(clause))


def _check_superlative(
    clause: str, places: Sequence[tuple[int, int, str]], columns: Sequence[list[ResultCell]]
) -> str | None:
    sign, named = _sign(clause, _EXTREMES), {label for _, _, label in places}
    if not (sign and named):
        return None
    size = abs if FALL.search(clause) else float  # "The biggest fall" is the least of a column of changes.
    for column in columns:
        extreme = max(sign * size(cell.value) for cell in column)
        if any(sign * size(cell.value) == extreme and named & set(cell.labels) for cell in column):
            return None
    return f"In the result, another row is the {'highest' if sign > 0 else 'lowest'}."


def _check_comparison(
    clause: str, places: Sequence[tuple[int, int, str]], columns: Sequence[list[ResultCell]]
) -> str | None:
    sign, than = _sign(clause, _COMPARES), clause.rfind(" than ")
    if not sign or len(places) != 2 or not places[0][0] < than < places[1][0]:
        return None
    first, second = places[0][2], places[1][2]
    differences = _differences(first, second, columns)
    if differences and all(sign * difference <= 0 for difference in differences):
        return f"In the result, {first} is not {'above' if sign > 0 else 'below'} {second}."
    return None


def _check_trend(
    clause: str, places: Sequence[tuple[int, int, str]], columns: Sequence[list[ResultCell]]
) -> str | None:
    sign = _sign(clause, _CHANGES)
    ends = {
        found[1].lower(): quantity.number
        for quantity in find_quantities(clause)
        if (found := _FROM_TO.search(clause[: quantity.start]))
        and any(matches_cell(quantity, c) for k in columns for c in k)
    }
    periods = sorted({label for _, _, label in places if _PERIOD.match(label)})
    if len(periods) == len(columns) == 1 and len(ends) < 2 and not CHANGE.search(columns[0][0].header):
        labels = (label for cell in columns[0] for label in cell.labels if _PERIOD.match(label))
        periods = sorted(label for label in labels if label <= periods[0])[-2:]  # It rose from the period before.
    differences = _differences(periods[1], periods[0], columns) if len(periods) == 2 else []
    differences = [ends["to"] - ends["from"]] if len(ends) == 2 and not differences else differences
    if sign and differences and all(sign * difference <= 0 for difference in differences):
        return f"In the result, it did not {'rise' if sign > 0 else 'fall'}."
    return None


def _differences(first: str, second: str, columns: Sequence[list[ResultCell]]) -> list[float]:
    """Return the first row's value less the second's, for each column in which both labels name one row."""
    sides = (
        [[cell.value for cell in column if label in cell.labels] for label in (first, second)] for column in columns
    )
    return [one[0] - other[0] for one, other in sides if len(one) == len(other) == 1]
