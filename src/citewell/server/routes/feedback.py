"""Ratings of answers, and the questions that the documents could not answer."""

from dataclasses import dataclass

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field
from starlette.responses import Response

from citewell.agent.history.feedback import NOTE_CHARACTERS, Rating
from citewell.agent.history.gaps import Gap
from citewell.evaluate import feedback_suite
from citewell.evaluate.suite import suite_text
from citewell.server.context import CurrentRequest
from citewell.server.replies import DOWNLOAD, attachment
from citewell.server.routes.parameters import Id, Limit, Offset
from citewell.server.turns import Turn, turn_of

router = APIRouter(prefix="/api")


class RatingRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    right: bool
    note: str = Field("", max_length=NOTE_CHARACTERS)
    expected: str = Field("", max_length=NOTE_CHARACTERS, description="What a right answer would state.")


@dataclass(frozen=True, slots=True)
class Rated:
    total: int
    turns: list[Turn]


@router.put("/runs/{id}/feedback", response_model=Rating)
async def rate(context: CurrentRequest, id: Id, body: RatingRequest) -> Response:
    """Mark one of your answers right or wrong. The library's owner can read it."""
    return await context.json(lambda: context.library.runs.rate(id, **body.model_dump(), caller=context.caller))


@router.delete("/runs/{id}/feedback", status_code=204)
async def unrate(context: CurrentRequest, id: Id) -> None:
    """Take a verdict back. The owner can remove anyone's."""
    await context.queue(lambda: context.library.runs.unrate(id, caller=context.caller))


@router.get("/feedback", response_model=Rated)
async def feedback(context: CurrentRequest, offset: Offset = 0, limit: Limit = 100) -> Response:
    """List the answers that you have marked, the latest verdict first. The owner gets everybody's."""

    def work() -> Rated:
        found = context.library.runs.feedback(caller=context.caller)
        page = found[offset : offset + limit]
        return Rated(len(found), [turn_of(each.run, owner=context.owner, rating=each.rating) for each in page])

    return await context.json(work)


@router.get("/feedback/suite", response_class=Response, responses=DOWNLOAD)
async def suite(context: CurrentRequest) -> Response:
    """For the owner: download the feedback as a suite for `citewell eval`."""
    context.require_owner()
    text = await context.queue(lambda: suite_text(feedback_suite(context.library), ".yaml"))
    return attachment("feedback-suite.yaml", text.encode(errors="replace"))


@router.get("/gaps", response_model=list[Gap])
async def gaps(context: CurrentRequest, limit: Limit = 100) -> Response:
    """For the owner: what people asked that the documents still do not hold, commonest first."""
    context.require_owner()
    return await context.json(lambda: context.library.runs.gaps(limit=limit), context.queues.searches)


@router.delete("/gaps/{id}", status_code=204)
async def dismiss(context: CurrentRequest, id: Id) -> None:
    """For the owner: put aside the gap that has this run, until its subject is asked about again."""
    context.require_owner()
    await context.queue(lambda: context.library.runs.dismiss(id))
