"""A run's steps and token usage, recorded as they happen."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from citewell.agent.types import Step

OnStep = Callable[[Step], object]
OnText = Callable[[str], object]
Approve = Callable[[str, dict[str, Any]], bool]

_log = logging.getLogger("citewell")


@dataclass(slots=True)
class Trace:
    """What a run shares with its sub-agents: one list of steps, and the callbacks of the person who asked."""

    on_step: OnStep | None = None
    approve: Approve | None = None
    cancel: threading.Event = field(default_factory=threading.Event)
    on_text: OnText | None = None
    steps: list[Step] = field(default_factory=list)
    input_tokens: int = 0
    output_tokens: int = 0
    delegated_steps: int = 0
    delegated_searches: int = 0
    """What the runs for sub-questions have spent."""
    _shown: str = ""
    _last: float = field(default_factory=time.monotonic)

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def show(self, text: str) -> None:
        """Pass on the checked answer so far. A rewrite's opening is not passed on twice."""
        if self.on_text and not self._shown.startswith(text):
            self._shown = text
            try:
                self.on_text(text)
            except Exception:
                _log.exception("on_text failed; the run goes on")

    def add(self, **fields: Any) -> None:
        """Record a step, which took the time since the one before."""
        now = time.monotonic()
        self.steps.append(Step(number=len(self.steps) + 1, seconds=round(now - self._last, 4), **fields))
        self._last = now
        if self.on_step:
            try:
                self.on_step(self.steps[-1])
            except Exception:
                _log.exception("on_step failed; the run goes on")
