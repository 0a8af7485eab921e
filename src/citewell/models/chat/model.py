"""A `ChatModel` on any provider's API, with fallbacks for missing tools, refused images and empty replies."""

import contextlib
import time
from collections.abc import Sequence
from dataclasses import replace

from citewell.errors import ModelError, UsageError
from citewell.models.chat import text_protocol
from citewell.models.chat.api import Api, ModelInfo
from citewell.models.chat.arguments import new_id
from citewell.models.chat.failures import NoToolsError, TooLongError
from citewell.models.chat.output_parsing import known_name, without_thinking
from citewell.models.chat.protocol import Message, Reply, ToolSpec
from citewell.models.chat.size import estimate_tokens, was_truncated
from citewell.settings import setting

ASSUMED_WINDOW = 8192
SMALLEST_WINDOW = 512
DESCRIBE_SECONDS = 5.0


class ServedModel:
    """Caches the server's context window and whether it takes tools. Threads may share one."""

    def __init__(self, name: str, api: Api) -> None:
        self.name = name
        self.append_only = api.append_only
        self._api = api
        self._chosen_window = _chosen_window()
        self._info: ModelInfo | None = None
        self._asked = False

    @property
    def window(self) -> int:
        if not self._asked:
            self._asked = True
            with contextlib.suppress(ModelError):  # `complete` meets the same fault, and reports it.
                self._model_info(time.monotonic() + DESCRIBE_SECONDS)
        return (self._info and self._info.window) or self._chosen_window or ASSUMED_WINDOW

    @property
    def takes_images(self) -> bool:
        """True until the server says otherwise, or fails on one."""
        return self._info is None or (self._info.images and self._info.tools)

    def complete(self, messages: Sequence[Message], tools: Sequence[ToolSpec] = (), *, seconds: float) -> Reply:
        deadline = time.monotonic() + seconds
        if self._model_info(deadline).images and any(message.images for message in messages):
            try:
                return self._complete(messages, tools, deadline)
            except TooLongError:
                raise
            except ModelError:  # Servers have no one way to say that a model takes no images.
                self._info = replace(self._model_info(deadline), images=False)
        return self._complete([replace(message, images=()) for message in messages], tools, deadline)

    def _complete(self, messages: Sequence[Message], tools: Sequence[ToolSpec], deadline: float) -> Reply:
        info = self._model_info(deadline)
        limit = min(info.longest_reply, self.window // 4)
        try:
            first = self._turn(messages, tools, info.tools, limit, deadline)
        except NoToolsError:
            if not tools or not info.tools:
                raise
            self._info = info = replace(info, tools=False)
            first = self._turn(messages, tools, False, limit, deadline)
        if _has_content(first):
            return first
        # Some models reply with nothing when offered tools, and some think until their tokens run out.
        native = info.tools and (self.append_only or first.cut_short)
        second = self._turn(messages, tools, native, limit * 2 if first.cut_short else limit, deadline)
        if not _has_content(second):
            cause = "used all its tokens on thinking" if second.cut_short else "sent an empty reply twice"
            raise ModelError(f"{self.name} {cause}. Try again, or try another model.")
        used = first.input_tokens + second.input_tokens, first.output_tokens + second.output_tokens
        return Reply(second.message, *used, second.cut_short)

    def _model_info(self, deadline: float) -> ModelInfo:
        self._asked = True
        if self._info is None:
            self._info = self._api.describe(deadline, window=self._chosen_window)
        return self._info

    def _turn(
        self, messages: Sequence[Message], tools: Sequence[ToolSpec], native: bool, limit: int, deadline: float
    ) -> Reply:
        if native:
            reply = self._send(messages, tools, limit, deadline)
        else:
            reply = self._send(text_protocol.write(messages, tools), (), limit, deadline)
        return replace(reply, message=_normalised(reply.message, messages, tools))

    def _send(self, messages: Sequence[Message], tools: Sequence[ToolSpec], limit: int, deadline: float) -> Reply:
        info, size = self._model_info(deadline), estimate_tokens(messages, tools)
        if info.window:
            if size >= info.window:
                raise TooLongError(self._too_long(f"about {size} tokens do not fit a window of {info.window}"))
            # Some servers count the reply that is asked for, not the one that is written.
            limit = min(limit, max(info.window - size, SMALLEST_WINDOW // 4))
        try:
            reply = self._api.send(messages, tools, limit=limit, deadline=deadline)
        except TooLongError as error:
            if error.window:
                self._info = replace(info, window=max(error.window, SMALLEST_WINDOW), provisional=False)
            raise
        if info.provisional:
            with contextlib.suppress(ModelError):
                window = self._api.describe(deadline, window=self._chosen_window).window
                self._info = replace(info, window=window, provisional=False)
        if was_truncated(messages, reply.input_tokens, self._model_info(deadline).window):
            self._info = replace(info, window=reply.input_tokens, provisional=False)
            raise TooLongError(self._too_long(f"the server read only {reply.input_tokens} tokens of it"))
        written = reply.output_tokens or estimate_tokens([reply.message])
        return replace(reply, input_tokens=reply.input_tokens or size, output_tokens=written)

    def _too_long(self, evidence: str) -> str:
        return f"the prompt is too long for {self.name}: {evidence}. Give the model a larger context."


def _normalised(message: Message, history: Sequence[Message], tools: Sequence[ToolSpec]) -> Message:
    """Return the turn with its thinking removed, calls parsed out of its text, and a unique id for each call."""
    made = [call for earlier in history for call in earlier.calls]
    text, written = text_protocol.read(without_thinking(message.text), () if message.calls else tools, made)
    taken = {call.id for call in made}
    calls = []
    verbatim = isinstance(message.raw, list)  # It goes back as it came, with its own ids and no other calls.
    for call in message.calls or written:
        id = call.id if call.id not in taken or verbatim else new_id()
        calls.append(replace(call, id=id, name=known_name(call.name, tools) or call.name))
        taken.add(id)
    return Message("assistant", text, tuple(calls), raw=None if written and verbatim else message.raw)


def _has_content(reply: Reply) -> bool:
    return bool(reply.message.text or reply.message.calls)


def _chosen_window() -> int | None:
    chosen = setting("window")
    if chosen and not (chosen.isdecimal() and len(chosen) < 10 and int(chosen) >= SMALLEST_WINDOW):
        raise UsageError(f"CITEWELL_WINDOW must be a number of tokens, {SMALLEST_WINDOW} or more.")
    return int(chosen) if chosen else None
