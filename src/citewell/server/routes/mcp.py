"""MCP over streamable HTTP, behind the same guard and in the same lanes as every other route."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from citewell.agent.wording import PARTIAL
from citewell.errors import CitewellError
from citewell.integrations.mcp import Context, build_server
from citewell.server.guard import LARGEST_BODY
from citewell.server.metrics import Metrics
from citewell.server.problems import Problem, problem_of
from citewell.server.visit import VISIT, Service, Visit
from citewell.types import Caller

# Each call is a task of its own, in which the caller is asked for before its work is run.
_visit: ContextVar[Visit] = ContextVar("visit")


def session_manager(service: Service) -> StreamableHTTPSessionManager:
    """Return a manager that keeps no sessions, so that any server can take any request."""
    lanes = service.lanes
    lane_of = {None: lanes.reads, "read": lanes.reads, "tables": lanes.reads}
    lane_of |= {"search_docs": lanes.searches, "find": lanes.searches}
    lane_of |= {"sources": lanes.reads, "outline": lanes.reads, "view_page": lanes.downloads}

    def caller_of(context: Context) -> Caller | None:
        visit: Visit = context.request.scope[VISIT]  # type: ignore[union-attr]
        _visit.set(visit)
        return visit.caller

    async def run(work: Callable[[], Any], tool: str | None) -> Any:
        visit = _visit.get()

        def once_indexed() -> Any:
            if tool is not None:
                visit.require_index()
            return work()

        try:
            result = await visit.queue(once_indexed, lane_of.get(tool, lanes.answers))
        except (Problem, CitewellError) as error:
            raise CitewellError(problem_of(error, owner=visit.owner).detail) from None
        _count(service.metrics, tool, getattr(result, "structured_content", None))
        return result

    def notice() -> str:
        return PARTIAL if service.follower.catching_up else ""

    server = build_server(service.library, caller_of, run=run, notice=notice, **service.options)
    return StreamableHTTPSessionManager(server, stateless=True, max_request_body_size=LARGEST_BODY)


def _count(metrics: Metrics, tool: str | None, reply: dict[str, Any] | None) -> None:
    if reply and tool == "search_docs":
        metrics.search(len(reply["passages"]))
    elif reply and tool == "ask":
        metrics.answer(reply["stop"], reply["abstained"])
