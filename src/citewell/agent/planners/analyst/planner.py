"""Answer a question from a table: read the definitions, run the query, and say what was done."""

import re
from dataclasses import replace

from citewell.agent.messages import as_quotation, one_line, without_marks
from citewell.agent.planners.analyst.verbalization import TableAnswer, verbalize
from citewell.agent.protocol import Action, Call, Draft, GiveUp, Quote, State, UseTools
from citewell.agent.questions import small_talk
from citewell.agent.tools.base import ToolEvidence
from citewell.agent.tools.documents import READ
from citewell.agent.tools.tables import CHART, SQL
from citewell.agent.types import Choice
from citewell.models import Models
from citewell.semantic.explain import listed, plan_in_words
from citewell.semantic.plan import Field, Output, Plan, measured
from citewell.semantic.planning import Analysis
from citewell.semantic.provenance import Provenance
from citewell.semantic.questions import PlanWriter, Refusal, analyse
from citewell.semantic.sql import compile_plan

_MOST_READS, _MOST_QUOTATIONS, _MOST_BARS, _LONGEST_LINE = 6, 7, 30, 1000
_NO_FIGURE = "The tables do not give that figure."


class AnalystPlanner:
    """Answers one question whose plan is already made."""

    def __init__(self, question: str, analysis: Analysis) -> None:
        self._question, self._analysis, self._plan = question, analysis, analysis.plan
        self._first_call: int | None = None

    def next(self, state: State) -> Action:
        described = one_line(plan_in_words(self._plan), _LONGEST_LINE)
        if self._first_call is None and not state.last_attempt:
            self._first_call = len(state.observations)
            return UseTools(self._calls(), f"Read the definitions, and compute {described}.")
        results = [seen.result for seen in state.observations[self._first_call :] if seen.call.tool == SQL]
        if not results or results[0].is_error:
            return self._refusal(
                f"The query failed: {results[0].note}" if results else "No step was left for the query."
            )
        computed = results[0].evidence[0]
        if not (answer := computed.result and verbalize(self._analysis, computed.result)):
            return self._refusal(f"No rows match: {described}.")
        return self._draft(answer, described, computed, state)

    def _calls(self) -> tuple[Call, ...]:
        passages = dict.fromkeys(source.passage.id for source in self._analysis.sources if source.passage)
        calls = [Call(READ, {"id": id}) for id in list(passages)[:_MOST_READS]]
        calls.append(Call(SQL, {"query": compile_plan(self._plan), "about": _about(self._plan)}))
        return (*calls, *filter(None, [_chart(self._analysis)]))

    def _draft(self, answer: TableAnswer, described: str, computed: ToolEvidence, state: State) -> Action:
        rejected = [_letters(sentence) for sentence, _ in state.rejected]
        if _letters(answer.text) in rejected:
            return self._refusal(f"The answer did not pass the checks: {state.rejected[0][1]}")
        rendered = [text for text in (answer.text, f"That is {described}.") if _letters(text) not in rejected]
        lines, quotes = [], []
        for source in _without_overlaps(self._analysis.sources)[:_MOST_QUOTATIONS]:
            if source.passage and source.passage.id in state.evidence and _letters(source.quote) not in rejected:
                lines.append(f"- {as_quotation(source.quote)} [{source.passage.id}]")
                quotes.append(Quote(source.passage.id, source.start, source.end))
        caveats = [*self._analysis.caveats, *answer.caveats]
        if any(source.passage is None for source in self._analysis.sources):
            caveats.append("A definition from citewell.toml was used.")
        return Draft(
            "\n".join(lines),
            rendered=tuple((text, computed.id) for text in rendered),
            short=answer.short,
            value=answer.value,
            confidence=self._analysis.confidence,
            caveats=tuple(caveats),
            quotes=tuple(quotes),
            standalone=self._question,
            reason="The query gives the figure, by the definitions that were read.",
        )

    def _refusal(self, why: str) -> GiveUp:
        return refused(self._question, Refusal(why, understood=True))


def analyse_turn(
    question: str, state: State, models: Models, write_plan: PlanWriter | None = None
) -> Analysis | Refusal | None:
    """Plan a query for the question, as a follow-up to the conversation. None if it is not one for the tables."""
    earlier = [turn.question for turn in state.history if not small_talk(turn.question)]
    return analyse(question, earlier, state.view, models, write_plan) if SQL in state.tools else None


def _naming(choice: str, question: str, vague: str) -> str:
    """Return the question with `choice` in it. If its `vague` words stayed, it would be just as ambiguous."""
    if vague and (found := re.search(rf"(?<!\w){re.escape(vague)}(?!\w)", question)):
        return question[: found.start()] + choice + question[found.end() :]
    return f"{question.rstrip('?. ')}, for {choice}?"


def refused(question: str, refusal: Refusal) -> GiveUp:
    what = f'"{one_line(refusal.word, 40)}" in this question' if refusal.word else "this question"
    if refusal.choices:
        choices = (
            Choice(name, question if source else _naming(name, question, refusal.vague), source)
            for name, source in refusal.choices.items()
        )
        text = without_marks(one_line(refusal.reason, _LONGEST_LINE))
        return GiveUp(refusal.reason, (), question, text, tuple(choices))
    unread = not refusal.understood and (refusal.plainly or refusal.word or refusal.nearest)
    text = f"I did not understand {what} about the tables." if unread else _NO_FIGURE
    offers = (f"A near plan, which was not run: {one_line(plan, _LONGEST_LINE)}." for plan in refusal.nearest)
    return GiveUp(refusal.reason, (refusal.reason, *offers), question, text)


def _chart(analysis: Analysis) -> Call | None:
    """Groups and changes over time are always drawn, and rows when that is asked for."""
    plan = analysis.trend or analysis.plan
    if plan.sides and plan.columns[plan.sides + 1 :]:
        plan = replace(plan, outputs=plan.outputs[: -plan.sides], sides=0)
    key, figure = plan.columns[0], plan.columns[-1]
    numbers = figure.is_aggregate or all(field.column.numeric for field in measured(figure.amount))
    if plan.then or analysis.verdict or not numbers or key.is_aggregate or not (plan.aggregates or analysis.chart):
        return None
    kind, query = _kind(plan, key), compile_plan(plan)
    if kind == "histogram" and plan.top:
        numbered = f'SELECT row_number() OVER () AS "row", * FROM ({query})'
        return Call(CHART, {"query": numbered, "kind": "line", "title": _capital(figure.name), "about": _about(plan)})
    if kind == "bar" and not (isinstance(key.amount, Field) and key.amount.part):
        many = isinstance(key.amount, Field) and key.amount.column.distinct > _MOST_BARS
        if many and not analysis.chart:
            return None
        query = f"SELECT * FROM ({query}) LIMIT {plan.top or 2 * _MOST_BARS}" if many else query
    keys = listed([each.name for each in plan.columns if plan.aggregates and not each.is_aggregate]) or key.name
    title = _capital(figure.name) if key == figure else f"{_capital(figure.name)} by {keys}"
    axis = f"{figure.name} ({figure.unit})" if figure.unit else figure.name
    labels = {"x_label": key.name, "y_label": "rows" if key == figure else axis, "about": _about(plan)}
    return Call(CHART, {"query": query, "kind": kind, "title": title, **labels})


def _kind(plan: Plan, key: Output) -> str:
    if len(plan.columns) == 1:
        return "histogram"
    field = key.amount if isinstance(key.amount, Field) else None
    in_time = field and field.column.type in ("DATE", "TIMESTAMP") and field.part in ("", "month", "week", "day")
    if in_time and not plan.rank and (plan.aggregates or not plan.top):
        return "line"
    return "scatter" if not plan.aggregates and (not field or field.column.numeric) else "bar"


def _about(plan: Plan) -> str:
    return one_line(_capital(plan_in_words(plan)), _LONGEST_LINE)


def _capital(text: str) -> str:
    return text[0].upper() + text[1:] if text.split()[0].isalpha() else text


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def _without_overlaps(sources: tuple[Provenance, ...]) -> list[Provenance]:
    def inside(one: Provenance, other: Provenance) -> bool:
        return one != other and one.passage == other.passage and other.start <= one.start and one.end <= other.end

    return [source for source in sources if source.passage and not any(inside(source, other) for other in sources)]
