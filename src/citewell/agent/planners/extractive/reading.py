"""Run the reader on passages, one at a time or together, and compute the features of each candidate answer."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from citewell.agent.planners.extractive.confidence import QUOTATION, log_odds, probability
from citewell.agent.planners.extractive.quoting import SHORT_QUOTE, around
from citewell.agent.planners.extractive.segments import depth, is_code, is_record, is_row, opener_of, segments_in
from citewell.agent.questions import kind_of, term_to_define
from citewell.agent.tools.base import ToolEvidence
from citewell.models import Models
from citewell.models.protocols import ReaderOutput
from citewell.quantities.extract import find_quantities
from citewell.search.query import Query
from citewell.store.view import View
from citewell.text import terms, words
from citewell.verify.quotes import appears
from citewell.verify.segments import EvidenceSegment, topics

UNANSWERABLE = "unanswerable"
SPAN_PROMPT = (
    '{text}\n\nAnswer the question from the text above. If it cannot be answered, say "unanswerable".\n{question}'
)

_MODIFIER_AND_NOUN = re.compile(r"\b(?:of|the|an?|my|our|for|much|many) (?=([a-z]{3,}) ([a-z]{3,}))")
_NAME = re.compile(r"(?<=\w )[A-Z][a-z]{2,}")
_LONGEST_QUESTION = _LONGEST_STATEMENT = 600
_LONGEST_SPAN = 24
_OFTEN, _EVERYDAY = 5, 2.3
"""A count of passages, and the IDF of a term that a tenth of them have."""
_MOST_UNITS = 12
_READ_TOGETHER = 1900
"""Characters. The reader was trained on 512 tokens."""


@dataclass(frozen=True, slots=True)
class AnswerCandidate:
    """What a passage gives as the answer."""

    evidence: ToolEvidence
    span: str
    """The reader's words, or nothing if it would rather have refused."""
    segments: Sequence[EvidenceSegment]
    """The passage's sentences, items and rows."""
    anchor: int
    """The index of the segment that answers."""
    features: dict[str, float]
    read_with: tuple[ToolEvidence, ...] = ()
    """The passages that were read together with it."""

    @property
    def confidence(self) -> float:
        return probability(QUOTATION, self.features)


class PassageReader:
    """Reads for one question."""

    def __init__(self, question: str, view: View, models: Models) -> None:
        self.question = question[-_LONGEST_QUESTION:]
        self.kind = kind_of(self.question, models)
        self._query = Query.of(self.question, view)
        self._models = models

    def each(self, passages: Sequence[ToolEvidence]) -> list[AnswerCandidate]:
        """Return a candidate from each passage."""
        passages = [passage for passage in passages if segments_in(passage)]
        readings = self._read([_shown(passage) for passage in passages])
        return [self._candidate(passage, reading) for passage, reading in zip(passages, readings, strict=True)]

    def together(self, passages: Sequence[ToolEvidence]) -> AnswerCandidate:
        """Return the one answer that the passages give between them."""
        text = self._joined(passages)
        reading = self._read([text])[0]
        if _refuses(reading):
            reading = replace(self._forced(text), first=reading.first)
        holders = [passage for passage in passages if appears(reading.text, passage.text)]
        holder = (holders or passages)[0]
        return self._candidate(holder, reading, tuple(passage for passage in passages if passage is not holder))

    @property
    def common_terms(self) -> set[str]:
        """The question's terms that are all over the library, such as its owner's name. A passage need not say them."""
        query = self._query
        return {term for term, count in query.counts.items() if count >= _OFTEN and query.weights[term] < _EVERYDAY}

    def with_forced_answer(self, candidate: AnswerCandidate, quotation: str) -> AnswerCandidate:
        """Return the candidate with an answer from its quotation, if the reader gave none or one from elsewhere.

        The reader refuses far too readily, so its refusal counts only as a feature.
        """
        if candidate.read_with or appears(candidate.span, quotation):
            return candidate
        reading = self._forced(_headed(candidate.evidence, quotation))
        return replace(candidate, span=self._whole(reading))

    def _read(self, texts: Sequence[str]) -> list[ReaderOutput]:
        prompts = [SPAN_PROMPT.format(text=text, question=self.question) for text in texts]
        return self._models.reader.read(prompts, watch=[UNANSWERABLE], max_tokens=_LONGEST_SPAN) if prompts else []

    def _forced(self, text: str) -> ReaderOutput:
        prompt = f"{text}\n\nAnswer this question based on the article: {self.question}"
        return self._models.reader.read([prompt], forbid=[UNANSWERABLE], max_tokens=_LONGEST_SPAN)[0]

    def _joined(self, passages: Sequence[ToolEvidence]) -> str:
        """Return the passages as one text, without the sentences that matter least if they are too long."""
        segments = [segments_in(passage) for passage in passages]
        worth = {
            segment: self._share(segment.text) + (passage.score or 0) / 2 + 0.3 * (segment is own[0])
            for passage, own in zip(passages, segments, strict=True)
            for segment in own
        }
        room, kept = _READ_TOGETHER, set()
        for segment in sorted(worth, key=lambda segment: -worth[segment]):
            if (room := room - len(segment.text)) >= 0:
                kept.add(segment)
        texts = (" ".join(segment.text for segment in own if segment in kept) for own in segments)
        return "\n\n".join(_headed(passage, text) for passage, text in zip(passages, texts, strict=True) if text)

    def _whole(self, reading: ReaderOutput) -> str:
        """Return the reader's answer, unless it refused or ran out of room."""
        return "" if _refuses(reading) or self._models.reader.count(reading.text) >= _LONGEST_SPAN - 1 else reading.text

    def _candidate(
        self, passage: ToolEvidence, reading: ReaderOutput, read_with: tuple[ToolEvidence, ...] = ()
    ) -> AnswerCandidate:
        segments, read = segments_in(passage), (passage, *read_with)
        said = "" if _refuses(reading) or reading.text.lower() in ("yes", "no") else reading.text
        anchor = self._anchor(passage, segments, said)
        search = log_odds(max(each.score or 0 for each in read))
        answerable = min(-log_odds(math.exp(reading.first[UNANSWERABLE])), 4.0)
        counts = any(not quantity.loose for quantity in find_quantities(said or passage.text))
        features = {
            "base": 1.0,
            "no amount": float(self.kind == "amount" and not counts),
            "echo": float(bool(said) and self.kind != "yes or no" and set(topics(said)) <= set(topics(self.question))),
            "another sort": float(self._has_unknown_modifier(passage)),
            "a stranger": float(self._has_unknown_name and not any(self._share(_shown(each)) for each in read)),
        }
        if read_with:  # No one sentence answers a question that needs two passages.
            features |= {
                "together": 1.0,
                "answerable, if together": answerable,
                "in its words, if together": float(appears(said, passage.text)),
            }
        else:
            listed = self.kind == "steps" and any(depth(segment) or is_code(segment) for segment in segments)
            features |= {"search": search, "answerable": answerable, "steps": float(self.kind == "steps")}
            features["a list or code, if steps"] = float(listed)
            if self.kind != "yes or no":  # The selector learnt from open questions. `yes_no` scores a closed one.
                statement = statement_of(passage, segments, anchor, length=SHORT_QUOTE)
                features["selector"] = self._models.selector.score(self.question, [statement])[0]
        return AnswerCandidate(passage, self._whole(reading), segments, anchor, features, read_with)

    def _anchor(self, passage: ToolEvidence, segments: Sequence[EvidenceSegment], span: str) -> int:
        """Return the index of the segment that answers: the reranker's choice, with a bonus for having the reader's."""
        holds = [self._holds(segment, span) for segment in segments]
        places = sorted(range(len(segments)), key=lambda at: -4 * self._share(segments[at].text) - holds[at])[
            :_MOST_UNITS
        ]
        if len(places) == 1:
            return places[0]
        fits = self._models.reranker.score(self.question, [_headed(passage, segments[at].text) for at in places])
        anchor = max(zip(places, fits, strict=True), key=lambda each: each[1] + holds[each[0]])[0]
        opener, asked = opener_of(segments, anchor), set(topics(self.question))
        # A question that singles out no item is about the whole list.
        if opener is not None and asked & segments[anchor].topics <= asked & segments[opener].topics != set():
            return opener
        return anchor

    def _has_unknown_modifier(self, passage: ToolEvidence) -> bool:
        """Whether it is about leave, when the question is about "bereavement leave" and no document has that word."""
        found = set(terms(_shown(passage)))
        return any(
            self._query.counts.get(terms(sort)[0]) == 0 and found.intersection(topics(thing))
            for sort, thing in _MODIFIER_AND_NOUN.findall(self.question)
        )

    def _holds(self, segment: EvidenceSegment, span: str) -> float:
        """Return how much it counts for a sentence, in the reranker's logits, that it has the answer in it."""
        wanted, term = set(terms(span)), term_to_define(self.question)
        defines = term and re.search(
            rf"{re.escape(term)}\W{{0,3}} (?:is|are|means|refers|stands)\b", segment.text, re.I
        )
        shared = len(wanted & set(terms(segment.text))) / max(len(wanted), 1)
        return 12 * shared**2 + 8 * (bool(span) and appears(span, segment.text)) + 5 * bool(defines)

    def _share(self, text: str) -> float:
        """Return the share of the question's terms that `text` has, weighted by IDF."""
        found = set(terms(text))
        return sum(weight for term, weight in self._query.weights.items() if term in found) / self._total

    @property
    def _has_unknown_name(self) -> bool:
        """Whether the question has a name that is in no document."""
        return any(self._query.counts.get(term) == 0 for name in _NAME.findall(self.question) for term in terms(name))

    @property
    def _total(self) -> float:
        return sum(self._query.weights.values()) or 1.0


def statement_of(
    passage: ToolEvidence, segments: Sequence[EvidenceSegment], anchor: int, *, length: int, titled: bool = False
) -> str:
    """Return a segment as a model should see it alone: under its heading, and with what it needs of its neighbours."""
    text = segments[anchor].text if is_row(segments[anchor]) else around(passage, segments, anchor, length=length).text
    heading = passage.section.rpartition(" > ")[2] or passage.title
    headings = ", ".join(dict.fromkeys([passage.title, heading])) if titled else heading
    return f"{headings}: {' '.join(text.replace('```', '').split())}"[:_LONGEST_STATEMENT]


def _refuses(reading: ReaderOutput) -> bool:
    return reading.text.lower().startswith(UNANSWERABLE)


def _shown(passage: ToolEvidence) -> str:
    return _headed(passage, passage.text)


def _headed(passage: ToolEvidence, text: str) -> str:
    """Put the headings in front, unless a record's text opens with its name anyway."""
    trail = passage.passage.trail if passage.passage else passage.title
    repeats = is_record(passage) and set(words(trail.partition(" (")[0])) <= set(words(text[:120]))
    return f"{trail}\n{text}" if trail and not repeats else text
