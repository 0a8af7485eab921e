"""The filters that a user gives with a request: paths, a range of dates and a collection."""

import calendar
import datetime
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from citewell.errors import UsageError
from citewell.store.view import View

LONGEST_PATH, MOST_PATHS = 1000, 50
Day = str | datetime.date
Paths = str | Path | Sequence[str | Path]

_ISO = re.compile(r"(\d{4})(?:-(\d\d)(?:-(\d\d))?)?", re.ASCII)
_SHOWN_CHARACTERS = 60


@dataclass(frozen=True, slots=True)
class Filters:
    """Make them with `of`, which checks them. The dates are YYYY-MM-DD, and both days are included."""

    path: str | tuple[str, ...] | None = None
    """Of several, any one will do."""
    since: str | None = None
    until: str | None = None
    collection: str | None = None

    @classmethod
    def of(
        cls,
        path: Paths | None = None,
        since: Day | None = None,
        until: Day | None = None,
        collection: str | None = None,
    ) -> Self:
        """A year or a month stands for its first day in `since`, and for its last in `until`."""
        first, last = _day("since", since, last=False), _day("until", until, last=True)
        if first and last and first > last:
            raise UsageError(f"since ({first}) is after until ({last}), so no document could match. Swap them.")
        if not isinstance(collection, str | None):
            raise UsageError(f"a collection is given by its name, not {_shown(collection)}.")
        return cls(_patterns(path), first, last, collection or None)

    def __bool__(self) -> bool:
        return bool(self.path or self.collection) or self.dated

    def __str__(self) -> str:
        """Words to follow "documents", as in `under hr/** and dated 2024-01-01 or later`."""
        dates = f"{self.since} or later" if self.since else f"{self.until} or earlier"
        dates = f"{self.since} to {self.until}" if self.since and self.until else dates
        parts = {
            f"in the collection {self.collection!r}": self.collection,
            f"under {' or '.join(map(repr, self.paths))}": self.path,
            f"dated {dates}": self.dated,
        }
        return " and ".join(filter(parts.get, parts))

    @property
    def paths(self) -> tuple[str, ...]:
        return (self.path,) if isinstance(self.path, str) else self.path or ()

    @property
    def dated(self) -> bool:
        return bool(self.since or self.until)

    def applied(self, view: View, *, also: frozenset[str] = frozenset()) -> View:
        """Return the part of `view` that passes, and its sources among `also`."""
        if not self:
            return view
        return view.narrowed(collection=self.collection, path=self.path, since=self.since, until=self.until, also=also)


def _patterns(path: Paths | None) -> str | tuple[str, ...] | None:
    if not isinstance(path, list | tuple):
        return _pattern(path)
    # An empty list must not pass for no filter at all.
    patterns = tuple(dict.fromkeys(filter(None, map(_pattern, path))))
    if not 1 <= len(patterns) <= MOST_PATHS:
        raise UsageError(f"give 1 to {MOST_PATHS} paths, not {len(patterns):,}. For more, name their folder.")
    return patterns if patterns[1:] else patterns[0]


def _pattern(path: object) -> str | None:
    if path is None:
        return None
    if not isinstance(path, str | Path):
        raise UsageError(f"a path inside the folder is a string or a Path, not {_shown(path)}.")
    pattern = path.as_posix() if isinstance(path, Path) else path
    if len(pattern) > LONGEST_PATH:
        raise UsageError(f"a path has at most {LONGEST_PATH:,} characters. Give a folder, a file or a shorter pattern.")
    # With no `*` it is a plain name, which may well begin with `!`.
    if ".." in re.split(r"[/\\]", pattern) or (pattern.startswith("!") and "*" in pattern):
        raise UsageError(f"{_shown(pattern)} is not a pattern. Give a path inside the folder, with no `!` or `..`.")
    return pattern or None


def _day(name: str, given: Day | None, *, last: bool) -> str | None:
    if given is None:
        return None
    if isinstance(given, datetime.date):
        return given.isoformat()[:10]
    if isinstance(given, str | int) and (iso := _ISO.fullmatch(str(given).strip())):
        with suppress(ValueError):
            year, month = int(iso[1]), int(iso[2] or (12 if last else 1))
            day = int(iso[3] or (calendar.monthrange(year, month)[1] if last else 1))
            return datetime.date(year, month, day).isoformat()
    raise UsageError(f"{name} takes an ISO date such as 2024-03-31, 2024-03 or 2024, not {_shown(given)}.")


def _shown(value: object) -> str:
    text = " ".join(repr(value).split())
    return text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]}..."
