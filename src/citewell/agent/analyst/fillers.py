"""Answer "what does 999 mean in that column?" with the sentence that made it a value that stands for none."""

import re

from citewell.agent.analyst.english import NUMBER, number, tokens
from citewell.agent.analyst.glossary import Glossary
from citewell.agent.analyst.lexicon import Source
from citewell.agent.analyst.phrase import Phrase
from citewell.agent.analyst.plan import checks, measured
from citewell.agent.planner import Action, Call, Draft, GiveUp, Quote, State, UseTools
from citewell.agent.tools.documents import READ
from citewell.agent.wording import as_quotation

_ASKS = re.compile(
    r"why\b|what (?:does|do)\b.* (?:means?|tell|stands? for|signif|indicate|represent)(?! \w+ (?:of|for) )", re.I
)


def filler_explained(question: str, glossary: Glossary) -> Source | None:
    """Return that sentence, if the question asks the meaning of such a value, and names its column."""
    if not _ASKS.match(question):
        return None
    columns = {each for term in Phrase(question, glossary.lexicon).found("M") for each in measured(term.value)}
    values = {number(word) for word in tokens(question.lower()) if re.fullmatch(NUMBER, word)}
    for rule in glossary.rules:
        asked = any(check.field in columns and values == set(check.values) for check in checks(rule.keep))
        if rule.kind == "sentinel" and rule.sure and asked and rule.sources[0].passage:
            return rule.sources[0]
    return None


class QuotingPlanner:
    """Answers with one sentence that is known already."""

    def __init__(self, question: str, source: Source) -> None:
        self._question, self._source, self._read = question, source, False

    def next(self, state: State) -> Action:
        source = self._source
        id = source.passage.id if source.passage else ""
        if id not in state.evidence and not (self._read or state.last_attempt):
            self._read = True
            return UseTools((Call(READ, {"id": id}),), "Read what the documents say of that value.")
        if id not in state.evidence or state.rejected:
            return GiveUp("The sentence that explains it could not be quoted.", standalone=self._question)
        return Draft(
            f"{as_quotation(source.quote)} [{id}]",
            confidence=0.9,
            quotes=(Quote(id, source.start, source.end),),
            standalone=self._question,
            reason="This sentence says what the value stands for.",
        )
