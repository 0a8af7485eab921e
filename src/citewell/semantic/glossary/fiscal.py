"""Extract the fiscal year from the documents."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from citewell.quantities.calendar_words import TITLE_CASE_MONTHS
from citewell.semantic.glossary.english import FUNCTION_WORDS
from citewell.semantic.glossary.statements import Statement
from citewell.semantic.plan import UnclearError
from citewell.semantic.provenance import Provenance

_MONTH = "|".join(TITLE_CASE_MONTHS)
_YEAR = re.compile(r"\b(\w+)[ -]years?\b(?! in which| that)|\b(FY)(?![a-z])", re.I)
_DATED = re.compile(rf"\b(?:(\d\d?)(?:st|th)? (?:of )?)?({_MONTH})\b(?: (\d\d?)(?:st|th)?\b)?")
_EDGE = re.compile(r"\b(?:(start|beg[ia]n|commenc|open|runs? from)|end|clos|finish)")
_NAMED = re.compile(r"\b(?:named?|labell?ed|numbered|called)\b[^.]{0,60}?\b(?:(end|clos|finish)|start|beg[ia]n)")
_EXAMPLE = re.compile(rf"\b[A-Z]Y ?(?:20)?(\d\d)\b(?![/-]\d)[^.]{{0,40}}?\b({_MONTH})(?: \d\d?,)? 20(\d\d)")
_BY_DEFAULT = re.compile(
    r"\b(?:quarter|year)s?\b[^.]{0,60}\b(?:are|is|means?)(?: always| the| a)* (?:fiscal|financial)"
)


@dataclass(frozen=True, slots=True)
class FiscalYear:
    """A year that does not start in January."""

    month: int
    named_for_end: bool | None
    sources: tuple[Provenance, ...]
    word: str = "fiscal"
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


def fiscal_year(statements: Sequence[Statement]) -> FiscalYear | None:
    said = [(statement, *found) for statement in statements if (found := _first_month(statement))]
    said = [each for each in said if each[1] not in ("calendar", "leave", "holiday", "tax")]
    said = [each for each in said if each[1] in ("fiscal", "financial")] or said
    if len({month for _, _, month in said}) != 1:
        return None
    statement, word, month = said[0]
    text = " ".join(each.text for each in statements if each.source.passage == statement.source.passage)
    named_for_end = bool(named[1]) if (named := _NAMED.search(text)) else None
    if example := _EXAMPLE.search(text):
        named_for_end = int(example[1]) != int(example[3]) - (TITLE_CASE_MONTHS[example[2]] < month)
    by_default = bool(_BY_DEFAULT.search(text.lower())) and "calendar" not in text
    return FiscalYear(month, named_for_end, (statement.source,), word, by_default=by_default)


def _first_month(statement: Statement) -> tuple[str, int] | None:
    """Return what a statement calls a year, and the month in which it says that it starts."""
    text = f"{statement.label} {statement.text}"
    year, months = _YEAR.search(text), list(_DATED.finditer(text))
    if not year or not months or int(months[0][1] or months[0][3] or 1) not in (1, 28, 29, 30, 31):
        return None
    first, word = TITLE_CASE_MONTHS[months[0][2]], (year[1] or year[2]).lower()
    word = "fiscal" if word in FUNCTION_WORDS | {"fy", "company"} else word
    if len(months) > 1 and TITLE_CASE_MONTHS[months[1][2]] % 12 + 1 == first:
        return word, first
    edge = _EDGE.search(text, year.end(), months[0].start())
    return (word, first if edge[1] else first % 12 + 1) if edge else None
