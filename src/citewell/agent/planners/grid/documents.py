"""The documents of a grid, each by itself, so that no cell can borrow from another."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from citewell.agent.tools.documents import passages_from
from citewell.store.view import View
from citewell.tables import data_tables
from citewell.types import Passage

_BEFORE_ALL = "0001-01-01"


@dataclass(frozen=True)
class GridDocument:
    """A file, or one of its records, as far as the caller may see it."""

    passages: tuple[Passage, ...]

    @property
    def source(self) -> str:
        return self.passages[0].source

    @property
    def record(self) -> str | None:
        return self.passages[0].record

    @cached_property
    def digest(self) -> str:
        """A hash of all that a cell is read from. A rename leaves it as it is."""
        return hashed(*((passage.trail, passage.text) for passage in self.passages))

    @property
    def key(self) -> str:
        """What a saved grid knows it by. With the name in it, a copy that someone uploads matches no row."""
        return hashed(self.source, self.record, self.digest)

    def alone_in(self, view: View) -> View:
        """Return the part of `view` that is its source. As a pattern, a name could match others too."""
        return view.narrowed(until=_BEFORE_ALL, also=frozenset([self.source]))


def row_sources(view: View) -> list[str]:
    """Return the sources that get rows. The records of data files, which can be very many, get them only if alone."""
    tables = {table.source for table in data_tables(view.tables())}
    sources = view.sources()
    return [source for source in sources if source not in tables] or sources


def documents_in(view: View) -> Iterator[GridDocument]:
    return (document for source in row_sources(view) for document in documents_of(view, source))


def documents_of(view: View, source: str) -> Iterator[GridDocument]:
    for _, passages in groupby(passages_from(view, source), lambda passage: passage.document):
        yield GridDocument(tuple(passages))


def digest_of_part(part: View, whole: View) -> str:
    """Hash which documents of `whole` are in `part`. They are read only if dates have cut a source of several."""
    sources, count = part.sources(), part.count()
    if count == whole.count() or count == whole.narrowed(until=_BEFORE_ALL, also=frozenset(sources)).count():
        return hashed(sources)
    return hashed([document.key for document in documents_in(part)])


def label(source: str, record: str | None) -> str:
    return source if record is None else f"{source}#{record}"


def hashed(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]
