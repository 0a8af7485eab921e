"""Tools for browsing a library: its sources, exact matches, outlines and pictures of pages."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby, islice
from typing import Any

from citewell.agent.messages import one_line
from citewell.agent.tools.base import ToolEvidence, ToolResult
from citewell.agent.tools.basis import of_passage, of_source
from citewell.agent.tools.documents import READ, evidence_of, passages_from
from citewell.agent.tools.filters import FILTERS, filters_in
from citewell.errors import UsageError
from citewell.models.chat.protocol import ToolSpec
from citewell.sandbox import pdf_page
from citewell.search.exact import find, unread_rows_note
from citewell.search.phrase import Phrase
from citewell.store.view import View
from citewell.text import counted
from citewell.types import Match, Passage

SOURCES, FIND, OUTLINE, VIEW_PAGE = "sources", "find", "outline", "view_page"
SOURCES_AT_ONCE = 50

Original = Callable[[View, str], bytes]

_LINES, _FOLDERS, _PAGES, _EXAMPLES, _PASSAGES_OF_A_PAGE = 150, 30, 20, 6, 20
_OFFSET = {"offset": {"type": "integer", "description": "How many to skip, to go on with a long list."}}
_SOURCE = {"source": {"type": "string", "description": "A source's path."}}
_NO_SOURCE = f"There is no such source. Use {SOURCES} to list them."


class BoundedTool(ABC):
    """Keeps its own results short. A mistake goes back to the model; a broken index ends the run."""

    outside = False
    spec: ToolSpec

    def __init__(self, view: View) -> None:
        self._view = view

    def run(self, arguments: Mapping[str, Any], *, seconds: float) -> ToolResult:
        try:
            return self._result(arguments, max(arguments.get("offset", 0), 0))
        except UsageError as mistake:
            return ToolResult(note=str(mistake), is_error=True)

    @abstractmethod
    def _result(self, arguments: Mapping[str, Any], offset: int) -> ToolResult: ...


class ListSources(BoundedTool):
    spec = ToolSpec(
        SOURCES,
        "List the files in the library, or in a part of it.",
        {"type": "object", "properties": {**FILTERS, **_OFFSET}},
    )

    def _result(self, arguments: Mapping[str, Any], offset: int) -> ToolResult:
        sources = filters_in(arguments).applied(self._view).sources()
        if not (shown := sources[offset : offset + _LINES]):
            return ToolResult(note="There are no more sources." if sources else "No source matches.")
        lines = [f"{counted(len(sources), 'source')}:", *(one_line(source, 1000) for source in shown)]
        if len(shown) < len(sources):
            folders = Counter(source.rpartition("/")[0] for source in sources)
            largest = {folder: count for folder, count in folders.most_common(_FOLDERS) if folder}
            lines += [f"The folder {one_line(folder, 200)} has {count}." for folder, count in largest.items()]
            shown += {folder: s for s in sources if (folder := s.rpartition("/")[0]) in largest}.values()
        listing = _listing("The sources", lines, map(of_source, shown))
        return ToolResult(evidence=(listing,), note=_more(len(sources), offset + _LINES))


class Find(BoundedTool):
    spec = ToolSpec(
        FIND,
        "List every source that has a word, a code or a phrase, with how often and where. Use it for which documents, "
        "or how many, mention something. It matches whole words, whatever their case and accents.",
        {
            "type": "object",
            "properties": {
                "text": {"type": "string", "description": "The very words, with no quotation marks round them."},
                **FILTERS,
                **_OFFSET,
            },
            "required": ["text"],
        },
    )

    def _result(self, arguments: Mapping[str, Any], offset: int) -> ToolResult:
        view, text = filters_in(arguments).applied(self._view), arguments["text"]
        matches = find(view, text)
        note = f"{_more(len(matches), offset + SOURCES_AT_ONCE)} {unread_rows_note(view)}".strip()
        if not (shown := matches[offset : offset + SOURCES_AT_ONCE]):
            return ToolResult(note=f"No {'further ' * bool(matches)}source has these words. {note}".strip())
        times = counted(sum(match.count for match in matches), "time")
        lines = [f"{one_line(text, 200)} is mentioned {times}, in {counted(len(matches), 'source')}:"]
        listing = _listing("Exact matches", [*lines, *map(_line, shown)], (of_source(each.source) for each in shown))
        phrase, each = Phrase(text), max(_EXAMPLES // len(shown), 1)
        examples = (p for match in shown[:_EXAMPLES] for p in islice(_having(view, match, phrase), each))
        return ToolResult(evidence=(listing, *(evidence_of(view, passage) for passage in examples)), note=note)


class Outline(BoundedTool):
    spec = ToolSpec(
        OUTLINE,
        f"List a source's sections in order, each with its page, its size and the ids to {READ} it by.",
        {"type": "object", "properties": {**_SOURCE, **_OFFSET}, "required": ["source"]},
    )

    def _result(self, arguments: Mapping[str, Any], offset: int) -> ToolResult:
        source = arguments["source"].strip()
        # A document without headings is outlined by its pages.
        runs = groupby(passages_from(self._view, source), lambda p: (p.document, p.section or p.page))
        parts = list(islice((list(run) for _, run in runs), offset, offset + _LINES + 1))
        if not (shown := parts[:_LINES]):
            raise UsageError("There are no more sections." if offset else _NO_SOURCE)
        basis = (of_passage(part[0]) for part in shown)
        listing = _listing(f"Outline of {source}", list(map(_section, shown)), basis, source)
        return ToolResult(evidence=(listing,), note=_more(offset + len(parts), offset + _LINES))


class ViewPage(BoundedTool):
    spec = ToolSpec(
        VIEW_PAGE,
        "Look at a page of a PDF, to understand a figure or a table's layout. Only the page's text can be cited.",
        {"type": "object", "properties": {**_SOURCE, "page": {"type": "integer"}}, "required": ["source", "page"]},
    )

    def __init__(self, view: View, original: Original) -> None:
        super().__init__(view)
        self._original = original

    def _result(self, arguments: Mapping[str, Any], offset: int) -> ToolResult:
        view, source, page = self._view, arguments["source"].strip(), arguments["page"]
        if not (first := view.in_source(source, limit=1)):
            raise UsageError(_NO_SOURCE)
        if not source.lower().endswith(".pdf") or page < 1:
            raise UsageError(f"Only a PDF has pages to look at, and the first is 1. Use {READ} for any source's text.")
        png, pages = pdf_page.draw(self._original(view, source), page, "")
        label = _listing(source, [f"{source} has {counted(pages, 'page')}."], [of_passage(first[0])], source)
        text = (evidence_of(view, each) for each in view.in_source(source, page=page, limit=_PASSAGES_OF_A_PAGE))
        return ToolResult(evidence=(label, *text), images=(png,))


def has_pdf(view: View) -> bool:
    return any(view.narrowed(path=pattern).sources(limit=1) for pattern in ("**/*.pdf", "**/*.PDF"))


def _listing(title: str, lines: Sequence[str], basis: Iterator[str] | Sequence[str], source: str = "") -> ToolEvidence:
    return ToolEvidence(kind="tool", title=title, text="\n".join(lines), source=source, basis=tuple(basis))


def _more(total: int, stop: int) -> str:
    return f"There are more. To go on, give offset {stop}." if total > stop else ""


def _line(match: Match) -> str:
    pages = ", ".join(map(str, match.pages[:_PAGES])) + (" and more" if match.pages[_PAGES:] else "")
    return f"{one_line(match.source, 1000)}: {counted(match.count, 'time')}{f', on page {pages}' if pages else ''}"


def _having(view: View, match: Match, phrase: Phrase) -> Iterator[Passage]:
    pages: Sequence[int | None] = match.pages or [None]
    passages = (passage for page in pages for passage in passages_from(view, match.source, page=page))
    return (passage for passage in passages if any(phrase.spans(f"{passage.section}\n{passage.text}")))


def _section(part: Sequence[Passage]) -> str:
    first, last = part[0], part[-1]
    heading = one_line(first.section or first.record or first.text, 160 if first.section else 60)
    size = counted(sum(len(passage.text) for passage in part), "character")
    ids = first.id if first is last else f"{first.id} through {last.id}"
    pages = f"page {first.page}, " if first.page == last.page else f"pages {first.page} to {last.page}, "
    return f"{heading} ({pages if first.page else ''}{size}): {ids}"
