"""OpenAI's Responses API, for the clients that speak nothing else."""

import secrets
import time
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing
from itertools import count
from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field
from starlette.responses import Response

from citewell.agent.render.stream import Stream
from citewell.server.context import CurrentRequest, RequestContext
from citewell.server.errors import problem_of
from citewell.server.events import HEARTBEAT
from citewell.server.openai_api import MODEL, ChatMessage, Completion, Work, completed, completion_of
from citewell.server.replies import json_response, to_json
from citewell.server.turns import EventStream

_PREFIX = "resp_"

router = APIRouter(prefix="/v1")


class InputItem(ChatMessage):
    """A message. Other items, such as tool calls, have no role and are passed over."""

    role: str = ""


class ResponseRequest(BaseModel):
    """Any other field, `model`, `instructions` and `tools` among them, is accepted and has no effect."""

    input: str | list[InputItem] = Field(description="The question, or messages of which the last is the question.")
    previous_response_id: str | None = Field(None, description="Go on with that response's conversation.")
    stream: bool | None = None


@router.post("/responses", response_model=dict, responses={200: {"content": {EventStream.media_type: {}}}})
async def respond(context: CurrentRequest, body: ResponseRequest) -> Response:
    """Answer in Markdown, with the sources. A stream sends each sentence once it is checked."""
    messages = [InputItem(role="user", content=body.input)] if isinstance(body.input, str) else body.input
    earlier = body.previous_response_id and body.previous_response_id.removeprefix(_PREFIX).partition("_")[0]
    conversation, work = await completion_of(context, messages, resume=earlier or None)
    head = {
        "id": f"{_PREFIX}{conversation}_{secrets.token_hex(5)}",
        "object": "response",
        "created_at": int(time.time()),
        "model": MODEL,
        "previous_response_id": body.previous_response_id,
        "output": [],
        "tools": [],
        "tool_choice": "none",
        "parallel_tool_calls": False,
    }
    if body.stream:
        return EventStream(_events(context, work, head))
    return json_response(_finished(head, await completed(work)))


async def _events(context: RequestContext, work: Work, head: dict[str, Any]) -> AsyncGenerator[str, None]:
    numbers, stream = count(), Stream()

    def event(kind: str, fields: dict[str, Any]) -> str:
        data = {"type": f"response.{kind}", "sequence_number": next(numbers), **fields}
        return f"event: response.{kind}\ndata: {to_json(data)}\n\n"

    async with aclosing(work):
        await anext(work)
        started = {"response": head | {"status": "in_progress"}}
        yield event("created", started) + event("in_progress", started)
        try:
            async for each in work:
                steps = _output_events(head, stream, each) if each else ()
                yield "".join(event(*step) for step in steps) or HEARTBEAT
        except Exception as error:
            failure = problem_of(error, owner=context.owner).body["error"] | {"code": "server_error"}
            yield event("failed", {"response": head | {"status": "failed", "error": failure}})


def _output_events(
    head: dict[str, Any], stream: Stream, progress: Completion | str
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield the events by which a client builds the response up, as far as `progress` takes it."""
    item, has_begun = _message(head, ""), bool(stream.sent)
    place = {"item_id": item["id"], "output_index": 0, "content_index": 0}
    more = stream.add(progress) if isinstance(progress, str) else stream.finish(progress.text)
    if more and not has_begun:
        yield "output_item.added", {"output_index": 0, "item": item | {"status": "in_progress", "content": []}}
        yield "content_part.added", place | {"part": item["content"][0]}
    if more:
        yield "output_text.delta", place | {"delta": more, "logprobs": []}
    if isinstance(progress, Completion):
        item = _message(head, stream.sent)
        yield "output_text.done", place | {"text": stream.sent, "logprobs": []}
        yield "content_part.done", place | {"part": item["content"][0]}
        yield "output_item.done", {"output_index": 0, "item": item}
        yield "completed", {"response": _finished(head, progress._replace(text=stream.sent))}


def _message(head: dict[str, Any], text: str) -> dict[str, Any]:
    return {
        "id": head["id"].replace(_PREFIX, "msg_"),
        "type": "message",
        "role": "assistant",
        "status": "completed",
        "content": [{"type": "output_text", "text": text, "annotations": []}],
    }


def _finished(head: dict[str, Any], done: Completion) -> dict[str, Any]:
    usage = {
        "input_tokens": done.input_tokens,
        "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
        "output_tokens": done.output_tokens,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": done.input_tokens + done.output_tokens,
    }
    return head | {"status": "completed", "output": [_message(head, done.text)], "usage": usage}
