"""What a question can be asked with, and the check of it before a run starts."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

from citewell.agent.answer import Answer
from citewell.agent.budgets import Budget, DefaultBudget
from citewell.agent.routing import NEED_A_MODEL, STRATEGIES, load_routing
from citewell.agent.runs.trace import Approve, OnStep, OnText
from citewell.agent.tools.base import Tool
from citewell.errors import UsageError
from citewell.models.chat.protocol import ChatModel
from citewell.settings import setting
from citewell.store.blobs import BlobStore
from citewell.store.filters import Day, Filters, Paths
from citewell.store.protocol import Version
from citewell.store.runs import RunLog
from citewell.store.view import View
from citewell.text import clean
from citewell.types import Caller
from citewell.verify import Check

if TYPE_CHECKING:
    from citewell.models import Models

QUESTION_CHARACTERS = 4000


@dataclass(frozen=True, slots=True, kw_only=True)
class AgentDeps:
    """What a library lends its agent."""

    view: Callable[[Caller | None, int | None], View]
    models: "Models"
    runs: RunLog
    blobs: Callable[[str], BlobStore]
    uploaders: Callable[[], Mapping[str, str]] = dict
    """Returns the name of whoever has each directory of uploads. Only the owner may be told."""
    original: Callable[[View, str], bytes] | None = None
    """Returns a source's file, if the view holds all of it."""
    with_origins: Callable[[Answer], Answer] = lambda answer: answer
    """Adds what is known of the added sources that an answer cites."""
    folder: Path | None = None
    """Where no report may be written."""
    versions: Callable[[], Sequence[Version]] = tuple
    """They name sources that a caller may not see."""


class AskOptions(TypedDict, total=False):
    """The options of `Library.ask` and `Library.chat`. `Options` has their defaults."""

    caller: Caller | None
    at: int | None
    path: Paths | None
    since: Day | None
    until: Day | None
    collection: str | None
    model: str | ChatModel | None
    base_url: str | None
    strategy: str
    routing: str | Path | None
    tools: Sequence[str | Callable[..., Any] | Tool]
    checks: Sequence[Check]
    budget: Budget
    min_confidence: float | None
    approve: Approve | None
    on_step: OnStep | None
    cancel: threading.Event | None
    record: bool
    resume: str | None
    verifier: str | ChatModel | bool | None
    on_text: OnText | None


def checked_question(question: str) -> str:
    if not isinstance(question, str):
        raise UsageError(f"a question is a string, not {type(question).__name__}.")
    if len(question) > QUESTION_CHARACTERS:
        raise UsageError(f"the question has {len(question):,} characters. Shorten it to {QUESTION_CHARACTERS:,}.")
    if not (cleaned := clean(question).strip()):
        raise UsageError("the question is empty. Say what you want to know.")
    return cleaned


def _recording() -> bool:
    return (setting("record") or "").lower() not in ("0", "false", "no", "off")


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    caller: Caller | None = None
    at: int | None = None
    path: Paths | None = None
    since: Day | None = None
    until: Day | None = None
    collection: str | None = None
    model: str | ChatModel | None = None
    base_url: str | None = None
    strategy: str = "auto"
    routing: str | Path | None = None
    tools: Sequence[str | Callable[..., Any] | Tool] = ()
    checks: Sequence[Check] = ()
    budget: Budget = field(default_factory=DefaultBudget)
    min_confidence: float | None = None
    """An answer that is less sure becomes a refusal. None: the built-in planner's own line, and no line for a model."""
    approve: Approve | None = None
    on_step: OnStep | None = None
    cancel: threading.Event | None = None
    record: bool = field(default_factory=_recording)
    resume: str | None = None
    verifier: str | ChatModel | bool | None = None
    """Who settles doubtful sentences. True: `model`. False or "off": nobody. None: `model`, if it names a server's."""
    on_text: OnText | None = None
    """Is given a chat model's answer so far, each time that a sentence has passed. The `Answer` replaces it."""

    @property
    def filters(self) -> Filters:
        return Filters.of(self.path, self.since, self.until, self.collection)

    def __post_init__(self) -> None:
        Filters.of(self.path, self.since, self.until, self.collection)
        if self.strategy not in STRATEGIES:
            raise UsageError(f"there is no strategy {self.strategy!r}. Use one of: {', '.join(STRATEGIES)}.")
        if not isinstance(self.budget, Budget):
            raise UsageError(f"budget takes a Budget, such as Budget(steps=4), not {self.budget!r}.")
        if (line := self.min_confidence) is not None and not (isinstance(line, int | float) and 0 <= line <= 1):
            raise UsageError(f"min_confidence is a number from 0 to 1, not {line!r}.")
        for name in ("tools", "checks"):
            if not isinstance(getattr(self, name), list | tuple):
                raise UsageError(f"{name} takes a list, as in {name}=[...].")
        if not all(map(callable, self.checks)):
            raise UsageError("each of checks must be a function of a sentence and its evidence.")
        if self.tools and self.strategy in ("pipeline", "whole"):
            raise UsageError(f"the {self.strategy} strategy calls no other tools. Use the agent strategy.")
        if self.model is None:
            self._refuse_what_needs_a_model()
        elif not isinstance(self.model, str) and not hasattr(self.model, "complete"):
            raise UsageError(f"model takes a name such as 'ollama:NAME', not {self.model!r}.")
        if not (self.verifier is None or isinstance(self.verifier, str | bool) or hasattr(self.verifier, "complete")):
            raise UsageError(f"verifier takes a name such as 'ollama:NAME', True or False, not {self.verifier!r}.")
        if self.routing is not None:
            load_routing(self.routing, strategy=self.strategy, has_model=self.model is not None)

    def _refuse_what_needs_a_model(self) -> None:
        wanted = {
            f"the {self.strategy} strategy needs": self.strategy in NEED_A_MODEL,
            "tools need": bool(self.tools),
            "a base URL needs": bool(self.base_url),
            "a verifier checks what a chat model writes, and needs": self.verifier not in (None, False, "off"),
        }
        for what in filter(wanted.get, wanted):
            raise UsageError(f"{what} a chat model. Name one, as in --model ollama:NAME.")
