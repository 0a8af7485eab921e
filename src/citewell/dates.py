"""Dates and periods in their usual spellings."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from citewell.units import MONTHS, ORDINALS

MONTH = rf"(?P<month>{'|'.join(sorted(MONTHS, key=len, reverse=True))})\b\.?"
_DAY = rf"(?P<day>[0-3]?\d(?:st|nd|rd|th)?|{'|'.join(ORDINALS)})\b"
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
        r"(?<![\w.$€£-])(?!200|201[01])(?P<year>(?:19|20)\d\d)-(?P<month>0[1-9]|1[0-2])(?![\w-])",
    )
]
_ANY_YEAR = re.compile(r"(?<!\d)[12]\d{3}(?!\d)")
_BEFORE_YEAR, _AFTER_YEAR = 32, 10
_YEAR_FIRST = re.compile(r"(?<![\d.])((?:19|20)\d\d)([-_./]?)(0[1-9]|1[0-2])\2(0[1-9]|[12]\d|3[01])(?!\d)")
_PERIODS = re.compile(
    rf"""(?<![a-z])(?:fy|cy)[ ']?(?:20)?(?P<fiscal>\d\d)(?!\d)
    |(?<![\d$€£])(?<!\d[.,])(?P<year>19[5-9]\d|20[0-3]\d)(?![.,]?\d)
    |(?<![a-z])q(?P<quarter>[1-4])(?!\d)
    |\b(?P<ordinal>first|second|third|fourth|1st|2nd|3rd|4th)[ -]quarter\b
    |\b(?P<month>{"|".join(name for name in MONTHS if len(name) > 3)})\b""",
    re.VERBOSE,
)


class WrittenDate(NamedTuple):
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


def written_dates(text: str) -> Iterator[WrittenDate]:
    """Yield the dates in lower-case `text`, the fullest spellings first. Later ones may overlap earlier ones."""
    for pattern in _DATES:
        for found in pattern.finditer(text):
            named = found.groupdict()
            year = int(named["year"]) if named["year"] else None
            if "either" in named:
                low, high = sorted([int(named["either"]), int(named["other"])])
                yield WrittenDate(*found.span(), year, low, high, high <= 12)
                continue
            month, day = MONTHS.get(named["month"]) or int(named["month"]), named.get("day")
            if named["month"] == "may" and day in ORDINALS and not year:  # "You may first ask."
                continue
            number = (ORDINALS.get(day) or int(day.rstrip("stndrh"))) if day else None
            yield WrittenDate(found.start(), found.end() - found[0].endswith("."), year, month, number)


def iso_days(text: str) -> list[str]:
    """Return each whole date in `text` as YYYY-MM-DD. One that reads two ways gives both."""
    days: dict[str, None] = {}
    for year in _ANY_YEAR.finditer(text):  # Most text has no year, and the patterns are slow.
        start = max(year.start() - _BEFORE_YEAR, 0)
        for date in written_dates(" ".join(text[start : year.end() + _AFTER_YEAR].lower().split("\n"))):
            if date.start <= year.start() - start < date.end:
                days |= {f"{date.year}-{month:02}-{day:02}": None for month, day in date.readings if day and date.year}
    return list(days)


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
    for date in written_dates(rest):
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
        return Period("quarter", ORDINALS.get(quarter) or int(quarter[0]))
    return Period("year", int(found["year"] or f"20{found['fiscal']}"))
