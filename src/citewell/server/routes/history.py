"""Conversations, runs and reports."""

from dataclasses import dataclass, replace
from typing import Annotated

from fastapi import APIRouter, Path, Query
from starlette.responses import Response

from citewell.agent import Run
from citewell.agent.render.export import Format, rendered
from citewell.agent.runs import Conversation
from citewell.integrations.failures import without_causes
from citewell.server.asking import Turn, turn_of
from citewell.server.routes.documents import DOWNLOAD, attachment
from citewell.server.visit import Visit, Visiting

router = APIRouter(prefix="/api")
Id = Annotated[str, Path(max_length=100)]
Limit = Annotated[int, Query(ge=1, le=200)]


@dataclass(frozen=True, slots=True)
class Transcript:
    id: str
    turns: list[Turn]


@router.get("/conversations", response_model=list[Conversation])
async def conversations(visit: Visiting, limit: Limit = 50) -> Response:
    """List your own conversations, newest first."""
    return await visit.json(lambda: visit.library.runs.conversations(caller=visit.caller, limit=limit))


@router.get("/conversations/{id}", response_model=Transcript)
async def conversation(visit: Visiting, id: Id) -> Response:
    """Return a conversation's latest turns, oldest first, without any that rest on what you may no longer see."""

    def work() -> Transcript:
        runs = visit.library.runs.conversation(id, caller=visit.caller)
        return Transcript(runs[0].conversation, [_rated(visit, run) for run in runs])

    return await visit.json(work)


@router.get("/conversations/{id}/report", response_class=Response, responses=DOWNLOAD)
async def conversation_report(visit: Visiting, id: Id, format: Format = "html") -> Response:
    """Download a whole conversation as one file, without the turns that rest on what you may no longer see."""
    return await visit.queue(lambda: _report(visit, id, format, conversation=True))


@router.delete("/conversations/{id}", status_code=204)
async def erase_conversation(visit: Visiting, id: Id) -> None:
    """Erase a conversation."""
    await visit.queue(lambda: visit.library.runs.erase(id, caller=visit.caller))
    visit.service.tasks.forget(id)


@router.get("/runs", response_model=list[Turn])
async def runs(visit: Visiting, limit: Limit = 20) -> Response:
    """List your runs, newest first. The owner gets everybody's."""
    stored = visit.library.runs
    return await visit.json(lambda: [_rated(visit, run) for run in stored.list(caller=visit.caller, limit=limit)])


@router.get("/runs/{id}", response_model=Turn)
async def run(visit: Visiting, id: Id) -> Response:
    """Return a run, with the claims that were checked."""
    return await visit.json(lambda: _turn(visit, id))


@router.delete("/runs/{id}", status_code=204)
async def erase_run(visit: Visiting, id: Id) -> None:
    """Erase a run."""
    await erase_conversation(visit, id)


@router.get("/runs/{id}/report", response_class=Response, responses=DOWNLOAD)
async def report(visit: Visiting, id: Id, format: Format = "html") -> Response:
    """Download a run's answer as one file, with its sources, queries and charts."""
    return await visit.queue(lambda: _report(visit, id, format, conversation=False))


def _turn(visit: Visit, id: str) -> Turn:
    return _rated(visit, visit.library.runs.get(id, caller=visit.caller))


def _rated(visit: Visit, run: Run) -> Turn:
    return turn_of(run, owner=visit.owner, rating=visit.library.runs._rating(run))


def _report(visit: Visit, id: str, format: Format, *, conversation: bool) -> Response:
    entries = visit.library.runs._entries(id, conversation=conversation, caller=visit.caller)
    shown = entries if visit.owner else [replace(entry, answer=without_causes(entry.answer)) for entry in entries]
    name = f"{'conversation' if conversation else 'report'}-{entries[-1].answer.run_id}.{format}"
    return attachment(name, rendered(shown, format))
