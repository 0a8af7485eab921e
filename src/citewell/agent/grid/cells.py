"""What was read for one cell, and the cache of it. A cell holds places in a document and none of its words."""

import json
from collections.abc import Sequence
from typing import NamedTuple, Protocol, Self

from citewell.agent.grid.documents import Document, documents_of, hashed
from citewell.agent.tools.base import Evidence
from citewell.agent.trace import Trace
from citewell.store.shelf import Shelf
from citewell.store.view import View
from citewell.types import Caller


class Cell(NamedTuple):
    """An answer, by its offsets in a passage."""

    passage: int
    """How many of the document's passages come before it."""
    quote: tuple[int, int]
    short: tuple[int, int] | str | None
    """Words of the quotation, or "yes" or "no". None where the whole quotation is the answer."""
    confidence: float | None = None
    """None leaves it to the gate."""

    @classmethod
    def at(
        cls,
        evidence: Evidence,
        document: Document,
        quote: tuple[int, int],
        short: tuple[int, int] | str | None,
        confidence: float | None = None,
    ) -> Self:
        assert evidence.passage
        return cls(evidence.passage.number - document.passages[0].number, quote, short, confidence)

    @classmethod
    def from_json(cls, fields: Sequence[object] | None) -> Self | None:
        return cls._make(tuple(each) if isinstance(each, list) else each for each in fields) if fields else None

    def short_in(self, document: Document) -> str | None:
        if not isinstance(self.short, tuple):
            return self.short
        return " ".join(document.passages[self.passage].text[slice(*self.short)].split())


class CellReader(Protocol):
    """Finds a question's answer in passages of one document."""

    @property
    def name(self) -> str:
        """Differs for any two readers that could give different cells."""

    @property
    def passages(self) -> int:
        """How many it wants to be given."""

    @property
    def min_confidence(self) -> float:
        """Below this a cell is left empty, unless the user draws another line."""

    def query(self, question: str) -> str:
        """Return what to search the document for."""

    def read(
        self, question: str, found: Sequence[Evidence], document: Document, trace: Trace, seconds: float
    ) -> Cell | None:
        """Return None if they do not hold the answer."""


class CellCache:
    """One caller's cells, by the document's content, the question and the reader."""

    def __init__(self, shelf: Shelf, caller: Caller | None, reader: str) -> None:
        self._shelf, self._whose = shelf, (caller and caller.name, reader)

    def __getitem__(self, place: tuple[Document, str]) -> Cell | None:
        """Return None for a cell that was found to be empty, and raise KeyError for one that was never read."""
        if (stored := self._shelf.get(self._key(*place))) is None:
            raise KeyError
        return Cell.from_json(json.loads(stored)["cell"])

    def __setitem__(self, place: tuple[Document, str], cell: Cell | None) -> None:
        self._shelf.put(self._key(*place), json.dumps({"source": hashed(place[0].source), "cell": cell}).encode())

    def _key(self, document: Document, question: str) -> str:
        return f"{document.digest}/{hashed(self._whose, question)}"


def sweep(shelf: Shelf, view: View) -> None:
    """Delete the cells of documents that `view` no longer has as they were."""
    origins = {key: json.loads(value)["source"] for key in shelf.listing() if (value := shelf.get(key))}
    wanted = set(origins.values())
    sources = [source for source in view.sources() if hashed(source) in wanted] if wanted else []
    current = {document.digest for source in sources for document in documents_of(view, source)}
    for key in origins:
        if key.partition("/")[0] not in current:
            shelf.delete(key)
