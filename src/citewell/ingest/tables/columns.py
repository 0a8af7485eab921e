"""Type inference: decide what a column holds from its distinct cells, and convert each to the text that SQL casts."""

import datetime
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from citewell.ingest.blocks import one_line
from citewell.ingest.tables.cells import UNCACHED_FORMULA, Cell, FormattedNumber, cell_text
from citewell.quantities.cell_dates import CellDate, parse_date
from citewell.quantities.cell_numbers import CellNumber, DecimalMark, parse_number, unit_key
from citewell.quantities.currencies import MAJOR_SIGNS, currency_in
from citewell.tables import LISTED_VALUES, NOT_COMPUTED, Column, simple_names
from citewell.text import clean

T = TypeVar("T")

NO_VALUE = ("n/a", "na", "n.a.", "nan", "null", "none", "nil", "-", "--", "–", "—", "?", ".", "..", "\\n", "#n/a")
"""What stands for a missing number or date. In a column of words it is a word: NA may be North America."""
_INFINITE = re.compile(r"(?i)[-+]?(?:inf(?:inity)?|∞)")
_FORMULA_ERROR = re.compile(r"#[A-Z/0]+[!?]")
_IDENTIFIER = re.compile(r"'?0\d+|\+\d[\d ]{7,}|\d{16,}")
_UNIT = re.compile(rf"[(\[]([^()\[\]]{{1,12}})[)\]]$|([%{MAJOR_SIGNS}¥])")
_DAY_FIRST, _MONTH_FIRST = re.compile(r"(?i)\bdd?[-/.]mm?\b"), re.compile(r"(?i)(?<![-/.])\bmm?[-/.]dd?\b")
_COMPACT_DATE = re.compile(r"((?:19|20)\d\d)([01]\d)([0-3]\d)")
_AMOUNT = re.compile(r"(?<![\w.,])\d{1,3}(?:(?:[.,]\d{3}){2,5}|(?:[.,]\d{3})?[.,]\d\d)(?![\w]|[.,]\d)")
_RECALCULATE = "open the file in a spreadsheet and save it"
_DATE_NAME = re.compile(r"(?:^|_)(?:date|day|dt|fecha)(?:_|$)|datum$")
_SERIAL_DATE, _DAY_ZERO = re.compile(r"[2-5]\d{4}"), datetime.date(1899, 12, 30)


class ColumnParse(NamedTuple):
    """A column, not yet profiled, and the value of each cell that has one."""

    column: Column
    values: Mapping[Cell, str]


class _Locale(NamedTuple):
    """The decimal mark and date order that a table's columns show between them."""

    mark: DecimalMark | None
    day_first: bool | None


def read_columns(
    header: Sequence[str], cells: Sequence[Mapping[Cell, int]], mark: DecimalMark | None = None
) -> list[ColumnParse]:
    """`cells` has, for each column, how often each cell occurs. `mark` is the decimal mark of the text around them."""
    names = simple_names(header, "column")
    columns = [_ColumnCells(*each) for each in zip(names, header, cells, strict=True)]
    locale = _Locale(_majority(each.mark for each in columns) or mark, _majority(each.day_first for each in columns))
    return [each.parse(locale) for each in columns]


def decimal_mark_in(text: str) -> DecimalMark | None:
    """Return the decimal mark that most of a text's unambiguous amounts use."""
    return _majority(number.mark for word in _AMOUNT.findall(text) if (number := parse_number(word)))


def _majority(votes: Iterable[T | None]) -> T | None:
    counted = Counter(vote for vote in votes if vote is not None).most_common(1)
    return counted[0][0] if counted else None


class _ColumnCells:
    """One column's cells, and what they would be as numbers or as dates."""

    def __init__(self, name: str, header: str, counts: Mapping[Cell, int]) -> None:
        self._blank = Column(name=name, header=one_line(header), type="VARCHAR")
        self._counts = counts
        self._filled = [cell for cell in counts if not _is_placeholder(cell)]

    @cached_property
    def mark(self) -> DecimalMark | None:
        said = self._blank.header.lower()
        stated: DecimalMark | None = "," if "decimal comma" in said else "." if "decimal point" in said else None
        return stated or _majority(number.mark for number in self._numbers.values())

    @cached_property
    def day_first(self) -> bool | None:
        if _DAY_FIRST.search(self._blank.header) or _MONTH_FIRST.search(self._blank.header):
            return bool(_DAY_FIRST.search(self._blank.header))
        return _majority(date.order for date in self._dates.values())

    def parse(self, locale: _Locale) -> ColumnParse:
        column, values = self._parse(locale)
        if unsaved := self._counts.get(UNCACHED_FORMULA):
            cause = f"{column.header} has formulas that were saved without their results"
            note = (
                f"{cause}, {NOT_COMPUTED} ({unsaved:,}, shown as “{UNCACHED_FORMULA}”). To change that, {_RECALCULATE}."
            )
            column = replace(column, type=column.type if self._filled else "DOUBLE", notes=(*column.notes, note))
        return ColumnParse(column, values)

    def _parse(self, locale: _Locale) -> ColumnParse:
        if self._dates:
            return self._as_dates(locale)
        if self._numbers:
            return self._as_numbers(locale)
        if self._filled and all(cell_text(cell).lower() in ("true", "false") for cell in self._filled):
            return ColumnParse(
                replace(self._blank, type="BOOLEAN"), {cell: cell_text(cell).lower() for cell in self._filled}
            )
        return self._as_text()

    @cached_property
    def _numbers(self) -> dict[Cell, CellNumber]:
        numbers = self._parse_with(_number)
        whole = all(str(number.point).isdecimal() for number in numbers.values())
        # 01234 would lose its zero, and among 536365 and its like, C536379 is a code.
        is_codes = any(
            _IDENTIFIER.fullmatch(cell) or (whole and cell not in numbers and re.search(r"^\w.*\d|^\d", cell))
            for cell in self._filled
            if isinstance(cell, str)
        )
        return {} if is_codes else numbers

    @cached_property
    def _dates(self) -> dict[Cell, CellDate]:
        return self._parse_with(_date_or_its_number if _DATE_NAME.search(self._blank.name) else _date)

    def _parse_with(self, read: Callable[[Cell], T | None]) -> dict[Cell, T]:
        """Return what `read` makes of the cells, or nothing if it fails on more than a few."""
        total = sum(self._counts[cell] for cell in self._filled)
        failures_left = max(total // 10, int(total > 3))
        found = {}
        for cell in self._filled:
            if value := read(cell):
                found[cell] = value
            elif not _is_infinite(cell) and (failures_left := failures_left - self._counts[cell]) < 0:
                return {}
        return found

    def _as_text(self) -> ColumnParse:
        """In a column of a few categories, north is North: a filter on one spelling would lose the other's rows."""
        values = {cell: clean(cell_text(cell)).strip() for cell in self._counts if cell != UNCACHED_FORMULA}
        if len(values) > LISTED_VALUES:
            return ColumnParse(self._blank, values)
        usual: dict[str, str] = {}
        notes = []
        for cell in sorted(values, key=lambda cell: (-self._counts[cell], values[cell].endswith("."), values[cell])):
            key = " ".join(unicodedata.normalize("NFKC", values[cell]).casefold().rstrip(".").split())
            if len(key) > 2 and not any(map(str.isdigit, key)) and usual.setdefault(key, values[cell]) != values[cell]:
                pair = f"“{values[cell][:40]}” as “{usual[key][:40]}”"
                notes.append(f"In {self._blank.header}, spellings of one value count as one (such as {pair}).")
                values[cell] = usual[key]
        return ColumnParse(replace(self._blank, notes=tuple(notes[:1])), values)

    def _as_numbers(self, locale: _Locale) -> ColumnParse:
        mark, numbers = self.mark or locale.mark, self._numbers
        values = {cell: number.under(mark or ".") for cell, number in numbers.items()}
        notes = self._unparsed_note(numbers, "numbers")
        if mark is None and (first := next((cell for cell, number in numbers.items() if number.ambiguous), None)):
            notes.append(
                f"In {self._blank.header}, the point was read as the decimal mark (“{first}” is {values[first]}). "
                "To change that, add (decimal comma) to its header."
            )
        units = {number.unit for number in numbers.values()}
        kinds = {unit_key(unit) for unit in units} - {""}
        if len(kinds) > 1:
            what = "currencies" if all(map(currency_in, units - {""})) else "units"
            notes.append(f"{self._blank.header} mixes {what}, {NOT_COMPUTED} (“{', '.join(sorted(units - {''}))}”).")
        elif units == {"", "%"}:
            notes.append(f"{self._blank.header} mixes units (“{', '.join(sorted(u or 'none' for u in units))}”).")
        notes += self._sign_credits_and_debits(values)
        whole = all(float(value).is_integer() and abs(float(value)) < 2**53 for value in values.values())
        unit = min(units - {""}, key=lambda unit: (len(unit), unit)) if len(kinds) == 1 else unit_in(self._blank.header)
        column = replace(self._blank, type="BIGINT" if whole else "DOUBLE", unit=unit, notes=tuple(notes))
        return ColumnParse(
            column, {cell: str(int(float(value))) for cell, value in values.items()} if whole else values
        )

    def _sign_credits_and_debits(self, values: dict[Cell, str]) -> list[str]:
        """Make negative the amounts that an account marks as going the other way, and return the note on that."""
        sides, header = (
            {number.side for cell, number in self._numbers.items() if float(values[cell])},
            self._blank.header,
        )
        if len(sides) == 3:
            return [f"{header} has amounts marked CR, amounts marked DR and amounts with no mark, {NOT_COMPUTED}."]
        if len(sides) < 2:
            return [f"All amounts in {header} are marked {side}, and count as positive." for side in sides if side]
        negative = "CR" if "CR" in sides else "DR"
        values |= {
            cell: f"-{values[cell].lstrip('-')}" for cell, each in self._numbers.items() if each.side == negative
        }
        return [f"In {header}, amounts marked {negative} count as negative, and the others as positive."]

    def _as_dates(self, locale: _Locale) -> ColumnParse:
        day_first, dates = self.day_first if self.day_first is not None else locale.day_first, self._dates
        notes = self._unparsed_note(dates, "dates")
        if len({date.order for date in dates.values()} - {None}) > 1:
            notes.append(f"{self._blank.header} has some dates day first and some month first. Save them all alike.")
        if day_first is None and (first := next((cell for cell, date in dates.items() if date.ambiguous), None)):
            day_first = _likely_day_first(dates, str(first), locale)
            used, other = ("day", "MM/DD/YYYY") if day_first else ("month", "DD/MM/YYYY")
            moment = dates[first].under(day_first)
            notes.append(
                f"The dates in {self._blank.header} were read {used} first (“{first}” is {moment.day} {moment:%B %Y}). "
                f"To change that, add ({other}) to its header, or save them as YYYY-MM-DD."
            )
        moments = {cell: date.under(bool(day_first)) for cell, date in dates.items()}
        if any(moment.time() != datetime.time() for moment in moments.values()):
            column = replace(self._blank, type="TIMESTAMP", notes=tuple(notes))
            return ColumnParse(column, {cell: moment.isoformat(" ") for cell, moment in moments.items()})
        grain: Any = _majority(date.grain for date in dates.values())
        # A spreadsheet turns 2024-03 into the first of March.
        if not grain and len(moments) > 2 and all(moment.day == 1 for moment in moments.values()):
            grain = "month"
        column = replace(self._blank, type="DATE", grain=grain, notes=tuple(notes))
        return ColumnParse(column, {cell: moment.date().isoformat() for cell, moment in moments.items()})

    def _unparsed_note(self, read: Mapping[Cell, object], kind: str) -> list[str]:
        unparsed = [cell for cell in self._filled if cell not in read]
        if not unparsed:
            return []
        count, example = sum(self._counts[cell] for cell in unparsed), one_line(cell_text(unparsed[0]))[:40]
        return [f"Cells of {self._blank.header} that are not {kind} count as missing ({count:,}, such as “{example}”)."]


def _is_placeholder(cell: Cell) -> bool:
    if isinstance(cell, str):
        return not cell or cell.lower() in NO_VALUE or bool(cell[0] == "#" and _FORMULA_ERROR.fullmatch(cell))
    return cell == UNCACHED_FORMULA or (isinstance(cell, float) and math.isnan(cell))


def _is_infinite(cell: Cell) -> bool:
    return bool(_INFINITE.fullmatch(cell)) if isinstance(cell, str) else isinstance(cell, float) and math.isinf(cell)


def _number(cell: Cell) -> CellNumber | None:
    if isinstance(cell, str):
        return parse_number(cell)
    if isinstance(cell, FormattedNumber):
        return CellNumber(repr(cell.value), repr(cell.value), cell.unit)
    return CellNumber(repr(cell), repr(cell)) if type(cell) in (int, float) and not _is_infinite(cell) else None


def _date(cell: Cell) -> CellDate | None:
    return None if isinstance(cell, FormattedNumber) else parse_date(cell_text(cell))


def _date_or_its_number(cell: Cell) -> CellDate | None:
    """Under a header that says date, 20240115 is one, and so is a spreadsheet's 45306."""
    if parts := _COMPACT_DATE.fullmatch(text := cell_text(cell)):
        return parse_date("-".join(parts.groups()))
    return _date(_DAY_ZERO + datetime.timedelta(int(text)) if _SERIAL_DATE.fullmatch(text) else text)


def _likely_day_first(dates: Mapping[Cell, CellDate], example: str, locale: _Locale) -> bool:
    """01/02, 01/03 and 01/04 are more likely the starts of three months than three days of January."""
    days, months = ({date.under(order).day for date in dates.values()} for order in (True, False))
    if (days == {1}) != (months == {1}):
        return days == {1}
    return "/" not in example or locale.mark == ","


def unit_in(header: str) -> str:
    found = _UNIT.search(header)
    unit = (found[1] or found[2]) if found else ""
    # Under a header that says %, 12 stays 12.
    return "" if unit.isdecimal() else "percent" if unit == "%" else unit
