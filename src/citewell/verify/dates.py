"""Find dates and times of day in lower-case text."""

import re
from collections.abc import Iterator

from citewell.dates import written_dates
from citewell.units import CARDINALS, ORDINALS
from citewell.verify.quantity import Quantity

_QUARTER = re.compile(
    r"(?<![\w.-])(?:(?P<before>(?:19|20)\d\d)[ -]?)?"
    r"(?:q(?P<digit>[1-4])|(?P<nth>first|second|third|fourth|1st|2nd|3rd|4th)[ -]quarter)"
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


def find_dates(text: str) -> Iterator[Quantity]:
    """Yield dates, the fullest spellings first. Later ones may overlap earlier ones."""
    for start, end, year, month, day, either_way in written_dates(text):
        yield Quantity("date", start, end, parts=(year, month, day), variety="either way round" if either_way else "")


def find_quarters(text: str) -> Iterator[Quantity]:
    """Yield "Q3", "2025-Q3" and "third quarter of 2025" as the code `q3`, with any year as its one part."""
    for found in _QUARTER.finditer(text):
        year, nth = found["before"] or found["after"], found["nth"]
        number = found["digit"] or ORDINALS.get(nth) or nth[0]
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
