"""Parse a table cell as a date, which may be day-first or month-first."""

import datetime
import re
from contextlib import suppress
from typing import NamedTuple

from citewell.quantities.calendar_words import MONTH_PREFIXES, WEEKDAY_PREFIX
from citewell.quantities.numbers import ORDINAL_SUFFIX
from citewell.text import fold

_TIME = r"(?:[t ,]+(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))? ?([ap]m)? ?(?:z|utc|gmt|[-+]\d\d:?(?:\d\d)?)?)?"
_WEEKDAY = rf"(?:(?:{WEEKDAY_PREFIX})[a-z]*,? )?"
_YEAR, _NAME, _DAY = r"(?P<y>\d{4}|\d\d)", r"(?P<name>[a-z]{3,10})\.?", rf"(?P<d>\d\d?)(?:{ORDINAL_SUFFIX}|\.)?"
_FORMS = [
    re.compile(form)
    for form in (
        r"(?P<y>\d{4})[-/.年] ?(?P<m>\d\d?)[-/.月] ?(?P<d>\d\d?)日?" + _TIME,
        rf"{_WEEKDAY}(?P<a>\d\d?)[-/.] ?(?P<b>\d\d?)[-/.] ?{_YEAR}{_TIME}",
        rf"{_WEEKDAY}{_DAY}[- /](?:de )?{_NAME},?[- /](?:de )?{_YEAR}{_TIME}",
        rf"{_WEEKDAY}{_NAME}[- ]{_DAY},?[- ]{_YEAR}{_TIME}",
        r"(?P<y>(?:19|20)\d\d)[-/m](?P<m>\d\d?)",
        r"(?P<m>\d\d?)[-/](?P<y>(?:19|20)\d\d)",
        rf"{_NAME}[- /]'?{_YEAR}",
        rf"(?P<y>\d{{4}})[- /]{_NAME}",
        r"(?P<y>\d{4})[- ]?q(?P<q>[1-4])",
        r"q(?P<q>[1-4])[- /](?P<y>\d{4})",
    )
]
_LONGEST = 48


class CellDate(NamedTuple):
    """A cell's value in each order, or None where it is no date in that order."""

    day_first: datetime.datetime | None
    month_first: datetime.datetime | None
    grain: str = ""

    @property
    def order(self) -> bool | None:
        """True if it can only be day-first, False if only month-first, and otherwise None."""
        return True if self.month_first is None else False if self.day_first is None else None

    @property
    def ambiguous(self) -> bool:
        return self.order is None and self.day_first != self.month_first

    def under(self, day_first: bool) -> datetime.datetime:
        moment = (self.day_first if day_first else self.month_first) or self.day_first or self.month_first
        assert moment, "a cell with no reading is not a date"
        return moment


def parse_date(text: str) -> CellDate | None:
    """Parse a whole cell. A time zone is dropped, not converted: the local day is the one that a business counts."""
    folded = fold(text) if len(text) <= _LONGEST else ""
    found = next(filter(None, (form.fullmatch(folded) for form in _FORMS)), None)
    if found is None:
        return None
    parts = found.groupdict()
    year = int(parts["y"])
    year += 0 if len(parts["y"]) == 4 else 2000 if year < 69 else 1900
    clock = found.groups()[len(parts) :]
    if "a" in parts:
        a, b = int(parts["a"]), int(parts["b"])
        one, other = _datetime(year, b, a, clock), _datetime(year, a, b, clock)
        return CellDate(one, other) if one or other else None
    moment = _datetime(year, _month(parts), int(parts.get("d", 1)), clock)
    grain = "" if "d" in parts else "quarter" if "q" in parts else "month"
    return CellDate(moment, moment, grain) if moment else None


def _month(parts: dict[str, str]) -> int:
    if "name" in parts:
        return next((number for number, start in enumerate(MONTH_PREFIXES, 1) if re.match(start, parts["name"])), 0)
    return int(parts["q"]) * 3 - 2 if "q" in parts else int(parts["m"])


def _datetime(year: int, month: int, day: int, clock: tuple[str | None, ...]) -> datetime.datetime | None:
    hours, minutes, seconds, half = clock or (None,) * 4
    hour = int(hours or 0) % 12 + 12 * (half == "pm") if half else int(hours or 0)
    with suppress(ValueError, OverflowError):
        start = datetime.datetime(year, month, day, hour, int(minutes or 0))
        return start + datetime.timedelta(seconds=float(seconds or 0))
    return None
