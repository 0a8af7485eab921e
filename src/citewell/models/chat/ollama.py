"""Ollama's own API, the only one of its two that can set the context size and forbid truncation."""

import re
from collections.abc import Sequence
from typing import Any

import httpx2

from citewell.models.chat.api import ModelInfo, as_function, count, dig, encoded, with_images_apart
from citewell.models.chat.arguments import make_call
from citewell.models.chat.protocol import Message, Reply, ToolSpec
from citewell.models.chat.server import Server

# Memory is set aside for the whole window, so a model's full one is not asked for.
WINDOW = 16_384
LONGEST_PLAIN_REPLY = 1024


class OllamaApi:
    append_only = False

    def __init__(self, server: Server) -> None:
        self._server = server
        self._window = WINDOW

    def describe(self, deadline: float, *, window: int | None) -> ModelInfo:
        shown = self._server.post("/api/show", {"model": self._server.model}, deadline)
        wanted = window or configured_window(shown) or WINDOW
        self._window = min(wanted, trained_window(shown) or wanted)
        capabilities = dig(shown, "capabilities") or ["tools", "thinking"]  # Older versions do not say.
        longest = ModelInfo().longest_reply if "thinking" in capabilities else LONGEST_PLAIN_REPLY
        return ModelInfo(self._window, "tools" in capabilities, longest, images="vision" in capabilities)

    def send(self, messages: Sequence[Message], tools: Sequence[ToolSpec], *, limit: int, deadline: float) -> Reply:
        names = {call.id: call.name for message in messages for call in message.calls}
        body = {
            "model": self._server.model,
            "messages": [_request_message(message, names) for message in with_images_apart(messages)],
            **({"tools": [as_function(tool) for tool in tools]} if tools else {}),
            "stream": False,
            "truncate": False,
            "shift": False,
            "options": {"num_ctx": self._window, "num_predict": limit, "temperature": 0},
        }

        def request(client: httpx2.Client) -> Reply:
            return _parse_reply(client.post("/api/chat", json=body).raise_for_status().json())

        return self._server.call(request, deadline)


def trained_window(shown: Any) -> int:
    """Return the longest context that a model can take, from the reply of `/api/show`, or 0."""
    architecture = dig(shown, "model_info", "general.architecture")
    return count(dig(shown, "model_info", f"{architecture}.context_length"))


def configured_window(shown: Any) -> int:
    """Return the context size in a model's Modelfile, or 0."""
    found = re.search(r"^num_ctx\s+(\d{1,9})", str(dig(shown, "parameters")), re.MULTILINE)
    return int(found[1]) if found else 0


def _request_message(message: Message, names: dict[str, str]) -> dict[str, Any]:
    shaped: dict[str, Any] = {"role": message.role, "content": message.text}
    if message.images:
        shaped["images"] = list(map(encoded, message.images))
    if message.calls:
        shaped["tool_calls"] = [
            {"id": call.id, "function": {"name": call.name, "arguments": dict(call.arguments)}}
            for call in message.calls
        ]
    if message.call_id:
        shaped |= {"tool_call_id": message.call_id, "tool_name": names.get(message.call_id, "")}
    return shaped


def _parse_reply(reply: dict[str, Any]) -> Reply:
    calls = tuple(
        make_call(dig(call, "function", "name"), dig(call, "function", "arguments"), dig(call, "id"))
        for call in reply["message"].get("tool_calls") or ()
    )
    message = Message("assistant", str(reply["message"].get("content") or ""), calls)
    used = count(reply.get("prompt_eval_count")), count(reply.get("eval_count"))
    return Reply(message, *used, cut_short=reply.get("done_reason") == "length")
