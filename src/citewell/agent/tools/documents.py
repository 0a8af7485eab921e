"""The tools that read the library. Each is bound to a view, so it sees what its caller may see and nothing more."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from citewell.agent.tools.base import Evidence, ToolResult
from citewell.agent.wording import one_line
from citewell.errors import NotFoundError
from citewell.models.chat.protocol import ToolSpec
from citewell.store.view import View
from citewell.struck import without_struck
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


def evidence_of(view: View, passage: Passage, *, score: float | None = None, via: str | None = None) -> Evidence:
    return Evidence(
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


class SearchDocs:
    """Search, described to the model by what this caller's collections hold."""

    outside = False
    unlisted: Mapping[str, Any] = {"k": {"type": "integer"}, "weak": {"type": "boolean"}}
    """For the built-in planner. A small chat model does better with fewer choices."""

    def __init__(self, view: View, models: "Models", *, terse: bool = False) -> None:
        """`terse` leaves out hits far below the best, which only lengthen a chat model's prompt."""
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
        return ToolSpec(SEARCH, "\n".join(lines), {"type": "object", "properties": properties, "required": ["query"]})

    def run(self, arguments: Mapping[str, Any], *, seconds: float) -> ToolResult:
        from citewell.search import Searcher

        query, collection = arguments["query"], arguments.get("collection") or None
        try:
            view = self._view.narrowed(collection=collection) if collection else self._view
        except NotFoundError:
            return ToolResult(note="There is no such collection. Leave `collection` out.", is_error=True)
        if not view.count():
            return ToolResult(note="There are no documents to search.")
        k = min(max(arguments.get("k", _HITS), 1), _MOST_HITS)
        found = Searcher(view, self._models).find(query, k=k, weak=True)
        if hits := [each for each in found if each.good or arguments.get("weak")]:
            least = self._least_share * max(each.score for each in hits)
            hits = [each for each in hits if each.score >= least or each.via]
            return ToolResult(evidence=tuple(evidence_of(view, f.passage, score=f.score, via=f.via) for f in hits))
        nearest = tuple(evidence_of(view, each.passage, score=each.score) for each in found[:_NEAREST])
        hint = "Nothing matched. Try the words that the documents would use, or a part of the question."
        if collection:
            hint += " Or leave `collection` out."
        if nearest:
            hint += f" The nearest pages are: {_listed(piece.title for piece in nearest)}."
        return ToolResult(note=hint, nearest=nearest)


class Read:
    """The text around a passage, a page, the start of a source, or a record."""

    outside = False
    spec = ToolSpec(
        READ,
        "Read the text around a passage, a page of a source, or a record.",
        {
            "type": "object",
            "properties": {
                "id": {"type": "string", "description": "A passage's id, a source's path, or a record's name or id."},
                "page": {"type": "integer", "description": "A page of that source."},
            },
            "required": ["id"],
        },
    )

    def __init__(self, view: View) -> None:
        self._view = view

    def run(self, arguments: Mapping[str, Any], *, seconds: float) -> ToolResult:
        passages = self._find(arguments["id"].strip(), arguments.get("page") or None)
        if not passages:
            return ToolResult(
                note=f"There is no such passage, page or record. Use {SEARCH} to find one.", is_error=True
            )
        shown: list[Passage] = []
        size = 0
        for passage in passages[:_READ_PASSAGES]:
            if shown and size + len(passage.text) > _READ_CHARACTERS:
                break
            shown.append(passage)
            size += len(passage.text)
        rest = passages[len(shown) :]
        note = f"This was cut short. To go on, read {rest[0].id}." if rest else ""
        return ToolResult(evidence=tuple(evidence_of(self._view, passage) for passage in shown), note=note)

    def _find(self, name: str, page: int | None) -> Sequence[Passage]:
        view, limit = self._view, _READ_PASSAGES + 1
        if found := view.by_id(name.strip("[]")):
            centre = found[0]
            if page is not None:
                return view.in_source(centre.source, limit=limit, page=page)
            around = view.in_source(centre.source, first=max(centre.number - 1, 1), limit=limit)
            return [passage for passage in around if passage.document == centre.document]
        return view.in_source(name, limit=limit, page=page) or view.by_record(name) or self._named(name)

    def _named(self, name: str) -> Sequence[Passage]:
        key = name_key(name)
        return self._view.passages(self._view.by_names([key], k=_READ_PASSAGES).get(key, []))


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
