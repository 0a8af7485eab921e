"""Streams that were started with `Prefer: respond-async`: list them, come back to one, cancel one."""

from fastapi import APIRouter
from starlette.responses import Response

from citewell.server.asking import EventStream
from citewell.server.context import CurrentRequest
from citewell.server.routes.history import Id
from citewell.server.serialization import to_json
from citewell.server.tasks import Task, no_such_task

router = APIRouter(prefix="/api")


@router.get("/tasks", response_model=list[Task])
async def tasks(context: CurrentRequest) -> Response:
    """List your tasks on this server, newest first. Those that have ended are kept for an hour."""
    own = [each.task for each in context.server.tasks.of(context.identity)]
    return Response(to_json(own), media_type="application/json")


@router.get("/tasks/{id}", response_class=Response, responses={200: {"content": {EventStream.media_type: {}}}})
async def follow(context: CurrentRequest, id: Id) -> Response:
    """Send a task's events from the start, and then as they come. It is gone if you may now see less than it did."""
    recording = context.server.tasks.get(id, context.identity)
    if not await context.queue(lambda: context.still_sees(recording.access)):
        recording.cancel()
        raise no_such_task()
    return EventStream(recording.replay())


@router.delete("/tasks/{id}", status_code=204)
async def cancel(context: CurrentRequest, id: Id) -> None:
    """Stop a task. Its stream ends with the event `stopped`."""
    context.server.tasks.get(id, context.identity).cancel()
