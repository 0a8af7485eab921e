"""One shape for every chat model's requests and replies."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from citewell.errors import ModelError


class ContextOverflowError(ModelError):
    """The prompt does not fit the model's window, or the server cut it. A shorter one may work."""


@dataclass(frozen=True, slots=True)
class ToolSpec:
    """A tool's definition, as a model sees it. `parameters` is a flat JSON Schema object."""

    name: str
    description: str
    parameters: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class ToolCall:
    """A model's request to run a tool."""

    id: str
    name: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    error: str | None = None
    """Why the arguments could not be read. Such a call is answered with this and not run."""


@dataclass(frozen=True, slots=True)
class Message:
    """One turn of a conversation with a chat model."""

    role: Literal["system", "user", "assistant", "tool"]
    text: str
    calls: tuple[ToolCall, ...] = ()
    call_id: str | None = None
    """For a tool's result, the call that it answers."""
    is_error: bool = False
    raw: object = None
    """The provider's own form of an assistant's turn, for servers that need it back unchanged."""
    images: tuple[bytes, ...] = ()
    """PNGs that go with a tool's result. A model that takes no images is sent the text alone."""


@dataclass(frozen=True, slots=True)
class Reply:
    """An assistant's turn, with any thinking taken out of its text."""

    message: Message
    input_tokens: int = 0
    output_tokens: int = 0
    cut_short: bool = False
    """Whether the reply ran into its token limit."""


class ChatModel(Protocol):
    """A chat model that can call tools, natively or through a text protocol. Implement it to bring your own."""

    @property
    def name(self) -> str:
        """`provider:model`."""

    @property
    def window(self) -> int:
        """The context window: how many tokens a prompt and its reply may take together."""

    @property
    def append_only(self) -> bool:
        """Whether turns with `raw` set are valid only while all before them, and the tools, stay unchanged."""

    def complete(self, messages: Sequence[Message], tools: Sequence[ToolSpec] = (), *, seconds: float) -> Reply:
        """Return the next turn within `seconds`, retries included, or raise ModelError."""
