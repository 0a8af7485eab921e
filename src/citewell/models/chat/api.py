"""What each provider's API must do. Whatever is common to them all is in `model.py`."""

import base64
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, Protocol

from citewell.models.chat.protocol import Message, Reply, ToolSpec

DECLINED = "the model declined to reply. Reword the question, or try another model."


@dataclass(frozen=True, slots=True)
class ModelInfo:
    """A model's limits and abilities, as its server reports them."""

    window: int | None = None
    tools: bool = True
    longest_reply: int = 8192
    """In tokens. Thinking counts, so a tight limit leaves no answer."""
    provisional: bool = False
    """Whether to ask again after the first reply, when the server has loaded the model."""
    images: bool = True
    """True until the server says otherwise, or fails on one."""


class Api(Protocol):
    @property
    def append_only(self) -> bool: ...

    def describe(self, deadline: float, *, window: int | None) -> ModelInfo:
        """Ask the server about the model. `window` is the user's own choice, if there is one."""

    def send(self, messages: Sequence[Message], tools: Sequence[ToolSpec], *, limit: int, deadline: float) -> Reply:
        """Return the next turn as the model wrote it, in at most `limit` tokens."""


def as_function(tool: ToolSpec) -> dict[str, Any]:
    """Return a tool in OpenAI's shape, which Ollama shares."""
    described = {"name": tool.name, "description": tool.description, "parameters": dict(tool.parameters)}
    return {"type": "function", "function": described}


def encoded(image: bytes) -> str:
    return base64.b64encode(image).decode()


def data_url(image: bytes) -> str:
    return f"data:image/png;base64,{encoded(image)}"


def with_images_apart(messages: Sequence[Message]) -> Iterator[Message]:
    """Move the images of tools' results into a user's turn after them, for servers that take them nowhere else."""
    for is_result, run in groupby(messages, lambda message: message.role == "tool"):
        turns = list(run)
        yield from (replace(turn, images=()) for turn in turns) if is_result else turns
        if is_result and (images := tuple(image for turn in turns for image in turn.images)):
            said = "This is the picture. If it is a chart of yours that is wrong or hard to read, draw it again."
            yield Message("user", said, images=images)


def dig(value: Any, *path: str) -> Any:
    """Return what lies at `path` in a server's JSON, or None."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def count(value: object) -> int:
    """Return a number of tokens from a server's JSON, or 0."""
    return value if type(value) is int and value > 0 else 0
