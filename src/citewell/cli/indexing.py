"""How much indexing a command does before its own work: all of a short job, and of a long one what it can use."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING

import click

from citewell.cli.output import note
from citewell.errors import UsageError
from citewell.text import counted

if TYPE_CHECKING:
    from citewell.agent import Answer, AskOptions
    from citewell.library import Library
    from citewell.service import LibraryService
    from citewell.sync import Report

SECONDS = 30.0
CHAT_SECONDS = 10.0
_TRIAL_SECONDS = 0.5
_SHARE_WORTH_WAITING = 0.5
"""An answer waits for embedding that cannot be finished in time only if at least this much of it can."""
_LEAST_SECONDS = 5.0
"""Embedding that takes no longer than this is finished, however long the reading took."""
_WHAT_IS_SEEN = ("caller", "collection", "at", "path", "since", "until")


def wholly(library: "Library") -> "Report":
    return library.sync()


def for_search(library: "Library") -> "Report":
    deadline = _deadline(library, SECONDS)
    return _embedded(library, _read(library), deadline, helps=True)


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
    _embed(library, report, deadline, helps=lambda _: False)
    return report


class AroundQuestion:
    """The indexing of one `ask`. A job that can be finished in time comes first; a longer one follows the answer."""

    def __init__(self, question: str, options: "AskOptions") -> None:
        self._question, self._options = question, options
        self._report: Report | None = None
        self._seconds_left = 0.0

    def before(self, library: "Library") -> "Report":
        """A first indexing stops at the deadline even if files are unread, and at once if tables have the answer."""
        deadline = _deadline(library, SECONDS)
        self._report = self._index(library, deadline)
        self._seconds_left = deadline - time.monotonic()
        return self._report

    def after(self, library: "Library", answer: "Answer") -> None:
        """Use the rest of the time, so that the next question finds more done. An answer from tables needs none."""
        if not (report := self._report):
            return
        if (report.partial or report.pending) and self._seconds_left > 0 and not _is_from_tables(answer):
            note(f"note: indexing goes on for up to {math.ceil(self._seconds_left)} s. Ctrl-C stops it.")
            deadline = time.monotonic() + self._seconds_left
            if report.partial:
                report = _read(library, deadline=deadline, question=self._question)
            library.embed(seconds=max(deadline - time.monotonic(), 0))
        _note_unfinished(library, report)

    def _index(self, library: "Library", deadline: float) -> "Report":
        read = partial(_read, library, deadline=deadline, question=self._question)
        needs_passages = cache(partial(self._needs_passages, library))

        def can_read_on() -> bool:
            return report.partial and time.monotonic() < deadline

        # A filter says better than a name which files are meant.
        report = read(rows=False, only_named=not (self._options.get("path") or self._options.get("collection")))
        if can_read_on() and 0 < (share := _service(library).sync.share_read()) < 1:
            unread = report.passages * (1 / share - 1)
            if _seconds_to_embed(library, report, unread) > deadline - time.monotonic():
                return report
            report = read(rows=False)
        if can_read_on() and needs_passages():
            report = read()
        _embed(library, report, deadline, helps=lambda share: share >= _SHARE_WORTH_WAITING and needs_passages())
        return replace(report, pending=_service(library).sync.owners_view().pending())

    def _needs_passages(self, library: "Library") -> bool:
        seen: AskOptions = {name: self._options[name] for name in _WHAT_IS_SEEN if name in self._options}  # type: ignore[assignment, literal-required]
        seen["record"] = False
        if _service(library).view(seen.get("caller")).tables():
            with suppress(UsageError):  # Such as a collection whose files are still to be read.
                return not _is_from_tables(library.ask(self._question, **seen))
        return True


def _is_from_tables(answer: "Answer") -> bool:
    return any(citation.kind == "query" for citation in answer.citations)


def _service(library: "Library") -> "LibraryService":
    from citewell.library import service_of

    return service_of(library)


def _deadline(library: "Library", seconds: float) -> float:
    _service(library).encoder_for_sync()  # Its download is no part of the time.
    return time.monotonic() + seconds


def _read(
    library: "Library",
    *,
    rows: bool = True,
    deadline: float | None = None,
    question: str = "",
    only_named: bool = False,
) -> "Report":
    from citewell.sync import ReadLimits

    service, limits = _service(library), ReadLimits(rows, deadline, question, only_named)
    return service.sync.run(service.encoder_for_sync(), embed_seconds=0, limits=limits)


def _embedded(library: "Library", report: "Report", deadline: float, *, helps: bool = False) -> "Report":
    _embed(library, report, deadline, helps=lambda _: helps)
    _note_unfinished(library, report)
    return report


def _note_unfinished(library: "Library", report: "Report") -> None:
    """Say how to finish, if anything that the caller may see is left."""
    if report.partial or report.pending:
        context = click.get_current_context(silent=True)
        view = _service(library).view(context.params.get("caller") if context else None)
        if view.partial or view.pending():
            left = "" if view.partial else f", so only keywords find {counted(view.pending(), 'passage')}"
            note(f"note: indexing is not finished{left}. To finish it, run `citewell index` on the folder.")


def _embed(library: "Library", report: "Report", deadline: float, *, helps: Callable[[float], bool]) -> None:
    """Finish if there is time. Otherwise go on to the deadline, if the share that would then be done `helps`."""
    if not report.partial and (needed := _seconds_to_embed(library, report)):
        now = time.monotonic()
        if needed <= (room := max(deadline - now, _LEAST_SECONDS)):
            library.embed(seconds=2 * room)
        elif now < deadline and helps(room / needed):
            library.embed(seconds=max(deadline - time.monotonic(), 0))


def _seconds_to_embed(library: "Library", report: "Report", more_passages: float = 0) -> float:
    """Embed for a moment, and estimate from that how long the rest would take, with `more_passages`."""
    if not report.pending:
        return 0.0
    service = _service(library)
    service.sync.executor.prepare(service.encoder_for_sync())
    started = time.monotonic()
    left = library.embed(seconds=_TRIAL_SECONDS)
    return (left + more_passages) * (time.monotonic() - started) / max(report.pending - left, 1)
