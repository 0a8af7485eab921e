"""A finished run, and who may still see it. `stored_format` says how it is stored."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from citewell.agent.answer import Answer
from citewell.agent.tools.base import ToolEvidence
from citewell.agent.tools.basis import is_visible
from citewell.agent.types import Claim
from citewell.store.filters import Filters
from citewell.store.view import View
from citewell.strikethrough import without_struck
from citewell.types import Caller, Passage


@dataclass(frozen=True, slots=True, kw_only=True)
class Run:
    """A question, its answer, and all that led from one to the other."""

    id: str
    conversation: str
    time: str
    """When it ended, in ISO 8601 and UTC."""
    caller: Caller | None
    question: str
    standalone: str
    model: str | None
    base_url: str | None
    """Without any user name, password or query."""
    strategy: str
    """As it was asked for."""
    answer: Answer
    claims: tuple[Claim, ...]
    evidence: tuple[ToolEvidence, ...]
    """All that the run was shown, as it read at `answer.version`."""
    tables: tuple[str, ...] = ()
    """The fingerprints of the tables that its steps or caveats name, as an error does that lists them."""
    path: str | tuple[str, ...] | None = None
    since: str | None = None
    until: str | None = None
    collection: str | None = None
    """The filters that it was asked with. The dates are YYYY-MM-DD."""
    job: Mapping[str, Any] | None = field(default=None, hash=False)
    """For a job such as a summary, its `name` and its `arguments`."""

    @property
    def filters(self) -> Filters:
        return Filters(self.path, self.since, self.until, self.collection)

    @property
    def oldest_version(self) -> int:
        """The earliest version whose text it holds. Pruning that version erases it."""
        return min([self.answer.version, *(piece.version for piece in self.evidence if piece.version)])

    def is_visible_in(self, view: View, earlier: View | None = None) -> bool:
        """Whether `view` still holds all that the run was shown. Any of its words may come from any of that.

        What it was shown of `oldest_version` is looked for in `earlier`.
        """
        old = [piece for piece in self.evidence if piece.version]
        current = [piece for piece in self.evidence if not piece.version]
        return self._is_visible(current, self.tables, view) and (not old or self._is_visible(old, (), earlier or view))

    def _is_visible(self, evidence: Sequence[ToolEvidence], tables: Sequence[str], view: View) -> bool:
        passages = (same_passage(view, piece) for piece in evidence if piece.kind == "passage")
        basis = {*tables, *(entry for piece in evidence for entry in piece.basis)}
        # Dates choose among a table's rows, and those rows have a fingerprint of their own.
        dates = Filters(since=self.since, until=self.until)
        return is_visible(basis, view, dates.applied(view)) and all(passages)


def tables_named(answer: Answer, view: View) -> tuple[str, ...]:
    said = " ".join([*answer.caveats, *(f"{step.reason} {step.summary}" for step in answer.steps)])
    names = set(re.findall(r"\w+", said))
    return tuple(t.fingerprint for t in view.tables() if t.name in names or (t.source in said and not t.place))


def same_passage(view: View, piece: ToolEvidence) -> Passage | None:
    """Return the passage that `piece` was made from, if `view` holds it unchanged."""
    # An id that clashed with another source's was replaced for the run.
    candidates = view.by_id(piece.id.partition("@")[0]) or view.in_source(piece.source, limit=10_000)
    was = (piece.source, piece.title, piece.section, without_struck(piece.text))
    return next((p for p in candidates if (p.source, p.shown_title, p.section, without_struck(p.text)) == was), None)
