"""A job is a turn that brings its own planner and tools. It shares the loop, the gate and the stored runs."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from citewell.agent.budgets import Budget
from citewell.agent.options import Options
from citewell.agent.protocol import Action, GiveUp, Planner, State
from citewell.agent.runs.trace import Trace
from citewell.agent.tools.base import Tool
from citewell.agent.tools.views import RunViews
from citewell.agent.types import Choice
from citewell.models.chat.protocol import ChatModel
from citewell.store.protocol import Version
from citewell.store.view import View

if TYPE_CHECKING:
    from citewell.models import Models


@dataclass(frozen=True, slots=True, kw_only=True)
class JobContext:
    """What a job is given for one run."""

    options: Options
    views: RunViews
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
    """The results of one that extends `BoundedTool` are not truncated."""
    budget: Budget | None = None
    """None leaves it as a question's."""
    sources: Sequence[str] = ()
    """Those that its steps may name or count. A caller who cannot see one cannot see the run."""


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
class RefusalPlanner:
    """The planner of a job that has nothing to do but say why."""

    text: str
    choices: tuple[Choice, ...] = ()

    def next(self, state: State) -> Action:
        return GiveUp(text=self.text, choices=self.choices)
