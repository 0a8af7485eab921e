"""The sources that the owner has added. They are added and removed on the server's own machine only."""

from contextlib import suppress

from fastapi import APIRouter
from starlette.responses import Response

from citewell.models.chat.deadline import within
from citewell.server.context import CurrentRequest
from citewell.server.replies import json_response
from citewell.sources import AddedSource

WAIT_SECONDS = 20.0

router = APIRouter()


@router.get("/api/sources", response_model=list[AddedSource])
async def sources(context: CurrentRequest) -> Response:
    """For the owner: each added source, with its state, its last refresh and any warning."""
    context.require_owner()
    return await context.json(context.library.added_sources)


@router.post("/api/sources/{name}/refresh", response_model=AddedSource, responses={202: {"model": AddedSource}})
async def refresh(context: CurrentRequest, name: str) -> Response:
    """For the owner: fetch and index what has changed. After 20 seconds the reply is 202, and the work goes on."""
    context.require_owner()
    library, sources = context.library, context.service.sources

    def work() -> Response:
        status = 202
        if sources.described(name).state != "refreshing":
            with suppress(TimeoutError):
                within(WAIT_SECONDS, lambda: library.refresh(name))
                status = 200
        return json_response(sources.described(name), status)

    return await context.queue(work, context.queues.uploads)
