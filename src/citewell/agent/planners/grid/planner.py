"""The planner of one cell: take it from the cache, or search its document and read; then quote what was read."""

from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from citewell.agent.planners.extractive.quoting import Excerpt, written
from citewell.agent.planners.grid.cells import Cell, CellCache, CellReader
from citewell.agent.planners.grid.documents import GridDocument
from citewell.agent.protocol import Action, Call, Draft, GiveUp, Quote, State, UseTools
from citewell.agent.runs.trace import Trace
from citewell.agent.tools.base import ToolResult
from citewell.agent.tools.documents import READ, SEARCH, evidence_of
from citewell.models.chat.protocol import ToolSpec
from citewell.store.view import View

if TYPE_CHECKING:
    from citewell.models import Models

EMPTY = "This document does not say."

_AMONG_RECORDS = 200


class CellPlanner:
    """A cached cell passes the gate again, so it is held to today's text and today's checks."""

    def __init__(self, document: GridDocument, reader: CellReader, cache: CellCache | None, trace: Trace) -> None:
        self.cell: Cell | None = None
        self.cached = False
        self._document, self._reader, self._cache, self._trace = document, reader, cache, trace
        self._is_read = False

    def next(self, state: State) -> Action:
        place = (self._document, state.question)
        if not state.observations:
            with suppress(KeyError):
                if self._cache:
                    self.cell = self._cache[place]
                    self.cached = self._is_read = True
            if not self.cached:
                return UseTools((Call(SEARCH, {"query": self._reader.query(state.question)}),), opening=True)
            if self.cell:
                return UseTools((Call(READ, {"passage": self.cell.passage}),), "It was read before.", opening=True)
        if not self._is_read:
            found = state.observations[0].result.evidence
            if found:
                self.cell = self._reader.read(state.question, found, self._document, self._trace, state.seconds_left)
            self._is_read = True
            if self._cache:
                self._cache[place] = self.cell
        if self.cell is None:
            return GiveUp(text=EMPTY)
        return self._draft(self.cell._replace(short=None) if state.rejected else self.cell, state)

    def _draft(self, cell: Cell, state: State) -> Draft:
        evidence, short = state.evidence[self._document.passages[cell.passage].id], cell.short_in(self._document)
        text = "\n\n".join(written([Excerpt(evidence, *cell.quote)]))
        if short and isinstance(cell.short, str):  # Other short answers are the quotation's own words.
            text = f"{short.capitalize()} [{evidence.id}]. {text}"
        return Draft(
            text, short=short, confidence=cell.confidence, quotes=(Quote(evidence.id, *cell.quote),), long_form=True
        )


class SearchDocument:
    """Search within one document. One that is short enough is handed over whole."""

    outside = False
    spec = ToolSpec(SEARCH, "Search the document.", {"type": "object", "properties": {"query": {"type": "string"}}})

    def __init__(self, view: View, document: GridDocument, models: "Models", k: int) -> None:
        self._view, self._document, self._models, self._k = view, document, models, k

    def run(self, arguments: Mapping[str, Any], *, seconds: float) -> ToolResult:
        from citewell.search import Searcher

        passages = self._document.passages
        if len(passages) > self._k:
            alone = self._document.alone_in(self._view)
            shares_its_file = alone.count() > len(passages)
            k = min(alone.count(), _AMONG_RECORDS) if shares_its_file else self._k
            hits = Searcher(alone, self._models).find(arguments["query"], k=k, follow=False, weak=True)
            own = [hit.passage for hit in hits if hit.passage.document == passages[0].document]
            passages = tuple(dict.fromkeys([*own, *passages]))[: self._k] if shares_its_file else tuple(own)
        return ToolResult(evidence=tuple(evidence_of(self._view, passage) for passage in passages))


class ReadPassage:
    outside = False
    spec = ToolSpec(READ, "Read a passage.", {"type": "object", "properties": {"passage": {"type": "integer"}}})

    def __init__(self, view: View, document: GridDocument) -> None:
        self._view, self._document = view, document

    def run(self, arguments: Mapping[str, Any], *, seconds: float) -> ToolResult:
        return ToolResult(evidence=(evidence_of(self._view, self._document.passages[arguments["passage"]]),))
