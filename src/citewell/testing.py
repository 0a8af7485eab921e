"""A chat model that follows a script, for testing programs that use citewell.

model = ScriptedModel(search("carry over"), answer("You can carry over 5 days [1]."))
library.ask("Can I roll over vacation?", model=model)
"""

import itertools
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from citewell.errors import ModelError
from citewell.models.chat.protocol import Message, Reply, ToolCall, ToolSpec
from citewell.models.chat.size import estimate_tokens

__all__ = ["Request", "ScriptedModel", "answer", "call", "search", "together"]


@dataclass(frozen=True, slots=True)
class Request:
    """What a model was sent for one turn."""

    messages: tuple[Message, ...]
    tools: tuple[ToolSpec, ...]

    @property
    def text(self) -> str:
        """The text of all the messages."""
        return "\n\n".join(message.text for message in self.messages)


Turn = Message | Exception | Callable[[Request], Message]


class ScriptedModel:
    """A chat model that takes the given turns in order, and keeps what it was sent in `requests`.

    A turn is a message, an exception to raise, or a function from the request to a message. When the turns run out the
    model fails, or with `repeat=True` takes the last one for ever. `window` is its context window in tokens, and
    `append_only` makes it a model whose earlier messages must not be changed.
    """

    name = "scripted:script"

    def __init__(self, *turns: Turn, repeat: bool = False, window: int = 32_768, append_only: bool = False) -> None:
        self.window = window
        self.append_only = append_only
        self.requests: list[Request] = []
        self._turns = deque(turns)
        self._repeat = repeat
        self._ids: Iterator[int] = itertools.count(1)

    def complete(self, messages: Sequence[Message], tools: Sequence[ToolSpec] = (), *, seconds: float) -> Reply:
        """Record the request, and return the next turn as the reply."""
        request = Request(tuple(messages), tuple(tools))
        self.requests.append(request)
        if not self._turns:
            raise ModelError(f"the script has no turn {len(self.requests)}. Add one, or pass repeat=True.")
        turn = self._turns[0] if self._repeat and len(self._turns) == 1 else self._turns.popleft()
        if isinstance(turn, Exception):
            raise turn
        message = turn(request) if callable(turn) else turn
        calls = tuple(replace(each, id=each.id or f"call_{next(self._ids)}") for each in message.calls)
        message = replace(message, calls=calls)
        return Reply(message, estimate_tokens(messages, tools), estimate_tokens([message]))


def call(tool: str, /, **arguments: object) -> Message:
    """Return a turn that calls a tool."""
    return Message("assistant", "", (ToolCall("", tool, arguments),))


def search(query: str, **arguments: object) -> Message:
    """Return a turn that searches the documents."""
    return call("search_docs", query=query, **arguments)


def answer(text: str) -> Message:
    """Return a turn that says `text` and calls nothing. `[2]` cites the second piece of evidence in the prompt."""
    return Message("assistant", text)


def together(*turns: Message) -> Message:
    """Return one turn that does all of these: parallel calls, or a stated reason with a call."""
    text = " ".join(turn.text for turn in turns if turn.text)
    return Message("assistant", text, tuple(each for turn in turns for each in turn.calls))
