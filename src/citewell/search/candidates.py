"""Candidate passages, with their terms and vectors cached for the length of one search."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from citewell.ingest.facets import FACET, text_terms
from citewell.models.protocols import Encoder
from citewell.quantities.dates import Period, split_periods
from citewell.search import on_demand
from citewell.search.background import Encoded, start_encoding
from citewell.store.view import View
from citewell.text import name_key, terms
from citewell.types import Passage


@runtime_checkable
class StoresTerms(Protocol):
    """A view that returns the terms that it indexed, which is quicker than tokenizing the texts again."""

    def passages_with_terms(self, keys: Sequence[int]) -> list[tuple[Passage, str]]:
        """Return each passage and its `index_terms`, with a space between them."""


class Candidate:
    """A passage, tokenized at most once however many queries are compared with it."""

    def __init__(self, passage: Passage, stored_terms: str | None = None) -> None:
        self.passage, self._stored_terms = passage, stored_terms

    @cached_property
    def own_terms(self) -> Counter[str]:
        """The terms of its headings and text."""
        return Counter(terms(self.passage.embedded_text))

    @cached_property
    def terms(self) -> Counter[str]:
        """The terms by which it is found: those, its dates, and those of its path or its record's id."""
        return Counter(self.term_list)

    @cached_property
    def term_list(self) -> list[str]:
        """`terms` in order and with repeats, which is much quicker to make."""
        if self._stored_terms is None:
            return text_terms(self.passage)
        return self._stored_terms.partition(FACET)[0].split()

    @cached_property
    def normalized(self) -> str:
        """Its text as a `name_key` between spaces, for phrase matching."""
        return f" {name_key(self.passage.searched_text)} "

    @cached_property
    def periods(self) -> set[Period]:
        """The years, quarters, months and days that its headings and text give."""
        return set(split_periods(self.passage.embedded_text)[0])

    @cached_property
    def subjects(self) -> list[str]:
        """The name of the document that it is in: in full, and without a qualifier in brackets."""
        title = self.passage.shown_title
        titles = (title, re.sub(r"\s\([^()]*\)$", "", title)) if "(" in title else (title,)
        return [key for key in dict.fromkeys(map(name_key, titles)) if key]

    @property
    def document(self) -> tuple[str, int]:
        return self.passage.source, self.passage.document

    @property
    def place(self) -> tuple[str, int]:
        """The tie-breaker. Keys would not do: they depend on the order in which files were indexed."""
        return self.passage.source, self.passage.number

    @property
    def reranked_text(self) -> str:
        passage = self.passage
        named = passage.title or passage.record is not None
        return passage.embedded_text if named else f"{passage.shown_title}\n{passage.embedded_text}"


@dataclass
class Pool:
    """The passages that one search has fetched, and the queries that it has encoded."""

    view: View
    _candidates: dict[int, Candidate] = field(default_factory=dict)
    _queries: dict[str, Future[Encoded]] = field(default_factory=dict)
    _rows: dict[int, NDArray[np.int8]] = field(default_factory=dict)

    def encode(self, text: str, encoder: Encoder) -> Future[Encoded]:
        """Start to encode a query, unless that has been started."""
        if text not in self._queries:
            self._queries[text] = start_encoding(text, encoder)
        return self._queries[text]

    def fetch(self, keys: Iterable[int]) -> list[Candidate]:
        keys = list(dict.fromkeys(keys))
        if new := [key for key in keys if key not in self._candidates]:
            if isinstance(self.view, StoresTerms):
                fetched = [Candidate(*each) for each in self.view.passages_with_terms(new)]
            else:
                fetched = [Candidate(passage) for passage in self.view.passages(new)]
            self._candidates.update(zip(new, fetched, strict=True))
        return [self._candidates[key] for key in keys]

    def rows(self, candidates: Sequence[Candidate], encoder: Encoder) -> list[NDArray[np.int8]]:
        keys = [candidate.passage.key for candidate in candidates]
        missing = [key for key in keys if key not in self._rows]
        self._rows.update(zip(missing, self.view.vectors(missing), strict=True))
        if lacking := [one.passage for one in candidates if not len(self._rows[one.passage.key])]:
            self._rows.update(zip((one.key for one in lacking), on_demand.embedded(lacking, encoder), strict=True))
        return [self._rows[key] for key in keys]
