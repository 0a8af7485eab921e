"""Take a question that a table answers: read the definitions, run the query, and say what was done."""

import re
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from citewell.agent.analyst.choosing import Choice, choose
from citewell.agent.analyst.doubts import Doubt
from citewell.agent.analyst.fillers import QuotingPlanner
from citewell.agent.analyst.lexicon import Source
from citewell.agent.analyst.plan import Aggregate, Plan, aggregates, tested
from citewell.agent.analyst.question import Understanding
from citewell.agent.analyst.sql import compile_plan
from citewell.agent.analyst.wording import group_in_words, number_in_words, plan_in_words
from citewell.agent.planner import Action, Call, Draft, GiveUp, Planner, Quote, State, UseTools
from citewell.agent.tools.base import Evidence
from citewell.agent.tools.documents import READ
from citewell.agent.tools.tables import CHART, SQL
from citewell.agent.wording import as_quotation
from citewell.store.view import View

if TYPE_CHECKING:
    from citewell.models import Models

_MOST_READS, _MOST_QUOTATIONS, _LISTED_ROWS, _MOST_BARS = 6, 7, 12, 30
_choices: WeakKeyDictionary[View, tuple[str, Choice]] = WeakKeyDictionary()
"""A view belongs to one run, which asks again at each turn."""


@dataclass(frozen=True, slots=True)
class _Finding:
    sentences: list[str]
    short: str | None
    value: float | None


class AnalystPlanner:
    """Answers one question whose plan is already made."""

    def __init__(self, question: str, understanding: Understanding) -> None:
        self._question, self._understanding, self._plan = question, understanding, understanding.plan
        self._first_call: int | None = None

    @classmethod
    def taking(cls, question: str, state: State, models: "Models") -> Planner | None:
        """Return a planner if a table answers all of `question`."""
        found = _chosen(question, state, models)
        if isinstance(found, Source):
            return QuotingPlanner(question, found)
        return cls(question, found) if isinstance(found, Understanding) else None

    @staticmethod
    def doubt(question: str, state: State, models: "Models") -> Doubt | None:
        """Return why a question that asks for a figure over a table was not taken."""
        found = _chosen(question, state, models)
        return found if isinstance(found, Doubt) else None

    def next(self, state: State) -> Action:
        if self._first_call is None and not state.last_attempt:
            self._first_call = len(state.observations)
            return UseTools(self._calls(), f"Read the definitions, and compute {plan_in_words(self._plan)}.")
        results = [seen.result for seen in state.observations[self._first_call :] if seen.call.tool == SQL]
        if not results or results[0].is_error:
            return self._refusal(
                f"The query failed: {results[0].note}" if results else "No step was left for the query."
            )
        computed = results[0].evidence[0]
        if not (finding := self._finding(computed)):
            return self._refusal(f"No rows match: {plan_in_words(self._plan)}.")
        unranked = _unranked(self._plan, computed)
        if unranked and all(each.how != "sum" for each in aggregates(self._plan.figure)):
            return self._refusal(f"{unranked} The lowest may be one that has none.")
        return self._draft(finding, computed, state, unranked)

    def _calls(self) -> tuple[Call, ...]:
        passages = dict.fromkeys(source.passage.id for source in self._understanding.sources if source.passage)
        calls = [Call(READ, {"id": id}) for id in list(passages)[:_MOST_READS]]
        calls.append(Call(SQL, {"query": compile_plan(self._plan), "about": _about(self._plan)}))
        drawn = self._understanding.trend or replace(self._plan, parts=())
        if drawn.group and (drawn.group.part or drawn.group.column.distinct <= _MOST_BARS):
            key = drawn.group.part or drawn.group.name
            kind = "line" if key in ("month", "week", "day") and not drawn.order else "bar"
            title = f"{_capital(drawn.name)} by {key}"
            labels = {"x_label": key, "y_label": drawn.name, "about": _about(drawn)}
            calls.append(Call(CHART, {"query": compile_plan(drawn), "kind": kind, "title": title, **labels}))
        return tuple(calls)

    def _finding(self, computed: Evidence) -> _Finding | None:
        plan = self._plan
        rows = [row for row in computed.result.rows if isinstance(row[-1], int | float)] if computed.result else []
        figures = [float(row[-1]) for row in rows if isinstance(row[-1], int | float)]
        shown = [number_in_words(figure, percent=plan.percent) for figure in figures]
        if not rows:
            return None
        if plan.group is None:
            pairs = zip(plan.parts, rows[0], strict=False)
            sides = [
                f"{number_in_words(cell)} for {label}" for (label, _), cell in pairs if isinstance(cell, int | float)
            ]
            detail = f": {sides[1]}, against {sides[0]}" if len(sides) == 2 else ""
            return _Finding([f"The {plan.name} is {shown[0]}{detail}"], shown[0], figures[0])
        if plan.order and plan.top == 1:
            tied = [group_in_words(row[0]) for row, figure in zip(rows, figures, strict=True) if figure == figures[0]]
            verb = "has" if len(tied) == 1 else "share"
            lead = f"{' and '.join(tied[:_LISTED_ROWS])} {verb} the {plan.order} {plan.name}, at {shown[0]}"
            return _Finding([lead], tied[0] if len(tied) == 1 else None, figures[0])
        count = min(plan.top if plan.order else _LISTED_ROWS, _LISTED_ROWS)
        lines = [f"- {group_in_words(row[0])}: {figure}" for row, figure in zip(rows[:count], shown, strict=False)]
        return _Finding(lines, None, None)

    def _draft(self, finding: _Finding, computed: Evidence, state: State, unranked: str) -> Action:
        rejected = [_letters(sentence) for sentence, _ in state.rejected]
        if any(_letters(sentence) in rejected for sentence in finding.sentences):
            return self._refusal(f"The answer did not pass the checks: {state.rejected[0][1]}")
        plan = f"That is {plan_in_words(self._plan)}"
        lines = [f"{sentence} [{computed.id}]{'' if sentence[0] == '-' else '.'}" for sentence in finding.sentences]
        lines += [] if _letters(plan) in rejected else [f"\n{plan} [{computed.id}].\n"]
        quotes = []
        for source in _without_overlaps(self._understanding.sources)[:_MOST_QUOTATIONS]:
            if source.passage and source.passage.id in state.evidence and _letters(source.quote) not in rejected:
                lines.append(f"- {as_quotation(source.quote)} [{source.passage.id}]")
                quotes.append(Quote(source.passage.id, source.start, source.end))
        caveats = [*self._understanding.caveats, *([unranked] if unranked else [])]
        if any(source.passage is None for source in self._understanding.sources):
            caveats.append("A definition from citewell.toml was used.")
        rows = len(computed.result.rows) if computed.result else 0
        if len(finding.sentences) == _LISTED_ROWS < rows:
            more = "more than " if computed.result and computed.result.cut else ""
            caveats.append(f"Only the first {_LISTED_ROWS} of {more}{rows} rows are listed.")
        return Draft(
            "\n".join(lines),
            short=finding.short,
            value=finding.value,
            confidence=0.8 if self._understanding.guesses else 0.95,
            caveats=tuple(caveats),
            quotes=tuple(quotes),
            standalone=self._question,
            reason="The query gives the figure, by the definitions that were read.",
        )

    def _refusal(self, why: str) -> GiveUp:
        return GiveUp(why, caveats=(why,), standalone=self._question)


def _chosen(question: str, state: State, models: "Models") -> Choice:
    if SQL not in state.tools:
        return None
    known = _choices.get(state.view)
    if known is None or known[0] != question:
        known = _choices[state.view] = question, choose(question, state.view, models)
    return known[1]


def _unranked(plan: Plan, computed: Evidence) -> str:
    """Say so if a ranking by the lowest count or total misses the groups that have no matching row."""
    figure, group, result = plan.figure, plan.group, computed.result
    if plan.order != "lowest" or not isinstance(figure, Aggregate) or figure.how not in ("count", "distinct", "sum"):
        return ""
    if not group or group.part or not result or result.cut or len(result.rows) >= group.column.distinct:
        return ""
    # A condition on the group, on its code or on what is looked up by it leaves groups out on purpose.
    keys, thing = {join.to for join in plan.joins if join.table.name == group.table}, group.name.removesuffix("_name")
    goes_by = tested(figure.where)
    if not goes_by or any(
        each in keys or each.table != plan.table.name or each.name.startswith(thing) for each in goes_by
    ):
        return ""
    return f"Only {len(result.rows)} of the {group.column.distinct} values of {group.name} have such rows."


def _about(plan: Plan) -> str:
    return f"{_capital(plan.name)}: {plan_in_words(plan)}"


def _capital(text: str) -> str:
    first = text.split()[0]
    return text[0].upper() + text[1:] if first.isalpha() else text


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text)


def _without_overlaps(sources: tuple[Source, ...]) -> list[Source]:
    def inside(one: Source, other: Source) -> bool:
        return one != other and one.passage == other.passage and other.start <= one.start and one.end <= other.end

    return [source for source in sources if source.passage and not any(inside(source, other) for other in sources)]
