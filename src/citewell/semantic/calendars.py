"""Resolve a question's periods to date ranges, and check that a date column covers them."""

import calendar
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

from citewell.quantities.calendar_words import MONTHS, MONTHS_IN
from citewell.quantities.periods import QuestionPeriod
from citewell.sandbox import engine
from citewell.semantic.explain import span_in_words
from citewell.semantic.glossary import FiscalYear
from citewell.semantic.plan import Check, Field, UnclearError
from citewell.semantic.provenance import Provenance
from citewell.semantic.sql import date_of
from citewell.tables import Column, Table, quoted

_DAY, _SLACK = timedelta(days=1), timedelta(days=6)
_PARTS = ({"year", "yr"}, {"month", "mon", "mo"}, {"day", "date", "dom"})
_DAYS_IN = {"week": 7, "day": 1}
_MONTH_END_GAP = timedelta(days=3)
"""A month is whole if its rows stop no more than a long weekend before its end."""


@dataclass(frozen=True, slots=True)
class DateRange:
    first: date
    stop: date
    """The day after its last."""
    name: str
    sources: tuple[Provenance, ...] = ()


class Calendar:
    """The calendar of `field`, which holds dates, or years as numbers."""

    def __init__(self, field: Field, fiscal: FiscalYear | None) -> None:
        column = field.column
        if not (column.low and column.high and (column.type in ("DATE", "TIMESTAMP") or holds_years(column))):
            raise UnclearError(f"{field.name} holds no dates.")
        self.field, self._fiscal = field, fiscal
        self.grain = 12 if column.numeric else MONTHS_IN.get(column.grain, 0)
        self.first, last = (
            date(int(float(text)), 1, 1) if column.numeric else date.fromisoformat(text[:10])
            for text in (column.low, column.high)
        )
        self.stop = _add_months(last, self.grain) if self.grain else last + _DAY

    def span(self, period: QuestionPeriod) -> DateRange:
        """Return the days of a period that does not recur."""
        fiscal = (
            self._fiscal_for(period.fiscal) if not period.month and period.unit in ("", "year", "quarter") else None
        )
        if period.unit:
            first, stop = _latest(period, self.stop, fiscal.month if fiscal else 1)
        else:
            try:
                first = date(period.year or 0, period.month or 1, period.day or 1)
            except ValueError:
                raise UnclearError("A date in the question is not in the calendar.", certain=True) from None
            shift = 0 if not fiscal else fiscal.month - 1 if period.straddles else -fiscal.shift
            first = first if period.day else _add_months(first, shift + period.skipped)
            stop = first + _DAY if period.day else _add_months(first, period.months)
        words, several = span_in_words(first, stop), f"{period.count} {period.unit}s"
        said = f"{'last' if period.count else 'this'} {several if period.count > 1 else period.unit}"
        return DateRange(first, stop, f"{said} ({words})" if period.unit else words, fiscal.sources if fiscal else ())

    def earlier(self, span: DateRange, *, a_year: bool) -> DateRange:
        """Return the period before `span`, or the same one a year before."""
        if span.first.day == span.stop.day == 1:
            months = 12 if a_year else 12 * (span.stop.year - span.first.year) + span.stop.month - span.first.month
            first, stop = _add_months(span.first, -months), _add_months(span.stop, -months)
        else:
            days = timedelta(days=365) if a_year else span.stop - span.first
            first, stop = span.first - days, span.stop - days
        return DateRange(first, stop, span_in_words(first, stop))

    def recurring(self, sign: str, periods: Sequence[QuestionPeriod]) -> Check:
        """Return the rows of some weekdays, or of a day, a quarter or a run of months in any year."""
        period, last = periods[0], periods[-1]
        if sign == "between" and period.month and last.month and not (period.day or last.day):
            period = replace(period, months=(last.month - period.month) % 12 + 1)
        elif sign != "=":
            raise UnclearError("Give the year of each date.", certain=True)
        if period.weekdays:
            return Check(self.key("weekday"), "in", period.weekdays)
        if period.day:
            return Check(self.key("day of the year"), "in", (f"{period.month:02}-{period.day:02}",))
        fiscal = None if period.month else self._fiscal_for(period.fiscal)
        first = period.month or (fiscal.month if fiscal else 1) + period.skipped
        months = tuple(calendar.month_name[(first + at - 1) % 12 + 1] for at in range(min(period.months, 12)))
        return Check(self.key("month of the year"), "in", months)

    def check(self, span: DateRange) -> list[str]:
        """Refuse a period that the table does not cover, and return a caveat for one that it covers in part."""
        covered = f"{self.field.name} runs from {self.first} to {self.stop - _DAY}"
        if span.stop <= span.first:
            raise UnclearError("The period ends before it starts.", certain=True)
        if span.stop <= self.first or span.first >= self.stop:
            raise UnclearError(f"There are no rows for {span.name}: {covered}.", certain=True)
        ends = (span.first, span.stop)
        if self.grain and any(day.day != 1 or (day.month - self.first.month) % self.grain for day in ends):
            raise UnclearError(f"{self.field.name} is too coarse to pick out {span.name}.", certain=True)
        partly = span.first < self.first - _SLACK or span.stop > self.stop + _SLACK / 2
        return [f"The data covers only part of {span.name}: {covered}."] if partly else []

    def key(self, part: str, *, fiscal: bool | None = None) -> Field:
        """Return the part of the date to group by."""
        if self.grain > MONTHS_IN.get(part.split()[0], 0) or (part == "hour" and self.field.column.type != "TIMESTAMP"):
            raise UnclearError(f"{self.field.name} is too coarse to tell one {part} from another.", certain=True)
        if part in ("year", "quarter") and (year := self._fiscal_for(fiscal)):
            return replace(self.field, part=f"fiscal {part}", shift=year.shift)
        return replace(self.field, part=part)

    def _fiscal_for(self, asked: bool | None) -> FiscalYear | None:
        if asked and self._fiscal is None:
            raise UnclearError("No document says when the fiscal year starts.", certain=True)
        return self._fiscal if asked or (asked is None and self._fiscal and self._fiscal.by_default) else None


def _add_months(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, 1)


def _latest(period: QuestionPeriod, stop: date, first_month: int) -> tuple[date, date]:
    """Return the first day and the day after the last of a relative period, in data that ends before `stop`."""
    if period.unit in _DAYS_IN:
        whole = period.unit == "week" and period.count < 2
        end = stop - timedelta(days=(stop.weekday() - (not period.count)) % 7 + (not period.count)) if whole else stop
        days = _DAYS_IN[period.unit] * period.count
        return (end - timedelta(days=days), end) if days else (end if whole else stop - timedelta(days=1), stop)
    months = MONTHS_IN[period.unit]
    end = _add_months(stop + _MONTH_END_GAP if period.count else stop - timedelta(days=1), 0)
    end = _add_months(end, -((end.month - first_month) % months))
    return (_add_months(end, -months * period.count), end) if period.count else (end, _add_months(end, months))


def holds_years(column: Column) -> bool:
    return column.numeric and bool(column.low and column.high and 1000 < float(column.low) <= float(column.high) < 2200)


def split_date(table: Table) -> Field | None:
    """Return the date that a table keeps in columns for the year, the month and perhaps the day."""
    if any(column.type in ("DATE", "TIMESTAMP") for column in table.columns):
        return None
    parts: list[Field] = []
    for names, fits in zip(_PARTS, (holds_years, _holds_months, _holds_days), strict=True):
        found = [column for column in table.columns if names.intersection(column.name.split("_")) and fits(column)]
        if not found:
            break
        parts.append(Field(table.name, found[0].name, found[0]))
    if len(parts) < 2:
        return None
    day = date_of(parts, [quoted(part.name) for part in parts])
    _, [(low, high)] = engine.execute(f"SELECT min({day}), max({day}) FROM {quoted(table.name)}", [table], 10, 1)
    name = "full_date" if any(column.name == "date" for column in table.columns) else "date"
    column = Column(name=name, header=name, type="DATE", low=str(low), high=str(high), distinct=table.rows)
    column = replace(column, grain="" if parts[2:] else "month", missing=max(part.column.missing for part in parts))
    return Field(table.name, name, column, made_of=tuple(parts)) if low else None


def _holds_months(column: Column) -> bool:
    if column.numeric:
        return float(column.low or 0) >= 1 and float(column.high or 0) <= 12
    return 0 < column.distinct <= 24 and all(cell.lower() in MONTHS for cell, _ in column.common)


def _holds_days(column: Column) -> bool:
    return (
        column.numeric and "week" not in column.name and float(column.low or 0) >= 1 and float(column.high or 0) <= 31
    )
