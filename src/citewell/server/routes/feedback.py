"""What readers made of answers, and what they asked in vain."""

from dataclasses import dataclass

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field
from starlette.responses import Response

from citewell.agent.feedback import NOTE_CHARACTERS, Rating
from citewell.agent.gaps import Gap
from citewell.evaluate import feedback_suite
from citewell.server.asking import Turn, turn_of
from citewell.server.routes.documents import DOWNLOAD, Offset, attachment
from citewell.server.routes.history import Id, Limit
from citewell.server.visit import Visiting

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
async def rate(visit: Visiting, id: Id, body: RatingRequest) -> Response:
    """Mark one of your answers right or wrong. The library's owner can read it."""
    return await visit.json(lambda: visit.library.runs.rate(id, **body.model_dump(), caller=visit.caller))


@router.delete("/runs/{id}/feedback", status_code=204)
async def unrate(visit: Visiting, id: Id) -> None:
    """Take a verdict back. The owner can remove anyone's."""
    await visit.queue(lambda: visit.library.runs.unrate(id, caller=visit.caller))


@router.get("/feedback", response_model=Rated)
async def feedback(visit: Visiting, offset: Offset = 0, limit: Limit = 100) -> Response:
    """List the answers that you have marked, the latest verdict first. The owner gets everybody's."""

    def work() -> Rated:
        found = visit.library.runs.feedback(caller=visit.caller)
        page = found[offset : offset + limit]
        return Rated(len(found), [turn_of(each.run, owner=visit.owner, rating=each.rating) for each in page])

    return await visit.json(work)


@router.get("/feedback/suite", response_class=Response, responses=DOWNLOAD)
async def suite(visit: Visiting) -> Response:
    """For the owner: download the feedback as a suite for `citewell eval`."""
    visit.require_owner()
    text = await visit.queue(lambda: feedback_suite(visit.library)._text(".yaml"))
    return attachment("feedback-suite.yaml", text.encode(errors="replace"))


@router.get("/gaps", response_model=list[Gap])
async def gaps(visit: Visiting, limit: Limit = 100) -> Response:
    """For the owner: what people asked that the documents still do not hold, commonest first."""
    visit.require_owner()
    return await visit.json(lambda: visit.library.runs.gaps(limit=limit), visit.lanes.searches)


@router.delete("/gaps/{id}", status_code=204)
async def dismiss(visit: Visiting, id: Id) -> None:
    """For the owner: put aside the gap that has this run, until its subject is asked about again."""
    visit.require_owner()
    await visit.queue(lambda: visit.library.runs.dismiss(id))
