"""The shapes of OpenAI's Responses API, the only one in which its reasoning models take tools."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from citewell.errors import ModelError
from citewell.models.chat.api import DECLINED, as_function, count, data_url, dig
from citewell.models.chat.arguments import make_call
from citewell.models.chat.protocol import Message, Reply, ToolSpec


def request_body(messages: Sequence[Message], tools: Sequence[ToolSpec], limit: int) -> dict[str, Any]:
    """Return a request that carries the whole conversation, and asks the server to keep none of it."""
    body = {"input": [item for each in messages for item in _items(each)], "max_output_tokens": limit, "store": False}
    # Strict mode would make every optional argument a required one.
    offered = [{"type": "function", **as_function(tool)["function"], "strict": False} for tool in tools]
    return body | {"tools": offered} if tools else body


def parse_reply(response: dict[str, Any]) -> Reply:
    items, unfinished = response["output"], dig(response, "incomplete_details", "reason")
    if response.get("status") == "failed":
        raise ModelError("the model failed to write a reply. Try again, or try another model.")
    messages = [item for item in items if item["type"] == "message"]
    final = [item for item in messages if item.get("phase") != "commentary"]
    parts = [part for item in final or messages for part in item["content"]]
    if unfinished == "content_filter" or any(part["type"] == "refusal" for part in parts):
        raise ModelError(DECLINED)
    text = "\n\n".join(part["text"] for part in parts if part["type"] == "output_text")
    calls = tuple(make_call(i["name"], i["arguments"], i["call_id"]) for i in items if i["type"] == "function_call")
    # Reasoning that did not come with its content cannot go back: the server has not stored it.
    whole = all(item.get("encrypted_content") for item in items if item["type"] == "reasoning")
    used = count(dig(response, "usage", "input_tokens")), count(dig(response, "usage", "output_tokens"))
    return Reply(Message("assistant", text, calls, raw=items if whole else None), *used, cut_short=bool(unfinished))


def _items(message: Message) -> Iterator[dict[str, Any]]:
    if isinstance(message.raw, list):
        yield from message.raw
    elif message.role == "tool":
        yield {"type": "function_call_output", "call_id": message.call_id, "output": _content(message)}
    else:
        if message.text:
            yield {"role": message.role, "content": _content(message)}
        for call in message.calls:
            arguments = json.dumps(dict(call.arguments), ensure_ascii=False)
            yield {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": arguments}


def _content(message: Message) -> str | list[dict[str, str]]:
    images = [{"type": "input_image", "image_url": data_url(image), "detail": "auto"} for image in message.images]
    return [{"type": "input_text", "text": message.text}, *images] if images else message.text
