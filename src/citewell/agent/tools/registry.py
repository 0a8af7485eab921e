"""Every tool, and which runs get it. Only the person who asks can add one to a run: no document and no model can.

To add a tool, write its class (see `Tool`) and give it a line in `_DOCUMENT_TOOLS`, `_DATA_TOOLS` or `OPT_IN`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from citewell.agent.budgets import long_result
from citewell.agent.tools import browsing
from citewell.agent.tools.base import Tool
from citewell.agent.tools.calculate import Calculate
from citewell.agent.tools.documents import READ, READ_ALL, SEARCH, Read, ReadAll, SearchDocs
from citewell.agent.tools.inventory import INVENTORY, Inventory
from citewell.agent.tools.tables import CHART, PYTHON, SQL, TABLE_TOOLS, TABLES, DrawChart, Sql, Tables
from citewell.agent.tools.views import RunViews
from citewell.errors import UsageError
from citewell.models.chat.protocol import ChatModel
from citewell.store.view import View
from citewell.types import Passage

if TYPE_CHECKING:
    from citewell.models import Models

RESEARCH, SUB_QUESTION = "research", "sub_question"
SEARCHES = (SEARCH, "web_search")
"""The calls that count against `Budget.searches`."""
OWN_TOOLS = (SEARCH, READ, READ_ALL, RESEARCH, SUB_QUESTION, INVENTORY)
"""Those that bound their own time and results. An exception in one ends the run."""


@dataclass(frozen=True, kw_only=True)
class ToolContext:
    """What a run's tools are made from."""

    views: RunViews
    models: "Models"
    model: ChatModel | None
    """The chat model that will call them, or None for the built-in planner."""
    requested: Sequence[object] = ()
    """The `tools` option."""
    search_once: bool = False
    all_passages: Sequence[Passage] | None = None
    """The whole library, for the `whole` strategy."""
    original: browsing.Original | None = None
    researcher: Tool | None = None
    """The web sub-agent. It runs a loop of its own, so it is made above this package."""
    tools: dict[str, Any] = field(default_factory=dict)
    """Those made so far, for a tool that calls another."""

    @property
    def view(self) -> View:
        return self.views.readable

    @cached_property
    def has_tables(self) -> bool:
        return bool(self.view.tables())

    @property
    def room(self) -> int | None:
        """The characters that a long result may have. None for a small context window."""
        return long_result(self.model)


class Registration(NamedTuple):
    name: str
    is_offered: Callable[[ToolContext], bool]
    make: Callable[[ToolContext], Tool | None]


class OptIn(NamedTuple):
    """A name that `tools=` and `--tools` take."""

    load: Callable[[], Tool | None]
    """Raises UsageError if it cannot work here. Returns None if a `Registration` makes the tool for each run."""
    outside: bool
    """Whether it sends anything off this machine."""


def _always(run: ToolContext) -> bool:
    return True


def _multi_step(run: ToolContext) -> bool:
    return not run.search_once


def _large_window(run: ToolContext) -> bool:
    return _multi_step(run) and bool(run.room)


def _has_tables(run: ToolContext) -> bool:
    return _multi_step(run) and run.has_tables


def _search(run: ToolContext) -> Tool:
    return SearchDocs(run.views.searched, run.models, terse=run.model is not None, options=bool(run.room))


def _read_all(run: ToolContext) -> Tool | None:
    return None if run.all_passages is None else ReadAll(run.view, run.all_passages)


def _view_page(run: ToolContext) -> Tool | None:
    if run.original and getattr(run.model, "takes_images", False) and browsing.has_pdf(run.view):
        return browsing.ViewPage(run.view, run.original)
    return None


def _python(run: ToolContext) -> Tool:
    from citewell.agent.tools.python import Python

    return Python(run.view, run.tools[SEARCH])


def _check_python() -> None:
    from citewell.sandbox.python import obstacle

    if reason := obstacle():
        raise UsageError(f"the python tool cannot be offered: {reason}. Leave it out; sql and chart need nothing.")


def _check_web() -> None:
    from citewell.agent.tools.web import web_tools

    web_tools()


def _weather() -> Tool:
    from citewell.agent.tools.weather import Weather

    return Weather()


def _hub() -> Tool:
    from citewell.agent.tools.hub import Hub

    return Hub()


# A model is shown the tools in this order, with the user's own between the two lists.
_DOCUMENT_TOOLS = (
    Registration(SEARCH, _always, _search),
    Registration(READ_ALL, _always, _read_all),
    Registration(READ, _multi_step, lambda run: Read(run.view, run.room)),
    Registration(Calculate.spec.name, _multi_step, lambda run: Calculate()),
    Registration(browsing.SOURCES, _large_window, lambda run: browsing.ListSources(run.views.searched)),
    Registration(browsing.FIND, _large_window, lambda run: browsing.Find(run.views.searched)),
    Registration(browsing.OUTLINE, _large_window, lambda run: browsing.Outline(run.view)),
    Registration(browsing.VIEW_PAGE, _large_window, _view_page),
)
_DATA_TOOLS = (
    Registration(TABLES, _has_tables, lambda run: Tables(run.view, run.room)),
    Registration(SQL, _has_tables, lambda run: Sql(run.view, trusted=run.model is None)),
    Registration(CHART, _has_tables, lambda run: DrawChart(run.tools[SQL])),
    Registration(PYTHON, lambda run: PYTHON in run.requested and _has_tables(run), _python),
    Registration(INVENTORY, lambda run: run.model is None, lambda run: Inventory(run.views.searched)),
    Registration(RESEARCH, lambda run: "web" in run.requested, lambda run: run.researcher),
)
OPT_IN: Mapping[str, OptIn] = {
    "web": OptIn(_check_web, outside=True),
    "weather": OptIn(_weather, outside=True),
    "hub": OptIn(_hub, outside=True),
    PYTHON: OptIn(_check_python, outside=False),
}

OUTSIDE_TOOLS = tuple(name for name, tool in OPT_IN.items() if tool.outside)
TOOL_NAMES = frozenset([*(each.name for each in (*_DOCUMENT_TOOLS, *_DATA_TOOLS)), *OPT_IN, *OWN_TOOLS, *SEARCHES])
_RESERVED = frozenset([*OWN_TOOLS, *TABLE_TOOLS, Calculate.spec.name])
"""A user's function that is named like any other tool replaces it, so a new tool breaks no program."""


def added_tools(requested: Sequence[object]) -> list[Tool]:
    """Return the tools that the `tools` option names, except those that are made for each run."""
    names = dict.fromkeys(each for each in requested if isinstance(each, str))
    tools = [tool for tool in map(_opted_in, names) if tool]
    taken = {*_RESERVED, *(tool.spec.name for tool in tools)}
    for tool in (_user_tool(each) for each in requested if not isinstance(each, str)):
        if tool.spec.name in taken:
            raise UsageError(f"there is already a tool named {tool.spec.name}. Rename yours.")
        taken.add(tool.spec.name)
        tools.append(tool)
    return tools


def tools_of_run(context: ToolContext, added: Sequence[Tool]) -> dict[str, Tool]:
    """Return a new set of tools, by name. `added` comes from `added_tools`."""
    run = replace(context, tools={})

    def register(registrations: Sequence[Registration]) -> None:
        for name, is_offered, make in registrations:
            if name not in run.tools and is_offered(run) and (tool := make(run)):
                run.tools[name] = tool

    register(_DOCUMENT_TOOLS)
    run.tools.update({tool.spec.name: tool for tool in added})
    register(_DATA_TOOLS)
    return run.tools


def _opted_in(name: str) -> Tool | None:
    if name not in OPT_IN:
        raise UsageError(f"there is no tool {name!r}. Use any of: {', '.join(OPT_IN)}.")
    return OPT_IN[name].load()


def _user_tool(requested: object) -> Tool:
    if isinstance(requested, Tool):
        return requested
    if not callable(requested):
        raise UsageError(f"a tool is a function or one of {', '.join(OUTSIDE_TOOLS)}, not {requested!r}.")
    from citewell.agent.tools.function import FunctionTool

    return FunctionTool(requested)
