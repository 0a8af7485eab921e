"""The BM25 index, in tantivy. It is append-only: a filter on keys hides passages outside a view."""

import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import tantivy
from tantivy import Occur, Query

from citewell.store.embedded.ranges import Ranges

# A passage is listed under the blocks of 1, 8, 64... keys that it lies in, so that a few terms cover any run of keys.
_BITS, _LEVELS = 3, 6
_HEAP_BYTES = 100_000_000
# While a term is counted, it takes a bit for each stored passage.
_COUNTED_AT_ONCE = 128


@cache
def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("terms", tokenizer_name="whitespace", index_option="freq")
    builder.add_text_field("blocks", tokenizer_name="whitespace", index_option="basic")
    builder.add_unsigned_field("key", fast=True)
    return builder.build()


@contextmanager
def _as_os_errors() -> Iterator[None]:
    """tantivy reports a bad file or a full disk as a ValueError, or as a panic, which is not even an Exception."""
    try:
        yield
    except BaseException as error:
        if isinstance(error, ValueError) or type(error).__name__ == "PanicException":
            raise OSError(str(error)) from error
        raise


@contextmanager
def _lockable(directory: Path) -> Iterator[Path]:
    """tantivy writes a lock file even to read, so a read-only index is opened through a directory of links."""
    if os.access(directory, os.W_OK):
        yield directory
        return
    with TemporaryDirectory(prefix="citewell-") as links:
        for file in directory.iterdir():
            if file.suffix != ".lock":
                Path(links, file.name).symlink_to(file)
        yield Path(links)


def append(directory: Path, passages: Iterable[tuple[int, str]]) -> int:
    """Add passages, each a key and its terms, in one commit. Return how many."""
    directory.mkdir(exist_ok=True)
    with _as_os_errors():
        index = tantivy.Index(_schema(), str(directory))
        index.config_reader("manual")
        writer = index.writer(_HEAP_BYTES, 1)
        added = 0
        try:
            for key, terms in passages:
                document = tantivy.Document()
                document.add_text("terms", terms)
                document.add_text("blocks", " ".join([f"{level}:{key >> _BITS * level}" for level in range(_LEVELS)]))
                document.add_unsigned("key", key)
                writer.add_document(document)
                added += 1
            writer.commit()
        finally:
            writer.wait_merging_threads()
    return added


class Filter:
    """Selects a view's passages by an include list or an exclude list, whichever is shorter."""

    def __init__(self, visible: Ranges, *, stored: int, stop: int) -> None:
        self.excludes = visible.size * 2 > stored
        named = Ranges([(0, stop)]) - visible if self.excludes else visible
        blocks = [block for run in named for block in _blocks(*run)]
        self.query = Query.const_score_query(Query.term_set_query(_schema(), "blocks", blocks), 0.0)


class KeywordIndex:
    """The index as it was when it was opened."""

    def __init__(self, directory: Path) -> None:
        with _as_os_errors(), _lockable(directory) as place:
            index = tantivy.Index.open(str(place))
            index.config_reader("manual")
            self._searcher = index.searcher()
        self.count = self._searcher.num_docs

    def frequencies(self, terms: Iterable[str], only: Filter | None) -> dict[str, int]:
        with _as_os_errors():
            counts = {term: self._searcher.doc_freq("terms", term) for term in terms}
            if only is None:
                return counts
            present = [term for term, count in counts.items() if count]
            for start in range(0, len(present), _COUNTED_AT_ONCE):
                for term, named in self._among(only, present[start : start + _COUNTED_AT_ONCE]).items():
                    counts[term] = counts[term] - named if only.excludes else named
        return counts

    def best(self, weights: Mapping[str, float], only: Filter | None, *, limit: int) -> list[tuple[int, float]]:
        """Return keys and BM25 scores, with `weights` in the place of the IDF over all that is stored."""
        with _as_os_errors():
            clauses = []
            for term, weight in weights.items():
                if count := self._searcher.doc_freq("terms", term):
                    idf = math.log(1 + (self.count - count + 0.5) / (count + 0.5))
                    clauses.append((Occur.Should, Query.boost_query(_term(term), weight / idf)))
            return self._top(_filtered(Query.boolean_query(clauses), only), limit)

    def having(self, terms: Sequence[Sequence[str]], only: Filter | None) -> list[int]:
        """Return the key of every passage that has all the terms of any one list."""
        with _as_os_errors():
            lists = (Query.boolean_query([(Occur.Must, _term(term)) for term in each]) for each in terms)
            query = _filtered(Query.boolean_query([(Occur.Should, each) for each in lists]), only)
            count = self._searcher.search(query, 1, count=True).count  # type: ignore[attr-defined]
            return [key for key, _ in self._top(query, count)] if count else []

    def _top(self, query: Query, limit: int) -> list[tuple[int, float]]:
        hits = self._searcher.search(query, limit, count=False).hits
        keys = self._searcher.fast_field_values("key", [address for _, address in hits])
        return [(int(key or 0), score) for key, (score, _) in zip(keys, hits, strict=True)]

    def _among(self, only: Filter, terms: list[str]) -> dict[str, int]:
        """Count the named passages with each term, all at once: setting up the filter is most of the work."""
        quoted = (term.replace("\\", "\\\\").replace('"', '\\"') for term in terms)
        counters = {str(at): {"filter": f'terms:"{term}"'} for at, term in enumerate(quoted)}
        counted = self._searcher.aggregate(only.query, counters)
        return {term: counted[str(at)]["doc_count"] for at, term in enumerate(terms)}


def _filtered(query: Query, only: Filter | None) -> Query:
    if only is None:
        return query
    return Query.boolean_query([(Occur.Must, query), (Occur.MustNot if only.excludes else Occur.Must, only.query)])


def _term(term: str) -> Query:
    return Query.term_query(_schema(), "terms", term, index_option="freq")


def _blocks(first: int, stop: int) -> Iterator[str]:
    while first < stop:
        level = 0
        while level + 1 < _LEVELS and first % (size := 1 << _BITS * (level + 1)) == 0 and first + size <= stop:
            level += 1
        yield f"{level}:{first >> _BITS * level}"
        first += 1 << _BITS * level
