"""OpenAI's APIs: Responses for OpenAI itself, and chat completions for the many servers that are compatible."""

import json
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import httpx2

from citewell.errors import ModelError
from citewell.models.chat import responses
from citewell.models.chat.api import DECLINED, ModelInfo, as_function, count, data_url, dig, with_images_apart
from citewell.models.chat.arguments import make_call
from citewell.models.chat.failures import RejectedError, ResponsesOnlyError
from citewell.models.chat.protocol import Message, Reply, ToolSpec
from citewell.models.chat.server import Server
from citewell.models.chat.windows import find_window

if TYPE_CHECKING:
    from openai import OpenAI

# These do not list their models' windows. A smaller one is learnt from the first overflow.
HOSTED_WINDOW = 128_000
_HOSTED = ("https://generativelanguage.googleapis.com", "https://api.deepseek.com")
# What a server needs back with its own turn: DeepSeek's thinking, OpenRouter's, and Gemini's thought signatures.
_ECHOED = ("reasoning_content", "reasoning_details", "extra_content")


class OpenAiApi:
    append_only = False

    def __init__(self, server: Server) -> None:
        self._server = server
        self._responses = server.address.official and server.address.provider == "openai"
        # OpenAI's reasoning models refuse the old settings, and other servers ignore the new one.
        self._limit_name = "max_tokens"
        self._sampling = {"temperature": 0}
        self._of_every_turn: dict[str, str] = {}
        self._replied = False

    def describe(self, deadline: float, *, window: int | None) -> ModelInfo:
        if window or self._responses or self._server.address.origin in _HOSTED:
            return ModelInfo(window or HOSTED_WINDOW)
        return find_window(self._server, deadline, loaded=self._replied)

    def send(self, messages: Sequence[Message], tools: Sequence[ToolSpec], *, limit: int, deadline: float) -> Reply:
        while not self._responses:
            turns = [_request_message(message, self._of_every_turn) for message in with_images_apart(messages)]
            body: dict[str, Any] = {"model": self._server.model, "messages": turns}
            if tools:
                body["tools"] = [as_function(tool) for tool in tools]
            settings = {self._limit_name: limit, **self._sampling}
            filled = bool(self._of_every_turn)
            try:
                reply = self._server.call(partial(self._request, body | settings), deadline)
            except ResponsesOnlyError:
                self._responses = True
            except RejectedError as error:
                if "reasoning_content" in str(error) and not filled:
                    # DeepSeek wants the field even on turns that are rebuilt from an earlier answer.
                    self._of_every_turn = {"reasoning_content": ""}
                elif not self._drop_rejected_setting(str(error), settings):
                    raise
            else:
                self._replied = True
                return reply
        return self._server.call(partial(self._respond, responses.request_body(messages, tools, limit)), deadline)

    def _respond(self, body: dict[str, Any], client: httpx2.Client) -> Reply:
        response = sdk(self._server, client).responses.with_raw_response.create(model=self._server.model, **body)
        return responses.parse_reply(response.http_response.json())

    def _request(self, body: dict[str, Any], client: httpx2.Client) -> Reply:
        # Compatible servers stray from the SDK's types, so the JSON is read as it came.
        response = sdk(self._server, client).chat.completions.with_raw_response.create(**body)
        return _parse_reply(response.http_response.json())

    def _drop_rejected_setting(self, complaint: str, sent: dict[str, int]) -> bool:
        """Stop sending a setting that the server complained of, and return whether there was one."""
        if "temperature" in complaint and "temperature" in sent:
            self._sampling = {}
        elif "max_completion_tokens" in complaint and "max_tokens" in sent:
            self._limit_name = "max_completion_tokens"
        else:
            return False
        return True


def sdk(server: Server, client: httpx2.Client) -> "OpenAI":
    """Return the SDK on top of `client`, which holds the key and the time limits."""
    from openai import OpenAI

    return OpenAI(api_key="unset", base_url=server.base_url, http_client=client, max_retries=0, timeout=client.timeout)


def _request_message(message: Message, of_every_turn: dict[str, str]) -> dict[str, Any]:
    shaped: dict[str, Any] = {"role": message.role, "content": message.text}
    written = message.raw if isinstance(message.raw, dict) else {}
    if message.role == "assistant":
        shaped |= of_every_turn | _echoed(written)
    if message.images:
        urls = map(data_url, message.images)
        shaped["content"] = [{"type": "text", "text": message.text}]
        shaped["content"] += [{"type": "image_url", "image_url": {"url": url}} for url in urls]
    if message.calls:
        shaped["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": json.dumps(dict(call.arguments), ensure_ascii=False)},
            }
            for call in message.calls
        ]
        for call, original in zip(shaped["tool_calls"], written.get("tool_calls") or (), strict=False):
            call |= _echoed(original)
    if message.call_id:
        shaped["tool_call_id"] = message.call_id
    return shaped


def _echoed(written: dict[str, Any]) -> dict[str, Any]:
    return {name: written[name] for name in _ECHOED if written.get(name) is not None}


def _parse_reply(completion: dict[str, Any]) -> Reply:
    choice = completion["choices"][0]
    written = choice["message"]
    if written.get("refusal") or choice.get("finish_reason") == "content_filter":
        raise ModelError(DECLINED)
    content = written.get("content") or ""
    if isinstance(content, list):
        content = "".join(part["text"] for part in content if dig(part, "type") == "text")
    calls = tuple(
        make_call(dig(call, "function", "name"), dig(call, "function", "arguments"), dig(call, "id"))
        for call in written.get("tool_calls") or ()
    )
    used = count(dig(completion, "usage", "prompt_tokens")), count(dig(completion, "usage", "completion_tokens"))
    message = Message("assistant", str(content), calls, raw=written)
    return Reply(message, *used, cut_short=choice.get("finish_reason") == "length")
