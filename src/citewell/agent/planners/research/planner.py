"""The planner that leads a research run."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from citewell.agent.budgets import with_defaults
from citewell.agent.loop import Loop
from citewell.agent.planners.chat_model import ModelPlanner
from citewell.agent.planners.jobs import JobContext
from citewell.agent.planners.research import writing
from citewell.agent.planners.research.notes import SubQuestion
from citewell.agent.planners.research.plan import MOST_QUESTIONS, ResearchPlan, make_plan
from citewell.agent.protocol import Action, Call, Draft, GiveUp, State, UseTools
from citewell.agent.runs.trace import Trace
from citewell.agent.tools.base import Tool
from citewell.agent.tools.browsing import SOURCES, ListSources
from citewell.agent.tools.documents import SEARCH
from citewell.agent.tools.registry import SUB_QUESTION
from citewell.agent.tools.tables import TABLES, Tables
from citewell.agent.tools.timeouts import OutOfTimeError
from citewell.errors import ModelError
from citewell.models.chat.protocol import ChatModel
from citewell.text import counted

PLAN = "plan"

_TOKENS, _TIMES_THE_SECONDS = 1_000_000, 6
_MOST_FAILURES = 2
_CUT_OFF = "The model's reply ran into its length limit, so the report may be incomplete."
_ONLY_NOTES = "The model wrote no report that could be used, so these are the checked notes as they were gathered."
_log = logging.getLogger("citewell")


def research_loop(
    state: State, context: JobContext, tools: Callable[[], Mapping[str, Tool]], verifier: ChatModel | None
) -> Loop:
    """Return the leading run, which takes `state` over. `tools` makes the tools of one sub-question's run."""
    options, model, trace = context.options, context.model, context.trace
    assert model
    budget = with_defaults(state.budget, tokens=_TOKENS, seconds=state.budget.seconds * _TIMES_THE_SECONDS)
    loop = partial(Loop, trace=trace, models=context.models, checks=options["checks"], verifier=verifier)

    def loop_for(own: State, agent: str) -> Loop:
        opening = Call(SEARCH, {"query": own.question})
        return loop(ModelPlanner(model, trace, role="research_notes", opening=opening), own, agent=agent)

    runs = SubQuestion(state, budget, trace, tools, loop_for)
    state.tools = {SOURCES: ListSources(context.views.searched), SEARCH: state.tools[SEARCH], SUB_QUESTION: runs} | (
        {TABLES: Tables(state.view)} if state.view.tables() else {}
    )
    # A turn to plan, one for each sub-question, two for the report and its rewrite, and the last attempt.
    state.budget = replace(budget, steps=MOST_QUESTIONS + 4, searches=1)
    return loop(ResearchPlanner(runs, model, trace, added=options["tools"]), state)


class ResearchPlanner:
    """Looks at the library, plans, has each sub-question run in turn, and drafts the report."""

    def __init__(self, runs: SubQuestion, model: ChatModel, trace: Trace, *, added: Sequence[object]) -> None:
        self._notes, self._model, self._trace, self._added = runs.notes, model, trace, added
        self._plan: ResearchPlan | None = None
        self._body = ""

    def next(self, state: State) -> Action:
        if not state.observations:
            listings = (Call(name, {}) for name in (SOURCES, TABLES) if name in state.tools)
            return UseTools((*listings, Call(SEARCH, {"query": state.question, "weak": True})), opening=True)
        if (plan := self._plan) is None:
            if state.last_attempt or not (state.evidence or self._added):
                return GiveUp()
            self._plan = self._make_plan(state)
            return UseTools(())
        done, failures = len(self._notes), [note for note in self._notes if note.failed]
        if done < len(plan.questions) and len(failures) < _MOST_FAILURES and not state.last_attempt:
            arguments = {"number": done + 1, "of": len(plan.questions), "question": plan.questions[done]}
            return UseTools((Call(SUB_QUESTION, arguments),))
        if any(note.checked for note in self._notes):
            return self._draft(plan, state)
        if failures:
            raise ModelError(failures[0].outcome.caveats[0])
        return GiveUp(caveats=self._cut_short(), standalone=plan.standalone)

    def _make_plan(self, state: State) -> ResearchPlan:
        plan = make_plan(state, self._model, self._trace, web="web" in self._added)
        summary = counted(len(plan.questions), "sub-question")
        self._trace.add(kind="tool", tool=PLAN, arguments={"questions": list(plan.questions)}, summary=summary)
        return plan

    def _draft(self, plan: ResearchPlan, state: State) -> Draft:
        caveats = [*writing.disagreements(self._notes), *self._cut_short()]
        try:
            request = plan.standalone or state.question
            reply = writing.write(request, self._notes, state, self._model, self._trace, draft=self._body)
        except (ModelError, OutOfTimeError) as error:
            # The loop keeps what passed of a first draft, and has time left for a last attempt.
            if self._body if isinstance(error, ModelError) else not state.last_attempt:
                raise
            _log.warning("warning: the report was not written: %s", str(error) or "the model ran out of time.")
        else:
            body = writing.body_of(reply)
            if any(f"{id}]" in body for id in state.evidence):
                self._body = body
                caveats += [_CUT_OFF] * reply.cut_short
        return Draft(
            self._body or writing.from_notes(self._notes),
            caveats=(*caveats, *([] if self._body else [_ONLY_NOTES])),
            standalone=plan.standalone,
            long_form=True,
            by_section=True,
            closing=writing.not_found(plan.questions, self._notes, state),
        )

    def _cut_short(self) -> tuple[str, ...]:
        short = sum(note.outcome.stop in ("out_of_budget", "repeated_call", "model_error") for note in self._notes)
        return (f"The research was cut short for {counted(short, 'sub-question')}.",) if short else ()
