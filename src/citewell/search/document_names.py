"""Choose documents first: those whose folder, file name, title or date has a name or a period that the query gives."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from citewell.ingest.facets import name_facet, names_of, period_facet, periods_of
from citewell.quantities.dates import Period, split_periods
from citewell.search.candidates import Candidate
from citewell.search.pasted import is_pasted
from citewell.search.query import Query
from citewell.search.weights import Signals
from citewell.store.view import View
from citewell.text import STOP_WORDS, name_key, terms, words

OTHER_DOCUMENT, OTHER_PERIOD = "another document named", "another period named"

_NAME = 7.0
_UNITS = {"year": 4.0, "quarter": 3.0, "month": 3.0, "day": 7.0}
"""What a passage loses, in log-odds, for being in a document with another name or of another period."""
_MENTIONED, _EARLIER_YEAR, _UNDATED = 0.6, 0.4, 0.35
"""The share of that loss if its text has the period, if it is of an earlier year asked, or has no date."""
_HAS_THE_NAME = 0.75
"""How well a passage fits whose own text has the name, beside one in a document of that name."""
_PRIOR, _WEAKEST, _SURE = 4, 0.05, 0.6
_LONGEST_NAME, _MOST_WORDS, _MOST_NAMES, _MOST_PARTS = 3, 120, 6, 3
_LARGEST_PART = 20_000
_SAMPLE = 8
_DISCOUNT = 0.2
"""The share of its weight that a term keeps once it has chosen the documents."""
_WORD = re.compile(r"[^\W_]+(?:[-&][^\W_]+)*(?:['’]s\b)?")
_IN_LOWER_CASE = re.compile(r"(?<![\w#@/.-])[a-z]+(?![\w@/-]|\.\w)")


class Name(NamedTuple):
    """Some words of the query that are in the path or the title of some documents."""

    term: str
    written: tuple[str, ...]
    """The terms of its words, one by one."""
    start: int
    end: int
    passages: int
    strength: float
    """1 if only those documents have the words, and soon far less as others do. At as many others, it is 0."""


class NamedDocuments:
    """The names and periods in one query, and the documents that have them."""

    def __init__(self, text: str, view: View, whole: "NamedDocuments | None" = None) -> None:
        """A part of a question that gives no name, or no period, has those of the `whole`."""
        text = "" if is_pasted(text) else text  # A log's paths and times are not those of any document.
        self.text, self._view = text, view
        self._own = self._names_in(text)
        self._names: list[Name] = self._own or (whole._names if whole else [])  # noqa: SLF001
        periods: list[Period] = split_periods(text)[0] or (list(whole._dated) if whole else [])  # noqa: SLF001
        counts = view.frequencies(map(period_facet, periods))
        self._dated: dict[Period, int] = {period: counts[period_facet(period)] for period in periods}
        self._asked: dict[str, set[int]] = defaultdict(set)
        for unit, number in periods:
            self._asked[unit].add(number)
        self.gives_a_period = bool(periods)
        self._best_fit: float | None = None

    def discounted(self, query: Query) -> Query:
        """Return the query with little weight on what chooses its documents: inside those it tells nothing apart."""
        written = [self.text[name.start : name.end] for name in self._own if name.strength >= _SURE]
        if any(self._dated.values()):
            written += [word for word in words(self.text) if not words(split_periods(word)[1])]
        used = set(terms(" ".join(written)))
        weights = {term: weight * _DISCOUNT if term in used else weight for term, weight in query.weights.items()}
        return replace(query, weights=weights)

    @cached_property
    def parts(self) -> list[View]:
        """For each thing that is named, the documents that have as much of the rest as any do."""
        counts = {name_facet(name.term): name.passages for name in self._names}
        periods = sorted(self._dated, key=lambda period: (period.unit != "day", period.unit != "year", -period.number))
        counts |= {period_facet(period): self._dated[period] for period in periods if self._dated[period]}
        parts: list[View] = []
        used: set[str] = set()
        for first in counts:
            if first not in used and counts[first] <= _LARGEST_PART and len(parts) < _MOST_PARTS:
                part = self._view.having([first])
                for facet in counts:
                    if facet != first and (both := part.having([facet])).count():
                        part = both
                        used.add(facet)
                parts.append(part)
        return parts

    def penalties(self, candidates: Sequence[Candidate]) -> list[Signals]:
        """Return the log-odds that each loses. For names, that is relative to the best fit in the first batch."""
        if not (self._names or self._asked):
            return [{} for _ in candidates]
        fits = list(map(self._fit, candidates))
        if self._best_fit is None:
            self._best_fit = max(fits, default=0.0)
        return [
            {OTHER_DOCUMENT: -_NAME * min(max(self._best_fit - fit, 0), 1), OTHER_PERIOD: -self._off_period(candidate)}
            for candidate, fit in zip(candidates, fits, strict=True)
        ]

    def _fit(self, candidate: Candidate) -> float:
        own = names_of(candidate.passage)
        return sum(
            name.strength * (1 if name.term in own else _HAS_THE_NAME * all(map(candidate.terms.get, name.written)))
            for name in self._names
        )

    def _off_period(self, candidate: Candidate) -> float:
        if not self._asked:
            return 0.0
        passage, loss = candidate.passage, 0.0
        labelled = periods_of(passage)
        # A page that was updated in one year may well hold in the next, so its own date never counts against it.
        date = self._view.date(passage) if any(self._dated.values()) else None
        own = {*labelled, *(split_periods(date)[0] if date else ())}
        for unit, numbers in self._asked.items():
            asked = {Period(unit, number) for number in numbers}
            if shared := asked & own:
                latest = max((period for period in asked if self._dated[period]), default=max(shared))
                share = _EARLIER_YEAR * (unit == "year" and latest not in shared)
            elif any(period.unit == unit for period in labelled):
                share = _MENTIONED if asked & candidate.periods else 1.0
            else:
                share = _UNDATED * (any(map(self._dated.get, asked)) and not asked & candidate.periods)
            loss += _UNITS[unit] * share
        return loss

    def _names_in(self, text: str) -> list[Name]:
        """Return the names, the surest first. Of two that overlap, the longer is kept."""
        runs = list(_runs(text))
        labelled = self._view.frequencies(name_facet(term) for term, _, _ in runs)
        runs = [run for run in runs if 0 < labelled[name_facet(run[0])] < self._view.count()]
        names: list[Name] = []
        for term, start, end in runs:
            if len(names) < _MOST_NAMES and not any(other.start < end and start < other.end for other in names):
                written, count = tuple(terms(name_key(text[start:end]))), labelled[name_facet(term)]
                share = (count + _PRIOR) / (count + _PRIOR + self._elsewhere(term, written, count))
                name = Name(term, written, start, end, count, (2 * share - 1) ** 3)
                names += [name] * (name.strength >= _WEAKEST and self._is_proper(name))
        return sorted({name.term: name for name in reversed(names)}.values(), key=lambda name: -name.strength)

    def _elsewhere(self, term: str, written: Sequence[str], labelled: int) -> int:
        """Return how many passages have the words that were `written`, but are in no document of that name."""
        most = min(self._view.frequencies(written).values())
        if list(written) == [term] or most > _LARGEST_PART:
            return max(most - labelled, 0)
        with_words = self._view.having(written)
        return with_words.count() - with_words.frequencies([name_facet(term)])[name_facet(term)]

    def _is_proper(self, name: Name) -> bool:
        """Whether the query gives it a capital of its own, or the documents never write it without one."""
        written, before = self.text[name.start : name.end], self.text[: name.start].rstrip()
        if written[0].isupper() and before[-1:] not in ".?!:" and not (self.text.isupper() or self.text.istitle()):
            return True
        found = self._view.by_keywords({name.term: 1.0}, k=_SAMPLE)
        common = " ".join(terms(written))
        texts = (passage.text for passage in self._view.passages([key for key, _ in found]))
        spellings = (" ".join(terms(" ".join(_IN_LOWER_CASE.findall(text)))) for text in texts)
        return not any(f" {common} " in f" {each} " or f" {name.term} " in f" {each} " for each in spellings)


def _runs(text: str) -> Iterator[tuple[str, int, int]]:
    """Yield each few words as one term, the most words first: a file's name may write Blue Harbour as BLUEHARBOUR."""
    found = list(_WORD.finditer(text))[:_MOST_WORDS]
    for size in range(_LONGEST_NAME, 0, -1):
        for first, last in zip(found, found[size - 1 :], strict=False):
            key = name_key(text[first.start() : last.end()]).split()
            if key and STOP_WORDS.isdisjoint([key[0], key[-1]]) and split_periods(first[0])[1].strip():
                yield terms("".join(key))[-1], first.start(), last.end()
