"""Streams that were started with `Prefer: respond-async`: list them, come back to one, cancel one."""

from fastapi import APIRouter
from starlette.responses import Response

from citewell.agent.record import to_json
from citewell.server.asking import EventStream
from citewell.server.routes.history import Id
from citewell.server.tasks import Task, no_such_task
from citewell.server.visit import Visiting

router = APIRouter(prefix="/api")


@router.get("/tasks", response_model=list[Task])
async def tasks(visit: Visiting) -> Response:
    """List your tasks on this server, newest first. Those that have ended are kept for an hour."""
    own = [each.task for each in visit.service.tasks.of(visit.identity)]
    return Response(to_json(own), media_type="application/json")


@router.get("/tasks/{id}", response_class=Response, responses={200: {"content": {EventStream.media_type: {}}}})
async def follow(visit: Visiting, id: Id) -> Response:
    """Send a task's events from the start, and then as they come. It is gone if you may now see less than it did."""
    recording = visit.service.tasks.get(id, visit.identity)
    if not await visit.queue(lambda: visit.still_sees(recording.access)):
        recording.cancel()
        raise no_such_task()
    return EventStream(recording.replay())


@router.delete("/tasks/{id}", status_code=204)
async def cancel(visit: Visiting, id: Id) -> None:
    """Stop a task. Its stream ends with the event `stopped`."""
    visit.service.tasks.get(id, visit.identity).cancel()
