"""Run the reader on passages, one at a time or together, and compute the features of each candidate answer."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from citewell.agent.planners.extractive.confidence import QUOTATION, chance, log_odds
from citewell.agent.planners.extractive.quoting import SHORT_QUOTE, around
from citewell.agent.planners.extractive.segments import depth, is_code, is_record, is_row, opener_of, units_in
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

_SORT_OF_THING = re.compile(r"\b(?:of|the|an?|my|our|for|much|many) (?=([a-z]{3,}) ([a-z]{3,}))")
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
    units: Sequence[EvidenceSegment]
    """The passage's sentences, items and rows."""
    anchor: int
    """The index of the segment that answers."""
    signals: dict[str, float]
    beside: tuple[ToolEvidence, ...] = ()
    """The passages that were read together with it."""

    @property
    def confidence(self) -> float:
        return chance(QUOTATION, self.signals)


class PassageReader:
    """Reads for one question."""

    def __init__(self, question: str, view: View, models: Models) -> None:
        self.question = question[-_LONGEST_QUESTION:]
        self.kind = kind_of(self.question, models)
        self._query = Query.of(self.question, view)
        self._models = models

    def each(self, passages: Sequence[ToolEvidence]) -> list[AnswerCandidate]:
        """Return a candidate from each passage."""
        passages = [passage for passage in passages if units_in(passage)]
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
    def commonplaces(self) -> set[str]:
        """The question's terms that are all over the library, such as its owner's name. A passage need not say them."""
        query = self._query
        return {term for term, count in query.counts.items() if count >= _OFTEN and query.weights[term] < _EVERYDAY}

    def insisting(self, candidate: AnswerCandidate, quotation: str) -> AnswerCandidate:
        """Return the candidate with an answer from its quotation, if the reader gave none or one from elsewhere.

        The reader refuses far too readily, so its refusal counts only as a feature.
        """
        if candidate.beside or appears(candidate.span, quotation):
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
        units = [units_in(passage) for passage in passages]
        worth = {
            unit: self._share(unit.text) + (passage.score or 0) / 2 + 0.3 * (unit is own[0])
            for passage, own in zip(passages, units, strict=True)
            for unit in own
        }
        room, kept = _READ_TOGETHER, set()
        for unit in sorted(worth, key=lambda unit: -worth[unit]):
            if (room := room - len(unit.text)) >= 0:
                kept.add(unit)
        texts = (" ".join(unit.text for unit in own if unit in kept) for own in units)
        return "\n\n".join(_headed(passage, text) for passage, text in zip(passages, texts, strict=True) if text)

    def _whole(self, reading: ReaderOutput) -> str:
        """Return the reader's answer, unless it refused or ran out of room."""
        return "" if _refuses(reading) or self._models.reader.count(reading.text) >= _LONGEST_SPAN - 1 else reading.text

    def _candidate(
        self, passage: ToolEvidence, reading: ReaderOutput, beside: tuple[ToolEvidence, ...] = ()
    ) -> AnswerCandidate:
        units, read = units_in(passage), (passage, *beside)
        said = "" if _refuses(reading) or reading.text.lower() in ("yes", "no") else reading.text
        anchor = self._anchor(passage, units, said)
        search = log_odds(max(each.score or 0 for each in read))
        answerable = min(-log_odds(math.exp(reading.first[UNANSWERABLE])), 4.0)
        counts = any(not quantity.loose for quantity in find_quantities(said or passage.text))
        signals = {
            "base": 1.0,
            "no amount": float(self.kind == "amount" and not counts),
            "echo": float(bool(said) and self.kind != "yes or no" and set(topics(said)) <= set(topics(self.question))),
            "another sort": float(self._of_another_sort(passage)),
            "a stranger": float(self._names_a_stranger and not any(self._share(_shown(each)) for each in read)),
        }
        if beside:  # No one sentence answers a question that needs two passages.
            signals |= {
                "together": 1.0,
                "answerable, if together": answerable,
                "in its words, if together": float(appears(said, passage.text)),
            }
        else:
            listed = self.kind == "steps" and any(depth(unit) or is_code(unit) for unit in units)
            signals |= {"search": search, "answerable": answerable, "steps": float(self.kind == "steps")}
            signals["a list or code, if steps"] = float(listed)
            if self.kind != "yes or no":  # The selector learnt from open questions. `yes_no` scores a closed one.
                statement = statement_of(passage, units, anchor, length=SHORT_QUOTE)
                signals["selector"] = self._models.selector.score(self.question, [statement])[0]
        return AnswerCandidate(passage, self._whole(reading), units, anchor, signals, beside)

    def _anchor(self, passage: ToolEvidence, units: Sequence[EvidenceSegment], span: str) -> int:
        """Return the index of the segment that answers: the reranker's choice, with a bonus for having the reader's."""
        holds = [self._holds(unit, span) for unit in units]
        places = sorted(range(len(units)), key=lambda at: -4 * self._share(units[at].text) - holds[at])[:_MOST_UNITS]
        if len(places) == 1:
            return places[0]
        fits = self._models.reranker.score(self.question, [_headed(passage, units[at].text) for at in places])
        anchor = max(zip(places, fits, strict=True), key=lambda each: each[1] + holds[each[0]])[0]
        opener, asked = opener_of(units, anchor), set(topics(self.question))
        # A question that singles out no item is about the whole list.
        if opener is not None and asked & units[anchor].topics <= asked & units[opener].topics != set():
            return opener
        return anchor

    def _of_another_sort(self, passage: ToolEvidence) -> bool:
        """Whether it is about leave, when the question is about "bereavement leave" and no document has that word."""
        found = set(terms(_shown(passage)))
        return any(
            self._query.counts.get(terms(sort)[0]) == 0 and found.intersection(topics(thing))
            for sort, thing in _SORT_OF_THING.findall(self.question)
        )

    def _holds(self, unit: EvidenceSegment, span: str) -> float:
        """Return how much it counts for a sentence, in the reranker's logits, that it has the answer in it."""
        wanted, term = set(terms(span)), term_to_define(self.question)
        defines = term and re.search(rf"{re.escape(term)}\W{{0,3}} (?:is|are|means|refers|stands)\b", unit.text, re.I)
        shared = len(wanted & set(terms(unit.text))) / max(len(wanted), 1)
        return 12 * shared**2 + 8 * (bool(span) and appears(span, unit.text)) + 5 * bool(defines)

    def _share(self, text: str) -> float:
        """Return the share of the question's terms that `text` has, weighted by IDF."""
        found = set(terms(text))
        return sum(weight for term, weight in self._query.weights.items() if term in found) / self._total

    @property
    def _names_a_stranger(self) -> bool:
        """Whether the question has a name that is in no document."""
        return any(self._query.counts.get(term) == 0 for name in _NAME.findall(self.question) for term in terms(name))

    @property
    def _total(self) -> float:
        return sum(self._query.weights.values()) or 1.0


def statement_of(
    passage: ToolEvidence, units: Sequence[EvidenceSegment], anchor: int, *, length: int, titled: bool = False
) -> str:
    """Return a segment as a model should see it alone: under its heading, and with what it needs of its neighbours."""
    text = units[anchor].text if is_row(units[anchor]) else around(passage, units, anchor, length=length).text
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
