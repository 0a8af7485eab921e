"""Anthropic's Messages API."""

from collections.abc import Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import httpx2

from citewell.errors import ModelError, UsageError
from citewell.models.chat.api import DECLINED, ModelInfo, count, dig, encoded
from citewell.models.chat.arguments import make_call
from citewell.models.chat.protocol import Message, Reply, ToolSpec
from citewell.models.chat.server import Server

if TYPE_CHECKING:
    from anthropic import Anthropic

OFFICIAL_WINDOW = 200_000
_THINKING = ("thinking", "redacted_thinking")
_CACHED: dict[str, Any] = {"cache_control": {"type": "ephemeral"}}
_PROMPT_COUNTS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


class AnthropicApi:
    append_only = True

    def __init__(self, server: Server) -> None:
        if find_spec("anthropic") is None:
            raise UsageError("Anthropic's models need citewell's `anthropic` extra. Run `pip install anthropic`.")
        self._server = server

    def describe(self, deadline: float, *, window: int | None) -> ModelInfo:
        def request(client: httpx2.Client) -> Any:
            from anthropic import APIStatusError

            try:
                return self._sdk(client).models.with_raw_response.retrieve(self._server.model).http_response.json()
            except (APIStatusError, ValueError):  # Compatible servers seldom have this page.
                return None

        listed = self._server.call(request, deadline)
        usual = OFFICIAL_WINDOW if self._server.address.official else None
        longest = ModelInfo().longest_reply
        return ModelInfo(
            window or count(dig(listed, "max_input_tokens")) or usual,
            longest_reply=min(longest, count(dig(listed, "max_tokens")) or longest),
        )

    def send(self, messages: Sequence[Message], tools: Sequence[ToolSpec], *, limit: int, deadline: float) -> Reply:
        body: dict[str, Any] = {"model": self._server.model, "max_tokens": limit, "messages": _turns(messages)}
        if system := "\n\n".join(message.text for message in messages if message.role == "system"):
            body["system"] = [{"type": "text", "text": system} | _CACHED]
        if tools:
            # Writing to the cache costs extra, and only a turn with tools is likely to be followed by another.
            last = body["messages"][-1]["content"]
            last[-1] = last[-1] | _CACHED
            body["tools"] = [
                {"name": tool.name, "description": tool.description, "input_schema": dict(tool.parameters)}
                for tool in tools
            ]

        def request(client: httpx2.Client) -> Reply:
            return _parse_reply(self._sdk(client).messages.with_raw_response.create(**body).http_response.json())

        return self._server.call(request, deadline)

    def _sdk(self, client: httpx2.Client) -> "Anthropic":
        from anthropic import Anthropic

        # The client holds the key and the time limits, and the loop makes the spans.
        return Anthropic(
            api_key="unset",
            base_url=self._server.address.origin,
            http_client=client,
            max_retries=0,
            timeout=client.timeout,
            open_telemetry=False,
        )


def _turns(messages: Sequence[Message]) -> list[dict[str, Any]]:
    """Return turns that alternate, so that all the results of parallel calls are in the one that follows them."""
    turns: list[dict[str, Any]] = []
    for message in messages:
        role = "assistant" if message.role == "assistant" else "user"
        if message.role == "system" or not (blocks := _blocks(message)):
            continue
        if turns and turns[-1]["role"] == role:
            turns[-1]["content"] += blocks
        else:
            turns.append({"role": role, "content": blocks})
    return turns


def _blocks(message: Message) -> list[dict[str, Any]]:
    if isinstance(message.raw, list):
        return list(message.raw)
    if message.role == "tool":
        result: dict[str, Any] = {
            "tool_use_id": message.call_id,
            "content": message.text or "(nothing)",
            "is_error": message.is_error,
        }
        if message.images:
            sources = ({"type": "base64", "media_type": "image/png", "data": encoded(each)} for each in message.images)
            images = [{"type": "image", "source": source} for source in sources]
            result["content"] = [{"type": "text", "text": result["content"]}, *images]
        return [{"type": "tool_result", **result}]
    text = [{"type": "text", "text": message.text}] if message.text.strip() else []
    return text + [{"type": "tool_use", "id": c.id, "name": c.name, "input": dict(c.arguments)} for c in message.calls]


def _parse_reply(reply: dict[str, Any]) -> Reply:
    stop, blocks = reply.get("stop_reason"), reply["content"]
    if stop == "refusal":
        raise ModelError(DECLINED)
    text = "".join(block["text"] for block in blocks if block["type"] == "text")
    calls = tuple(make_call(b["name"], b["input"], b["id"]) for b in blocks if b["type"] == "tool_use")
    # Only signed thinking ties a turn to its history. Without any, the loop stays free to condense it.
    raw = blocks if any(block["type"] in _THINKING for block in blocks) else None
    read = sum(count(dig(reply, "usage", name)) for name in _PROMPT_COUNTS)
    cut_short = stop in ("max_tokens", "model_context_window_exceeded")
    return Reply(
        Message("assistant", text, calls, raw=raw), read, count(dig(reply, "usage", "output_tokens")), cut_short
    )
