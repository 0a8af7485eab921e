"""Years, quarters, months and days, by the calendar that the documents give and the dates that the table has."""

import re
from dataclasses import dataclass, replace
from datetime import date, timedelta

from citewell.semantic.explain import span_in_words
from citewell.semantic.glossary.english import MONTH, MONTHS, NUMBER, YEAR, number
from citewell.semantic.glossary.lexicon import Kind, Source, Term
from citewell.semantic.glossary.phrase import Phrase
from citewell.semantic.plan import Check, Field, UnclearError, Where

_ORDINALS = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3, "fourth": 4, "4th": 4}
_LENGTHS = {"year": 12, "half": 6, "quarter": 3, "month": 1}
_DAY = timedelta(days=1)
_CLOSED = timedelta(days=3)
"""A month is whole if its rows stop no more than a long weekend before its end."""


@dataclass(frozen=True, slots=True)
class Fiscal:
    """A year that does not start in January."""

    month: int
    named_for_end: bool | None
    sources: tuple[Source, ...]
    word: str = "fiscal"
    short: str = "FY"
    by_default: bool = False
    """Whether a plain "quarter" or "year" is a fiscal one."""

    @property
    def shift(self) -> int:
        """The months that move its first day to 1 January of the year that names it."""
        if self.named_for_end is None and self.month > 1:
            raise UnclearError(
                "No document says whether a fiscal year is named for its start or its end.", certain=True
            )
        return (13 - self.month) % 12 if self.named_for_end else 1 - self.month


def add_months(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, 1)


def span_of(where: Where) -> tuple[date, date]:
    first, stop = (v for each in where if isinstance(each, Check) for v in each.values if isinstance(v, date))
    return first, stop


class Calendar:
    """Reads periods against one date column."""

    def __init__(self, field: Field, fiscal: Fiscal | None) -> None:
        self.field, self.fiscal = field, fiscal
        column = field.column
        self.grain = 12 if column.numeric else _LENGTHS.get(column.grain, 0)
        self.first, last = (
            date(int(text), 1, 1) if column.numeric else date.fromisoformat(text[:10])
            for text in (column.low or "", column.high or "")
        )
        self.stop = add_months(last, self.grain) if self.grain else last + _DAY

    def mark_periods(self, phrase: Phrase) -> None:
        """Put a mark in place of each period."""
        self._phrase = phrase
        own = f"fiscal|financial|{self.fiscal.word if self.fiscal else 'fiscal'}"
        phrase.rewrite(rf"(?:{own})(?: year)?(?= (?:{YEAR}|fy))|(?:{own}) year", "fy")
        phrase.rewrite(rf"({YEAR}(?:-\d\d| [/-] \d+)?) fy|fy ?(?:fy ?)?(\d\d|{YEAR})", lambda m: f"fy {m[1] or m[2]}")
        phrase.rewrite(own, "fiscal")
        phrase.rewrite(r"(?<!fy )20(\d\d)-(\d\d)", lambda m: f"fy {m[0]}" if 12 < int(m[2]) == int(m[1]) + 1 else None)
        try:
            self._mark_days_and_months()
            self._mark_years()
            self._mark_latest()
        except (ValueError, OverflowError):
            raise UnclearError("A date in the question is not in the calendar.") from None
        self._mark_open_ends()

    def period(self, first: date, stop: date, *, fiscal: bool = False, name: str = "") -> Term:
        words = span_in_words(first, stop)
        sources = self.fiscal.sources if fiscal and self.fiscal else ()
        where = (Check(self.field, "within", (first, stop)),)
        return Term(Kind.PERIOD, f"{name} ({words})" if name else words, where=where, sources=sources)

    def check(self, term: Term) -> list[str]:
        """Refuse a period that the table cannot speak for, and return a caveat for one that it covers in part."""
        first, stop = span_of(term.where)
        covered = f"{self.field.name} runs from {self.first} to {self.stop - _DAY}"
        if stop <= self.first or first >= self.stop:
            raise UnclearError(f"There are no rows for {term.name}: {covered}.", certain=True)
        if stop <= first:
            raise UnclearError("The period ends before it starts.", certain=True)
        if self.grain and any(day.day != 1 or (day.month - self.first.month) % self.grain for day in (first, stop)):
            raise UnclearError(f"{self.field.name} is too coarse to pick out {term.name}.", certain=True)
        partly = first < self.first - 2 * _CLOSED or stop > self.stop + _CLOSED
        return [f"The data covers only part of {term.name}: {covered}."] if partly else []

    def key(self, grain: str, *, fiscal: bool) -> Field:
        """Return the part of the date to group by."""
        if self.grain > _LENGTHS.get(grain, 0):
            raise UnclearError(f"{self.field.name} is too coarse to tell one {grain} from another.", certain=True)
        if grain in ("year", "quarter") and self._is_fiscal("fiscal" if fiscal else ""):
            return replace(self.field, part=f"fiscal {grain}", shift=self._fiscal().shift)
        return replace(self.field, part=grain)

    def _mark(self, first: date, months: int, *, fiscal: bool = False, name: str = "") -> str:
        stop = add_months(first, months) if months else first + _DAY
        return self._phrase.mark(self.period(first, stop, fiscal=fiscal, name=name))

    def _fiscal(self) -> Fiscal:
        if self.fiscal is None:
            raise UnclearError("No document says when the fiscal year starts.", certain=True)
        return self.fiscal

    def _is_fiscal(self, said: str) -> bool:
        by_default = bool(self.fiscal and self.fiscal.by_default) and "calendar" not in said
        return by_default or bool(re.search("fy|fiscal", said))

    def _mark_days_and_months(self) -> None:
        rewrite, nth = self._phrase.rewrite, r"(\d\d?)(?:st|nd|rd|th)?"
        rewrite(r"\d{4}-\d\d-\d\d", lambda m: self._mark(date.fromisoformat(m[0]), 0))
        rewrite(r"(?<!fy )\d{4}-(?:0\d|1[0-2])", lambda m: self._mark(date.fromisoformat(f"{m[0]}-01"), 1))
        rewrite(rf"({MONTH}) {nth} (?:, )?({YEAR})", r"\2 \1 \3")
        rewrite(rf"{nth} (?:of )?({MONTH}) ({YEAR})", lambda m: self._mark(date(int(m[3]), MONTHS[m[2]], int(m[1])), 0))
        rewrite(rf"({MONTH}) (to|through|and|until|-|than in|than) ({MONTH}) (?:of )?({YEAR})", _with_both_years)
        rewrite(rf"({MONTH}) (?:of |, )?({YEAR})", lambda m: self._mark(date(int(m[2]), MONTHS[m[1]], 1), 1))

    def _mark_years(self) -> None:
        rewrite = self._phrase.rewrite
        year = rf"(?:fy (?:{YEAR}(?:-\d\d| [/-] \d+)?|\d\d)|(?:calendar )?(?:year )?{YEAR}(?: / \d\d)?)"
        ordinal = f"({'|'.join(_ORDINALS)}|last|final)"
        rewrite(rf"{ordinal} (fiscal |calendar )?(quarter|half)", _short_part)
        rewrite(rf"first ({NUMBER}) months", lambda m: f"m{number(m[1]):.0f}")
        rewrite(rf"({year}) (q[1-4]|h[12])", r"\2 \1")
        rewrite(rf"(q[1-4]|h[12]) (to|and|than in|than) (q[1-4]|h[12]) (?:of |in )?({year})", _in_one_year)
        part = r"(?:(?:fiscal |calendar )?(q[1-4]|h[12]|m\d\d?) (?:of |in |, )?(?:the )?)?"
        counted = r"(?<!than )(?<!above )(?<!below )(?<!under )(?<!least )(?<![$£€] )"
        rewrite(rf"{counted}{part}({year})", self._year_or_part)

    def _year_or_part(self, found: re.Match[str]) -> str:
        digits = [int(each) for each in re.findall(r"\d+", found[2])]
        year = digits[0] + (2000 if digits[0] < 100 else 0)
        fiscal = len(digits) > 1 or self._is_fiscal(found[0])
        first = date(year, 1, 1)
        if fiscal:
            first = date(year, self._fiscal().month, 1) if len(digits) > 1 else add_months(first, -self._fiscal().shift)
        months, skipped = 12, 0
        if part := found[1]:
            months = {"q": 3, "h": 6}.get(part[0]) or int(part[1:])
            skipped = 0 if part[0] == "m" else months * (int(part[1]) - 1)
        return self._mark(add_months(first, skipped), months, fiscal=fiscal)

    def _mark_latest(self) -> None:
        def latest(found: re.Match[str]) -> str:
            fiscal = self._is_fiscal(found[0]) and found[2] != "month"
            months, opens = _LENGTHS.get(found[2], 12), self._fiscal().month if fiscal else 1
            stop = add_months(self.stop + _CLOSED, 0)
            stop = add_months(stop, -((stop.month - opens) % months))
            months *= int(number(found[1])) if found[1] else 1
            return self._mark(
                add_months(stop, -months), months, fiscal=fiscal, name=found[0].replace("fy", "fiscal year")
            )

        whole = "(?:(?:full|whole|complete|fiscal|calendar) )*"
        self._phrase.rewrite(
            rf"(?:last|latest|most recent|past) (?:({NUMBER}) )?{whole}(year|quarter|month|fy)s?", latest
        )

    def _mark_open_ends(self) -> None:
        def bounded(found: re.Match[str]) -> str:
            first, stop = span_of(self._phrase[found[2]].where)
            start, end = min(self.first, first), max(self.stop, stop)
            spans = {"since": (first, end), "after": (stop, end), "before": (start, first)}
            term = self.period(*spans.get(found[1], (start, stop)))
            return self._phrase.mark(replace(term, sources=self._phrase[found[2]].sources))

        self._phrase.rewrite(r"(?:from )?(P\d+) onwards?", r"since \1")
        self._phrase.rewrite(r"(P\d+) (?:through|until|-) (P\d+)", r"\1 to \2")
        self._phrase.rewrite(r"(since|after|before|until|up to) (?:the )?(?:(?<=since the )start of )?(P\d+)", bounded)


def _with_both_years(found: re.Match[str]) -> str:
    earlier = MONTHS[found[1]] > MONTHS[found[3]] and "than" not in found[2]
    return f"{found[1]} {int(found[4]) - earlier} {found[2]} {found[3]} {found[4]}"


def _in_one_year(found: re.Match[str]) -> str | None:
    """Give both parts the year, unless the first must lie in another, as in "Q4 to Q1 2024"."""
    return None if found[2] == "to" and found[1] > found[3] else found.expand(r"\1 \4 \2 \3 \4")


def _short_part(found: re.Match[str]) -> str | None:
    """Write "third quarter" as "q3". A "last quarter" is the fourth only when its year follows."""
    if found[1] not in _ORDINALS and not re.match(r" of (?:the )?(?:fy|calendar|\d)", found.string[found.end() :]):
        return None
    last = 4 if found[3] == "quarter" else 2
    return f"{found[2] or ''}{found[3][0]}{_ORDINALS.get(found[1], last)}"
