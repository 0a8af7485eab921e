"""Exhaustive search for a text: the keyword index chooses documents, and a scan of each counts the matches."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

from citewell.errors import UsageError
from citewell.ingest.tables.profile import MORE_ROWS, OPENING_WORDS
from citewell.ingest.text.records import ID_FIELDS
from citewell.search.phrase import Phrase
from citewell.store.view import DocumentText, View
from citewell.tables import data_tables
from citewell.text import clean, fold, terms
from citewell.types import Match

LONGEST_TEXT = 1000
SNIPPETS = 3
_CONTEXT, _NAMED = 60, 3


@dataclass
class _Tally:
    count: int = 0
    pages: set[int] = field(default_factory=set)
    snippets: list[str] = field(default_factory=list)
    headers: set[str] = field(default_factory=set)


def checked_text(text: str) -> str:
    if not isinstance(text, str):
        raise UsageError(f"the text to find is a string, not {type(text).__name__}.")
    if len(text) > LONGEST_TEXT:
        raise UsageError(f"the text to find has at most {LONGEST_TEXT:,} characters. Give a part of it.")
    if not fold(cleaned := clean(text)).strip():
        raise UsageError("the text to find is empty. Give a word, a code or a phrase.")
    return cleaned


def find(view: View, text: str) -> list[Match]:
    """Return every source in `view` that has `text`, sorted."""
    phrase = Phrase(checked_text(text))
    tallies: dict[str, _Tally] = {}
    headers = cache(lambda: _headers(view))
    for document in view.documents(_candidate_terms(view, phrase)):
        shown = 0
        for start, end in phrase.spans(document.text):
            tally = tallies.setdefault(document.source, _Tally())
            header = _header_at(document.text, start, end, headers().get(document.source, ()))
            if header in tally.headers:
                continue
            tally.headers.update(filter(None, [header]))
            tally.count += 1
            tally.pages.update(_pages(document, start, end))
            if len(tally.snippets) < SNIPPETS and end > shown:
                tally.snippets.append(_snippet(document.text, start, end))
                shown = end + _CONTEXT // 2
    return [Match(source, each.count, sorted(each.pages), each.snippets) for source, each in sorted(tallies.items())]


def unread_rows_note(view: View) -> str:
    """Say which large tables have rows that are not in their text, or return ""."""
    profiles = view.documents([terms(OPENING_WORDS)])
    cut = (each for each in profiles if each.text.endswith(MORE_ROWS) and not each.text.endswith(f"(0 {MORE_ROWS}"))
    sources = sorted({each.source for each in cut})
    named = ", ".join(sources[:_NAMED]) + (f" and {len(sources) - _NAMED:,} more" if sources[_NAMED:] else "")
    return f"Only the first rows of {named} were searched. SQL reads them all." if sources else ""


def _candidate_terms(view: View, phrase: Phrase) -> list[Sequence[str]] | None:
    """Return what `View.documents` needs to yield every document with the phrase.

    One word must do, since a phrase can run over two passages. Two kinds of text are in no passage: the label of a
    record's id, and the rows of a table that is searched by its profile.
    """
    unindexed = set(terms(" ".join(ID_FIELDS)))
    words = [spellings for spellings in phrase.indexed_words() if spellings[0] not in unindexed]
    if not words:
        return None
    counts = view.frequencies(spellings[0] for spellings in words)
    rarest = min(words, key=lambda spellings: counts[spellings[0]])
    return [*([term] for term in rarest), terms(OPENING_WORDS)]


def _headers(view: View) -> dict[str, list[str]]:
    """Return how the lines begin that every row of a source's tables repeats."""
    headers: dict[str, list[str]] = {}
    for table in data_tables(view.tables()):
        labels = [f"{column.header}: " for column in table.columns]
        headers.setdefault(table.source, []).extend([*labels, f"{table.sheet}\n", f"{table.title}\n"])
    return headers


def _header_at(text: str, start: int, end: int, headers: Sequence[str]) -> str | None:
    line = text.rfind("\n", 0, start) + 1 if headers else 0
    return next((each for each in headers if end < line + len(each) and text.startswith(each, line)), None)


def _pages(document: DocumentText, start: int, end: int) -> Iterator[int]:
    """A heading lies between passages, and goes with the one below it."""
    for at in (start, end - 1) if document.pages else ():
        place = min(bisect_right(document.pages, at, key=lambda each: each[0]), len(document.pages) - 1)
        if (page := document.pages[place][1]) is not None:
            yield page


def _snippet(text: str, start: int, end: int) -> str:
    """Return the match with the whole words around it, on one line and with no control characters."""
    before, after = text[max(start - _CONTEXT, 0) : start], text[end : end + _CONTEXT]
    if start > _CONTEXT:
        before = "..." + (before.partition(" ")[2] or before)
    if end + _CONTEXT < len(text):
        after = (after.rpartition(" ")[0] or after) + "..."
    return " ".join(clean(before + text[start:end] + after).split())
