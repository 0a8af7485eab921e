"""Background tasks: event streams that go on when their client disconnects, and can be replayed."""

import asyncio
import secrets
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from dataclasses import dataclass, field
from typing import Any

from citewell.server.errors import Problem
from citewell.server.events import HEARTBEAT, HEARTBEAT_SECONDS, event
from citewell.server.identity import Identity

_KEPT_SECONDS, _KEPT_PER_CALLER = 3600, 20


@dataclass(kw_only=True)
class Task:
    """A request whose work goes on until it ends or is cancelled."""

    id: str
    route: str
    request: dict[str, Any]
    """Its body."""
    running: bool = True


@dataclass(kw_only=True)
class TaskLog:
    """A task, and the events that it has sent so far."""

    task: Task
    identity: Identity
    access: object
    """What its caller could see when it began."""
    events: list[str] = field(default_factory=list)
    ended: float = 0.0
    worker: "asyncio.Task[None] | None" = None
    _changed: asyncio.Event = field(default_factory=asyncio.Event)

    async def replay(self) -> AsyncGenerator[str, None]:
        """Yield the `task` event and every other from the start, and then each as it comes."""
        yield event("task", self.task)
        sent = 0
        while self.task.running or sent < len(self.events):
            if sent < len(self.events):
                sent += 1
                yield self.events[sent - 1]
                continue
            try:
                await asyncio.wait_for(self._changed.wait(), HEARTBEAT_SECONDS)
            except TimeoutError:
                yield HEARTBEAT

    def cancel(self) -> None:
        if self.worker and self.task.running:
            self.worker.cancel()

    async def record(self, events: AsyncGenerator[str, None]) -> None:
        try:
            async with aclosing(events):
                async for each in events:
                    if each != HEARTBEAT:
                        self._add(each)
        except asyncio.CancelledError:
            self._add(event("stopped", {}))
        finally:
            self.task.running, self.ended = False, time.monotonic()
            self._changed.set()

    def _add(self, each: str) -> None:
        self.events.append(each)
        self._changed.set()
        self._changed = asyncio.Event()


class Tasks:
    """The tasks of one server, in its memory. Each is for whoever started it, and not even for the owner."""

    def __init__(self) -> None:
        self._logs: list[TaskLog] = []

    def start(
        self,
        first: str,
        events: AsyncGenerator[str, None],
        identity: Identity,
        access: object,
        route: str,
        request: dict[str, Any],
    ) -> TaskLog:
        """Record the rest of `events`, of which `first` has been taken."""
        self._drop([each for each in self.of(identity) if not each.task.running][_KEPT_PER_CALLER:])
        task = Task(id=secrets.token_hex(5), route=route, request=request)
        log = TaskLog(task=task, identity=identity, access=access, events=[first] * (first != HEARTBEAT))
        log.worker = asyncio.create_task(log.record(events))
        self._logs.append(log)
        return log

    def of(self, identity: Identity) -> list[TaskLog]:
        """Return a caller's, newest first."""
        long_ago = time.monotonic() - _KEPT_SECONDS
        self._drop([each for each in self._logs if not each.task.running and each.ended < long_ago])
        return [each for each in reversed(self._logs) if each.identity.caller == identity.caller]

    def get(self, id: str, identity: Identity) -> TaskLog:
        for log in self.of(identity):
            if log.task.id == id:
                return log
        raise no_such_task()

    def forget(self, run: str) -> None:
        """Drop the tasks that repeat a run or a conversation which has been erased."""
        named = (f'"id": "{run}"', f'"conversation": "{run}"')
        ended = (each for each in self._logs if each.events and not each.task.running)
        self._drop([each for each in ended if any(name in each.events[-1] for name in named)])

    async def close(self) -> None:
        for log in self._logs:
            log.cancel()
        for worker in [each.worker for each in self._logs if each.worker]:
            with suppress(asyncio.CancelledError):
                await worker

    def _drop(self, gone: list[TaskLog]) -> None:
        ids = {each.task.id for each in gone}
        self._logs = [each for each in self._logs if each.task.id not in ids]


def no_such_task() -> Problem:
    return Problem(404, "this server has no such task of yours. If it ended, its answer is in your history.")
