"""Retrieve, then read. Each step is a generator that yields the tool calls it needs, and returns what it found."""

from collections.abc import Generator, Sequence
from dataclasses import replace
from typing import TypeVar

from citewell.agent.planners.extractive.answers import ExtractedAnswer, best_answer
from citewell.agent.planners.extractive.quoting import QUOTE, SHORT_QUOTE, STEPS, around
from citewell.agent.planners.extractive.reading import AnswerCandidate, PassageReader
from citewell.agent.planners.extractive.segments import MARKER, segments_in
from citewell.agent.planners.extractive.superseded import without_replaced
from citewell.agent.protocol import Call, State, UseTools
from citewell.agent.questions import earlier_question, last_sentence, subject_of
from citewell.agent.tools.base import ToolEvidence
from citewell.agent.tools.documents import READ, SEARCH
from citewell.models import Models
from citewell.text import FENCED, name_key, words
from citewell.verify.language import is_foreign
from citewell.verify.quotes import appears
from citewell.verify.segments import cover, topics

T = TypeVar("T")
Steps = Generator[UseTools, None, T]

WEAK = 0.4
"""The confidence below which it is worth searching again."""
_SURE = 0.6
READ_FIRST, _READ_AGAIN = 4, 2
_FAR_BEHIND = 0.04
"""A passage with less than this share of the best one's score is not read."""
_ONLY_THE_SUBJECT = 0.2
_LINKED = 0.3
"""The score that two passages both need before they are read together."""
_ONLY_QUOTED = "The built-in reader knows only English, so this is the passage that matches best, and nothing more."


class RetrieveRead:
    """The searching and reading of one run."""

    def __init__(self, state: State, models: Models) -> None:
        self._state, self._models = state, models
        searched = (seen for seen in state.observations if seen.call.tool == SEARCH)
        self._found = {("", *words(seen.call.arguments["query"])): list(seen.result.evidence) for seen in searched}

    def can_search(self, times: int = 1, *, turns: int = 1) -> bool:
        """Whether that many searches, over that many turns, leave a turn for the draft and one to revise it."""
        state = self._state
        return not state.last_attempt and state.searches_left >= times and state.turns_left >= turns + 2

    def search(self, queries: Sequence[str], reason: str, collection: str = "") -> Steps[list[list[ToolEvidence]]]:
        """Return the hits of each query: none where the budget does not allow it. Nothing is searched for twice."""
        keys = [(collection, *words(query)) for query in queries]
        new = {key: query for key, query in zip(keys, queries, strict=True) if key not in self._found}
        within = {"collection": collection} if collection else {}
        calls = [Call(SEARCH, {"query": query, **within}) for query in new.values()][: self._state.searches_left]
        if calls and (self.can_search() or not (self._found or self._state.last_attempt)):
            self._found |= zip(new, (yield from self._use(calls, reason)), strict=False)
        found = ([hit for hit in self._found.get(key, []) if segments_in(hit)] for key in keys)
        return [[self._discounted(hit, query) for hit in hits] for query, hits in zip(queries, found, strict=True)]

    def read(self, id: str, reason: str) -> Steps[list[ToolEvidence]]:
        return (yield from self._use([Call(READ, {"id": id})], reason))[0] if self.can_search(0) else []

    def look_up(
        self, question: str, *, brief: bool = False, again: bool = True, besides: str = ""
    ) -> Steps[ExtractedAnswer | None]:
        """Search and read; if that is weak, search `again` in other words. Another part took the answer `besides`."""
        (hits,) = yield from self.search([question], "Look for passages that answer the question.")
        if hits and (is_foreign(question) or is_foreign(hits[0].text)):
            return _only_quoted(question, hits[0])
        reader = PassageReader(question, self._state.view, self._models)
        candidates = [reader.together(chain)] if (chain := linked(hits)) else []
        if _best(candidates) < _SURE:
            candidates += reader.each(worth_reading(hits, READ_FIRST))
        if again and _best(candidates) < WEAK and self.can_search():
            candidates += yield from self._look_again(reader, hits, {each.evidence.id for each in candidates})
        candidates = without_replaced(candidates, self._state.view, self._models)
        if besides:
            candidates = [c for c in candidates if c.confidence > WEAK and not appears(besides, c.span)] or candidates
        if not candidates:
            return None
        answer = best_answer(candidates, reader, self._models, brief=brief)
        goes_on = reader.kind == "steps" or answer.excerpts[0].is_cut_off
        return (yield from self._continued(answer)) if goes_on and not brief else answer

    def answer_about(self, name: str, question: str, hits: Sequence[ToolEvidence]) -> ExtractedAnswer | None:
        """Return what the hits that are about `name` say to `question`."""
        reader = PassageReader(question, self._state.view, self._models)
        candidates = reader.each(about(name, hits))
        return best_answer(candidates, reader, self._models, brief=True) if candidates else None

    def _discounted(self, hit: ToolEvidence, query: str) -> ToolEvidence:
        """Lower the score of a hit that has the conversation's subject, and no word of what is now asked."""
        question = " ".join(self._state.question.split())
        asked = set(topics(question))
        if query.endswith(f": {question}") and asked and asked.isdisjoint(topics(f"{hit.section} {hit.text}")):
            return replace(hit, score=(hit.score or 0) * _ONLY_THE_SUBJECT)
        return hit

    def _use(self, calls: Sequence[Call], reason: str) -> Steps[list[list[ToolEvidence]]]:
        yield UseTools(tuple(calls), reason)
        return [list(seen.result.evidence) for seen in self._state.observations[-len(calls) :]]

    def _continued(self, answer: ExtractedAnswer) -> Steps[ExtractedAnswer]:
        """Add what follows in the page, when the quotation runs to its passage's end and may only open the steps."""
        first = answer.excerpts[0]
        room, ours = STEPS - len(first.text), first.evidence.passage
        wanted = first.is_cut_off or (room >= SHORT_QUOTE and answer.confidence >= WEAK)
        if ours is None or not wanted or first.evidence.text[first.end :].strip():
            return answer
        excerpts = [first]
        for piece in (yield from self.read(first.evidence.id, "It may go on in the page.")):
            follows = piece.passage and piece.passage.number > ours.number and piece.section.startswith(ours.section)
            # Subsections may be the steps that an introduction announces, but add nothing to a list or to code.
            follows = follows and (piece.section == ours.section or not _has_steps(first.text))
            if follows and (excerpts[-1].is_cut_off or room >= SHORT_QUOTE) and (segments := segments_in(piece)):
                excerpts.append(around(piece, segments, 0, length=max(room, SHORT_QUOTE), whole=True))
                room -= len(excerpts[-1].text)
        return replace(answer, excerpts=tuple(excerpts), other=None, caveats=()) if excerpts[1:] else answer

    def _look_again(
        self, reader: PassageReader, hits: Sequence[ToolEvidence], read: set[str]
    ) -> Steps[list[AnswerCandidate]]:
        query, how = self._reworded(reader.question)
        if collection := self._likely_collection(reader.question, hits):
            query, how = reader.question, f"the collection {collection}"
        if not query:
            return []
        (found,) = yield from self.search([query], f"That was weak, so try {how}.", collection)
        fresh = worth_reading([hit for hit in found if hit.id not in read], _READ_AGAIN)
        if not query.endswith(reader.question):  # An easier query must not make a passage look like a better match.
            most = hits[0].score or 0 if hits else 0
            fresh = [replace(hit, score=min(hit.score or 0, most) / 2) for hit in fresh]
        return reader.each(fresh)

    def _reworded(self, question: str) -> tuple[str, str]:
        """Return another wording of the question, if there is one, and what sort of wording it is."""
        earlier = subject_of(earlier_question(self._state.history) or "")
        if earlier and question == self._state.question and "the" in words(question) and question[1:].islower():
            return f"{earlier}: {question}", "the subject of the conversation"
        if len(topics(part := last_sentence(question))) > 1 and part != question:
            return part, "a part of the question"
        return "", ""

    def _likely_collection(self, question: str, hits: Sequence[ToolEvidence]) -> str:
        """Return a collection that is described in the question's words, if no hit came from it."""
        view, asked = self._state.view, set(topics(question))
        for collection in view.collections():
            if asked & set(topics(f"{collection.name} {collection.about}")):
                within = view.narrowed(collection=collection.name)
                if not any(within.by_id(hit.id) for hit in hits[:READ_FIRST]):
                    return collection.name
        return ""


def about(name: str, hits: Sequence[ToolEvidence]) -> list[ToolEvidence]:
    """Return the hits that have `name` for their title or heading, or else the best few."""
    for key in filter(None, dict.fromkeys([name_key(name), name_key(name.partition(" (")[0])])):
        exact = [hit for hit in hits if name_key(hit.title) == key]
        if named := exact or [hit for hit in hits if hit.passage and key in hit.passage.names]:
            return named[:2]
    return worth_reading(hits, 2)


def worth_reading(hits: Sequence[ToolEvidence], most: int) -> list[ToolEvidence]:
    return [hit for hit in hits[:most] if (hit.score or 0) >= _FAR_BEHIND * (hits[0].score or 0)]


def linked(hits: Sequence[ToolEvidence]) -> list[ToolEvidence]:
    """Return the strong hits, if they are records or documents of which one leads to or adds to another."""
    strong = [hit for hit in hits[:READ_FIRST] if (hit.score or 0) >= _LINKED]
    if len({(hit.source, hit.title) for hit in strong}) < 2:
        return []
    records = all(hit.passage and hit.passage.record is not None for hit in strong)
    return strong if records or any(hit.via in {other.id for other in strong} for hit in strong) else []


def _has_steps(text: str) -> bool:
    return bool(FENCED.search(text)) or any(map(MARKER.match, text.split("\n")))


def _best(candidates: Sequence[AnswerCandidate]) -> float:
    return max((candidate.confidence for candidate in candidates), default=0.0)


def _only_quoted(question: str, passage: ToolEvidence) -> ExtractedAnswer:
    """With no reader to judge, the confidence is the search's, or the share of the question's words that match."""
    segments, asked = segments_in(passage), set(topics(question))
    shared = len(asked & set(topics(f"{passage.section} {passage.text}"))) / max(len(asked), 1)
    excerpt = around(passage, segments, cover(question, segments)[0], length=QUOTE, whole=True)
    return ExtractedAnswer(None, (excerpt,), min(max(passage.score or 0, shared), 0.5), caveats=(_ONLY_QUOTED,))
