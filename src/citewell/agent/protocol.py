"""A planner looks at the run so far and says what to do next. The loop does it, and checks every answer."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from citewell.agent.budgets import Budget
from citewell.agent.tools.base import Tool, ToolEvidence, ToolResult
from citewell.agent.types import Choice
from citewell.store.view import View


@dataclass(frozen=True, slots=True)
class Call:
    """One use of a tool.

    `search_docs` takes `query`, and optionally `collection`, `k` and `weak` (true: the nearest passages, however poor).
    `read` takes `id` (a passage's id, a source, or a record's id or name), and optionally `page`.
    """

    tool: str
    arguments: Mapping[str, Any]
    error: str | None = None
    """Why the arguments could not be read. The call is answered with this and not run."""


@dataclass(frozen=True, slots=True)
class UseTools:
    calls: tuple[Call, ...]
    reason: str = ""
    opening: bool = False
    """Whether it is a fixed first call, made without asking a model. It costs no step."""


@dataclass(frozen=True, slots=True)
class Quote:
    """The words `evidence[id].text[start:end]`."""

    id: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Draft:
    """An answer that has not been checked yet. `text` cites evidence as `[id]`."""

    text: str
    short: str | None = None
    value: float | None = None
    confidence: float | None = None
    """None leaves it to the checks."""
    caveats: tuple[str, ...] = ()
    """Shown as they are, so never a chat model's words."""
    quotes: tuple[Quote, ...] = ()
    """What each citation should quote. For an id that has none, the gate's choice is used."""
    standalone: str | None = None
    """The question as it reads without the conversation, if that differs."""
    reason: str = ""
    rendered: tuple[tuple[str, str], ...] = ()
    """Paragraphs that come before `text`, each with the id of the result that code, and no model, wrote it from."""
    long_form: bool = False
    """Whether it is a summary or a report, which is checked for neither relevance nor conflicting sources."""
    by_section: bool = False
    """Whether each section under a `##` heading goes through the gate by itself, so that it may be longer."""
    closing: tuple[str, ...] = ()
    """A heading and lines that code wrote, which come last. They cite nothing, and only `checks` judge them."""


@dataclass(frozen=True, slots=True)
class GiveUp:
    """The documents do not hold the answer. The loop words the refusal and names the nearest pages."""

    reason: str = ""
    caveats: tuple[str, ...] = ()
    standalone: str | None = None
    text: str = ""
    """What to say instead, where the documents may well hold the answer."""
    choices: tuple[Choice, ...] = ()


Action = UseTools | Draft | GiveUp


@dataclass(frozen=True, slots=True)
class Observation:
    """A call and its result. The result lists all that was found, best first, whether or not it was found before."""

    call: Call
    result: ToolResult


@dataclass(frozen=True, slots=True)
class Turn:
    """An earlier question of the conversation, and what was said to it."""

    question: str
    standalone: str
    text: str
    """The answer, citing as `[id]`. Empty after a refusal, or if the caller can no longer see what it cited."""
    short: str | None = None
    cited: tuple[str, ...] = ()
    """Ids that are in `State.evidence`."""


@dataclass(slots=True, kw_only=True)
class State:
    """The run so far. Only the loop changes it."""

    question: str
    view: View
    """For statistics and metadata. Evidence comes only through tools."""
    tools: Mapping[str, Tool]
    budget: Budget
    min_confidence: float | None = None
    history: tuple[Turn, ...] = ()
    """Oldest first."""
    observations: list[Observation] = field(default_factory=list)
    """One for each call that the planner has made, in order, even if it failed or was over budget."""
    evidence: dict[str, ToolEvidence] = field(default_factory=dict)
    """All that may be cited, by id: what this run found, and what earlier turns cited."""
    near_misses: list[ToolEvidence] = field(default_factory=list)
    """The nearest passages of searches that found nothing, sub-runs included. A model is told their titles."""
    rejected: tuple[tuple[str, str], ...] = ()
    """The sentences of the last draft that failed, each with the reason. A planner gets one chance to fix them."""
    under_review: bool = False
    """With the `reflect` strategy: whether the planner should now say what its draft lacks, and search for that."""
    turns_left: int = 0
    """This one included. With one left, the run counts as cut short."""
    searches_left: int = 0
    seconds_left: float = 0.0
    last_attempt: bool = False
    """Whether the planner must now answer or give up. With the `pipeline` strategy, true after the first search."""
    parent: "State | None" = None
    """The run of which this is a sub-run. It gets all of this one's evidence too, so an id means one thing in both."""


class Planner(Protocol):
    """Made anew for each run, so it may keep what it has worked out."""

    def next(self, state: State) -> Action: ...
