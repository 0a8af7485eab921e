"""Answer selection: from the reader's candidates to one answer with its quotations."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from citewell.agent.drafts.conflicts import place_of, singles_out
from citewell.agent.planners.extractive.comparisons import options_in
from citewell.agent.planners.extractive.confidence import log_odds
from citewell.agent.planners.extractive.multihop import names_in
from citewell.agent.planners.extractive.quoting import QUOTE, SHORT_QUOTE, STEPS, Excerpt, around
from citewell.agent.planners.extractive.reading import AnswerCandidate, PassageReader, statement_of
from citewell.agent.planners.extractive.segments import depth, is_code, is_record, opens, segments_in
from citewell.agent.planners.extractive.short_answers import short_answer
from citewell.agent.planners.extractive.yes_no import YesNo, verdict_on
from citewell.agent.questions import Kind
from citewell.agent.tools.base import ToolEvidence
from citewell.models import Models
from citewell.text import terms, words
from citewell.verify.quotes import appears
from citewell.verify.segments import cover, topics

_CLOSE, _TIED = 1.5, 0.4
"""Margins in log-odds: within the first a runner-up is shown too, and within the second there is no short answer."""
_UNSETTLED = 1 / 3
"""The share of its confidence that a quotation keeps when it settles neither yes nor no."""
_NO_VERDICT = "This is the nearest statement. I could not tell a yes or a no from it."


@dataclass(frozen=True, slots=True)
class ExtractedAnswer:
    """The answer to one question, or to one part of one."""

    short: str | None
    excerpts: tuple[Excerpt, ...]
    """The one that answers comes first."""
    confidence: float
    other: Excerpt | None = None
    """Another passage that answers nearly as well, and differently."""
    caveats: tuple[str, ...] = ()

    def via_hop(self, inner: "ExtractedAnswer") -> "ExtractedAnswer":
        """Return this answer, which was found by way of `inner`."""
        ours = {excerpt.evidence.id for excerpt in self.excerpts}
        excerpts = (*self.excerpts, *(each for each in inner.excerpts if each.evidence.id not in ours))
        return replace(self, excerpts=excerpts, confidence=min(self.confidence, inner.confidence))


def best_answer(
    candidates: Sequence[AnswerCandidate], reader: PassageReader, models: Models, *, brief: bool
) -> ExtractedAnswer:
    """Return the best candidate's answer. A `brief` one shares the text with another."""
    best, *others = sorted(candidates, key=lambda candidate: -candidate.confidence)
    options = options_in(reader.question) if " or " in reader.question else None
    chosen = options and _chosen(best.span, options)
    if reader.kind == "yes or no" and not chosen:
        return _yes_or_no([best, *others], reader, models)
    excerpt = excerpt_of(best, reader.kind, brief=brief)
    short = chosen or None
    if not chosen and (reader.kind != "steps" or best.read_with) and not is_code(best.segments[best.anchor]):
        best = reader.with_forced_answer(best, excerpt.text)
        short = (options and _chosen(best.span, options)) or short_answer(best, excerpt, reader)
    answer = ExtractedAnswer(short, (excerpt, *_links(best, reader.question)), best.confidence)
    runner_up = next((other for other in others if _is_runner_up(other, best, excerpt, reader.question)), None)
    if runner_up is None or brief:
        return answer
    shorter, other = (excerpt_of(each, reader.kind, brief=True) for each in (best, runner_up))
    if reader.kind == "steps" and shorter != excerpt:  # Half of the steps are worse than no second opinion.
        return answer
    # Between two sources, `drafts.conflicts` decides, and two records are about two things.
    one_page = runner_up.evidence.source == best.evidence.source and not is_record(best.evidence)
    if runner_up.span and one_page and _margin(best, runner_up) < _TIED and not chosen:
        short = None
    caveat = f"{place_of(runner_up.evidence)} may answer this too. Check which of the two applies to you."
    return ExtractedAnswer(
        short, (shorter if short and appears(short, shorter.text) else excerpt,), best.confidence, other, (caveat,)
    )


def excerpt_of(candidate: AnswerCandidate, kind: Kind, *, brief: bool) -> Excerpt:
    steps = kind == "steps"
    length = (STEPS // 2 if steps else SHORT_QUOTE) if brief else (STEPS if steps else QUOTE)
    return around(candidate.evidence, candidate.segments, candidate.anchor, length=length, whole=steps)


def best_sentence(passage: ToolEvidence, about: str) -> Excerpt:
    """Return the one sentence of `passage` that has most of the words of `about`."""
    segments = segments_in(passage)
    return around(passage, segments, cover(about, segments)[0], length=0)


def _margin(best: AnswerCandidate, other: AnswerCandidate) -> float:
    return log_odds(best.confidence) - log_odds(other.confidence)


def _is_runner_up(other: AnswerCandidate, best: AnswerCandidate, excerpt: Excerpt, question: str) -> bool:
    if other.evidence.id == best.evidence.id or _margin(best, other) > _CLOSE or best.read_with:
        return False
    agrees = other.span and (appears(other.span, excerpt.text) or appears(best.span, other.span))
    return not agrees and not (best.confidence > 0.7 and singles_out(question, best.evidence, other.evidence))


def _links(best: AnswerCandidate, question: str) -> list[Excerpt]:
    return [best_sentence(passage, question) for passage in best.read_with[:1]]


def _chosen(span: str, options: tuple[str, str]) -> str | None:
    one, other = (len(set(topics(span)) & set(topics(option))) for option in options)
    return None if one == other else options[one < other]


def _yes_or_no(candidates: Sequence[AnswerCandidate], reader: PassageReader, models: Models) -> ExtractedAnswer:
    """Return the verdict of the best candidate, or of a close second; else the best one's statement with no verdict."""
    best, question = candidates[0], reader.question
    if both := _of_both(candidates, reader, models):
        return both
    for each in candidates[:2]:
        if each.confidence >= best.confidence * 0.8 and (verdict := _verdict(each, reader, models)):
            return ExtractedAnswer(verdict.word, _rule(each, question), min(each.confidence, verdict.probability))
    return ExtractedAnswer(None, _rule(best, question), best.confidence * _UNSETTLED, caveats=(_NO_VERDICT,))


def _of_both(candidates: Sequence[AnswerCandidate], reader: PassageReader, models: Models) -> ExtractedAnswer | None:
    """Answer "Are Atlas and Borealis both free?" from the page about each: no sentence says it of the two."""
    pairs = pairwise(names_in(reader.question)) if "both" in words(reader.question) else ()
    names = next((pair for pair in pairs if " and ".join(pair) in reader.question), None)
    if names is None:
        return None
    passages = [passage for each in candidates for passage in (each.evidence, *each.read_with)]
    sides = []
    for name in names:
        page = next((each for each in passages if set(topics(name)) <= set(topics(each.title))), None)
        question = re.sub(r" both\b", "", reader.question.replace(" and ".join(names), name))
        if page is None:
            return None
        segments = segments_in(page)
        excerpt = around(page, segments, 0 if is_record(page) else cover(question, segments)[0], length=SHORT_QUOTE)
        known = reader.common_terms.union(terms(page.title))
        sides.append((verdict_on(question, [f"{page.title}: {excerpt.text}"], models, known=known), excerpt))
    said = [verdict for verdict, _ in sides if verdict]
    deciding = [each for each in said if each.word == "no"] or (said if len(said) == len(names) else [])
    if not deciding:
        return None
    probability = min(candidates[0].confidence, *(each.probability for each in deciding))
    return ExtractedAnswer(deciding[0].word, tuple(excerpt for _, excerpt in sides), probability)


def _rule(candidate: AnswerCandidate, question: str) -> tuple[Excerpt, ...]:
    length = _rule_length(candidate)
    return around(candidate.evidence, candidate.segments, candidate.anchor, length=length), *_links(candidate, question)


def _rule_length(candidate: AnswerCandidate) -> int:
    """The other items of a list are other rules."""
    return (
        0 if depth(candidate.segments[candidate.anchor]) and not opens(candidate.segments, candidate.anchor) else QUOTE
    )


def _verdict(candidate: AnswerCandidate, reader: PassageReader, models: Models) -> YesNo | None:
    passage, links = candidate.evidence, _links(candidate, reader.question)
    rules = (
        statement_of(passage, candidate.segments, candidate.anchor, length=length, titled=True)
        for length in (_rule_length(candidate), min(_rule_length(candidate), 1))
    )
    statements = [" ".join([rule, *(link.text for link in links)]) for rule in rules]
    places = " ".join(f"{each.source} {each.title} {each.section}" for each in (passage, *candidate.read_with))
    return verdict_on(reader.question, statements, models, known=reader.common_terms.union(terms(places)))
