"""Tasks, which a request starts with `Prefer: respond-async`: list, follow and cancel them."""

from fastapi import APIRouter
from starlette.responses import Response

from citewell.server.context import CurrentRequest
from citewell.server.replies import json_response
from citewell.server.routes.parameters import Id
from citewell.server.tasks import Task, no_such_task
from citewell.server.turns import EventStream

router = APIRouter(prefix="/api")


@router.get("/tasks", response_model=list[Task])
async def tasks(context: CurrentRequest) -> Response:
    """List your tasks on this server, newest first. Those that have ended are kept for an hour."""
    own = [each.task for each in context.server.tasks.of(context.identity)]
    return json_response(own)


@router.get("/tasks/{id}", response_class=Response, responses={200: {"content": {EventStream.media_type: {}}}})
async def follow(context: CurrentRequest, id: Id) -> Response:
    """Send a task's events from the start, and then as they come. It is gone if you may now see less than it did."""
    log = context.server.tasks.get(id, context.identity)
    if not await context.queue(lambda: context.still_sees(log.access)):
        log.cancel()
        raise no_such_task()
    return EventStream(log.replay())


@router.delete("/tasks/{id}", status_code=204)
async def cancel(context: CurrentRequest, id: Id) -> None:
    """Stop a task. Its stream ends with the event `stopped`."""
    context.server.tasks.get(id, context.identity).cancel()
