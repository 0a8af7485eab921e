"""OpenAI's chat protocol, so that its clients can talk to a folder."""

import secrets
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field
from starlette.responses import Response

from citewell.agent.render.stream import Stream
from citewell.server.context import CurrentRequest, RequestContext
from citewell.server.errors import Problem, problem_of
from citewell.server.events import HEARTBEAT
from citewell.server.openai_api import MODEL, ChatMessage, Completion, Work, completed, completion_of
from citewell.server.replies import json_response, to_json
from citewell.server.turns import EventStream

router = APIRouter(prefix="/v1")


class StreamOptions(BaseModel):
    include_usage: bool | None = None


class CompletionRequest(BaseModel):
    """Any other field, `model` and `tools` among them, is accepted and has no effect."""

    messages: list[ChatMessage] = Field(min_length=1, max_length=1000, description="The last one is the question.")
    stream: bool | None = None
    stream_options: StreamOptions | None = None


@router.get("/models")
async def models() -> dict[str, Any]:
    """List the one model, which is this library."""
    return {"object": "list", "data": [await model(MODEL)]}


@router.get("/models/{id}")
async def model(id: str) -> dict[str, Any]:
    """Describe the one model."""
    if id != MODEL:
        raise Problem(404, f"the only model is {MODEL}.")
    return {"id": MODEL, "object": "model", "created": 0, "owned_by": MODEL}


@router.post("/chat/completions", response_model=dict, responses={200: {"content": {EventStream.media_type: {}}}})
async def complete(context: CurrentRequest, body: CompletionRequest) -> Response:
    """Answer the last user message in Markdown, with its sources. A stream sends each sentence once it is checked."""
    _, work = await completion_of(context, body.messages)
    head = {"id": f"chatcmpl-{secrets.token_hex(12)}", "created": int(time.time()), "model": MODEL}
    if body.stream:
        with_usage = bool(body.stream_options and body.stream_options.include_usage)
        return EventStream(_chunks(context, work, head, with_usage=with_usage))
    done = await completed(work)
    choice = {"index": 0, "message": {"role": "assistant", "content": done.text}, "finish_reason": "stop"}
    completion = head | {"object": "chat.completion", "choices": [choice], "usage": _usage(done)}
    return json_response(completion)


async def _chunks(
    context: RequestContext, work: Work, head: dict[str, Any], *, with_usage: bool
) -> AsyncGenerator[str, None]:
    def chunk(delta: dict[str, str] | None, finish: str | None = None, **more: object) -> str:
        choices = [] if delta is None else [{"index": 0, "delta": delta, "finish_reason": finish}]
        return f"data: {to_json(head | {'object': 'chat.completion.chunk', 'choices': choices} | more)}\n\n"

    stream = Stream()
    async with aclosing(work):
        await anext(work)
        yield chunk({"role": "assistant", "content": ""})
        try:
            async for each in work:
                if not isinstance(each, Completion):
                    yield chunk({"content": more}) if each and (more := stream.add(each)) else HEARTBEAT
                    continue
                yield chunk({"content": stream.finish(each.text)}) + chunk({}, "stop")
                if with_usage:
                    yield chunk(None, usage=_usage(each))
        except Exception as error:
            yield f"data: {to_json(problem_of(error, owner=context.owner).body)}\n\n"
    yield "data: [DONE]\n\n"


def _usage(done: Completion) -> dict[str, int]:
    read, written = done.input_tokens, done.output_tokens
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
