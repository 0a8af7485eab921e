"""List the sources that a run may search, or those that have a text, for the built-in planner.

Unlike `sources` and `find`, which page through text for a chat model, it gives a count and a passage of each source.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any

from citewell.agent.messages import one_line
from citewell.agent.tools.base import ToolEvidence, ToolResult
from citewell.agent.tools.documents import evidence_of
from citewell.models.chat.protocol import ToolSpec
from citewell.store.view import View
from citewell.text import counted, terms
from citewell.types import Match, Passage

INVENTORY = "source_inventory"
MOST_LISTED = 50
_PASSAGES_SCANNED, _PAGES_NAMED = 2000, 10


class Inventory:
    """The result's first piece has the number of sources as its value and a line for each of the first.

    A passage of each of those follows, so that a stored run is hidden from a caller who has lost one.
    """

    outside = False
    spec = ToolSpec(
        INVENTORY,
        "List every source, or every one that has a text.",
        {
            "type": "object",
            "properties": {
                "text": {"type": "string", "description": "Whole words that a source must have."},
                "named": {"type": "string", "description": "Words that its path must have."},
            },
        },
    )

    def __init__(self, view: View) -> None:
        self._view = view

    def run(self, arguments: Mapping[str, Any], *, seconds: float) -> ToolResult:
        from citewell.search.exact import find, unread_rows_note

        view, text, named = self._view, arguments.get("text", ""), arguments.get("named", "")
        matches = {match.source: match for match in find(view, text)} if text else {}
        sources = with_words(matches if text else view.sources(), named)
        listed = sources[:MOST_LISTED]
        summary = ToolEvidence(
            kind="tool",
            title=f"Sources with {text}" if text else "Sources",
            text="\n".join([counted(len(sources), "source"), *(_line(each, matches.get(each)) for each in listed)]),
            value=len(sources),
            caveats=tuple(filter(None, [text and unread_rows_note(view)])),
        )
        passages = (self._passage(source, text, matches.get(source)) for source in listed)
        return ToolResult(evidence=(summary, *(evidence_of(view, passage) for passage in passages)))

    def _passage(self, source: str, text: str, match: Match | None) -> Passage:
        """Return the first with the text. A heading, or a phrase that runs over two passages, is in none."""
        from citewell.search.phrase import Phrase

        if match is None:
            return self._view.in_source(source, limit=1)[0]
        passages = self._view.in_source(source, limit=_PASSAGES_SCANNED, page=next(iter(match.pages), None))
        phrase = Phrase(text)
        return next((passage for passage in passages if any(phrase.spans(passage.text))), passages[0])


def with_words(sources: Iterable[str], named: str) -> list[str]:
    """Return the sources that have each word of `named` in their path, in any form."""
    wanted = set(terms(named))
    return [source for source in sources if not wanted or wanted.issubset(terms(source))]


def kinds_of(source: str) -> Sequence[str]:
    """Return the terms that say what kind of document it is: its folders', its format's, and its name's one word."""
    path = PurePosixPath(source)
    name = terms(re.sub(r"[\d\W_]+", " ", path.stem))
    return [*terms(" ".join([*path.parts[:-1], path.suffix])), *(name if len(name) == 1 else ())]


def _line(source: str, match: Match | None) -> str:
    name = one_line(source, 300)
    if match is None:
        return name
    pages = ", ".join(map(str, match.pages[:_PAGES_NAMED])) + " and later" * (len(match.pages) > _PAGES_NAMED)
    where = f", on page{'s' * (len(match.pages) > 1)} {pages}" if pages else ""
    return f"{name}: {counted(match.count, 'time')}{where}"
