"""Find dates and times of day in lower-case text."""

import re
from collections.abc import Iterator

from citewell.units import CARDINALS, MONTHS, ORDINALS
from citewell.verify.quantity import Quantity

_MONTH = rf"(?P<month>{'|'.join(sorted(MONTHS, key=len, reverse=True))})\b\.?"
_DAY = rf"(?P<day>[0-3]?\d(?:st|nd|rd|th)?|{'|'.join(ORDINALS)})\b"
_YEAR = r"(?P<year>[12]\d{3})\b"
_DATES = [
    re.compile(pattern)
    for pattern in (
        r"(?<![\w-])(?P<year>\d{4})[-/](?P<month>[01]?\d)[-/](?P<day>[0-3]?\d)(?![\d-])",
        r"(?<![\w./-])(?P<either>[0-3]?\d)([./-])(?P<other>[0-3]?\d)\2(?P<year>[12]\d{3})\b",
        rf"(?<![\w.,:]){_DAY}(?: of |[ -]){_MONTH}(?:(?:,? |-){_YEAR})?(?! \d\d?\b)",
        rf"\b{_MONTH} (?:the )?{_DAY}(?![:.,]\d\d\d?\b)(?:,? {_YEAR})?",
        rf"\b{_MONTH},? (?:of )?{_YEAR}",
        # Up to 2011, "2011-12" is as likely to be a span of years.
        r"(?<![\w.$€£-])(?!200|201[01])(?P<year>(?:19|20)\d\d)-(?P<month>0[1-9]|1[0-2])(?![\w-])",
    )
]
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


def find_dates(text: str) -> Iterator[Quantity]:
    """Yield dates, the fullest spellings first. Later ones may overlap earlier ones."""
    for pattern in _DATES:
        for found in pattern.finditer(text):
            named = found.groupdict()
            year = int(named["year"]) if named["year"] else None
            if "either" in named:
                one, other = int(named["either"]), int(named["other"])
                variety = "either way round" if max(one, other) <= 12 else ""
                yield Quantity("date", *found.span(), parts=(year, min(one, other), max(one, other)), variety=variety)
                continue
            month, day = MONTHS.get(named["month"]) or int(named["month"]), named.get("day")
            if named["month"] == "may" and day in ORDINALS and not year:  # "You may first ask."
                continue
            number = (ORDINALS.get(day) or int(day.rstrip("stndrh"))) if day else None
            end = found.end() - found[0].endswith(".")
            yield Quantity("date", found.start(), end, parts=(year, month, number))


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
