"""Find dates, quarters, times of day and periods in prose and in file names."""

import datetime
import re
from collections.abc import Iterator
from typing import NamedTuple

from citewell.quantities.calendar_words import MONTH, MONTHS, QUARTER_ORDINAL
from citewell.quantities.currencies import MAJOR_SIGNS
from citewell.quantities.numbers import CARDINALS, ORDINAL_SUFFIX, ORDINALS, ordinal_number
from citewell.quantities.quantity import Quantity

_DAY = rf"(?P<day>[0-3]?\d{ORDINAL_SUFFIX}?|{'|'.join(ORDINALS)})\b"
_YEAR = r"(?P<year>[12]\d{3})\b"
_DATES = [
    re.compile(pattern)
    for pattern in (
        r"(?<![\w-])(?P<year>\d{4})[-/](?P<month>[01]?\d)[-/](?P<day>[0-3]?\d)(?![\d-])",
        r"(?<![\w./-])(?P<either>[0-3]?\d)([./-])(?P<other>[0-3]?\d)\2(?P<year>[12]\d{3})\b",
        rf"(?<![\w.,:]){_DAY}(?: of |[ -]){MONTH}(?:(?:,? |-){_YEAR})?(?! \d\d?\b)",
        rf"\b{MONTH} (?:the )?{_DAY}(?![:.,]\d\d\d?\b)(?:,? {_YEAR})?",
        rf"\b{MONTH},? (?:of )?{_YEAR}",
        # Up to 2011, "2011-12" is as likely to be a span of years.
        rf"(?<![\w.{MAJOR_SIGNS}-])(?!200|201[01])(?P<year>(?:19|20)\d\d)-(?P<month>0[1-9]|1[0-2])(?![\w-])",
    )
]
_ISO_DATE = re.compile(r"\s*(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})(?!\d)")
_DAY_FORMATS = ("%d %B %Y", "%B %d, %Y", "%d %b %Y", "%b %d, %Y")
_ANY_YEAR = re.compile(r"(?<!\d)[12]\d{3}(?!\d)")
_BEFORE_YEAR, _AFTER_YEAR = 32, 10
_YEAR_FIRST = re.compile(r"(?<![\d.])((?:19|20)\d\d)([-_./]?)(0[1-9]|1[0-2])\2(0[1-9]|[12]\d|3[01])(?!\d)")
_PERIODS = re.compile(
    rf"""(?<![a-z])(?:fy|cy)[ ']?(?:20)?(?P<fiscal>\d\d)(?!\d)
    |(?<![\d{MAJOR_SIGNS}])(?<!\d[.,])(?P<year>19[5-9]\d|20[0-3]\d)(?![.,]?\d)
    |(?<![a-z])q(?P<quarter>[1-4])(?!\d)
    |\b(?P<ordinal>{QUARTER_ORDINAL})[ -]quarter\b
    |\b(?P<month>{"|".join(name for name in MONTHS if len(name) > 3)})\b""",
    re.VERBOSE,
)
_QUARTER = re.compile(
    r"(?<![\w.-])(?:(?P<before>(?:19|20)\d\d)[ -]?)?"
    rf"(?:q(?P<digit>[1-4])|(?P<nth>{QUARTER_ORDINAL})[ -]quarter)"
    r"(?:(?:,? | of |[-/])(?P<after>(?:19|20)\d\d))?(?![\w]|[-.]\d)"
)
_HOUR = rf"(?P<hour>[012]?\d|{'|'.join(word for word, n in CARDINALS.items() if 0 < n <= 12)})"
_HALF = r" ?(?:(?P<half>[ap])(?:\.m\b\.?|m\b)|in the (?P<part>morning|afternoon|evening))"
_TIMES = [
    re.compile(pattern)
    for pattern in (
        rf"(?<![\w:.]){_HOUR}(?:[:.](?P<minute>[0-5]\d))?(?: o'clock)?{_HALF}",
        r"(?<![\d:.])(?P<hour>[012]?\d)[:h](?P<minute>[0-5]\d)(?::[0-5]\d)?(?![\d:])",
        rf"\b{_HOUR} o'clock",
        r"\b(?:12 )?(?P<named>noon|midday|midnight)\b",
    )
]


class DateSpan(NamedTuple):
    """A date, or the part of one that a text gives, and where it stands."""

    start: int
    end: int
    year: int | None
    month: int
    day: int | None
    either_way: bool = False
    """Whether the day and the month may be the other way round, as in 03/04/2024."""

    @property
    def readings(self) -> list[tuple[int, int | None]]:
        """Each month and day that it can mean."""
        swapped = [(self.day, self.month)] if self.either_way and self.day and self.day != self.month else []
        return [(self.month, self.day), *swapped] if 1 <= self.month <= 12 else []


class Period(NamedTuple):
    """A year, or a quarter, a month or a day of any year. A day is 100 times its month, plus its number."""

    unit: str
    number: int


def _date_spans(text: str) -> Iterator[DateSpan]:
    """Yield the dates in lower-case `text`, the fullest spellings first. Later ones may overlap earlier ones."""
    for pattern in _DATES:
        for found in pattern.finditer(text):
            named = found.groupdict()
            year = int(named["year"]) if named["year"] else None
            if "either" in named:
                low, high = sorted([int(named["either"]), int(named["other"])])
                yield DateSpan(*found.span(), year, low, high, high <= 12)
                continue
            month, day = MONTHS.get(named["month"]) or int(named["month"]), named.get("day")
            if named["month"] == "may" and day in ORDINALS and not year:  # "You may first ask."
                continue
            number = ordinal_number(day) if day else None
            yield DateSpan(found.start(), found.end() - found[0].endswith("."), year, month, number)


def find_dates(text: str) -> Iterator[Quantity]:
    """Yield dates, the fullest spellings first. Later ones may overlap earlier ones."""
    for start, end, year, month, day, either_way in _date_spans(text):
        yield Quantity("date", start, end, parts=(year, month, day), qualifier="either way round" if either_way else "")


def find_quarters(text: str) -> Iterator[Quantity]:
    """Yield "Q3", "2025-Q3" and "third quarter of 2025" as the code `q3`, with any year as its one part."""
    for found in _QUARTER.finditer(text):
        year, nth = found["before"] or found["after"], found["nth"]
        number = ordinal_number(found["digit"] or nth)
        parts = (int(year),) if year else ()
        yield Quantity("code", *found.span(), unit=f"q{number}", parts=parts, loose=bool(nth and not year))


def find_times(text: str) -> Iterator[Quantity]:
    """Yield times of day, the fullest spellings first."""
    for pattern in _TIMES:
        for found in pattern.finditer(text):
            named = found.groupdict()
            if "named" in named:
                yield Quantity("clock", *found.span(), number=0 if named["named"] == "midnight" else 720)
                continue
            hour = CARDINALS.get(named["hour"]) or int(named["hour"])
            half = named.get("half") or named.get("part")
            if half:
                hour = hour % 12 + (0 if half in ("a", "morning") else 12)
            open_ended = not half and 0 < hour <= 12 and not named["hour"].startswith("0")
            minutes = hour * 60 + int(named.get("minute") or 0)
            yield Quantity("clock", *found.span(), number=minutes, unit="12h" if open_ended else "")


def iso_days(text: str) -> list[str]:
    """Return each whole date in `text` as YYYY-MM-DD. One that reads two ways gives both."""
    days: dict[str, None] = {}
    for year in _ANY_YEAR.finditer(text):  # Most text has no year, and the patterns are slow.
        start = max(year.start() - _BEFORE_YEAR, 0)
        for date in _date_spans(" ".join(text[start : year.end() + _AFTER_YEAR].lower().split("\n"))):
            if date.start <= year.start() - start < date.end:
                days |= {f"{date.year}-{month:02}-{day:02}": None for month, day in date.readings if day and date.year}
    return list(days)


def parse_day(written: str) -> str | None:
    """Return a field's value as YYYY-MM-DD, if it is a date that reads only one way."""
    iso = _ISO_DATE.match(written)
    for pattern in ("%Y-%m-%d",) if iso else _DAY_FORMATS:
        try:
            return datetime.datetime.strptime("-".join(iso.groups()) if iso else written, pattern).date().isoformat()
        except ValueError:
            continue
    return None


def split_periods(text: str) -> tuple[list[Period], str]:
    """Return the periods that a question or a file's name gives, and the rest of it with a space for each."""
    periods: list[Period] = []

    def take_numeric(found: re.Match[str]) -> str:
        periods.extend(_parts(int(found[1]), int(found[3]), int(found[4])))
        return " "

    def take_named(found: re.Match[str]) -> str:
        periods.append(_period(found))
        return " "

    rest = _YEAR_FIRST.sub(take_numeric, text.lower())
    for date in _date_spans(rest):
        if date.readings and "\0" not in rest[date.start : date.end]:
            periods += [part for month, day in date.readings for part in _parts(date.year, month, day)]
            rest = rest[: date.start] + "\0" * (date.end - date.start) + rest[date.end :]
    rest = _PERIODS.sub(take_named, re.sub("\0+", " ", rest))
    return list(dict.fromkeys(periods)), rest


def _parts(year: int | None, month: int, day: int | None) -> list[Period]:
    parts = (("year", year), ("month", month), ("day", day and 100 * month + day))
    return [Period(unit, number) for unit, number in parts if number]


def _period(found: re.Match[str]) -> Period:
    if found["month"]:
        return Period("month", MONTHS[found["month"]])
    if quarter := found["quarter"] or found["ordinal"]:
        return Period("quarter", ordinal_number(quarter))
    return Period("year", int(found["year"] or f"20{found['fiscal']}"))
