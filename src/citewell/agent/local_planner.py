"""A small model in this process as the planner: retrieve, then read under a grammar. Tables go to the analyst."""

import re
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from citewell.agent.analyst import AnalystPlanner, refused
from citewell.agent.builtin.questions import small_talk, standalone
from citewell.agent.metering import complete
from citewell.agent.options import Options
from citewell.agent.planner import Action, Call, Draft, GiveUp, Planner, State, UseTools
from citewell.agent.prompting import numbered, prompt
from citewell.agent.tools.base import Evidence
from citewell.agent.tools.documents import SEARCH
from citewell.agent.tools.tables import SQL
from citewell.agent.trace import Trace
from citewell.models.chat.protocol import ChatModel, ContextOverflowError, Message, Reply
from citewell.semantic.planning import Analysis
from citewell.semantic.questions import Refusal, analyse

if TYPE_CHECKING:
    from citewell.models import Models
    from citewell.models.local.model import LocalModel

_PASSAGES, _LONGEST_REPLY = 4, 256
# A full stop is inside a sentence when a lower-case word, a digit or no space follows it. After any other only a
# citation may come, so the model cannot end, or begin another sentence, without one.
_GRAMMAR = r"""
root ::= "NOT FOUND" | "Answer: " cited (" " cited){0,3}
cited ::= [^ .\[\]\n] ([^.\[\]\n] | "." [^ \[\]\n] | ". " [a-z0-9])+ (". " mark+ | " " mark+ ".")
mark ::= "[" [1-%d] "]"
"""
_CITED = re.compile(r"(?:(?<![^\[\]])|(?<=\]\.))([^\[\]]++)((?:\[\d\])+)\.?")
_CUT_SHORT = "The model's reply ran into its length limit, so the answer may be incomplete."


def local_planner(model: ChatModel, options: Options, models: "Models", trace: Trace) -> "LocalPlanner | None":
    """Make a local model ready, before the run's time starts. Return its planner, unless it is to call tools itself."""
    from citewell.models.local.model import LocalModel

    if not isinstance(model, LocalModel):
        return None
    model.prepare()
    return (
        LocalPlanner(model, models, trace) if options.strategy in ("auto", "pipeline") and not options.tools else None
    )


class LocalPlanner:
    """Asks the model once. Its instructions are the same for every question, so llama.cpp reads them only once."""

    def __init__(self, model: "LocalModel", models: "Models", trace: Trace) -> None:
        self._model, self._models, self._trace = model, models, trace
        self._question = ""
        self._analyst: Planner | None = None
        self._refusal: Refusal | None = None
        self._draft: Draft | None = None

    def next(self, state: State) -> Action:
        if greeting := small_talk(state.question):
            return Draft(greeting)
        if not self._question:
            self._question = standalone(" ".join(state.question.split()), state.history, self._models)
            self._ask_the_analyst(state)
        if self._analyst:
            return self._analyst.next(state)
        refusal = self._refusal
        if refusal and refusal.understood:
            return refused(self._question, refusal)
        if not state.observations:
            return UseTools((Call(SEARCH, {"query": self._question}),), opening=True)
        # A row or a definition that the model read would pass for the figure.
        found = [
            each for each in state.observations[0].result.evidence if not (refusal and each.source in refusal.unfit)
        ]
        # It is not asked to mend a draft: that would take as long again, and what failed is left out.
        self._draft = self._draft or self._read(found[:_PASSAGES], state)
        if self._draft:
            return self._draft
        if refusal and refusal.plainly:
            return refused(self._question, refusal)
        return GiveUp(standalone=self._question)

    def _ask_the_analyst(self, state: State) -> None:
        earlier = [turn.question for turn in state.history if not small_talk(turn.question)]
        found = analyse(state.question, earlier, state.view, self._models) if SQL in state.tools else None
        if isinstance(found, Analysis):
            self._analyst = AnalystPlanner(self._question, found)
        else:
            self._refusal = found

    def _read(self, passages: Sequence[Evidence], state: State) -> Draft | None:
        if not passages:
            return None
        reply = self._reply(passages, time.monotonic() + state.seconds_left)
        sentences = [
            text.strip().removesuffix(".") + " " + "".join(f"[{passages[int(n) - 1].id}]" for n in marks[1::3]) + "."
            for text, marks in _CITED.findall(reply.message.text)
        ]
        draft = Draft(" ".join(sentences), standalone=self._question, caveats=(_CUT_SHORT,) * reply.cut_short)
        return draft if sentences else None

    def _reply(self, passages: Sequence[Evidence], deadline: float) -> Reply:
        """Return the model's reply to as many of the passages as fit its window."""
        model = self._model.constrained(_GRAMMAR % len(passages), longest_reply=_LONGEST_REPLY)
        asked = f"{numbered(passages)}\n\nQuestion: {self._question}"
        messages = [Message("system", prompt("local")), Message("user", asked)]
        try:
            return complete(model, messages, (), self._trace, deadline)
        except ContextOverflowError:
            if len(passages) == 1:
                raise
        return self._reply(passages[:-1], deadline)
