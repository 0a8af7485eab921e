"""Route a question to the inventory, the analyst or retrieve-and-read, and write what was found as a draft."""

from collections.abc import Sequence
from dataclasses import replace

from citewell.agent.messages import one_line
from citewell.agent.planners.analyst import AnalystPlanner, analyse_turn, refused
from citewell.agent.planners.extractive.answers import ExtractedAnswer
from citewell.agent.planners.extractive.clauses import quote_clause
from citewell.agent.planners.extractive.comparisons import comparison_in
from citewell.agent.planners.extractive.confidence import MIN_CONFIDENCE
from citewell.agent.planners.extractive.decomposition import answer_bridge, compare
from citewell.agent.planners.extractive.document_tables import TableAnswers, answer_from_tables
from citewell.agent.planners.extractive.inventory import inventory_planner
from citewell.agent.planners.extractive.pasted_messages import without_courtesies
from citewell.agent.planners.extractive.quoting import written
from citewell.agent.planners.extractive.retrieve_read import RetrieveRead, Steps
from citewell.agent.protocol import Action, Draft, GiveUp, Planner, Quote, State
from citewell.agent.questions import parts, small_talk, standalone
from citewell.models import Models
from citewell.semantic.planning import Analysis
from citewell.semantic.questions import Refusal, analyse

_LONGEST_LEAD = 100
_SURE = 0.7
_SECOND_PART = 2.0
"""Once one part of a question has an answer, the odds that the documents hold the other grow by this much."""

Answers = dict[str, ExtractedAnswer | None]
"""For each part of a question, its answer if it has one."""


class BuiltinPlanner:
    """Answers with the documents' own words, so it needs no chat model."""

    def __init__(self, models: Models) -> None:
        self._models = models
        self._question = ""
        self._analyst: Planner | None = None
        self._refusal: Refusal | None = None
        self._steps: Steps[TableAnswers] | None = None
        self._found: TableAnswers | None = None

    def next(self, state: State) -> Action:
        if reply := small_talk(state.question):
            return Draft(reply, reason="This asks nothing of the documents.")
        if not self._question:
            asked = without_courtesies(state.question, self._models)
            self._question = standalone(" ".join(asked.split()), state.history, self._models)
            self._analyst = inventory_planner(" ".join(asked.split()), state, self._models)
            if not self._analyst:
                self._try_tables(asked, state)
        if self._analyst:
            return self._analyst.next(state)
        refusal = self._refusal
        if self._found is None and not (refusal and _is_final(refusal, state)):
            self._steps = self._steps or self._answer(RetrieveRead(state, self._models), state)
            try:
                return next(self._steps)
            except StopIteration as end:
                self._found = end.value
        found = self._found or TableAnswers({})
        if found.analysis and not (refusal and found.analysis.plan.table.source in refusal.unfit):
            self._analyst = AnalystPlanner(self._question, found.analysis)
            return self._analyst.next(state)
        threshold = MIN_CONFIDENCE if state.min_confidence is None else state.min_confidence
        draft = _draft(found.answers, threshold, with_lead=not state.rejected)
        draft = draft if state.rejected and draft else found.leading(draft)
        # A quoted row or definition would pass for the figure.
        if draft and refusal and any(state.evidence[quote.id].source in refusal.unfit for quote in draft.quotes):
            return refused(self._question, refusal)
        if draft and round(draft.confidence or 0, 3) >= (
            max(threshold, _SURE) if refusal and refusal.plainly else threshold
        ):
            return replace(draft, standalone=self._question)
        if refusal and refusal.plainly:
            return refused(self._question, refusal)
        best = f" The best has a confidence of {draft.confidence:.2f}." if draft else ""
        return GiveUp(f"No passage that was found answers the question.{best}", standalone=self._question)

    def _try_tables(self, asked: str, state: State) -> None:
        """Find out whether the question is one for the tables."""
        found = analyse_turn(asked, state, self._models)
        if isinstance(found, Refusal) and not found.understood and self._question != asked:
            again = analyse(self._question, (), state.view, self._models)
            found = again if not isinstance(again, Refusal) else found
        if isinstance(found, Analysis):
            self._analyst = AnalystPlanner(self._question, found)
        else:
            self._refusal = found

    def _answer(self, retriever: RetrieveRead, state: State) -> Steps[TableAnswers]:
        answers = yield from self._find(retriever, state)
        return (yield from answer_from_tables(answers, retriever, state, self._models))

    def _find(self, retriever: RetrieveRead, state: State) -> Steps[Answers]:
        question = self._question
        if clause := (yield from quote_clause(question, retriever)):
            return {question: clause}
        if state.searches_left > 1 and len(halves := parts(question, self._models)) > 1:
            yield from retriever.search(halves, "Look for each part of the question.")
            first = yield from retriever.look_up(halves[0], brief=True)
            second = yield from retriever.look_up(halves[1], brief=True, besides=(first and first.short) or "")
            return {halves[0]: first, halves[1]: second}
        comparison = comparison_in(question)
        indirect = yield from compare(comparison, retriever) if comparison else answer_bridge(question, retriever)
        if indirect and (comparison or indirect.confidence >= _SURE):
            return {question: indirect}
        direct = yield from retriever.look_up(question, again=not indirect)
        return {question: max(filter(None, (indirect, direct)), key=lambda each: each.confidence, default=None)}


def _is_final(refusal: Refusal, state: State) -> bool:
    """Whether searching could bring nothing that may be quoted."""
    sources = state.view.sources(limit=len(refusal.unfit) + 1)
    return refusal.understood or (refusal.plainly and refusal.unfit.issuperset(sources))


def _draft(answers: Answers, threshold: float, *, with_lead: bool) -> Draft | None:
    """Return the draft. `with_lead` is false once the checks have rejected a short answer: the quotations remain."""
    found = {part: answer for part, answer in answers.items() if answer}
    if not found:
        return None
    best = max(answer.confidence for answer in found.values())
    probabilities = {part: min(best, _more_likely(answer.confidence)) for part, answer in found.items()}
    shown = [part for part in found if probabilities[part] >= min(threshold, best)]
    kept, missing = [found[part] for part in shown], [part for part in answers if part not in shown]
    excerpts = [excerpt for answer in kept for excerpt in (*answer.excerpts, answer.other) if excerpt]
    return Draft(
        "\n\n".join(dict.fromkeys(text for answer in kept for text in _paragraphs(answer, with_lead=with_lead))),
        short=kept[-1].short if with_lead else None,
        confidence=round(min(probabilities[part] for part in shown), 3),
        caveats=(
            *(caveat for answer in kept for caveat in answer.caveats),
            *(f'I found no answer to this part: "{one_line(part, 200)}"' for part in missing),
        ),
        quotes=tuple(Quote(excerpt.evidence.id, excerpt.start, excerpt.end) for excerpt in excerpts),
        reason="These passages answer it best.",
    )


def _more_likely(probability: float) -> float:
    return _SECOND_PART * probability / (1 + (_SECOND_PART - 1) * probability)


def _paragraphs(answer: ExtractedAnswer, *, with_lead: bool) -> Sequence[str]:
    first, *rest = written(answer.excerpts)
    short = answer.short if with_lead else None
    # A short answer that is most of its quotation would only say the same thing twice.
    if short and len(short) < min(0.7 * len(first), _LONGEST_LEAD):
        is_verdict = short in ("yes", "no") and rest
        marks = "".join(f" [{excerpt.evidence.id}]" for excerpt in answer.excerpts) if is_verdict else ""
        is_list = "\n" in first
        marks = marks or (f" [{answer.excerpts[0].evidence.id}]" if is_list else "")
        first = f"{_capitalised(short).rstrip('.')}{marks}.{chr(10) if is_list else ' '}{first}"
    return [first, *rest, *written([answer.other] if answer.other else [])]


def _capitalised(short: str) -> str:
    """Return `short` as a sentence begins, unless it begins with an address or a name such as iOS."""
    first = short.split()[0]
    return short[0].upper() + short[1:] if first.isalpha() and first.islower() else short
