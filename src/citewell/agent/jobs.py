"""A job is a turn that brings its own planner and tools. It shares the loop, the gate and the stored runs."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, ClassVar

from citewell.agent.answer import Budget
from citewell.agent.options import Options
from citewell.agent.planner import Planner
from citewell.agent.reach import Reach
from citewell.agent.tools.base import Tool
from citewell.agent.trace import Trace
from citewell.models.chat.protocol import ChatModel
from citewell.store.view import View

if TYPE_CHECKING:
    from citewell.models import Models

_CLASSES: dict[str, str] = {
    "grid": "citewell.agent.grid.job:Grid",
}
"""The class of each job that can be run again, by the name that its runs are stored with."""


@dataclass(frozen=True, slots=True, kw_only=True)
class JobContext:
    """What a job is lent for one run."""

    options: Options
    reach: Reach
    view_at: Callable[[int | None], View]
    """Returns what the caller may see at a version, without the filters. Today's rules apply to it too."""
    models: "Models"
    model: ChatModel | None
    """A local one is ready to reply."""
    trace: Trace


@dataclass(frozen=True, slots=True)
class Setup:
    """What the loop needs to run a job."""

    planner: Planner
    tools: Sequence[Tool] = ()
    """The results of one that extends `Browsing` are not cut short."""
    budget: Budget | None = None
    """None leaves it as a question's."""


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


def stored_job(stored: Mapping[str, Any] | None) -> Job | None:
    """Return the job of a run, if it had one that can be run again."""
    if stored is None or stored["name"] not in _CLASSES:
        return None
    job: Job = resolve_name(_CLASSES[stored["name"]])(**stored["arguments"])
    return job
