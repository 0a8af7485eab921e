"""The job: choose the two sides, compare them in one call, and list what differs."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from citewell.agent.llm.cited_sentences import SentenceWriter
from citewell.agent.llm.prompting import numbered
from citewell.agent.planners.diff.comparison import Side, compare
from citewell.agent.planners.diff.listing import DiffListing
from citewell.agent.planners.jobs import Job, JobContext, RefusalPlanner, Setup
from citewell.agent.planners.source_names import EVERYTHING, checked_name, not_found, shown_name, sources_named
from citewell.agent.protocol import Action, Call, Draft, State, UseTools
from citewell.agent.tools.base import ToolEvidence, ToolResult
from citewell.agent.tools.browsing import BoundedTool
from citewell.agent.tools.timeouts import OutOfTimeError
from citewell.config import matches
from citewell.errors import ModelError, UsageError
from citewell.models.chat.protocol import ToolSpec
from citewell.text import STOP_WORDS, counted, terms

DIFF = "diff"

_MOST_EXPLAINED, _SENTENCES = 30, 5
_EXPLANATION = "### In the model's words"


@dataclass(frozen=True)
class Diff(Job):
    """From `source` to `other`, or from an earlier version of `source` to this one."""

    name = DIFF
    source: str
    other: str | None = None
    since_version: int | None = None

    @classmethod
    def of(cls, source: str | Path, other: str | Path | None = None, since_version: int | None = None) -> Self:
        if since_version is not None and (type(since_version) is not int or since_version < 1):
            raise UsageError(f"since_version is the number of a version, not {since_version!r}.")
        if since_version and other is not None:
            raise UsageError("compare with another document or with an earlier version, not with both.")
        return cls(checked_name(source), None if other is None else checked_name(other), since_version)

    @property
    def question(self) -> str:
        if self.other:
            return f"How does {shown_name(self.other)} differ from {shown_name(self.source)}?"
        since = f" since version {self.since_version}" if self.since_version else ""
        return f"What changed in {shown_name(self.source)}{since}?"

    def set_up(self, context: JobContext) -> Setup:
        old, new = self.sides(context)
        names = shown_name(self.source), shown_name(self.other or "")
        if old is None:
            return Setup(
                RefusalPlanner(f"No earlier version of {names[0]} that is kept differs from this one."),
                sources=new.sources,
            )
        subject = f"from {names[0]} to {names[1]}" if self.other else f"in {names[0]} since version {old.view.version}"
        tool = _Compare(old, new, subject, context)
        given = {"source": self.source} | ({"other": self.other} if self.other else {"since_version": old.view.version})
        return Setup(
            _DiffPlanner(tool, Call(DIFF, given), context),
            [tool],
            sources=[*new.sources, *(old.sources if self.other else ())],
        )

    def sides(self, context: JobContext) -> tuple[Side | None, Side]:
        """With no version named, the old side is the latest that differs, if there is one."""
        new = _side(self.other or self.source, context, context.views.searched.version or None)
        if self.other:
            old = _side(self.source, context, new.view.version or None)
            for name, side in ((self.source, old), (self.other, new)):
                if not side.sources:
                    raise not_found(name)
            return old, new
        if self.since_version and self.since_version >= new.view.version > 0:
            raise UsageError(f"since_version must be earlier than {new.view.version}, the version that is compared.")
        earlier = _side(self.source, context, self.since_version) if self.since_version else self._latest(context, new)
        if not (new.sources or (earlier and earlier.sources)):
            raise not_found(self.source)
        return earlier, new

    def _latest(self, context: JobContext, new: Side) -> Side | None:
        kept = {version.number: version for version in context.versions() if version.number <= new.view.version}
        for number, version in sorted(kept.items(), reverse=True):
            touched = (*version.added, *version.changed, *version.removed)
            if number - 1 in kept and any(self.source in (EVERYTHING, s) or matches(self.source, s) for s in touched):
                old = _side(self.source, context, number - 1)
                # What the caller may not see makes no difference.
                seen = {*old.sources, *new.sources}.intersection(touched)
                if any(_text(old, source) != _text(new, source) for source in seen):
                    return old
        return None


def _side(name: str, context: JobContext, version: int | None) -> Side:
    view = context.view_at(version)
    return Side(view, sources_named(name, context.options["filters"].applied(view)))


def _text(side: Side, source: str) -> str | None:
    return side.view.read(source) if side.view.in_source(source, limit=1) else None


class _Compare(BoundedTool):
    spec = ToolSpec(
        DIFF,
        "Align two documents, or two versions, and find what was added, removed and edited.",
        {
            "type": "object",
            "properties": {
                "source": {"type": "string"},
                "other": {"type": "string"},
                "since_version": {"type": "integer"},
            },
        },
    )
    listing: DiffListing

    def __init__(self, old: Side, new: Side, subject: str, context: JobContext) -> None:
        super().__init__(new.view)
        self._sides, self._subject, self._context = (old, new), subject, context
        self.changes: list[ToolEvidence] = []
        """All that a chat model is shown, and so all that its sentences can rest on."""

    def _result(self, arguments: Mapping[str, Any], offset: int) -> ToolResult:
        listing = DiffListing(compare(*self._sides, self._context.trace.cancel), *self._sides, self._subject)
        for number, each in enumerate(listing.listed[:_MOST_EXPLAINED] if self._context.model else (), 1):
            title = f"The change in {listing.place((each.change.new or each.change.old)[0])}"
            self.changes.append(
                ToolEvidence(kind="tool", id=f"change#{number}", title=title, text=listing.describe(each))
            )
        self.listing = listing
        return ToolResult(evidence=(*listing.evidence.values(), *self.changes))


class _DiffPlanner:
    def __init__(self, tool: _Compare, call: Call, context: JobContext) -> None:
        self._tool, self._call = tool, call
        self._writer = context.model and SentenceWriter(context.model, context.trace)
        self._lines: list[str] | None = None
        self._caveats: tuple[str, ...] = ()

    def next(self, state: State) -> Action:
        if not state.observations:
            return UseTools((self._call,), "Align the two sides, sentence by sentence.", opening=True)
        if self._lines is None:
            try:
                self._lines = self._explanation(state)
            except (ModelError, OutOfTimeError):
                self._lines, self._caveats = [], ("The model did not reply, so the changes are not explained.",)
        listing = self._tool.listing
        lines = [line for line in self._lines if not any(text in line for text, _ in state.rejected)]
        return Draft(
            "\n".join(lines),
            rendered=(*listing.paragraphs, *[(_EXPLANATION, "")] * bool(lines)),
            short=counted(listing.count, "change") if listing.count else "no change",
            value=listing.count,
            confidence=None if lines else 1.0,
            caveats=(*listing.caveats, *self._caveats),
            quotes=tuple(listing.quotes),
            long_form=True,
        )

    def _explanation(self, state: State) -> list[str]:
        """Return the model's sentences that cite a change and name some word of it that differs."""
        if not (self._writer and self._tool.changes):
            return []
        changes = self._writer.fitting(self._tool.changes, state.budget.tokens)
        deadline = time.monotonic() + state.seconds_left
        lines = self._writer.write("explain", numbered(changes), _SENTENCES, deadline)
        differing = [
            set(terms(" ".join(f"{edit.old} {edit.new}" for edit in each.edits))) - STOP_WORDS
            for each in self._tool.listing.listed[: len(changes)]
        ]
        return [
            line.with_ids(changes)
            for line in lines
            if any(0 < n <= len(changes) and differing[n - 1].intersection(terms(line.text)) for n in line.numbers)
        ]
