"""Question decomposition, for the two kinds of multi-hop question: comparison and bridge."""

import re
from dataclasses import replace

from citewell.agent.planners.extractive.answers import ExtractedAnswer, best_sentence
from citewell.agent.planners.extractive.comparisons import ComparisonQuestion, life_span, verdict
from citewell.agent.planners.extractive.multihop import bridge_in
from citewell.agent.planners.extractive.retrieve_read import WEAK, RetrieveRead, Steps, about
from citewell.agent.tools.base import ToolEvidence
from citewell.text import name_key
from citewell.verify.segments import topics

_MOST_BRIDGES = 2
_LONGEST_NAME = 8
_FROM_BRACKETS = 0.9
"""The confidence in dates that stand in brackets after a name."""


def compare(comparison: ComparisonQuestion, retriever: RetrieveRead) -> Steps[ExtractedAnswer | None]:
    """Ask about each option, and compare the two answers in code."""
    names, links = list(comparison.options), []
    if not (retriever.can_search(4, turns=2) if comparison.role else retriever.can_search(2)):
        return None
    if comparison.role:
        questions = [f"Who is the {comparison.role} of {name}?" for name in names]
        hits = yield from retriever.search(questions, f"Find the {comparison.role} of each.")
        links = [link for each in zip(names, questions, hits, strict=True) if (link := retriever.answer_about(*each))]
        names = [_first_of(link.short) for link in links if link.short]
        if len(names) < 2:
            return None
    questions = [comparison.asks.replace("{}", name) for name in names]
    hits = yield from retriever.search(questions, "Find what is compared, for each of the two.")
    one, other = (_measured(comparison, retriever, *each) for each in zip(names, questions, hits, strict=True))
    if not (one and other and one.short and other.short and (short := verdict(comparison, one.short, other.short))):
        return None
    if links:
        one, other = (_with_first_hop(link, side) for link, side in zip(links, (one, other), strict=True))
    if short == comparison.options[1]:
        one, other = other, one
    return ExtractedAnswer(short, (*one.excerpts, *other.excerpts), (one.confidence + other.confidence) / 2)


def answer_bridge(question: str, retriever: RetrieveRead) -> Steps[ExtractedAnswer | None]:
    """Answer the inner question, put the answer in its place, and ask what is left. None if there is no such thing."""
    links: list[ExtractedAnswer] = []
    name = ""
    while len(links) < _MOST_BRIDGES and (bridge := bridge_in(question)) and retriever.can_search(2, turns=2):
        if links and bridge.about == name and not re.search(r"'s |of the \w+ of", question):
            break
        (hits,) = yield from retriever.search([bridge.inner], "Answer the inner question first.")
        link = retriever.answer_about(bridge.about, bridge.inner, hits)
        if not (link and link.short and _is_new_name(link.short, question)):
            break
        name = _first_of(link.short)
        links, question = [link, *links], bridge.outer(name)
    if not links:
        return None
    (hits,) = yield from retriever.search([question], f"Search with what that found: {name}.")
    answer = retriever.answer_about(name, question, hits)
    if not answer or answer.confidence < WEAK or not answer.short:
        answer = (yield from retriever.look_up(question, brief=True, again=False)) or answer
    for link in links:
        answer = answer and answer.via_hop(link)
    return answer


def _measured(
    comparison: ComparisonQuestion, retriever: RetrieveRead, name: str, question: str, hits: list[ToolEvidence]
) -> ExtractedAnswer | None:
    for passage in about(name, hits)[:1] if comparison.measure in ("birth", "death", "life") else ():
        born, died = life_span(passage.text)
        dates = {"birth": born, "death": died, "life": born and died and f"{born} to {died}"}[comparison.measure]
        if dates and set(topics(name)) & set(topics(passage.title)):
            return ExtractedAnswer(dates, (best_sentence(passage, dates),), _FROM_BRACKETS)
    return retriever.answer_about(name, question, hits)


def _with_first_hop(link: ExtractedAnswer, answer: ExtractedAnswer) -> ExtractedAnswer:
    return replace(link.via_hop(answer), short=answer.short)


def _first_of(names: str) -> str:
    return re.split(r" and (?=[A-Z]\w+ (?:of )?[A-Z])", names)[0]


def _is_new_name(answer: str, question: str) -> bool:
    is_name = len(answer.split()) <= _LONGEST_NAME and any(letter.isupper() for letter in answer)
    return is_name and f" {name_key(answer)} " not in f" {name_key(question)} "
