"""Estimate a prompt's tokens, and detect silent truncation, without the model's own tokenizer."""

import json
from collections.abc import Sequence

from citewell.models.chat.protocol import Message, ToolSpec

_TOKENS_PER_MESSAGE, _TOKENS_PER_IMAGE = 4, 600
_SMALLEST_WINDOW = 1000


def estimate_tokens(messages: Sequence[Message], tools: Sequence[ToolSpec] = ()) -> int:
    """Return a typical count: four bytes a token, which also holds roughly for scripts of wide characters."""
    parts = [message.text for message in messages]
    parts += [call.name + json.dumps(dict(call.arguments), default=str) for m in messages for call in m.calls]
    parts += [tool.name + tool.description + json.dumps(dict(tool.parameters)) for tool in tools]
    besides = sum(_TOKENS_PER_MESSAGE + _TOKENS_PER_IMAGE * len(message.images) for message in messages)
    return sum(len(part.encode(errors="replace")) for part in parts) // 4 + besides


def was_truncated(messages: Sequence[Message], reported: int, window: int | None) -> bool:
    """Return whether a server that says it read `reported` tokens must have dropped some of `messages`."""
    if window and abs(window - reported) <= 2:
        return True
    if reported < _SMALLEST_WINDOW:
        return False  # No window is so small: this server counts something else, or nothing.
    # Bytes a token vary fourfold among languages, but no tokenizer gets by on much less than a token a word.
    if reported < 0.9 * sum(len(message.text.split()) for message in messages):
        return True
    if window:
        return False
    fills_a_usual_window = (1 << (reported - 1).bit_length()) - reported <= 2
    return fills_a_usual_window and estimate_tokens(messages) > reported
