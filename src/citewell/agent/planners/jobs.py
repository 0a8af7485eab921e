"""A job is a turn that brings its own planner and tools. It shares the loop, the gate and the stored runs."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, ClassVar

from citewell.agent.answer import Budget, Choice
from citewell.agent.options import Options
from citewell.agent.planners.base import Action, GiveUp, Planner, State
from citewell.agent.runs.trace import Trace
from citewell.agent.tools.availability import Reach
from citewell.agent.tools.base import Tool
from citewell.models.chat.protocol import ChatModel
from citewell.store.protocol import Version
from citewell.store.view import View

if TYPE_CHECKING:
    from citewell.models import Models

_CLASSES = {
    "diff": "citewell.agent.planners.diff:Diff",
    "summarize": "citewell.agent.planners.summary:Summarize",
    "grid": "citewell.agent.planners.grid.job:Grid",
}
"""The class of each job that can be run again, by the name that its runs are stored with."""


@dataclass(frozen=True, slots=True, kw_only=True)
class JobContext:
    """What a job is lent for one run."""

    options: Options
    reach: Reach
    view_at: Callable[[int | None], View]
    """Returns what the caller may see at a version, without the filters. Today's rules apply to it too."""
    versions: Callable[[], Sequence[Version]]
    """They name sources that the caller may not see."""
    models: "Models"
    model: ChatModel | None
    """A local one is made ready once the job is set up."""
    trace: Trace


@dataclass(frozen=True, slots=True)
class Setup:
    """What the loop needs to run a job."""

    planner: Planner
    tools: Sequence[Tool] = ()
    """The results of one that extends `Browsing` are not cut short."""
    budget: Budget | None = None
    """None leaves it as a question's."""
    sources: Sequence[str] = ()
    """Those that its steps may name or count. Who loses one loses the run, even if that ended with no evidence."""


@dataclass(frozen=True)
class Job(ABC):
    """Its fields are JSON values. They are stored with the run."""

    name: ClassVar[str]

    @property
    @abstractmethod
    def question(self) -> str:
        """The job in words, as its run is listed."""

    @abstractmethod
    def set_up(self, context: JobContext) -> Setup:
        """Called before the run starts, so an error in what was asked is raised to whoever asked."""

    def stored(self) -> dict[str, Any]:
        return {"name": self.name, "arguments": asdict(self)}


@dataclass(frozen=True, slots=True)
class Refusing:
    """The planner of a job that has nothing to do but say why."""

    text: str
    choices: tuple[Choice, ...] = ()

    def next(self, state: State) -> Action:
        return GiveUp(text=self.text, choices=self.choices)


def stored_job(stored: Mapping[str, Any] | None) -> Job | None:
    """Return the job of a run, if it had one that can be run again."""
    if stored is None or stored["name"] not in _CLASSES:
        return None
    job: Job = resolve_name(_CLASSES[stored["name"]])(**stored["arguments"])
    return job
