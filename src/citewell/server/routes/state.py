"""Health, sign-in, the index's status and metrics."""

from dataclasses import dataclass
from typing import Literal

import anyio
from fastapi import APIRouter, Request
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel, Field
from starlette.responses import Response

from citewell.agent.options import QUESTION_CHARACTERS
from citewell.progress import Progress
from citewell.server.context import CurrentRequest, RequestContext, ServerState
from citewell.server.identity import Identity, Via, unauthorized
from citewell.sync import Report
from citewell.sync.uploads import LARGEST_UPLOAD

_SIGNED_IN_SECONDS = 30 * 86_400
_TITLES = 8

router = APIRouter()


@dataclass(frozen=True, slots=True)
class Health:
    status: Literal["ok"]


@dataclass(frozen=True, slots=True)
class Limits:
    question_characters: int
    upload_bytes: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Me:
    name: str
    groups: tuple[str, ...]
    owner: bool
    via: Via
    library: str
    model: str | None
    history: bool
    limits: Limits


@dataclass(frozen=True, slots=True)
class Collection:
    name: str
    about: str
    sources: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Status:
    version: int
    indexing: bool
    partial: bool
    pending: int
    """How many of the passages that you may see are found only by keywords, until they are embedded."""
    watching: bool
    collections: list[Collection]
    titles: list[str]
    progress: list[Progress]
    problem: str | None
    passages: int
    syncs: int
    """For the owner: how many have ended. One that only skips a file makes no version."""
    uploaders: dict[str, str]
    """For the owner: whose each directory of uploads is."""


class SignIn(BaseModel):
    token: str = Field(max_length=200)


@router.get("/api/health", openapi_extra={"security": []})
async def health() -> Health:
    """Say that the server is up. It needs no token and waits in no queue."""
    return Health("ok")


@router.get("/api/me")
async def me(context: CurrentRequest) -> Me:
    """Say who you are to this server, and what its limits are."""
    return _me(context.server, context.identity)


@router.post("/api/session", openapi_extra={"security": []})
async def sign_in(request: Request, response: Response, body: SignIn) -> Me:
    """Sign a browser in: keep the token in a cookie that no script can read and no other site can send."""
    server: ServerState = request.app.state.server
    identity = await anyio.to_thread.run_sync(server.auth.of_token, body.token, "cookie")
    if identity is None:
        raise unauthorized("this token is unknown, or was revoked.")
    secure = request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:")
    response.set_cookie(
        server.auth.cookie, body.token.strip(), _SIGNED_IN_SECONDS, secure=secure, httponly=True, samesite="strict"
    )
    return _me(server, identity)


@router.delete("/api/session", status_code=204, openapi_extra={"security": []})
async def sign_out(request: Request, response: Response) -> None:
    """Sign a browser out. The token itself stays good until it is revoked."""
    response.delete_cookie(request.app.state.server.auth.cookie, httponly=True, samesite="strict")


@router.get("/api/status", response_model=Status)
async def status(context: CurrentRequest) -> Response:
    """Say what you can search, and whether it is being indexed. Only the owner is told how far that has come."""
    return await context.json(lambda: _status(context))


@router.get("/api/index", response_model=Report)
async def index(context: CurrentRequest) -> Response:
    """For the owner: which files were skipped and why, and any warnings."""
    context.require_owner()
    return await context.json(context.service.sync.status)


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
async def metrics(context: CurrentRequest) -> Response:
    """Return this process's counts for Prometheus. They name no person, query or source, so any token will do."""
    return Response(generate_latest(context.server.metrics.registry), media_type=CONTENT_TYPE_LATEST)


def _me(server: ServerState, identity: Identity) -> Me:
    library, model = server.library, server.options.get("model")
    folder = library.folder if library.has_folder else library.folder.parent
    return Me(
        name=identity.name,
        groups=identity.caller.groups if identity.caller else (),
        owner=identity.caller is None,
        via=identity.via,
        library=folder.name.encode(errors="replace").decode(),
        model=model if model is None or isinstance(model, str) else model.name,
        history=bool(server.options.get("record")),
        limits=Limits(QUESTION_CHARACTERS, LARGEST_UPLOAD),
    )


def _problem(context: RequestContext) -> str | None:
    background = context.server.background_sync
    return background.problem or background.embedder.problem or context.service.policy.current().notice


def _status(context: RequestContext) -> Status:
    background_sync = context.server.background_sync
    # Read before the view, so that "not indexing" never comes with the version from before the sync.
    progress, reading = background_sync.progress, background_sync.in_first_sync or bool(background_sync.reading)
    syncs = background_sync.syncs
    view = context.view()
    return Status(
        version=view.version,
        indexing=reading or (bool(view.pending()) and background_sync.watching),
        partial=view.partial,
        pending=view.pending(),
        watching=background_sync.watching,
        collections=[Collection(each.name, each.about, each.sources) for each in view.collections()],
        titles=view.titles(limit=_TITLES),
        progress=progress if context.owner else [],
        problem=_problem(context) if context.owner else None,
        passages=view.count(),
        syncs=syncs if context.owner else 0,
        uploaders=context.service.uploader_names() if context.owner else {},
    )
