"""MCP over streamable HTTP, with the server's own authentication and queues."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from citewell.agent.messages import PARTIAL
from citewell.errors import CitewellError
from citewell.integrations.mcp.server import Context, build_server
from citewell.server.context import CONTEXT, RequestContext, ServerState
from citewell.server.errors import Problem, problem_of
from citewell.server.guard import LARGEST_BODY
from citewell.server.metrics import Metrics
from citewell.types import Caller

# Each call is a task of its own, in which the caller is asked for before its work is run.
_context: ContextVar[RequestContext] = ContextVar("context")


def session_manager(server: ServerState) -> StreamableHTTPSessionManager:
    """Return a manager that keeps no sessions, so that any server can take any request."""
    queues = server.queues
    queue_of = {None: queues.reads, "read": queues.reads, "tables": queues.reads}
    queue_of |= {"search_docs": queues.searches, "find": queues.searches}
    queue_of |= {"sources": queues.reads, "outline": queues.reads, "view_page": queues.downloads}

    def caller_of(call: Context) -> Caller | None:
        context: RequestContext = call.request.scope[CONTEXT]  # type: ignore[union-attr]
        _context.set(context)
        return context.caller

    async def run(work: Callable[[], Any], tool: str | None) -> Any:
        context = _context.get()

        def once_indexed() -> Any:
            if tool is not None:
                context.require_index()
            return work()

        try:
            result = await context.queue(once_indexed, queue_of.get(tool, queues.answers))
        except (Problem, CitewellError) as error:
            raise CitewellError(problem_of(error, owner=context.owner).detail) from None
        _count(server.metrics, tool, getattr(result, "structured_content", None))
        return result

    def notice() -> str:
        return PARTIAL if server.background_sync.in_first_sync else ""

    mcp_server = build_server(server.library, caller_of, run=run, notice=notice, **server.options)
    return StreamableHTTPSessionManager(mcp_server, stateless=True, max_request_body_size=LARGEST_BODY)


def _count(metrics: Metrics, tool: str | None, reply: dict[str, Any] | None) -> None:
    if reply and tool == "search_docs":
        metrics.search(len(reply["passages"]))
    elif reply and tool == "ask":
        metrics.answer(reply["stop"], reply["abstained"])
