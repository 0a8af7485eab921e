"""A column of short answers as typed values: durations in one unit, money in one currency, dates and numbers."""

import datetime
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from citewell.quantities.currencies import MONEY, SIGN_OF
from citewell.quantities.extract import find_quantities
from citewell.quantities.quantity import Quantity
from citewell.quantities.units import RATE_PERIODS, UNITS
from citewell.sandbox.results import Value
from citewell.tables import ColumnType
from citewell.text import counted, words

_MOST_OF_THEM = 0.6
_LONGEST_COUNT = 3
"""A text of more words that has a bare number in it, such as an address, is a text."""
_COUNTRY = re.compile(r"\b([A-Z]{1,2})\$|\b(AU|NZ|CN)[DY]\b")
"""Tells apart currencies that share a sign."""
_DAY = UNITS["day"].size
_DAYS_A_MONTH, _DAYS_A_YEAR = 30, 365


class TypedColumn(NamedTuple):
    type: ColumnType
    values: list[Value]
    """None for an empty cell, and for one that does not fit the column."""
    unit: str = ""
    holds: str = "text"
    """What a cell must be to fit, in words."""
    notes: tuple[str, ...] = ()
    """Each goes on from the column's name."""


def typed(question: str, texts: Sequence[str | None]) -> TypedColumn:
    """Return the column as the sort of value that most of its cells are, or else as text."""
    amounts = [_amount(text) if text else None for text in texts]
    value_types = Counter(_value_type(text, amount) for text, amount in zip(texts, amounts, strict=True) if text)
    value_type, count = value_types.most_common(1)[0] if value_types else ("text", 0)
    if value_type == "text" or count < _MOST_OF_THEM * value_types.total():
        return TypedColumn("VARCHAR", list(texts))
    if value_type == "verdict":
        return TypedColumn(
            "BOOLEAN", [{"yes": True, "no": False}.get(text or "") for text in texts], holds="a yes or a no"
        )
    fitting = [
        each if text and _value_type(text, each) == value_type else None
        for text, each in zip(texts, amounts, strict=True)
    ]
    if value_type == "date":
        return TypedColumn(
            "DATE", [_date(each) if each else None for each in fitting], holds="a whole date that reads one way"
        )
    if value_type == "duration":
        return _durations(fitting)
    if value_type == "percent":
        return _at_one_rate(question, fitting, "%", "a percentage", by=0.01)
    return _in_one_unit(question, fitting)


def _amount(text: str) -> Quantity | None:
    """Return the one amount of a text, which may give it both in words and in digits."""
    found = find_quantities(text.replace(" day of ", " of "))  # The 1st day of July.
    found = tuple(each for each in found if not each.loose) or found
    if (
        len(
            {
                (each.number if each.kind == "number" else each.value, each.kind == "date" and each.parts)
                for each in found
            }
        )
        != 1
    ):
        return None
    amount = max(found, key=lambda each: (each.kind != "number", bool(each.per)))
    country = _COUNTRY.search(text) if amount.kind in MONEY and not amount.qualifier else None
    return replace(amount, qualifier=(country[1] or country[2]).lower()) if country else amount


def _value_type(text: str, amount: Quantity | None) -> str:
    if text in ("yes", "no"):
        return "verdict"
    if amount is None or amount.kind in ("code", "clock", "ordinal"):
        return "text"
    if amount.kind == "number":
        return "text" if amount.loose or len(words(text)) > _LONGEST_COUNT + text.count(",") else "number"
    return "duration" if amount.kind in ("time", "months") else "money" if amount.kind in MONEY else amount.kind


def _date(amount: Quantity) -> datetime.date | None:
    year, month, day = amount.parts
    with suppress(ValueError):
        if year and month and day and not (amount.qualifier and month != day):
            return datetime.date(year, month, day)
    return None


def _durations(amounts: Sequence[Quantity | None]) -> TypedColumn:
    present = [each for each in amounts if each]
    in_months, working = sum(each.kind == "months" for each in present), sum(e.qualifier == "working" for e in present)
    if in_months == len(present):
        return _numbers([each.value if each else None for each in amounts], "months", "a duration")
    unit = "hour" if any(each.kind == "time" and each.size < _DAY for each in present) else "day"
    notes = [
        f"has {counted(in_months, 'cell')} in months or years, taken as {_DAYS_A_MONTH} and {_DAYS_A_YEAR} days."
    ] * bool(in_months) + [f"has {counted(working, 'cell')} in working days, counted as days."] * bool(working)
    values = [_seconds(each) / UNITS[unit].size if each else None for each in amounts]
    return _numbers(values, f"{unit}s", "a duration")._replace(notes=tuple(notes))


def _seconds(amount: Quantity) -> float:
    if amount.kind == "time":
        return amount.value
    years, months = divmod(amount.value, 12)
    return (years * _DAYS_A_YEAR + months * _DAYS_A_MONTH) * _DAY


def _in_one_unit(question: str, amounts: Sequence[Quantity | None]) -> TypedColumn:
    """No currency is converted: the commonest is kept."""
    ((kind, qualifier), _), *_ = Counter(_currency(each) for each in amounts if each).most_common()
    kept = [each if each and _currency(each) == (kind, qualifier) else None for each in amounts]
    if kind == "number":
        return _at_one_rate(question, kept, "", "a number")
    if kind in MONEY:
        sign = f"{qualifier.upper()}{SIGN_OF[kind]}"
        return _at_one_rate(question, kept, sign, f"an amount in {sign}")
    unit = Counter(each.unit for each in kept if each).most_common(1)[0][0]
    return _at_one_rate(question, kept, unit, f"an amount in {unit}", by=1 / UNITS[unit].size)


def _currency(amount: Quantity) -> tuple[str, str]:
    return amount.kind, amount.qualifier if amount.kind in MONEY and amount.qualifier != "us" else ""


def _at_one_rate(
    question: str, amounts: Sequence[Quantity | None], unit: str, holds: str, by: float = 1
) -> TypedColumn:
    """So much a month cannot be added to so much a year. The question's period is kept, or else the commonest."""
    rates = Counter(each.per for each in amounts if each and each.per)
    asked = [RATE_PERIODS[word] for word in words(question) if word in RATE_PERIODS]
    rate = next(iter(asked or [rate for rate, _ in rates.most_common()]), "")
    values = [each.value * by if each and each.per in ("", rate) else None for each in amounts]
    return _numbers(values, unit, f"{holds} per {rate}" if rates.keys() - {rate} else holds)


def _numbers(values: Sequence[float | None], unit: str, holds: str) -> TypedColumn:
    rounded = [None if value is None else round(value, 9) for value in values]
    if unit == "%" or any(value and (value % 1 or abs(value) >= 2**63) for value in rounded):
        return TypedColumn("DOUBLE", list(rounded), unit, holds)
    return TypedColumn("BIGINT", [None if value is None else int(value) for value in rounded], unit, holds)
