"""What was read for one cell, and the cache of it. A cell holds offsets in a document and none of its words."""

import json
import logging
from collections.abc import Collection, Sequence
from typing import NamedTuple, Protocol, Self

from citewell.agent.planners.grid.documents import GridDocument, documents_of, hashed
from citewell.agent.runs.trace import Trace
from citewell.agent.tools.base import ToolEvidence
from citewell.errors import StoreError
from citewell.store.blobs import BlobStore
from citewell.store.view import View
from citewell.types import Caller

_log = logging.getLogger("citewell")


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
        evidence: ToolEvidence,
        document: GridDocument,
        quote: tuple[int, int],
        short: tuple[int, int] | str | None,
        confidence: float | None = None,
    ) -> Self:
        assert evidence.passage
        return cls(evidence.passage.number - document.passages[0].number, quote, short, confidence)

    @classmethod
    def from_json(cls, fields: Sequence[object] | None) -> Self | None:
        return cls._make(tuple(each) if isinstance(each, list) else each for each in fields) if fields else None

    def short_in(self, document: GridDocument) -> str | None:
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
        """Below this a cell is left empty, unless the user sets `min_confidence`."""

    def query(self, question: str) -> str:
        """Return what to search the document for."""

    def read(
        self, question: str, found: Sequence[ToolEvidence], document: GridDocument, trace: Trace, seconds: float
    ) -> Cell | None:
        """Return None if they do not hold the answer."""


class CellCache:
    """One caller's cells, by the document's content, the question and the reader."""

    def __init__(self, blobs: BlobStore, caller: Caller | None, reader: str, pending: Collection[str]) -> None:
        """The `pending` sources are not embedded yet, so search may miss what it will later find in them."""
        self._blobs, self._whose, self._pending = blobs, (caller and caller.name, reader), pending
        self._writable = True

    def __getitem__(self, place: tuple[GridDocument, str]) -> Cell | None:
        """Return None for a cell that was found to be empty, and raise KeyError for one that was never read."""
        if (stored := self._blobs.get(self._key(*place))) is None:
            raise KeyError
        return Cell.from_json(json.loads(stored)["cell"])

    def __setitem__(self, place: tuple[GridDocument, str], cell: Cell | None) -> None:
        source = place[0].source
        try:
            if self._writable and source not in self._pending:
                self._blobs.put(self._key(*place), json.dumps({"source": hashed(source), "cell": cell}).encode())
        except StoreError as error:
            self._writable = False
            _log.warning("warning: the grid's cells are not cached: %s", error)

    def _key(self, document: GridDocument, question: str) -> str:
        return f"{document.digest}/{hashed(self._whose, question)}"


def sweep(blobs: BlobStore, view: View) -> None:
    """Delete the cells of documents that `view` no longer has as they were."""
    origins = {key: json.loads(value)["source"] for key in blobs.listing() if (value := blobs.get(key))}
    wanted = set(origins.values())
    sources = [source for source in view.sources() if hashed(source) in wanted] if wanted else []
    current = {document.digest for source in sources for document in documents_of(view, source)}
    for key in origins:
        if key.partition("/")[0] not in current:
            blobs.delete(key)
