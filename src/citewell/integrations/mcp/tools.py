"""The MCP tools that one caller has at one moment: the agent's own, `ask`, `check_claim` and the jobs."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Unpack

from citewell.agent import AskOptions, Budget
from citewell.agent.messages import PARTIAL, PENDING
from citewell.agent.planners.diff import Diff
from citewell.agent.planners.jobs import Job
from citewell.agent.planners.summary import Summarize
from citewell.agent.tools.arguments import fit
from citewell.agent.tools.base import Tool, ToolEvidence, ToolResult
from citewell.agent.tools.browsing import (
    FIND,
    OUTLINE,
    SOURCES,
    SOURCES_AT_ONCE,
    VIEW_PAGE,
    Find,
    ListSources,
    Outline,
    ViewPage,
    has_pdf,
)
from citewell.agent.tools.documents import READ, SEARCH, SEARCH_OPTIONS, Read, SearchDocs
from citewell.agent.tools.filters import FILTERS, filters_in
from citewell.agent.tools.python import Python
from citewell.agent.tools.tables import CHART, PYTHON, SQL, TABLE_TOOLS, TABLES, DrawChart, Sql, Tables
from citewell.agent.tools.timeouts import CancelledError
from citewell.errors import ModelError, UsageError
from citewell.integrations.failures import redact_answer
from citewell.integrations.mcp import grid
from citewell.integrations.mcp.job_tools import DIFF, SUMMARIZE
from citewell.integrations.mcp.results import Answered, Checked, Described, Found, Listed, Matched, Reply, Rows
from citewell.library import Library, service_of
from citewell.models.chat.protocol import ToolSpec
from citewell.sandbox.results import Result
from citewell.search.exact import find, unread_rows_note
from citewell.sync.originals import original
from citewell.tables import unfinished_note
from citewell.types import Caller, Hit
from citewell.verify import check_text
from citewell.verify.claims import LONGEST_CLAIM

ASK, CHECK, RESEARCH = "ask", "check_claim", "research_report"
_LONGEST_ARGUMENT = 100_000
_LONG_RESULT = 24_000
"""In characters. A client's window is not known, and some clients cap a result at 25,000 tokens."""
_SEARCH = {
    "properties": {"query": {"type": "string"}, "collection": {"type": "string"}, **SEARCH_OPTIONS},
    "required": ["query"],
}
_ASK = ToolSpec(
    ASK,
    "Answer a question from the documents and tables, with citations that code has checked, or say that they do not "
    f"hold the answer. Slower than {SEARCH}.",
    {
        "type": "object",
        "properties": {"question": {"type": "string", "description": "One question that stands alone."}, **FILTERS},
        "required": ["question"],
    },
)
_RESEARCH = ToolSpec(
    RESEARCH,
    "Write a report on a broad subject from the documents and tables: it plans sub-questions, researches each and "
    f"checks every sentence. It takes minutes, so use {ASK} for a single question.",
    {
        "type": "object",
        "properties": {"question": {"type": "string", "description": "What the report should cover."}, **FILTERS},
        "required": ["question"],
    },
)
_CHECK = ToolSpec(
    CHECK,
    "Check whether the documents support a claim, sentence by sentence. Use it on a draft before you state it.",
    {
        "type": "object",
        "properties": {
            "claim": {"type": "string", "description": "One or a few sentences that stand alone."},
            "evidence": {"type": "string", "description": "A text to check it against. Leave out for the documents."},
        },
        "required": ["claim"],
    },
)

ToolOutput = tuple[Reply, Sequence[bytes]]
"""A reply, and the PNGs that go with it."""


@dataclass(frozen=True, slots=True)
class McpTool:
    title: str
    describe: Callable[[], ToolSpec]
    reply: type[Reply]
    run: Callable[[Mapping[str, Any]], ToolOutput]


class McpTools:
    """Made for one request, so that it sees the folder and its rules as they are now."""

    def __init__(self, library: Library, caller: Caller | None, options: AskOptions, cancel: threading.Event) -> None:
        self._library, self._caller, self._options, self._cancel = library, caller, options, cancel
        self._service = service_of(library)
        self._view = self._service.view(caller, options.get("at"))
        self._models = self._service.index_models()

    def by_name(self, *, every: bool = True) -> dict[str, McpTool]:
        """Return the tools; without `every`, only those that all callers have. Describing them loads no model."""
        view, search = self._view, SearchDocs(self._view, self._models, options=True)
        tools = {
            SEARCH: self._agent_tool("Search the documents", search, Found),
            READ: self._agent_tool("Read a passage or page", Read(view, _LONG_RESULT), Found),
            ASK: McpTool("Ask the documents", lambda: _ASK, Answered, self._ask),
            CHECK: McpTool("Check a claim", lambda: _CHECK, Checked, self._check),
            grid.SPEC.name: McpTool("Ask every document", lambda: grid.SPEC, grid.GridRows, self._grid),
            FIND: McpTool("Find a text", lambda: Find.spec, Listed, self._find),
            SOURCES: self._agent_tool("List the sources", ListSources(view), Described),
            OUTLINE: self._agent_tool("Outline a source", Outline(view), Described),
            SUMMARIZE.name: McpTool(
                "Summarise a source", lambda: SUMMARIZE, Answered, partial(self._job, Summarize.of)
            ),
            DIFF.name: McpTool("List what changed", lambda: DIFF, Answered, partial(self._job, Diff.of)),
        }
        if self._options.get("model") is not None:
            research = partial(self._ask, strategy="research", routing=None)
            tools[RESEARCH] = McpTool("Research a report", lambda: _RESEARCH, Answered, research)
        if every and has_pdf(view):
            page = ViewPage(view, partial(original, self._service.store))
            tools[VIEW_PAGE] = self._agent_tool("Look at a PDF's page", page, Described)
        if every and view.tables():
            sql = _SqlWithCaveats(view, trusted=False)
            tools[TABLES] = self._agent_tool("Describe the tables", Tables(view, _LONG_RESULT), Described)
            tools[SQL] = self._agent_tool("Query the tables", sql, Rows)
            tools[CHART] = self._agent_tool("Draw a chart", DrawChart(sql), Rows)
            if PYTHON in self._options.get("tools", ()):
                tools[PYTHON] = self._agent_tool("Run Python on the tables", Python(view, search), Described)
        return tools

    def call(self, name: str, arguments: Mapping[str, Any]) -> ToolOutput:
        """Run a tool. Raise UsageError if there is no such tool, or its arguments are wrong."""
        # Profiling a caller's tables, and sampling titles for a description, can take longer than a search.
        tools = self.by_name(every=name not in (SEARCH, READ, ASK, CHECK, FIND, SOURCES, OUTLINE))
        if name not in tools:
            cause = unfinished_note(self._view.unfinished_tables()) if name in TABLE_TOOLS else ""
            raise UsageError(cause or f"There is no such tool. The tools are: {', '.join(tools)}.")
        if any(isinstance(value, str) and len(value) > _LONGEST_ARGUMENT for value in arguments.values()):
            raise UsageError(f"An argument has at most {_LONGEST_ARGUMENT:,} characters. Shorten it.")
        try:
            fitted = fit(arguments, _SEARCH if name == SEARCH else tools[name].describe().parameters, {})
        except ValueError as error:
            raise UsageError(str(error)) from None
        if name in (SEARCH, PYTHON):
            self._service.require_encoder(self._models)
        reply, pictures = tools[name].run(fitted)
        if self._view.partial:
            reply.add_note(PARTIAL)
        elif name == SEARCH and self._view.pending():
            reply.add_note(PENDING)
        return reply, pictures

    def _agent_tool(self, title: str, tool: Tool, reply: type[Found]) -> McpTool:
        return McpTool(title, lambda: tool.spec, reply, partial(self._run, tool, reply))

    def _run(self, tool: Tool, reply: type[Found], arguments: Mapping[str, Any]) -> ToolOutput:
        result = tool.run(arguments, seconds=self._options.get("budget", Budget()).seconds)
        if result.is_error:
            raise UsageError(result.note)
        return reply.of(result), result.pictures

    def _find(self, arguments: Mapping[str, Any]) -> ToolOutput:
        searched = filters_in(arguments).applied(self._view)
        matches = find(searched, arguments["text"])
        first = max(arguments.get("offset", 0), 0)
        stop = first + SOURCES_AT_ONCE
        note = f"There are more. To go on, give offset {stop}." if matches[stop:] else ""
        note = f"{note} {unread_rows_note(searched)}".strip()
        return Listed(total=len(matches), matches=list(map(Matched.model_validate, matches[first:stop])), note=note), ()

    def _job(self, make: Callable[..., Job], arguments: Mapping[str, Any]) -> ToolOutput:
        return self._ask({"question": make(**{name: value for name, value in arguments.items() if value != ""})})

    def _ask(self, arguments: Mapping[str, Any], **chosen: Unpack[AskOptions]) -> ToolOutput:
        options = agent_options(self._options) | chosen | AskOptions(caller=self._caller, cancel=self._cancel)
        filters = filters_in(arguments)
        options |= AskOptions(path=filters.path, since=filters.since, until=filters.until)
        answer = self._service.chat(**options).turn(arguments["question"]).answer
        if answer.stop == "model_error":
            raise ModelError(answer.steps[-1].reason)
        shown = answer if self._caller is None else redact_answer(answer)
        return Answered.of(shown), [chart.png for chart in answer.charts]

    def _grid(self, arguments: Mapping[str, Any]) -> ToolOutput:
        options = agent_options(self._options) | AskOptions(caller=self._caller, cancel=self._cancel)
        return grid.grid_rows(self._library, options, arguments), ()

    def _check(self, arguments: Mapping[str, Any]) -> ToolOutput:
        claim, evidence = arguments["claim"], arguments.get("evidence", "")
        if len(claim) > LONGEST_CLAIM:
            raise UsageError(f"The claim is longer than {LONGEST_CLAIM:,} characters. Check it in parts.")

        def search(sentence: str) -> list[Hit]:
            if self._cancel.is_set():
                raise CancelledError
            if evidence.strip():
                return [Hit("evidence", "", None, "", "", None, evidence, 1.0)]
            return self._library.search(sentence, k=3, caller=self._caller, at=self._options.get("at"))

        return Checked.of(check_text(claim, search, self._models)), ()


def agent_options(options: AskOptions) -> AskOptions:
    """Return a server's options as the agent takes them. With no chat model, `python` is only the client's tool."""
    if options.get("model") is not None:
        return options
    return options | AskOptions(tools=[tool for tool in options.get("tools", ()) if tool != PYTHON])


class _SqlWithCaveats(Sql):
    """The agent sends a statement back once if it ignores a rule. Here no request knows of an earlier one."""

    def _checked(self, piece: ToolEvidence, result: Result) -> ToolResult:
        sent_back = super()._checked(piece, result)
        if not sent_back.is_error:
            return sent_back
        with_caveat = super()._checked(piece, result)
        note = f"This ignores a documented rule. Apply it, unless the question asks otherwise. {with_caveat.note}"
        return replace(with_caveat, evidence=(*with_caveat.evidence, *sent_back.evidence), note=note.strip())
