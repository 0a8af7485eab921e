"""What OpenAI's two protocols share: a client's messages go in, and a checked answer in Markdown comes out."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from itertools import pairwise
from typing import NamedTuple

from pydantic import BaseModel

from citewell.agent.chat import ChatSession
from citewell.agent.options import checked_question
from citewell.agent.render.markup import prose
from citewell.errors import UsageError
from citewell.server.context import RequestContext
from citewell.server.errors import Problem
from citewell.server.open_webui import reply_to_task
from citewell.server.turns import Turn, open_chat, run_turn

MODEL = "citewell"

_TEXT = ("text", "input_text", "output_text")


class Part(BaseModel):
    type: str
    text: str = ""


class ChatMessage(BaseModel):
    role: str
    content: str | list[Part] | None = None

    @property
    def text(self) -> str:
        parts = self.content if isinstance(self.content, list) else [Part(type="text", text=self.content or "")]
        return "\n".join(part.text for part in parts if part.type in _TEXT)


class Completion(NamedTuple):
    text: str
    input_tokens: int = 0
    output_tokens: int = 0


Work = AsyncGenerator[Completion | str | None, None]
"""Yields None once queued and while busy, the reply's opening as it passes its checks, and last the whole reply."""


async def completion_of(
    context: RequestContext, messages: Sequence[ChatMessage], *, resume: str | None = None
) -> tuple[str, Work]:
    """Return the conversation's id, and the work of answering its last message."""
    dialogue = [message for message in messages if message.role in ("user", "assistant")]
    if not dialogue or dialogue[-1].role != "user":
        raise UsageError("the last message must be the user's question.")
    if any(part.type not in _TEXT for part in dialogue[-1].content or () if isinstance(part, Part)):
        raise UsageError("a question is text only. Upload a file through the web page or /api/uploads.")
    if reply := reply_to_task(dialogue[-1].text):
        return "task", _fixed_reply(reply)
    question = checked_question(dialogue[-1].text)
    chat = await open_chat(context, lambda chat: chat.restore(_exchanges(dialogue)), resume=resume)
    return chat.id, _answer(context, chat, question)


async def completed(work: Work) -> Completion:
    async with aclosing(work):
        [done] = [each async for each in work if isinstance(each, Completion)]
    return done


async def _fixed_reply(text: str) -> Work:
    yield None
    yield Completion(text)


async def _answer(context: RequestContext, chat: ChatSession, question: str) -> Work:
    async with aclosing(run_turn(context, chat, question)) as progress:
        async for each in progress:
            if isinstance(each, str):
                yield prose(each)
            elif not isinstance(each, Turn):
                yield None
            elif (answer := each.answer).stop == "model_error":
                # The chat model has been tried again already.
                raise Problem(502, " ".join([answer.text, *answer.caveats]), {"X-Should-Retry": "false"})
            else:
                yield Completion(answer.to_markdown(), answer.usage.input_tokens, answer.usage.output_tokens)


def _exchanges(dialogue: Sequence[ChatMessage]) -> list[tuple[str, str]]:
    return [
        (asked.text, reply.text if reply.role == "assistant" else "")
        for asked, reply in pairwise(dialogue)
        if asked.role == "user"
    ]
