"""Suggested questions. Each is drafted from what the caller may see, and offered only if it is answered well."""

import zlib
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice, zip_longest

from citewell.evaluate.drafting import case_by_reader
from citewell.evaluate.facts import states
from citewell.evaluate.suite import Case
from citewell.library import Library, service_of
from citewell.quantities.extract import find_quantities
from citewell.store.view import View
from citewell.tables import Table, data_tables
from citewell.text import STOP_WORDS, terms, words
from citewell.types import Caller, Passage

_MOST_TRIED, _MOST_WORDS, _PASSAGES_PER_SOURCE, _CATEGORIES = 12, 12, 60, range(2, 13)
_MIN_CONFIDENCE = 0.6
_CACHE_SIZE = 2048


def candidates(view: View) -> list[Passage | Table]:
    """Return a table, and a passage of each source in turn. A change in the library changes few of them."""
    tables = data_tables(view.tables())
    sources = sorted(set(view.sources()) - {table.source for table in tables}, key=_stable_hash)[:_MOST_TRIED]
    in_turn = chain.from_iterable(zip_longest(*(_passages(view, source) for source in sources)))
    largest = sorted((table for table in tables if _category(table)), key=lambda table: -table.rows)
    return [*largest[:1], *islice(filter(None, in_turn), _MOST_TRIED)]


class Suggester:
    """Caches each candidate's question for each caller. Drafting and trying one takes a few seconds."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._drafted = lru_cache(_CACHE_SIZE)(self._draft)
        self.question = lru_cache(_CACHE_SIZE)(self._tried)
        """Returns the question about a candidate, or None if there is no good one."""

    def _draft(self, about: Passage | Table) -> Case | None:
        if isinstance(about, Table):
            return Case(f"How many {about.name} are there for each {_category(about)}?".replace("_", " "))
        case = case_by_reader(service_of(self._library).index_models().reader, about)
        return case if case and _is_plain(case.question, about) else None

    def _tried(self, about: Passage | Table, caller: Caller | None) -> str | None:
        if (case := self._drafted(about)) is None:
            return None
        answer = self._library.ask(case.question, caller=caller, record=False)
        is_right = all(states(answer.text, str(fact)) for fact in case.facts)
        cites_it = any(citation.source == about.source for citation in answer.citations)
        return case.question if is_right and cites_it and answer.confidence >= _MIN_CONFIDENCE else None


def _is_plain(question: str, passage: Passage) -> bool:
    """Whether a question is short and, after its two opening words, has only the passage's own content words.

    The reader's long or paraphrased questions are often garbled, and it gives them no lower probability.
    """
    said = words(question)
    content = " ".join(word for word in said[2:] if word not in STOP_WORDS)
    return len(said) <= _MOST_WORDS and set(terms(content)) <= set(terms(passage.searched_text))


def _passages(view: View, source: str) -> Iterator[Passage]:
    """Those with a figure come first, because the reader asks best about one. It misreads a table as sentences."""
    passages = (each for each in view.in_source(source, limit=_PASSAGES_PER_SOURCE) if " | " not in each.text)
    yield from sorted(passages, key=lambda each: (not find_quantities(each.text), _stable_hash(each.text)))


def _category(table: Table) -> str | None:
    texts = (each for each in table.columns if each.type == "VARCHAR" and 2 * each.distinct <= table.rows)
    return next((each.name for each in texts if each.distinct in _CATEGORIES), None)


def _stable_hash(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))
