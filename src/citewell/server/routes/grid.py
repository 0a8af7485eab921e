"""The same questions put to every document."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import fields, replace
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import Field
from starlette.responses import Response

from citewell.agent import AskOptions, Step
from citewell.agent.chat import ChatSession
from citewell.agent.options import QUESTION_CHARACTERS
from citewell.agent.planners.grid.export import MEDIA_TYPES, encoded
from citewell.agent.planners.grid.job import MOST_QUESTIONS, ROW, GridJob
from citewell.agent.planners.grid.rows import Row
from citewell.integrations.failures import redact_answer
from citewell.server.context import CurrentRequest, RequestContext
from citewell.server.errors import problem_of
from citewell.server.events import HEARTBEAT, event
from citewell.server.routes.parameters import CollectionName, FilteredRequest, Version
from citewell.server.turns import EventStream, Turn, finish_turn, open_chat, run_turn

router = APIRouter(prefix="/api")
_OTHER_MEDIA = {kind.partition(";")[0]: {} for kind in (EventStream.media_type, *MEDIA_TYPES.values())}  # type: ignore[var-annotated]


class GridRequest(FilteredRequest):
    questions: list[Annotated[str, Field(min_length=1, max_length=QUESTION_CHARACTERS)]] = Field(
        min_length=1, max_length=MOST_QUESTIONS
    )
    collection: CollectionName = None
    name: str | None = Field(None, max_length=200, description="Save the grid as a table of this name.")
    stream: bool = Field(False, description="Send server-sent events: row and step for each document, then done.")
    format: Literal["json", "csv", "xlsx"] = Field("json", description="A file is not streamed, or stored as a run.")
    at: Version = None


@router.post("/grid", response_model=list[Row], responses={200: {"content": _OTHER_MEDIA}})
async def grid(context: CurrentRequest, body: GridRequest) -> Response:
    """Put the questions to each document. Cells that were read before are not read again. Leaving cancels the run."""
    job = GridJob(body.questions, context.service.store.blobs, body.name)
    options = AskOptions(at=body.at, path=body.path, since=body.since, until=body.until, collection=body.collection)
    if body.format != "json":
        options["record"] = False
    chat = await open_chat(context, **options)
    if body.stream and body.format == "json":
        # So that a stream does not begin for a version that is gone.
        await context.queue(lambda: context.view(body.at))
        return EventStream(_events(context, chat, job))
    turn = await finish_turn(context, chat, job)
    rows = [_redacted(context, row) for row in job.rows_of(turn.answer)]
    if body.format == "json":
        return await context.json(lambda: rows)
    content = await context.queue(lambda: encoded(body.format, job.questions, rows))
    headers = {"Content-Disposition": f'attachment; filename="grid.{body.format}"'}
    return Response(content, media_type=MEDIA_TYPES[body.format], headers=headers)


async def _events(context: RequestContext, chat: ChatSession, job: GridJob) -> AsyncGenerator[str, None]:
    rows = iter(job.rows)  # The list grows, and a row is in it before its step comes.
    async with aclosing(run_turn(context, chat, job)) as progress:
        await anext(progress)
        yield HEARTBEAT
        try:
            async for each in progress:
                if isinstance(each, Step) and each.tool == ROW:
                    yield event("row", _redacted(context, next(rows)))
                if isinstance(each, Turn):
                    job.rows_of(each.answer)  # Raises if the run failed.
                    yield event("done", {f.name: getattr(each, f.name) for f in fields(each)})
                else:
                    yield event("step", each) if isinstance(each, Step) else HEARTBEAT
        except Exception as error:
            yield event("error", problem_of(error, owner=context.owner).body)


@router.delete("/grid", status_code=204)
async def remove(context: CurrentRequest, name: Annotated[str, Query(max_length=200)]) -> Response:
    """Delete one of your own saved grids."""
    await context.queue(lambda: context.library.grids.remove(name, caller=context.caller))
    return Response(status_code=204)


def _redacted(context: RequestContext, row: Row) -> Row:
    return row if context.owner else replace(row, answers=list(map(redact_answer, row.answers)))
