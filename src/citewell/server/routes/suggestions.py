"""Questions that the caller's documents can answer."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query

from citewell.server.context import CurrentRequest
from citewell.server.suggestions import candidates

router = APIRouter(prefix="/api")


@router.get("/suggestions")
async def suggestions(context: CurrentRequest, limit: Annotated[int, Query(ge=1, le=6)] = 4) -> list[str]:
    """Suggest questions that have been tried as you. Each new one takes a few seconds, and is then remembered."""
    found: list[str] = []
    # One at a time, so that a client which leaves stops the work.
    for about in await context.queue(lambda: candidates(context.view())):
        question = await context.queue(
            partial(context.server.suggester.question, about, context.caller), context.queues.hints
        )
        found += [question] if question and question not in found else []
        if len(found) == limit:
            break
    return found
