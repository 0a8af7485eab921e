"""The agent loop. It enforces the budget, runs the tools, records the trace and puts every draft through the gate."""

import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from citewell.agent.drafts.checking import CheckedDraft, check
from citewell.agent.drafts.conflicts import with_conflicting_source
from citewell.agent.drafts.verifier import ModelVerifier
from citewell.agent.executor import ToolExecutor
from citewell.agent.messages import below_threshold, one_line
from citewell.agent.protocol import Action, Draft, GiveUp, Planner, State, UseTools
from citewell.agent.runs.trace import Trace
from citewell.agent.tools.timeouts import CancelledError, OutOfTimeError, raise_if_cancelled
from citewell.agent.types import Choice, Stop
from citewell.errors import CitewellError
from citewell.models.chat.protocol import ChatModel
from citewell.text import counted
from citewell.verify import Check

if TYPE_CHECKING:
    from citewell.models import Models

NOT_REVISED = "The answer could not be revised"

_CALLS_A_TURN = 8
_TIME_FOR_LAST_ATTEMPT = 0.25
_LONGEST_RUN = 86_400
"""Stands in for an infinite budget, which a socket cannot take as a time-out."""

_log = logging.getLogger("citewell")


@dataclass(frozen=True, slots=True)
class Outcome:
    """How a run ended. `checked` may hold an answer whatever `stop` is, except for `cancelled` and `model_error`."""

    stop: Stop
    checked: CheckedDraft | None = None
    caveats: tuple[str, ...] = ()
    """For `model_error`, the cause."""
    refusal: str = ""
    """The planner's own words for why there is no answer."""
    choices: tuple[Choice, ...] = ()

    @property
    def answered(self) -> bool:
        return bool(self.checked and self.checked.text)


@dataclass(frozen=True, slots=True)
class _Limit:
    stop: Stop
    why: str


class Loop:
    """One run of one planner."""

    def __init__(
        self,
        planner: Planner,
        state: State,
        trace: Trace,
        models: "Models",
        *,
        checks: Sequence[Check] = (),
        verifier: ChatModel | None = None,
        search_once: bool = False,
        reflect: bool = False,
        agent: str | None = None,
    ) -> None:
        self.state = state
        self.tools = ToolExecutor(state, trace, agent)
        self.turns = 0
        self.standalone = state.question
        self._planner = planner
        self._trace = trace
        self._models = models
        self._checks = checks
        self._search_once = search_once
        self._reflect = reflect
        self._agent = agent
        self._best: CheckedDraft | None = None
        self._sent_back = False
        self._tokens_before = trace.tokens
        self._tokens_of_last_turn = 0
        self._seconds = min(state.budget.seconds, _LONGEST_RUN)
        self._deadline = time.monotonic() + self._seconds * (1 - _TIME_FOR_LAST_ATTEMPT)
        end = time.monotonic() + self._seconds
        self._verifier = ModelVerifier(verifier, trace, deadline=end, tokens=state.budget.tokens) if verifier else None

    def run(self) -> Outcome:
        """Take turns until there is an outcome. Every `Exception` becomes one, so this does not raise."""
        try:
            while not (outcome := self._turn()):
                pass
        except CancelledError:
            outcome = Outcome("cancelled")
        except Exception as error:
            _log.debug("the run failed", exc_info=True)
            kind = "" if isinstance(error, CitewellError) else f"{type(error).__name__}: "
            cause = one_line(f"{kind}{error}", 500)
            outcome = Outcome("model_error", caveats=(cause,))
            if self._best and self._best.text:
                outcome = Outcome("answered", self._best, (f"{NOT_REVISED}: {cause}",))
        failed = outcome.stop == "model_error"
        reason = outcome.caveats[0] if failed else ""
        self._trace.add(kind="stop", summary=outcome.stop, reason=reason, failed=failed, agent=self._agent)
        return outcome

    def _turn(self) -> Outcome | None:
        limit = self._limit()
        if limit and not self.state.evidence:
            return self._cut_short(limit)
        try:
            action = self._plan(limit)
        except OutOfTimeError:
            self._deadline = 0
            return self._cut_short(limit) if limit else None
        if isinstance(action, UseTools) and not self.state.last_attempt:
            self._use(action)
            return None
        outcome = self._conclude(action, final=limit is not None)
        return self._cut_short(limit, action.caveats if isinstance(action, GiveUp) else ()) if limit else outcome

    def _limit(self) -> _Limit | None:
        """Return the limit that makes this turn the last, if one does."""
        budget, spent = self.state.budget, self._trace.tokens - self._tokens_before
        if self.tools.repeats >= max(budget.repeats, 1):
            return _Limit("repeated_call", "the model kept repeating itself")
        if self.turns >= max(budget.steps - 1, 1):
            return _Limit("out_of_budget", f"it reached its limit of {counted(budget.steps, 'step')}")
        if self.tools.out_of_searches:
            return _Limit("out_of_budget", "it reached its limit of searches")
        # Another ordinary turn is taken only if it leaves room for the last attempt.
        if spent and spent + 2 * self._tokens_of_last_turn > budget.tokens:
            return _Limit("out_of_budget", "it reached its limit of tokens")
        if time.monotonic() >= self._deadline:
            return _Limit("out_of_budget", "it reached its limit of time")
        return None

    def _plan(self, limit: _Limit | None) -> Action:
        state, before = self.state, self._trace.tokens
        raise_if_cancelled(self._trace.cancel)
        state.last_attempt |= limit is not None
        state.turns_left = state.budget.steps - self.turns
        state.searches_left = state.budget.searches - self.tools.searches
        state.seconds_left = self._seconds_left() + (self._seconds * _TIME_FOR_LAST_ATTEMPT if limit else 0)
        self.turns += 1
        action = self._planner.next(state)
        self.turns -= isinstance(action, UseTools) and action.opening
        self._tokens_of_last_turn = self._trace.tokens - before
        raise_if_cancelled(self._trace.cancel)
        return action

    def _use(self, action: UseTools) -> None:
        state, reason = self.state, one_line(action.reason, 300)
        if state.under_review:
            self._trace.add(kind="critique", reason=reason, summary="something is missing", agent=self._agent)
            reason = ""
        for place, call in enumerate(action.calls):
            raise_if_cancelled(self._trace.cancel)
            if place >= _CALLS_A_TURN:
                call = replace(call, error=f"Not run: a turn may make {_CALLS_A_TURN} calls.")
            elif place and not self._seconds_left():
                call = replace(call, error="Not run: there is no time left.")
            self.tools.use(call, reason="" if place else reason, seconds=self._seconds_left())
        state.last_attempt = state.under_review or (self._search_once and bool(self.tools.searches or state.evidence))
        state.under_review, state.rejected = False, ()

    def _conclude(self, action: Action, *, final: bool) -> Outcome | None:
        """Return the outcome that a draft or a refusal brings, or None if the draft goes back to the planner."""
        if isinstance(action, UseTools):
            return self._cut_short(_Limit("out_of_budget", "the model went on calling tools"))
        self.standalone = action.standalone or self.standalone
        if isinstance(action, GiveUp):
            self._best = self._best if final else None
            if action.reason:
                self._trace.add(
                    kind="draft", reason=one_line(action.reason, 300), summary="no answer", agent=self._agent
                )
            return Outcome("not_found", caveats=action.caveats, refusal=action.text, choices=action.choices)
        checked = self._check(action)
        if checked.declines:
            self._best = self._best if final else None
            return Outcome("not_found")
        if checked.citations and checked.confidence < (threshold := self.state.min_confidence or 0):
            self._best = None
            return Outcome("not_found", caveats=(below_threshold(checked.confidence, threshold),))
        if checked.text or not (self._best and self._best.text):
            self._best = checked
        if not final and self._needs_revision(checked):
            return None
        return Outcome("answered" if self._best and self._best.text else "unsupported", self._best)

    def _check(self, draft: Draft) -> CheckedDraft:
        if self.state.under_review:
            self._trace.add(kind="critique", summary="nothing to search for", agent=self._agent)
        # A draft that a critique or a confidence threshold may still withdraw is not streamed.
        streams = not (self._agent or self._reflect or self.state.min_confidence)
        gate = partial(check, state=self.state, models=self._models, checks=self._checks, verifier=self._verifier)
        checked = gate(draft, on_text=self._trace.show if streams else None)
        if balanced := with_conflicting_source(draft, checked, self.state, self._models):
            checked = gate(balanced)
        summary = f"{counted(len(checked.claims), 'sentence')} passed"
        self._trace.add(
            kind="draft",
            reason=one_line(draft.reason, 300),
            found=tuple(citation.id for citation in checked.citations),
            summary=f"{summary}, {len(checked.rejected)} failed" if checked.rejected else summary,
            failed=bool(checked.rejected),
            rejected=checked.rejected,
            passed=tuple((claim.text, tuple(id for id, _ in claim.supports)) for claim in checked.claims),
            agent=self._agent,
        )
        return checked

    def _needs_revision(self, checked: CheckedDraft) -> bool:
        """Send a draft back once for its failures, and once for a critique if the strategy has one."""
        state = self.state
        state.rejected, state.under_review = (), False
        if checked.rejected and not self._sent_back:
            self._sent_back, state.rejected = True, checked.rejected
        elif self._reflect and checked.citations and self.turns + 2 <= state.budget.steps:
            self._reflect, state.under_review = False, True
        return bool(state.rejected) or state.under_review

    def _cut_short(self, limit: _Limit, caveats: tuple[str, ...] = ()) -> Outcome:
        return Outcome(limit.stop, self._best, (*caveats, f"The run was cut short: {limit.why}."))

    def _seconds_left(self) -> float:
        return max(self._deadline - time.monotonic(), 0.0)
