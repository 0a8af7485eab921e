"""Summarise and diff. They reply and stream as a question does."""

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field
from starlette.responses import Response

from citewell.agent import Answer
from citewell.agent.planners.diff import Diff
from citewell.agent.planners.jobs import Job
from citewell.agent.planners.summary import LONGEST_FOCUS, Summarize
from citewell.server.context import CurrentRequest, RequestContext
from citewell.server.replies import json_response
from citewell.server.routes.parameters import LARGEST_NUMBER, Version
from citewell.server.routes.questions import events_of
from citewell.server.turns import EventStream, finish_turn, open_chat
from citewell.store.filters import LONGEST_PATH

router = APIRouter(prefix="/api")


class JobRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    source: str = Field(max_length=LONGEST_PATH, description="A source, a folder or a pattern; `.` for them all.")
    conversation: str | None = Field(None, max_length=100, description="Go on with a conversation, as in /api/ask.")
    stream: bool = Field(False, description="Send server-sent events: each step, then answer, then done.")
    sentences: bool = Field(False, description="With stream, also send the text so far as each sentence passes.")
    at: Version = None


class SummarizeRequest(JobRequest):
    focus: str | None = Field(None, max_length=LONGEST_FOCUS, description="Keep to what bears on this subject.")


class DiffRequest(JobRequest):
    other: str | None = Field(None, max_length=LONGEST_PATH, description="The newer document or folder.")
    since_version: int | None = Field(
        None,
        ge=1,
        le=LARGEST_NUMBER,
        description="Without other: compare with this version, not the last that differs.",
    )


@router.post("/summarize", response_model=Answer, responses={200: {"content": {EventStream.media_type: {}}}})
async def summarize(context: CurrentRequest, body: SummarizeRequest) -> Response:
    """Summarise a whole document, or a folder, with checked citations. Leaving cancels the run."""
    return await _reply(context, body, Summarize.of(body.source, body.focus))


@router.post("/diff", response_model=Answer, responses={200: {"content": {EventStream.media_type: {}}}})
async def diff(context: CurrentRequest, body: DiffRequest) -> Response:
    """List what was added, removed and edited, between two documents or since a version, citing both sides."""
    return await _reply(context, body, Diff.of(body.source, body.other, body.since_version))


async def _reply(context: RequestContext, body: JobRequest, job: Job) -> Response:
    chat = await open_chat(context, resume=body.conversation, at=body.at)
    if body.stream:
        await context.queue(lambda: chat.check_job(job))  # So that a stream does not begin for what is not there.
        return EventStream(events_of(context, chat, job, sentences=body.sentences))
    return json_response((await finish_turn(context, chat, job)).answer)
