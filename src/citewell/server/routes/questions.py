"""Search, find and ask."""

import time
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import fields
from typing import Literal

from fastapi import APIRouter
from pydantic import Field
from starlette.responses import Response

from citewell.agent import Answer, AskOptions, Step
from citewell.agent.chat import ChatSession
from citewell.agent.options import QUESTION_CHARACTERS, checked_question
from citewell.agent.planners.jobs import Job
from citewell.search.exact import LONGEST_TEXT
from citewell.server.context import CurrentRequest, RequestContext
from citewell.server.errors import problem_of
from citewell.server.events import HEARTBEAT, event
from citewell.server.replies import json_response, to_json
from citewell.server.routes.parameters import (
    CollectionName,
    FilteredRequest,
    Version,
)
from citewell.server.turns import EventStream, finish_turn, open_chat, run_turn
from citewell.types import Hit, Match

MOST_HITS = 100

router = APIRouter(prefix="/api")


class SearchRequest(FilteredRequest):
    query: str = Field(max_length=QUESTION_CHARACTERS)
    k: int = Field(5, ge=1, le=MOST_HITS, description="How many hits to return at most.")
    collection: CollectionName = None
    mode: Literal["hybrid", "keyword", "semantic"] = "hybrid"
    rerank: bool | None = Field(None, description="By default true, unless many searches are waiting.")
    at: Version = None


class FindRequest(FilteredRequest):
    text: str = Field(max_length=LONGEST_TEXT, description="A word, a code or a phrase.")
    at: Version = None


class AskRequest(FilteredRequest):
    question: str = Field(min_length=1, max_length=QUESTION_CHARACTERS)
    conversation: str | None = Field(
        None, max_length=100, description="Go on with a conversation: its id, or the run_id of any of its answers."
    )
    collection: CollectionName = None
    stream: bool = Field(False, description="Send server-sent events: each step, then answer, then done.")
    sentences: bool = Field(False, description="With stream, also send the text so far as each sentence passes.")
    at: Version = None
    strategy: Literal["research"] | None = Field(
        None, description="Plan sub-questions and write a report. It needs a chat model, and takes minutes."
    )


@router.post("/search", response_model=list[Hit])
async def search(context: CurrentRequest, body: SearchRequest) -> Response:
    """Find the passages that best match a query. No good match is an empty list. X-Version says which was read.

    Under load, a search that does not give `rerank` may skip the reranker. X-Reranked says whether it was used.
    """
    queued_at = time.monotonic()

    def work() -> Response:
        context.require_index()
        version = context.view(body.at).version
        if body.rerank is None:
            body.rerank = not context.queues.searches.is_behind(queued_at)
        hits = context.library.search(**body.model_dump(exclude={"at"}), at=version or None, caller=context.caller)
        context.server.metrics.search(len(hits))
        headers = {"X-Version": str(version), "X-Reranked": str(body.rerank).lower()}
        return Response(to_json(hits), headers=headers, media_type="application/json")

    return await context.queue(work, context.queues.searches)


@router.post("/find", response_model=list[Match])
async def find(context: CurrentRequest, body: FindRequest) -> Response:
    """List every source that has a text, as whole words. Case, accents and line wraps do not matter."""

    def work() -> list[Match]:
        context.require_index()
        return context.library.find(**body.model_dump(), caller=context.caller)

    return await context.json(work, context.queues.searches)


@router.post("/ask", response_model=Answer, responses={200: {"content": {EventStream.media_type: {}}}})
async def ask(context: CurrentRequest, body: AskRequest) -> Response:
    """Answer a question with checked citations, or say that the documents do not. Leaving cancels the run."""
    question = checked_question(body.question)
    options = AskOptions(resume=body.conversation, at=body.at, path=body.path, since=body.since, until=body.until)
    options |= AskOptions(collection=body.collection)
    if body.strategy:
        options |= AskOptions(strategy=body.strategy, routing=None)
    chat = await open_chat(context, **options)
    if body.at or body.collection:  # So that a stream does not begin for a version or a collection that is gone.
        await context.queue(lambda: context.view(body.at).narrowed(collection=body.collection or None))
    if body.stream:
        return EventStream(events_of(context, chat, question, sentences=body.sentences))
    return json_response((await finish_turn(context, chat, question)).answer)


async def events_of(
    context: RequestContext, chat: ChatSession, question: str | Job, *, sentences: bool
) -> AsyncGenerator[str, None]:
    async with aclosing(run_turn(context, chat, question)) as progress:
        await anext(progress)
        yield HEARTBEAT
        try:
            async for each in progress:
                if each is None:
                    yield HEARTBEAT
                elif isinstance(each, Step):
                    yield event("step", each)
                elif isinstance(each, str):
                    yield event("text", {"text": each}) if sentences else HEARTBEAT
                else:
                    yield event("answer", each.answer)
                    yield event("done", {f.name: getattr(each, f.name) for f in fields(each) if f.name != "answer"})
        except Exception as error:
            yield event("error", problem_of(error, owner=context.owner).body)
