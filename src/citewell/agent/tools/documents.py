"""The tools that read the library. Each is bound to a view, so it sees what its caller may see and nothing more."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from math import inf
from typing import TYPE_CHECKING, Any

from citewell.agent.messages import one_line
from citewell.agent.tools.base import ToolEvidence, ToolResult
from citewell.agent.tools.filters import FILTERS, filters_in
from citewell.errors import NotFoundError, UsageError
from citewell.models.chat.protocol import ToolSpec
from citewell.store.view import View
from citewell.strikethrough import without_struck
from citewell.text import name_key
from citewell.types import Passage

if TYPE_CHECKING:
    from citewell.models import Models

SEARCH = "search_docs"
READ = "read"
READ_ALL = "read_all"

_HITS, _MOST_HITS, _NEAREST = 5, 20, 5
_LEAST_SHARE = 0.02
_COLLECTIONS, _TITLES = 12, 8
_READ_CHARACTERS, _READ_PASSAGES = 4000, 12
_HEADING_CHARACTERS, _BATCH = 80, 200
_RANGE = {
    "through": {"type": "string", "description": "The id of the last passage to read, or `end`."},
    "last_page": {"type": "integer", "description": "The last page to read."},
}
SEARCH_OPTIONS = {"k": {"type": "integer", "description": "How many passages, at most 20. Leave out for 5."}, **FILTERS}


def evidence_of(view: View, passage: Passage, *, score: float | None = None, via: str | None = None) -> ToolEvidence:
    return ToolEvidence(
        kind="passage",
        id=passage.id,
        text=without_struck(passage.text),
        source=passage.source,
        title=passage.shown_title,
        section=passage.section,
        page=passage.page,
        date=view.date(passage),
        score=score,
        via=via,
        passage=passage,
    )


def passages_from(view: View, source: str, *, first: int = 1, page: int | None = None) -> Iterator[Passage]:
    """Yield a source's passages in order, fetching no more of them than are used."""
    while batch := view.in_source(source, first=first, limit=_BATCH, page=page):
        yield from batch
        first = batch[-1].number + 1


class SearchDocs:
    """Search, described to the model by what this caller's collections hold."""

    outside = False
    unlisted: Mapping[str, Any] = {"k": {"type": "integer"}, "weak": {"type": "boolean"}}
    """For the built-in planner. A small chat model does better with fewer choices."""

    def __init__(self, view: View, models: "Models", *, terse: bool = False, options: bool = False) -> None:
        """`terse` leaves out hits far below the best, which only lengthen a prompt. `options` adds arguments."""
        self._options = SEARCH_OPTIONS if options else {}
        self._view = view
        self._least_share = _LEAST_SHARE if terse else 0.0
        self._models = models

    @cached_property
    def spec(self) -> ToolSpec:
        collections = self._view.collections()[:_COLLECTIONS]
        properties: dict[str, Any] = {"query": {"type": "string", "description": "One question that stands alone."}}
        lines = ["Search the documents. Returns the best passages, each with an id to cite."]
        if titles := self._view.titles(limit=_TITLES):
            lines.append(f"Titles include: {_listed(titles)}.")
        if collections:
            properties["collection"] = {"type": "string", "description": "Leave out to search everything."}
            lines.append("Collections:")
            lines += [f"- {c.name}: {one_line(c.about, 160) or _listed(c.titles[:3])}" for c in collections]
        properties |= self._options
        return ToolSpec(SEARCH, "\n".join(lines), {"type": "object", "properties": properties, "required": ["query"]})

    def run(self, arguments: Mapping[str, Any], *, seconds: float) -> ToolResult:
        from citewell.search import Searcher, no_match_hint, superseded

        query, collection = arguments["query"], arguments.get("collection") or None
        try:
            view = self._view.narrowed(collection=collection) if collection else self._view
        except NotFoundError:
            return ToolResult(note="There is no such collection. Leave `collection` out.", is_error=True)
        try:
            filters = filters_in(arguments)
        except UsageError as mistake:
            return ToolResult(note=str(mistake), is_error=True)
        view = filters.applied(view)
        if filters and not view.count():
            return ToolResult(note=no_match_hint(self._view, view, filters))
        if not view.count():
            return ToolResult(note="There are no documents to search.")
        k = min(max(arguments.get("k", _HITS), 1), _MOST_HITS)
        found = Searcher(view, self._models).find(query, k=k, weak=True)
        if hits := [each for each in found if each.good or arguments.get("weak")]:
            least = self._least_share * max(each.score for each in hits)
            hits = [each for each in hits if each.score >= least or each.via]
            evidence = tuple(evidence_of(view, f.passage, score=f.score, via=f.via) for f in hits)
            outdated = superseded(self._view, (each.passage for each in hits), self._models).values()
            return ToolResult(evidence=evidence, note=" ".join(one_line(str(each), 300) for each in outdated))
        nearest = tuple(evidence_of(view, each.passage, score=each.score) for each in found[:_NEAREST])
        hint = "Nothing matched. Try the words that the documents would use, or a part of the question."
        if collection:
            hint += " Or leave `collection` out."
        if nearest:
            hint += f" The nearest pages are: {_listed(piece.title for piece in nearest)}."
        return ToolResult(note=hint, nearest=nearest)


class Read:
    """The text around a passage, a page, the start of a source, or a record. With `room`, a range of them too."""

    outside = False

    def __init__(self, view: View, room: int | None = None) -> None:
        """`room` is how many characters a long read may have."""
        self._view, self._room = view, room
        about = "Read the text around a passage, a page of a source, or a record."
        properties = {
            "id": {"type": "string", "description": "A passage's id, a source's path, or a record's name or id."},
            "page": {"type": "integer", "description": "A page of that source."},
        }
        if room:
            about += " A source, or a range of it, comes many pages at a time."
            properties |= _RANGE
        self.spec = ToolSpec(READ, about, {"type": "object", "properties": properties, "required": ["id"]})

    def run(self, arguments: Mapping[str, Any], *, seconds: float) -> ToolResult:
        name, page = arguments["id"].strip(), arguments.get("page") or None
        through, last_page = arguments.get("through", "").strip("[] "), arguments.get("last_page") or None
        start = next(iter(self._view.by_id(name.strip("[]"))), None)
        long = self._room if through or last_page or page or not start else None
        passages = (
            self._range(name, start, page, through, last_page) if through or last_page else self._at(name, start, page)
        )
        shown: list[Passage] = []
        size, note = 0, ""
        for passage in passages:
            size += len(passage.text) + (_HEADING_CHARACTERS if long else 0)
            if shown and (size > long if long else size > _READ_CHARACTERS or len(shown) == _READ_PASSAGES):
                end = f", last_page {last_page or page}" if last_page or page else f" through {through or 'end'}"
                note = f"This was cut short. To go on, read {passage.id}{end if long else ''}."
                break
            shown.append(passage)
        if not shown:
            return ToolResult(
                note=f"There is no such passage, page or record. Use {SEARCH} to find one.", is_error=True
            )
        return ToolResult(evidence=tuple(evidence_of(self._view, passage) for passage in shown), note=note)

    def _at(self, name: str, centre: Passage | None, page: int | None) -> Iterable[Passage]:
        view = self._view
        if centre and page is None:
            around = passages_from(view, centre.source, first=max(centre.number - 1, 1))
            return (each for each in islice(around, _READ_PASSAGES + 1) if each.document == centre.document)
        source = centre.source if centre else name
        if centre or view.in_source(source, limit=1, page=page):
            return passages_from(view, source, page=page)
        key = name_key(name)
        return view.by_record(name) or view.passages(view.by_names([key], k=_READ_PASSAGES).get(key, []))

    def _range(
        self, name: str, start: Passage | None, page: int | None, through: str, last_page: int | None
    ) -> Iterator[Passage]:
        source, first = (start.source, 1 if page else start.number) if start else (name, 1)
        last = next((each.number for each in self._view.by_id(through) if each.source == source), inf)
        for passage in passages_from(self._view, source, first=first):
            if passage.number > last or (passage.page or 0) > (last_page or inf):
                return
            if (passage.page or 0) >= (page or 0):
                yield passage


class ReadAll:
    """Every passage, for the `whole` strategy. No model is offered it."""

    outside = False
    spec = ToolSpec(READ_ALL, "Read every document.", {"type": "object", "properties": {}})

    def __init__(self, view: View, passages: Sequence[Passage]) -> None:
        self._view = view
        self._passages = passages

    def run(self, arguments: Mapping[str, Any], *, seconds: float) -> ToolResult:
        evidence = tuple(evidence_of(self._view, passage) for passage in self._passages)
        return ToolResult(evidence=evidence, note="These are all the documents.")


def _listed(titles: Iterable[str]) -> str:
    return "; ".join(dict.fromkeys(one_line(title, 60) for title in titles))
