"""What a route is given: the server's shared state, bound to whoever is asking."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, NamedTuple, TypeVar

from fastapi import Depends, Request
from starlette.responses import Response

from citewell.agent import AskOptions, Run
from citewell.config import AccessRule
from citewell.errors import NotFoundError
from citewell.integrations.background_sync import BackgroundSync
from citewell.library import Library, service_of
from citewell.server.errors import Problem, retry_later
from citewell.server.identity import Authenticator, Identity
from citewell.server.metrics import Metrics
from citewell.server.queues import WorkQueue, WorkQueues
from citewell.server.replies import json_response
from citewell.server.suggestions import Suggester
from citewell.server.tasks import Tasks
from citewell.service import LibraryService
from citewell.store.view import View
from citewell.types import Caller

T = TypeVar("T")
CONTEXT = "citewell.context"
"""Its key in the ASGI scope. Only the guard sets it, so a route fails if its request was not authenticated."""
BODY = "citewell.body"


@dataclass(frozen=True, slots=True, kw_only=True)
class ServerState:
    """What all requests share."""

    library: Library
    options: AskOptions
    auth: Authenticator
    queues: WorkQueues
    metrics: Metrics
    background_sync: BackgroundSync
    suggester: Suggester
    tasks: Tasks = field(default_factory=Tasks)


class AccessSnapshot(NamedTuple):
    """What a caller could see when a task began."""

    version: int
    passages: int
    rules: tuple[AccessRule, ...]
    runs: list[Run]
    """Those of the request, as they end. They may quote other versions."""


@dataclass(frozen=True, slots=True)
class RequestContext:
    server: ServerState
    identity: Identity
    finished: list[Run] = field(default_factory=list, compare=False)
    """The runs that this request has made so far."""

    @property
    def library(self) -> Library:
        return self.server.library

    @property
    def service(self) -> LibraryService:
        return service_of(self.server.library)

    @property
    def queues(self) -> WorkQueues:
        return self.server.queues

    @property
    def caller(self) -> Caller | None:
        return self.identity.caller

    @property
    def owner(self) -> bool:
        return self.identity.caller is None

    def view(self, at: int | None = None) -> View:
        return self.service.view(self.caller, at)

    def access_snapshot(self, at: int | None = None) -> AccessSnapshot | None:
        """Return what `still_sees` compares with later. The owner needs none."""
        if self.owner:
            return None
        view = self.view(at)
        return AccessSnapshot(
            view.version, view.count(), self.service.policy.for_callers().applied.rules, self.finished
        )

    def still_sees(self, access: object) -> bool:
        """Whether the rules are the same, and nothing of that version or those runs has been closed to the caller."""
        if not isinstance(access, AccessSnapshot):
            return True
        try:
            same = access._replace(runs=self.finished) == self.access_snapshot(access.version or None)
        except NotFoundError:
            return False
        return same and all(any(self.service.history().shown([run], self.caller, {})) for run in access.runs)

    def require_owner(self) -> None:
        if not self.owner:
            raise Problem(403, "only the library's owner may see this.")

    def require_index(self) -> None:
        if reason := self.server.background_sync.why_not_ready(self.caller):
            raise retry_later(503, reason)

    def queue(self, work: Callable[[], T], queue: WorkQueue | None = None) -> "asyncio.Future[T]":
        return (queue or self.queues.reads).submit(self.identity.name, work)

    async def json(self, work: Callable[[], object], queue: WorkQueue | None = None) -> Response:
        """Reply with what `work` returns, in the form that `--json` gives it."""
        return await self.queue(lambda: json_response(work()), queue)


async def _context(request: Request) -> RequestContext:
    context: RequestContext = request.scope[CONTEXT]
    return context


CurrentRequest = Annotated[RequestContext, Depends(_context)]
