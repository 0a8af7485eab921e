"""Conversations, runs and reports."""

from dataclasses import dataclass

from fastapi import APIRouter
from starlette.responses import Response

from citewell.agent import Run
from citewell.agent.history.runs import Conversation
from citewell.agent.render.export import Format, rendered
from citewell.integrations.failures import redact_answer
from citewell.server.context import CurrentRequest, RequestContext
from citewell.server.replies import DOWNLOAD, attachment
from citewell.server.routes.parameters import (
    Id,
    Limit,
)
from citewell.server.turns import Turn, turn_of

router = APIRouter(prefix="/api")


@dataclass(frozen=True, slots=True)
class Transcript:
    id: str
    turns: list[Turn]


@router.get("/conversations", response_model=list[Conversation])
async def conversations(context: CurrentRequest, limit: Limit = 50) -> Response:
    """List your own conversations, newest first."""
    return await context.json(lambda: context.library.runs.conversations(caller=context.caller, limit=limit))


@router.get("/conversations/{id}", response_model=Transcript)
async def conversation(context: CurrentRequest, id: Id) -> Response:
    """Return a conversation's latest turns, oldest first, without any that rest on what you may no longer see."""

    def work() -> Transcript:
        runs = context.library.runs.conversation(id, caller=context.caller)
        return Transcript(runs[0].conversation, [_rated(context, run) for run in runs])

    return await context.json(work)


@router.get("/conversations/{id}/report", response_class=Response, responses=DOWNLOAD)
async def conversation_report(context: CurrentRequest, id: Id, format: Format = "html") -> Response:
    """Download a whole conversation as one file, without the turns that rest on what you may no longer see."""
    return await context.queue(lambda: _report(context, id, format, conversation=True))


@router.delete("/conversations/{id}", status_code=204)
async def erase_conversation(context: CurrentRequest, id: Id) -> None:
    """Erase a conversation."""
    await context.queue(lambda: context.library.runs.erase(id, caller=context.caller))
    context.server.tasks.forget(id)


@router.get("/runs", response_model=list[Turn])
async def runs(context: CurrentRequest, limit: Limit = 20) -> Response:
    """List your runs, newest first. The owner gets everybody's."""
    stored = context.library.runs
    return await context.json(lambda: [_rated(context, run) for run in stored.list(caller=context.caller, limit=limit)])


@router.get("/runs/{id}", response_model=Turn)
async def run(context: CurrentRequest, id: Id) -> Response:
    """Return a run, with the claims that were checked."""
    return await context.json(lambda: _turn(context, id))


@router.delete("/runs/{id}", status_code=204)
async def erase_run(context: CurrentRequest, id: Id) -> None:
    """Erase a run."""
    await erase_conversation(context, id)


@router.get("/runs/{id}/report", response_class=Response, responses=DOWNLOAD)
async def report(context: CurrentRequest, id: Id, format: Format = "html") -> Response:
    """Download a run's answer as one file, with its sources, queries and charts."""
    return await context.queue(lambda: _report(context, id, format, conversation=False))


def _turn(context: RequestContext, id: str) -> Turn:
    return _rated(context, context.library.runs.get(id, caller=context.caller))


def _rated(context: RequestContext, run: Run) -> Turn:
    return turn_of(run, owner=context.owner, rating=context.service.history().rating(run))


def _report(context: RequestContext, id: str, format: Format, *, conversation: bool) -> Response:
    history, redact = context.service.history(), None if context.owner else redact_answer
    entries = history.entries(id, conversation=conversation, caller=context.caller, redact=redact)
    name = f"{'conversation' if conversation else 'report'}-{entries[-1].answer.run_id}.{format}"
    return attachment(name, rendered(entries, format))
