"""How much indexing a command does before its own work: all of a short job, and of a long one what it can use."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

import click

from citewell.cli.output import note
from citewell.errors import UsageError
from citewell.text import counted

if TYPE_CHECKING:
    from citewell.agent import AskOptions
    from citewell.library import Library
    from citewell.service import LibraryService
    from citewell.sync import Report

SECONDS = 30.0
CHAT_SECONDS = 10.0
_TRIAL_SECONDS = 1.0
_LEAST_SECONDS = 5.0
"""Embedding that takes no longer than this is finished, however long the reading took."""
_WHAT_IS_SEEN = ("caller", "collection", "at", "path", "since", "until")


def wholly(library: "Library") -> "Report":
    return library.sync()


def for_search(library: "Library") -> "Report":
    deadline = _deadline(library, SECONDS)
    return _embedded(library, _read(library), deadline, helps=lambda: True)


def for_text(library: "Library") -> "Report":
    """For a command that uses no vectors."""
    deadline = _deadline(library, SECONDS)
    return _embedded(library, _read(library), deadline)


def for_tables(library: "Library") -> "Report":
    """For a command that uses neither vectors nor the passages of a table's rows."""
    deadline = _deadline(library, SECONDS)
    return _embedded(library, _read(library, rows=False), deadline)


def for_chat(library: "Library") -> "Report":
    """The rest is embedded behind the conversation, so there is nothing to tell."""
    deadline, report = _deadline(library, CHAT_SECONDS), _read(library)
    _embed(library, report, deadline, helps=lambda: False)
    return report


def for_question(question: str, options: "AskOptions", library: "Library") -> "Report":
    """A first indexing stops at the deadline even if files are unread, and at once if tables alone have the answer."""
    deadline = _deadline(library, SECONDS)

    @cache
    def needs_passages() -> bool:
        seen: AskOptions = {name: options[name] for name in _WHAT_IS_SEEN if name in options}  # type: ignore[assignment, literal-required]
        seen["record"] = False
        if not _service(library).view(seen.get("caller")).tables():
            return True
        with suppress(UsageError):  # Such as a collection whose files are still to be read.
            citations = library.ask(question, **seen).citations
            return all(citation.kind != "query" for citation in citations)
        return True

    report = _read(library, rows=False, deadline=deadline, question=question)
    if report.partial and time.monotonic() < deadline and needs_passages():
        report = _read(library, deadline=deadline, question=question)
    return _embedded(library, report, deadline, helps=needs_passages)


def _service(library: "Library") -> "LibraryService":
    from citewell.library import service_of

    return service_of(library)


def _deadline(library: "Library", seconds: float) -> float:
    _service(library).encoder_for_sync()  # Its download is no part of the time.
    return time.monotonic() + seconds


def _read(library: "Library", *, rows: bool = True, deadline: float | None = None, question: str = "") -> "Report":
    from citewell.sync import ReadLimits

    service = _service(library)
    return service.sync.run(service.encoder_for_sync(), embed_seconds=0, limits=ReadLimits(rows, deadline, question))


def _embedded(
    library: "Library", report: "Report", deadline: float, *, helps: Callable[[], bool] = lambda: False
) -> "Report":
    """Embed, and say how to finish if anything that the caller may see is left."""
    _embed(library, report, deadline, helps=helps)
    if report.partial or report.pending:
        context = click.get_current_context(silent=True)
        view = _service(library).view(context.params.get("caller") if context else None)
        if view.partial or view.pending():
            left = "" if view.partial else f", so only keywords find {counted(view.pending(), 'passage')}"
            note(f"note: indexing is not finished{left}. To finish it, run `citewell index` on the folder.")
    return report


def _embed(library: "Library", report: "Report", deadline: float, *, helps: Callable[[], bool]) -> None:
    """Finish if a trial says that there is time. Otherwise go on to the deadline, if that `helps` the command."""
    if report.partial or not report.pending:
        return
    _service(library).sync.executor.prepare(_service(library).encoder_for_sync())
    started = time.monotonic()
    if left := library.embed(seconds=_TRIAL_SECONDS):
        now = time.monotonic()
        needed, room = left * (now - started) / max(report.pending - left, 1), max(deadline - now, _LEAST_SECONDS)
        if needed <= room:
            library.embed(seconds=2 * room)
        elif now < deadline and helps():
            library.embed(seconds=max(deadline - time.monotonic(), 0))
