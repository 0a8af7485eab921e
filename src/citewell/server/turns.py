"""Runs one question for a client: queued, cancelled on disconnect, and redacted for its caller."""

import asyncio
import json
import logging
import math
import threading
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from dataclasses import dataclass, replace
from typing import Unpack

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from citewell.agent import Answer, AskOptions, Run, Step
from citewell.agent.chat import ChatSession
from citewell.agent.history.feedback import Rating
from citewell.agent.messages import SOURCES_DIFFER
from citewell.agent.planners.jobs import Job
from citewell.agent.types import Claim
from citewell.integrations.failures import redact_answer, redact_step
from citewell.integrations.mcp.tools import agent_options
from citewell.server.context import BODY, CONTEXT, RequestContext
from citewell.server.events import HEARTBEAT_SECONDS
from citewell.store.filters import Filters
from citewell.store.uploads import is_upload

_log = logging.getLogger("citewell")


@dataclass(frozen=True, slots=True)
class Nearest:
    """The closest passage of a source that a refusal names. Nothing rests on it."""

    id: str
    source: str
    title: str
    section: str
    page: int | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Turn:
    """A question, its answer, and what was checked."""

    id: str
    conversation: str | None
    time: str
    caller: str | None
    question: str
    model: str | None
    answer: Answer
    claims: tuple[Claim, ...]
    conflicts: list[str]
    nearest: list[Nearest]
    standalone: str
    """The question as it reads without the conversation."""
    filters: Filters
    rating: Rating | None


def turn_of(run: Run, *, owner: bool, stored: bool = True, rating: Rating | None = None) -> Turn:
    answer = run.answer if owner else redact_answer(run.answer)
    if answer.value is not None and not math.isfinite(answer.value):  # JSON has no word for it.
        answer = replace(answer, value=None)
    return Turn(
        id=run.id,
        conversation=run.conversation if stored else None,
        time=run.time,
        caller=run.caller.name if run.caller else None,
        question=run.question,
        model=run.model,
        answer=answer,
        claims=run.claims,
        conflicts=[caveat for caveat in answer.caveats if caveat.startswith(SOURCES_DIFFER)],
        nearest=_nearest(run) if answer.abstained else [],
        standalone=run.standalone,
        filters=run.filters,
        rating=rating,
    )


def _nearest(run: Run) -> list[Nearest]:
    named: dict[str, Nearest] = {}
    for piece in run.evidence:  # Those that came closest are first.
        spellings = [f" {piece.source},", f" {piece.source}."]
        spellings += [f" {piece.source.rpartition('/')[2]} (uploaded by "] * is_upload(piece.source)
        if piece.kind == "passage" and any(each in run.answer.text for each in spellings):
            named.setdefault(piece.source, Nearest(piece.id, piece.source, piece.title, piece.section, piece.page))
    return list(named.values())


async def open_chat(
    context: RequestContext, prepare: Callable[[ChatSession], None] = lambda chat: None, **options: Unpack[AskOptions]
) -> ChatSession:
    """Start a conversation as the request's caller, with the server's options under these."""

    def opened() -> ChatSession:
        context.require_index()
        chat = context.service.chat(**agent_options(context.server.options) | options | {"caller": context.caller})
        prepare(chat)
        return chat

    return await context.queue(opened)


async def run_turn(
    context: RequestContext, chat: ChatSession, question: str | Job
) -> AsyncGenerator[Step | str | Turn | None, None]:
    """Yield None once queued and as a heartbeat, then each step and the text so far, and last the turn."""
    loop, cancel = asyncio.get_running_loop(), threading.Event()
    steps: asyncio.Queue[Step | str | None] = asyncio.Queue()

    def on_step(step: Step) -> None:
        if not cancel.is_set():
            loop.call_soon_threadsafe(steps.put_nowait, step)
        if listener := context.server.options.get("on_step"):
            listener(step)

    def on_text(text: str) -> None:
        if not cancel.is_set():
            loop.call_soon_threadsafe(steps.put_nowait, text)

    done = context.queue(
        lambda: _finished(context, chat.turn(question, on_step, cancel, on_text)), context.queues.answers
    )
    done.add_done_callback(lambda _: steps.put_nowait(None))
    try:
        yield None
        while True:
            try:
                step = await asyncio.wait_for(steps.get(), HEARTBEAT_SECONDS)
            except TimeoutError:
                yield None
                continue
            if step is None:
                break
            if isinstance(step, str):
                yield step
                continue
            yield replace(step if context.owner else redact_step(step), rejected=(), passed=())
        yield done.result()
    finally:
        cancel.set()
        done.cancel()


async def finish_turn(context: RequestContext, chat: ChatSession, question: str | Job) -> Turn:
    """Run a turn without streaming it."""
    async with aclosing(run_turn(context, chat, question)) as progress:
        turns = [each async for each in progress if isinstance(each, Turn)]
    return turns[0]


class EventStream(Response):
    """Server-sent events. The status waits for the first, so that a full queue is still a 429 or a 503.

    With `Prefer: respond-async` they become a task, which goes on if the client leaves.
    """

    media_type = "text/event-stream"

    def __init__(self, events: AsyncGenerator[str, None]) -> None:
        self._events = events
        self.status_code, self.background = 200, None
        self.init_headers({"X-Accel-Buffering": "no"})

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        detached = scope["method"] == "POST" and "respond-async" in Headers(scope=scope).get("prefer", "")
        async with aclosing(await self._as_task(scope) if detached else self._events) as events:
            first = await anext(events)
            await send({"type": "http.response.start", "status": self.status_code, "headers": self.raw_headers})
            await send({"type": "http.response.body", "body": first.encode(), "more_body": True})
            async for event in events:
                await send({"type": "http.response.body", "body": event.encode(), "more_body": True})
        await send({"type": "http.response.body"})

    async def _as_task(self, scope: Scope) -> AsyncGenerator[str, None]:
        context: RequestContext = scope[CONTEXT]
        route = scope["route"].path
        if not route.startswith("/api/"):  # Other protocols have no place for its events.
            return self._events
        access, request = await context.queue(context.access_snapshot), json.loads(scope[BODY] or "{}")
        first = await anext(self._events)
        return context.server.tasks.start(first, self._events, context.identity, access, route, request).replay()


def _finished(context: RequestContext, run: Run) -> Turn:
    context.finished.append(run)
    context.server.metrics.answer(run.answer.stop, run.answer.abstained)
    if run.answer.stop == "model_error":
        _log.error("error: run %s failed: %s", run.id, run.answer.steps[-1].reason)
    return turn_of(run, owner=context.owner, stored=bool(context.server.options.get("record")))
