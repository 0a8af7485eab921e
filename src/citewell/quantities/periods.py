"""Find the periods in a table question. `semantic.calendars` resolves them to days."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from citewell.quantities.calendar_words import MONTH, MONTHS, QUARTER_ORDINAL, WEEKDAYS
from citewell.quantities.currencies import MAJOR_SIGNS
from citewell.quantities.numbers import CARDINALS, ORDINAL_SUFFIX, ordinal_number

_DAY = rf"(?P<day>[0-3]?\d){ORDINAL_SUFFIX}?\b"
_LATE_DAY = r"1[3-9]|2\d|3[01]"
_YEAR = r"(?P<year>(?:1[6-9]|2[01])\d\d)\b"
_FISCAL = r"(?:fy|(?:fiscal|financial|academic|school|tax|trading)(?: year)?)"
_COUNT = rf"(?P<count>\d{{1,3}}|{'|'.join(CARDINALS)})"
_NAMED_YEAR = (
    rf"(?:(?P<fiscal>{_FISCAL}) ?(?:fy ?)?|(?P<calendar>calendar )?(?:year )?)"
    r"(?P<year>(?:1[6-9]|2[01])\d\d|(?<=fy)\d\d|(?<=fy )\d\d)(?:[-/](?P<ends>(?:20)?\d\d))?\b"
    rf"(?P<after> {_FISCAL}\b)?"
)
_PART = (
    r"(?:(?P<letter>[qh])(?P<nth>[1-4])"
    rf"|(?P<ordinal>{QUARTER_ORDINAL}|last|final)[ -](?P<own>fiscal |calendar )?"
    rf"(?:(?P<part>quarter|half)|{_COUNT} months))\b"
)
_SPELLINGS = [
    re.compile(rf"(?<![\w.{MAJOR_SIGNS}]){pattern}")
    for pattern in (
        rf"{_YEAR}-(?P<month>0[1-9]|1[0-2])(?:-{_DAY})?(?!\d)",
        # Only where one number is past 12, since 3/4/2024 is another day in another country.
        rf"(?P<day>{_LATE_DAY})[/.](?P<month>0?[1-9]|1[0-2])[/.]{_YEAR}",
        rf"(?P<month>0?[1-9]|1[0-2])/(?P<day>{_LATE_DAY})/{_YEAR}",
        rf"{_DAY} (?:of )?{MONTH}(?:,? {_YEAR})?",
        rf"{MONTH} (?:the )?{_DAY}(?:,? {_YEAR})?",
        rf"{MONTH},? (?:of )?{_YEAR}",
        rf"(?:fiscal )?{_PART},? ?(?:of |in )?(?:the )?{_NAMED_YEAR}",
        rf"{_NAMED_YEAR} {_PART}",
        rf"(?P<back>last|latest|most recent|past|previous|prior|this|current) (?:{_COUNT} )?"
        r"(?:full |whole |complete )?(?P<own>fiscal |financial |calendar )?(?P<unit>year|quarter|month|week|day)s?\b",
        r"(?:(?P<unit>year|quarter|month)[ -]to[ -]date|ytd)\b",
        _PART,
        r"(?P<decade>(?:1[6-9]|20)\d0)'?s\b",
        _NAMED_YEAR,
        _YEAR,
        MONTH,
        rf"(?P<weekday>{'|'.join(WEEKDAYS)}|weekend|weekday)s?\b",
    )
]


@dataclass(frozen=True, slots=True)
class QuestionPeriod:
    """A period as the question writes it, before any calendar is applied."""

    year: int | None = None
    month: int | None = None
    day: int | None = None
    skipped: int = 0
    months: int = 12
    """With `skipped`, the part of a year: the third quarter skips 6 months and has 3."""
    fiscal: bool | None = None
    """None leaves it to the documents."""
    straddles: bool = False
    """Whether both of its years were written, as in 2024/25, so that `year` is the one that it starts in."""
    unit: str = ""
    count: int = 0
    """With `unit`: that many whole ones at the end of the data, or for 0 the one in which the data ends."""
    weekdays: tuple[str, ...] = ()

    @property
    def recurs(self) -> bool:
        return self.year is None and not self.unit


def find_periods(text: str) -> list[tuple[int, int, QuestionPeriod]]:
    """Return the start, end and reading of each period in `text`, in order."""
    lowered = "".join(letter.lower()[0] for letter in text)
    found: list[tuple[int, int, QuestionPeriod]] = []
    for spelling in _SPELLINGS:
        for match in spelling.finditer(lowered):
            start, end = match.start(), match.end() - match[0].endswith(".")
            is_verb = match[0] in ("may", "mar", "march") and (not start or text[start].islower())
            if not is_verb and not any(start < stop and first < end for first, stop, _ in found):
                found += [(start, end, period) for period in _read(match.groupdict())]
    return _with_shared_years(sorted(found, key=lambda each: each[0]))


def _read(said: dict[str, str | None]) -> Iterator[QuestionPeriod]:
    def number(name: str) -> int | None:
        text = said.get(name)
        return int(text) if text and text.isdigit() else (CARDINALS | MONTHS).get(text or "")

    own, year = (said.get("own") or "").strip(), number("year")
    is_fiscal = bool(said.get("fiscal") or said.get("after") or own in ("fiscal", "financial"))
    fiscal = True if is_fiscal else False if own or said.get("calendar") else None
    if day := said.get("weekday"):
        days = {"weekend": WEEKDAYS[5:], "weekday": WEEKDAYS[:5]}.get(day, (day,))
        yield QuestionPeriod(weekdays=tuple(map(str.capitalize, days)))
    elif "unit" in said:
        count = number("count") or int(said.get("back") not in (None, "this", "current"))
        yield QuestionPeriod(unit=said["unit"] or "year", count=count, fiscal=fiscal)
    elif said.get("decade"):
        yield QuestionPeriod(year=number("decade"), months=120, fiscal=False)
    elif said.get("month"):
        yield QuestionPeriod(year=year, month=number("month"), day=number("day"), months=1)
    else:
        year = year + 2000 if year is not None and year < 100 else year
        ends = number("ends")
        if ends is None or (year and ends % 100 == (year + 1) % 100 and (ends < 100 or fiscal)):
            skipped, months = _part(said, number("nth"), number("count"))
            straddles = ends is not None
            yield QuestionPeriod(
                year=year, skipped=skipped, months=months, fiscal=straddles or fiscal, straddles=straddles
            )


def _part(said: dict[str, str | None], nth: int | None, count: int | None) -> tuple[int, int]:
    months = count or {"q": 3, "h": 6}.get((said.get("letter") or said.get("part") or " ")[0], 12)
    ordinal = said.get("ordinal") or "first"
    nth = nth or (0 if ordinal in ("last", "final") else ordinal_number(ordinal))
    return months * (nth - 1) if nth else 12 - months, months


def _with_shared_years(found: list[tuple[int, int, QuestionPeriod]]) -> list[tuple[int, int, QuestionPeriod]]:
    """In "from March to May 2024" the year is that of both."""
    for at, (start, end, period) in enumerate(found):
        others = [each for _, _, each in (*found[at + 1 :], *reversed(found[:at]))]
        alike = [each for each in others if each.year and each.months == period.months]
        if period.recurs and not period.weekdays and alike:
            found[at] = start, end, replace(period, year=alike[0].year, fiscal=alike[0].fiscal)
    return found
