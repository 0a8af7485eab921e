"""One run of the loop for each sub-question. What passes its gate becomes a note."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from citewell.agent.budgets import Budget
from citewell.agent.drafts.checking import CheckedDraft
from citewell.agent.loop import Loop, Outcome
from citewell.agent.protocol import State
from citewell.agent.runs import telemetry
from citewell.agent.runs.trace import Trace
from citewell.agent.tools.base import Tool, ToolResult
from citewell.agent.tools.registry import SUB_QUESTION
from citewell.agent.tools.timeouts import CancelledError
from citewell.models.chat.protocol import ToolSpec
from citewell.text import counted

_log = logging.getLogger("citewell")


@dataclass(frozen=True, slots=True)
class Note:
    """How the run for one sub-question ended."""

    question: str
    outcome: Outcome

    @property
    def checked(self) -> CheckedDraft | None:
        """Its answer, if any of that rests on a source."""
        checked = self.outcome.checked
        return checked if checked and checked.text and checked.citations else None

    @property
    def failed(self) -> bool:
        return self.outcome.stop == "model_error"

    @property
    def summary(self) -> str:
        if self.checked:
            return counted(sum(bool(claim.supports) for claim in self.checked.claims), "checked note")
        by_stop = {"unsupported": "no answer passed the checks", "model_error": "the run failed"}
        return (
            "nothing found"
            if self.outcome.stop in ("not_found", "answered")
            else by_stop.get(self.outcome.stop, "cut short")
        )


class SubQuestion:
    """Each run has the steps and searches of `budget`, and an even share of the tokens and time that are left."""

    outside = False  # Its tools may be: each of their calls is capped, approved and traced.
    spec = ToolSpec(
        SUB_QUESTION,
        "Research one sub-question of the plan.",
        {
            "type": "object",
            "properties": {"number": {"type": "integer"}, "of": {"type": "integer"}, "question": {"type": "string"}},
            "required": ["number", "of", "question"],
        },
    )

    def __init__(
        self,
        parent: State,
        budget: Budget,
        trace: Trace,
        tools: Callable[[], Mapping[str, Tool]],
        loop_for: Callable[[State, str], Loop],
    ) -> None:
        self.notes: list[Note] = []
        self._parent, self._budget, self._trace = parent, budget, trace
        self._tools, self._loop_for = tools, loop_for

    def run(self, arguments: Mapping[str, Any], *, seconds: float) -> ToolResult:
        number, question = arguments["number"], arguments["question"]
        shares = arguments["of"] - number + 2  # One is kept for writing the report.
        tokens = max(self._budget.tokens - self._trace.tokens, 0) // shares
        state = State(
            question=question,
            view=self._parent.view,
            tools=self._tools(),
            budget=replace(self._budget, tokens=tokens, seconds=seconds / shares),
            min_confidence=self._parent.min_confidence,
            parent=self._parent,
        )
        loop = self._loop_for(state, f"question {number}")
        with telemetry.span("invoke_agent", SUB_QUESTION, {"agent.name": SUB_QUESTION}):
            note = Note(question, loop.run())
        self._trace.delegated_steps += loop.turns
        self._trace.delegated_searches += loop.tools.searches
        if note.outcome.stop == "cancelled":
            raise CancelledError
        if note.failed:
            _log.warning("warning: sub-question %d failed: %s", number, note.outcome.caveats[0])
        self.notes.append(note)
        if not note.checked:
            return ToolResult(summary=note.summary, is_error=note.failed)
        return ToolResult(
            evidence=tuple(state.evidence[citation.id] for citation in note.checked.citations),
            charts=tuple(chart for seen in state.observations for chart in seen.result.charts),
            summary=note.summary,
        )
