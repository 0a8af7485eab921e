"""A small model in this process as the planner: retrieve, then read with constrained decoding.

Questions about tables go to the analyst.
"""

import time
from collections.abc import Sequence
from itertools import chain, zip_longest
from typing import TYPE_CHECKING

from citewell.agent.llm.metering import complete
from citewell.agent.llm.prompting import escape_data, headed, prompt
from citewell.agent.messages import REPLY_CUT_SHORT
from citewell.agent.options import Options
from citewell.agent.planners.analyst import AnalystPlanner, analyse_turn, refused
from citewell.agent.planners.extractive.inventory import inventory_planner
from citewell.agent.planners.extractive.planner import BuiltinPlanner
from citewell.agent.protocol import Action, Call, Draft, GiveUp, Planner, State, UseTools
from citewell.agent.questions import parts, small_talk, standalone
from citewell.agent.runs.trace import Trace
from citewell.agent.tools.base import ToolEvidence
from citewell.agent.tools.documents import SEARCH
from citewell.models.chat.protocol import ChatModel, ContextOverflowError, Message, Reply
from citewell.semantic.planning import Analysis
from citewell.semantic.questions import Refusal
from citewell.text import sentences
from citewell.verify.figures import missing_numbers
from citewell.verify.segments import topics

if TYPE_CHECKING:
    from citewell.models import Models
    from citewell.models.chat.llama_cpp import LocalModel

_PASSAGES, _LONGEST_REPLY, _LONGEST_PLAN = 5, 160, 128
# It writes no citation marks: a small model takes one for the next sentence's start, and often gives the wrong one.
_GRAMMAR = r'root ::= "NOT FOUND" | "Answer: " [^ \[\]\n] [^\[\]\n]*'
_SECOND_PASSAGE = 2
"""The words that it must add. One that several passages have counts for less."""


def local_planner(model: ChatModel, options: Options, models: "Models", trace: Trace) -> "LocalPlanner | None":
    """Make a local model ready, before the run's time starts. Return its planner, unless it is to call tools itself."""
    from citewell.models.chat.llama_cpp import LocalModel

    if not isinstance(model, LocalModel):
        return None
    model.prepare()
    return (
        LocalPlanner(model, models, trace)
        if options["strategy"] in ("auto", "pipeline") and not options["tools"]
        else None
    )


class LocalPlanner:
    """Asks the model for one answer. Its instructions never change, so llama.cpp reads them only once."""

    def __init__(self, model: "LocalModel", models: "Models", trace: Trace) -> None:
        self._model, self._models, self._trace = model, models, trace
        self._question = ""
        self._analyst: Planner | None = None
        self._refusal: Refusal | None = None
        self._draft: Draft | None = None
        self._quoting: Planner | None = None
        self._deadline = 0.0

    def next(self, state: State) -> Action:
        if greeting := small_talk(state.question):
            return Draft(greeting)
        if not self._question:
            self._question = standalone(" ".join(state.question.split()), state.history, self._models)
            self._analyst = inventory_planner(" ".join(state.question.split()), state, self._models)
            if not self._analyst:
                self._try_tables(state)
        if self._analyst:
            return self._analyst.next(state)
        refusal, unfit = self._refusal, self._refusal.unfit if self._refusal else ()
        if refusal and refusal.understood:
            return refused(self._question, refusal)
        if not state.observations:
            queries = list(dict.fromkeys([self._question, *parts(self._question, self._models)]))
            calls = (Call(SEARCH, {"query": query}) for query in queries[: state.searches_left or 1])
            return UseTools(tuple(calls), opening=True)
        if self._draft and (self._quoting or any(self._draft.text.startswith(said) for said, _ in state.rejected)):
            # Its answer failed, and a second would take as long again. The built-in planner may have one to quote.
            self._quoting = self._quoting or BuiltinPlanner(self._models)
            action = self._quoting.next(state)
            return self._draft if isinstance(action, GiveUp) else action
        in_turn = chain.from_iterable(zip_longest(*(seen.result.evidence for seen in state.observations)))
        # A row or a definition that the model read would pass for the figure.
        found = list({each.id: each for each in in_turn if each and each.source not in unfit}.values())
        self._draft = self._draft or self._read(found[:_PASSAGES], state)
        if self._draft:
            return self._draft
        if refusal and refusal.plainly:
            return refused(self._question, refusal)
        return GiveUp(standalone=self._question)

    def _try_tables(self, state: State) -> None:
        def write_plan(tables: str, grammar: str) -> str:
            model = self._model.constrained(grammar, longest_reply=_LONGEST_PLAN)
            asked = f"{escape_data(tables)}\n\nQuestion: {state.question}"
            try:
                return self._complete(model, "local_plan", asked, state).message.text
            except ContextOverflowError:
                return ""

        found = analyse_turn(state.question, state, self._models, write_plan)
        if isinstance(found, Analysis):
            self._analyst = AnalystPlanner(self._question, found)
        else:
            self._refusal = found

    def _read(self, passages: Sequence[ToolEvidence], state: State) -> Draft | None:
        """Return the model's answer from as many of the passages as fit its window."""
        if not passages:
            return None
        model, question = self._model.constrained(_GRAMMAR, longest_reply=_LONGEST_REPLY), f"Question: {self._question}"
        try:
            reply = self._complete(model, "local", f"{question}\n\n{headed(passages)}\n\n{question}", state)
        except ContextOverflowError:
            if len(passages) == 1:
                raise
            return self._read(passages[:-1], state)
        answer = reply.message.text.removeprefix("Answer: ").removeprefix("NOT FOUND")
        whole = [answer[start:end] for start, end in sentences(answer)][: -1 if reply.cut_short else None]
        text = " ".join(each + "".join(f" [{piece.id}]" for piece in _attributed(each, passages)) for each in whole)
        return Draft(text, standalone=self._question, caveats=(REPLY_CUT_SHORT,) * reply.cut_short) if whole else None

    def _complete(self, model: ChatModel, instructions: str, asked: str, state: State) -> Reply:
        messages = [Message("system", prompt(instructions)), Message("user", asked)]
        self._deadline = self._deadline or time.monotonic() + state.seconds_left
        return complete(model, messages, (), self._trace, self._deadline)


def _attributed(sentence: str, passages: Sequence[ToolEvidence]) -> list[ToolEvidence]:
    """Post-hoc attribution: the passage with most of the sentence's rare words, and a second if that adds enough."""
    words = {piece.id: set(topics(headed([piece]))) for piece in passages}
    wanted = set(topics(sentence))

    def gain(piece: ToolEvidence) -> float:
        return sum(1 / sum(word in own for own in words.values()) for word in sorted(wanted & words[piece.id]))

    first = max(passages, key=gain)
    wanted -= words[first.id]
    if missing_numbers(sentence, [headed([first])]):
        seconds = [piece for piece in passages if not missing_numbers(sentence, [headed([first, piece])])]
    else:
        seconds = [piece for piece in passages if gain(piece) >= _SECOND_PASSAGE]
    return [first, *sorted(seconds, key=gain, reverse=True)[:1]]
