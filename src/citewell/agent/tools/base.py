"""The `Tool` protocol, and the evidence that a tool returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from citewell.agent.types import EvidenceKind
from citewell.models.chat.protocol import ToolSpec
from citewell.sandbox.results import Chart, Result
from citewell.types import Passage


@dataclass(frozen=True, slots=True, kw_only=True)
class ToolEvidence:
    """Something that an answer may cite."""

    kind: EvidenceKind
    text: str
    id: str = ""
    """Left empty, the run gives it the tool's name and a number, as in `weather#1`."""
    source: str = ""
    """A passage's source. Left empty, the tool's name."""
    title: str = ""
    section: str = ""
    page: int | None = None
    url: str | None = None
    date: str | None = None
    """The date that its document gives itself, as YYYY-MM-DD."""
    score: float | None = None
    """How well it matched the search that found it, from 0 to 1."""
    via: str | None = None
    """The id of the passage whose mention led to it."""
    passage: Passage | None = None
    value: float | None = None
    """A computed result as a number."""
    operands: str = ""
    """For a computed result, what the planner put in. It is evidence only if these numbers came from evidence."""
    result: Result | None = None
    """A query's statement, rows and tables. It is not stored with the run."""
    query: str | None = None
    """The SQL or the Python that computed it."""
    basis: tuple[str, ...] = ()
    """What it comes from, as `basis.py` spells it. Only a caller who still sees all of that may see it again."""
    caveats: tuple[str, ...] = ()
    """What an answer that cites it must point out."""
    version: int | None = None
    """Set if it is from an earlier version than the run's. Then `passage.start` counts from the start of its source."""


@dataclass(frozen=True, slots=True, kw_only=True)
class ToolResult:
    """The result of one call. A model is shown each piece of `evidence` under its id, then `note`."""

    evidence: tuple[ToolEvidence, ...] = ()
    note: str = ""
    """What cannot be cited: a hint, an error, word that something was left out."""
    is_error: bool = False
    nearest: tuple[ToolEvidence, ...] = ()
    """When a search found nothing, what came closest. It cannot be cited."""
    charts: tuple[Chart, ...] = ()
    """Pictures for the answer. One replaces an earlier one with the same title."""
    images: tuple[bytes, ...] = ()
    """PNGs for the model alone."""
    summary: str = ""
    """For the trace, in place of a count of the evidence."""

    @property
    def pictures(self) -> tuple[bytes, ...]:
        return (*(chart.png for chart in self.charts), *self.images)


@runtime_checkable
class Tool(Protocol):
    """A tool, already bound to whatever it may see: none takes an identity as an argument."""

    @property
    def spec(self) -> ToolSpec: ...

    @property
    def outside(self) -> bool:
        """Whether its arguments leave this machine. The loop caps them, and asks for approval if that is wanted."""

    def run(self, arguments: Mapping[str, Any], *, seconds: float) -> ToolResult:
        """Return the result within `seconds`.

        The loop has checked `arguments` against `spec.parameters`: required ones are there, unknown ones are not, and
        strings, numbers and booleans have their declared type. It cuts long evidence, and turns any exception into an
        error that the planner sees, so an exception's message should be one useful line.
        """
