"""The FastAPI application: its routes, middleware and lifespan."""

import mimetypes
from collections.abc import AsyncIterator, Iterable
from contextlib import ExitStack, asynccontextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any, Unpack

import anyio
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.routing import Route
from starlette.staticfiles import StaticFiles

from citewell.agent import AskOptions
from citewell.agent.options import takes_ask_options
from citewell.errors import UsageError
from citewell.integrations.background_sync import BackgroundSync
from citewell.integrations.mcp.tools import agent_options
from citewell.library import Library, service_of
from citewell.server.context import ServerState
from citewell.server.errors import problem_of
from citewell.server.guard import Guard
from citewell.server.identity import Authenticator
from citewell.server.metrics import Metrics
from citewell.server.queues import WorkQueues
from citewell.server.routes import (
    completions,
    documents,
    feedback,
    grid,
    history,
    jobs,
    mcp,
    questions,
    reference,
    responses,
    sources,
    sql,
    state,
    suggestions,
    tasks,
)
from citewell.server.suggestions import Suggester

_PER_REQUEST = ("caller", "at", "resume", "cancel")
_ANSWERS_WITH_A_MODEL = 4
_DESCRIPTION = "Ask a folder of documents. Send a token as Authorization: Bearer. MCP is at /mcp."


class ErrorDetail(BaseModel):
    message: str
    type: str


class Error(BaseModel):
    """The body of every reply that is not a success. 429 and 503 also have Retry-After."""

    error: ErrorDetail


@takes_ask_options
def create_app(
    library: Library,
    *,
    require_auth: bool = False,
    allowed_hosts: Iterable[str] = (),
    trusted_proxies: Iterable[str] = (),
    user_header: str = "X-Forwarded-User",
    groups_header: str = "X-Forwarded-Groups",
    watch: bool = True,
    answers: int | None = None,
    **options: Unpack[AskOptions],
) -> FastAPI:
    """Return an ASGI app that serves `library`: the web page, the HTTP API, OpenAI's protocols and MCP.

    Until a token is made, a request from this machine is the owner's. `require_auth` asks for a token even then, as do
    `allowed_hosts`, the names by which people reach the server, and `trusted_proxies`, the addresses or networks that
    may say who is asking in `user_header` and `groups_header`.

    With `watch` it syncs and watches the folder, if that is on this machine, for as long as its lifespan runs.
    `answers` is how many questions are worked on at once: by default 1, or 4 with a chat model. The other keywords are
    the options of `Library.ask`, but for those that belong to a request: `caller`, `at`, `resume`, `cancel`, `path`,
    `since` and `until`.
    """
    options = _checked(library, options, answers)
    queues = WorkQueues.for_machine(answers or (_ANSWERS_WITH_A_MODEL if options.get("model") else 1))
    auth = Authenticator(
        library,
        require_auth=require_auth,
        allowed_hosts=allowed_hosts,
        trusted_proxies=trusted_proxies,
        user_header=user_header,
        groups_header=groups_header,
    )
    server = ServerState(
        library=library,
        options=options,
        auth=auth,
        queues=queues,
        metrics=Metrics(queues),
        background_sync=BackgroundSync(library, watch=watch and library.folder.exists(), is_busy=queues.use_models),
        suggester=Suggester(library),
    )
    return _app(server)


def _checked(library: Library, options: AskOptions, answers: int | None) -> AskOptions:
    """Validate the options before the first question. All requests share one connection to the chat model."""
    for name in options.keys() & _PER_REQUEST:
        raise UsageError(f"{name} belongs to each request, so a server does not take it.")
    if answers is not None and not (isinstance(answers, int) and answers > 0):
        raise UsageError(f"answers is how many are worked on at once, 1 or more, not {answers!r}.")
    chat = service_of(library).chat(**agent_options(options))
    return {**options, "model": chat.model, "verifier": chat.verifier or False, "record": chat.options["record"]}


def _app(server: ServerState) -> FastAPI:
    sessions = mcp.session_manager(server)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        threads = ExitStack()
        for queue in server.queues:
            threads.callback(queue.close)
        threads.enter_context(server.background_sync.running())
        try:
            async with sessions.run():
                yield
        finally:
            await server.tasks.close()
            await anyio.to_thread.run_sync(threads.close)

    app = _Api(
        title="citewell",
        version=version("citewell"),
        description=_DESCRIPTION,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        responses={"4XX": {"model": Error}, "5XX": {"model": Error}},
        exception_handlers={HTTPException: _error_response, RequestValidationError: _error_response},
        lifespan=lifespan,
    )
    app.state.server = server
    for routes in (questions, grid, sql, documents, history, state, sources, completions, responses, reference):
        app.include_router(routes.router)
    for routes in (jobs, tasks, feedback, suggestions):
        app.include_router(routes.router)
    app.router.routes.append(Route("/mcp", StreamableHTTPASGIApp(sessions)))
    _add_page(app)
    app.add_middleware(Guard, server=server)
    return app


class _Api(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """Tokens are checked by the guard, of which FastAPI knows nothing."""
        description = super().openapi()
        description["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        description["security"] = [{"token": []}]
        return description


def _add_page(app: FastAPI) -> None:
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry can say otherwise.
    files = StaticFiles(directory=Path(__file__).with_name("static"), check_dir=False)
    app.mount("/static", files)

    @app.get("/", include_in_schema=False)
    async def page(request: Request) -> Response:
        return await files.get_response("index.html", request.scope)


async def _error_response(request: Request, error: Exception) -> Response:
    return problem_of(error, owner=False).response()
