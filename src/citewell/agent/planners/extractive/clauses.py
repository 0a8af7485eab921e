"""Answer "What does clause 4.2 say?" with that clause. No reader is needed to know where it begins and ends."""

from citewell.agent.planners.extractive.answers import ExtractedAnswer
from citewell.agent.planners.extractive.quoting import Excerpt
from citewell.agent.planners.extractive.retrieve_read import RetrieveRead, Steps, worth_reading
from citewell.search.clauses import clause_span, clauses_in, without_clauses
from citewell.text import STOP_WORDS, terms, words

_ALONE, _ONE_OF_SEVERAL = 0.85, 0.5
_READ, _OTHER_WORDS = 5, 2


def quote_clause(question: str, retriever: RetrieveRead) -> Steps[ExtractedAnswer | None]:
    """Return the clause that the question names, if it has no more words than "of the contract say" has."""
    numbers = clauses_in(question)
    if len(numbers) != 1:
        return None
    (hits,) = yield from retriever.search([question], "Find the clause.")
    spans = ((hit, hit.passage and clause_span(hit.passage, numbers[0])) for hit in worth_reading(hits, _READ))
    excerpts = [Excerpt(hit, *span) for hit, span in spans if span]
    if not excerpts:
        return None
    best = excerpts[0].evidence
    naming = set(terms(f"{best.source} {best.title}"))
    asked = [word for word in words(without_clauses(question)) if word not in STOP_WORDS]
    if sum(not naming.issuperset(terms(word)) for word in asked) > _OTHER_WORDS:
        return None
    others = dict.fromkeys(each.evidence.source for each in excerpts if each.evidence.source != best.source)
    caveats = tuple(f"{source} has a {numbers[0]} too. Name the document that you mean." for source in others)
    return ExtractedAnswer(None, (excerpts[0],), _ONE_OF_SEVERAL if others else _ALONE, caveats=caveats)
