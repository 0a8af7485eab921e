"""The tools that one run gets. Only the person who asks can add to them: no document and no model can."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from citewell.agent.budgets import long_result
from citewell.agent.options import OUTSIDE_TOOLS, Options
from citewell.agent.planners.strategies import Strategy
from citewell.agent.runs.trace import Trace
from citewell.agent.tools.availability import Reach
from citewell.agent.tools.base import Tool
from citewell.agent.tools.browsing import Find, ListSources, Original, Outline, ViewPage, has_pdf
from citewell.agent.tools.documents import READ_ALL, SEARCH, Read, ReadAll, SearchDocs
from citewell.agent.tools.executor import OWN_TOOLS
from citewell.agent.tools.inventory import Inventory
from citewell.agent.tools.tables import PYTHON, TABLE_TOOLS, Draw, Sql, Tables
from citewell.agent.tools.web_researcher import WebResearcher
from citewell.errors import UsageError
from citewell.models.chat.protocol import ChatModel

if TYPE_CHECKING:
    from citewell.models import Models


def added_tools(options: Options) -> list[Tool]:
    """Return the tools that were asked for, but for the researcher, which is made for each run."""
    tools: list[Tool] = []
    for wanted in dict.fromkeys(each for each in options.tools if isinstance(each, str)):
        tools += _named(wanted)
    taken = {*OWN_TOOLS, *TABLE_TOOLS, "calculate", *(tool.spec.name for tool in tools)}
    for tool in (_own(each) for each in options.tools if not isinstance(each, str)):
        if tool.spec.name in taken:
            raise UsageError(f"there is already a tool named {tool.spec.name}. Rename yours.")
        taken.add(tool.spec.name)
        tools.append(tool)
    return tools


def tools_of_run(
    options: Options,
    strategy: Strategy,
    added: Sequence[Tool],
    *,
    reach: Reach,
    models: "Models",
    model: ChatModel | None,
    trace: Trace,
    original: Original | None,
) -> dict[str, Tool]:
    from citewell.agent.tools.calculate import Calculate

    view, room = reach.readable, long_result(model)
    tools: dict[str, Tool] = {SEARCH: SearchDocs(reach.searched, models, terse=model is not None, options=bool(room))}
    if strategy.opening and strategy.opening.tool == READ_ALL:
        tools[READ_ALL] = ReadAll(view, strategy.passages)
    more: list[Tool] = [] if strategy.search_once else [Read(view, room), Calculate()]
    if room and not strategy.search_once:
        more += [ListSources(reach.searched), Find(reach.searched), Outline(view)]
        if original and getattr(model, "takes_images", False) and has_pdf(view):
            more.append(ViewPage(view, original))
    more += added  # A function of the user's that is named like one of these takes its place.
    if not strategy.search_once and view.tables():
        sql = Sql(view, own=model is None)
        more += [Tables(view, room), sql, Draw(sql)]
        if PYTHON in options.tools:
            from citewell.agent.tools.python import Python

            more.append(Python(view, tools[SEARCH]))
    if model is None:
        more.append(Inventory(reach.searched))
    if model and "web" in options.tools:
        from citewell.agent.tools.web import web_tools

        more.append(WebResearcher(web_tools, model, models, trace, view))
    return tools | {tool.spec.name: tool for tool in more}


def _named(name: str) -> list[Tool]:
    if name == PYTHON:
        from citewell.sandbox.python import obstacle

        if reason := obstacle():
            raise UsageError(f"the python tool cannot be offered: {reason}. Leave it out; sql and chart need nothing.")
        return []
    if name == "weather":
        from citewell.agent.tools.weather import Weather

        return [Weather()]
    if name == "hub":
        from citewell.agent.tools.hub import Hub

        return [Hub()]
    if name == "web":
        from citewell.agent.tools.web import web_tools

        web_tools()  # Says now, not in mid-run, if its package is missing.
        return []
    raise UsageError(f"there is no tool {name!r}. Use any of: {', '.join(OUTSIDE_TOOLS)}, {PYTHON}.")


def _own(wanted: object) -> Tool:
    if isinstance(wanted, Tool):
        return wanted
    if not callable(wanted):
        raise UsageError(f"a tool is a function or one of {', '.join(OUTSIDE_TOOLS)}, not {wanted!r}.")
    from citewell.agent.tools.function import FunctionTool

    return FunctionTool(wanted)
