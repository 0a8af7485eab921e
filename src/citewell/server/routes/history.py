"""Conversations, runs and reports."""

import base64
import secrets
from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import APIRouter, Path, Query
from starlette.responses import Response

from citewell.agent import Run
from citewell.agent.markdown import to_markdown
from citewell.agent.report import to_html
from citewell.agent.runs import Conversation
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
async def report(visit: Visiting, id: Id, format: Literal["html", "md"] = "html") -> Response:
    """Download a run's answer as one file, with its sources, queries and charts."""

    def work() -> Response:
        turn = _turn(visit, id)
        text = to_html(turn.question, turn.answer) if format == "html" else _markdown(turn)
        return attachment(f"report-{turn.id}.{format}", text.encode(errors="replace"))

    return await visit.queue(work)


def _turn(visit: Visit, id: str) -> Turn:
    return _rated(visit, visit.library.runs.get(id, caller=visit.caller))


def _rated(visit: Visit, run: Run) -> Turn:
    return turn_of(run, owner=visit.owner, rating=visit.library.runs._rating(run))


def _markdown(turn: Turn) -> str:
    charts = {secrets.token_hex(16): chart for chart in turn.answer.charts}
    text = to_markdown(turn.answer, question=turn.question, images=list(charts))
    for name, chart in charts.items():
        text = text.replace(name, f"data:image/png;base64,{base64.b64encode(chart.png).decode()}")
    return text
