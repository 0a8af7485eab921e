"""One call of a chat model: within its time, in a span, and with its tokens counted."""

import time
from collections.abc import Sequence

from citewell.agent.runs import telemetry
from citewell.agent.runs.trace import Trace
from citewell.agent.tools.timeouts import OutOfTimeError, within
from citewell.errors import ModelError
from citewell.models.chat.protocol import ChatModel, Message, Reply, ToolSpec
from citewell.models.chat.size import estimate_tokens

_SHARE_OF_WINDOW = 0.7


def room_in(model: ChatModel) -> int:
    """Return how many tokens of prompt leave the model room to reply."""
    return int(model.window * _SHARE_OF_WINDOW)


def complete(
    model: ChatModel, messages: Sequence[Message], tools: Sequence[ToolSpec], trace: Trace, deadline: float
) -> Reply:
    attributes = telemetry.model_attributes(model.name)
    seconds = max(deadline - time.monotonic(), 0.001)
    with telemetry.span("chat", attributes["request.model"], attributes) as span:
        try:
            reply = within(seconds, trace.cancel, lambda: model.complete(messages, tools, seconds=seconds))
        except ModelError as error:
            if time.monotonic() >= deadline:
                raise OutOfTimeError from error
            raise
        # A server that reports no usage must not get an unlimited budget.
        used = reply.input_tokens or estimate_tokens(messages, tools)
        written = reply.output_tokens or estimate_tokens([reply.message])
        telemetry.add_tokens(span, used, written)
    trace.input_tokens += used
    trace.output_tokens += written
    return reply
