"""The built-in models as the reader of cells: rank sentences, read the best together, then score the candidates.

A document often has several figures of one kind, such as a notice period beside a payment term. Each becomes a
candidate, and a conditional logit with a "none of them" option shares the confidence out between them.
"""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import resources
from itertools import islice

import numpy as np

from citewell.agent.planners.extractive.confidence import log_odds, logit
from citewell.agent.planners.extractive.reading import SPAN_PROMPT, UNANSWERABLE
from citewell.agent.planners.extractive.segments import segments_in
from citewell.agent.planners.extractive.short_answers import locate
from citewell.agent.planners.extractive.yes_no import verdict_on
from citewell.agent.planners.grid.cells import Cell
from citewell.agent.planners.grid.documents import GridDocument, hashed
from citewell.agent.planners.grid.spans import with_unit
from citewell.agent.questions import kind_of
from citewell.agent.runs.trace import Trace
from citewell.agent.tools.base import ToolEvidence
from citewell.models import Models
from citewell.models.protocols import ReaderOutput
from citewell.quantities.extract import find_quantities
from citewell.text import terms, words
from citewell.verify.segments import EvidenceSegment, topics

WEIGHTS_FILE = resources.files(__package__) / "weights.json"
"""benchmarks/fit_grid.py writes it."""

_METHOD = 2
"""Raise it with any change that could give other cells, so that cached ones are read again."""
_ANSWERS = 'Does the sentence "{text}" provide a valid answer to the question "{question}"\n\nOPTIONS:\n- yes\n- no'
_ASKS = '{text}\n\nGenerate a question about the text above whose answer is "{answer}".'
_WH_WORDS = frozenset(["what", "which", "who", "whom", "whose", "when", "where", "why", "how"])
_AUXILIARIES = frozenset(
    ["is", "are", "was", "were", "do", "does", "did", "can", "could", "may", "must", "should", "will", "has", "have"]
)
_RANKED, _READ_TOGETHER, _CANDIDATES = 24, 5, 3
_LONGEST_SPAN, _LONGEST_QUESTION, _LONGEST_SENTENCE = 24, 600, 500
_CLAUSE_NUMBER = 2
_COSINE_IN_LOGITS, _FAR_BEHIND = 15, 4.0


@dataclass(frozen=True, slots=True)
class CellSentence:
    """A sentence, an item or a table's row."""

    evidence: ToolEvidence
    segment: EvidenceSegment
    text: str
    """As a model reads it: under its heading."""
    reranker: float
    cosine: float

    @property
    def quote(self) -> str:
        return self.evidence.text[self.segment.start : self.segment.end]


@dataclass(frozen=True, slots=True)
class CellCandidate:
    sentence: CellSentence
    place: tuple[int, int]
    """Of the short answer, in the line's quotation."""
    features: dict[str, float]

    @property
    def short(self) -> str:
        return self.sentence.quote[slice(*self.place)]


class ExtractiveReader:
    passages = 5
    min_confidence = 0.55

    def __init__(self, models: Models) -> None:
        self._models, self._weights = models, json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
        self.name = hashed(_METHOD, self._weights, [name for _, name, _ in models.status()])
        self._is_closed = cache(lambda question: kind_of(question, models) == "yes or no")
        self._prior = cache(lambda question: models.reader.likelihood("Generate a question.", question))

    def query(self, question: str) -> str:
        """Spell out a column's heading as a question, which is what the models learnt from."""
        question, said = question[-_LONGEST_QUESTION:], [word.partition("'")[0] for word in words(question)]
        if not said or said[0] in _AUXILIARIES or not _WH_WORDS.isdisjoint(said):
            return question
        subject = question[0].lower() + question[1:] if question.split()[0].istitle() else question
        return f"What is the {subject.removeprefix('the ').rstrip('?:. ')}?"

    def read(
        self, question: str, found: Sequence[ToolEvidence], document: GridDocument, trace: Trace, seconds: float
    ) -> Cell | None:
        asked = self.query(question)
        if not (sentences := self.best_sentences(asked, found)):
            return None
        if asked == question and self._is_closed(asked):
            return self._yes_or_no(asked, sentences, document)
        if not (candidates := self.candidates(asked, sentences)):
            return None
        odds = [math.exp(logit(self._weights, candidate.features)) for candidate in candidates]
        best = candidates[odds.index(max(odds))]
        (start, end), segment = best.place, best.sentence.segment
        short, confidence = (segment.start + start, segment.start + end), max(odds) / (1 + sum(odds))
        return Cell.at(best.sentence.evidence, document, (segment.start, segment.end), short, round(confidence, 3))

    def best_sentences(self, question: str, found: Sequence[ToolEvidence]) -> list[CellSentence]:
        """Return those that the encoder and the reranker put first between them."""
        segments = [(piece, segment, _headed(piece, segment)) for piece in found for segment in segments_in(piece)]
        if not segments:
            return []
        asked = set(topics(question))
        segments = sorted(segments, key=lambda each: -len(asked.intersection(topics(each[2]))))[:_RANKED]
        texts = [text for _, _, text in segments]
        vectors = self._models.default_encoder.embed_queries([question, *texts]).astype(np.float32)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        scores = zip(
            self._models.reranker.score(question, texts), np.einsum("ij,j", vectors[1:], vectors[0]), strict=True
        )
        sentences = [
            CellSentence(*each, score, float(cosine)) for each, (score, cosine) in zip(segments, scores, strict=True)
        ]
        return sorted(sentences, key=lambda sentence: -sentence.reranker - _COSINE_IN_LOGITS * sentence.cosine)[
            :_READ_TOGETHER
        ]

    def candidates(self, question: str, sentences: Sequence[CellSentence]) -> list[CellCandidate]:
        """Return the reader's answer from all the lines, and then other figures of its kind."""
        together = self._read("\n".join(sentence.text for sentence in sentences), question)
        if not any(
            locate(together.text, sentence.quote) for sentence in sentences if len(together.text) > _CLAUSE_NUMBER
        ):
            together = self._read(
                sentences[0].segment.text[:_LONGEST_SENTENCE], question
            )  # It may have given a heading.
        if question.startswith("What is the ") and _echoes(together.text, question):  # It may be a person's role.
            together = self._read(
                "\n".join(sentence.text for sentence in sentences), question.replace("What", "Who", 1)
            )
        spans = list(islice(self._spans(question, sentences, together.text), _CANDIDATES))
        found = [CellCandidate(sentence, place, self._features(question, sentence, place)) for sentence, place in spans]
        fits = [sum(each.features[name] for name in ("cosine", "valid", "question likelihood")) for each in found]
        for candidate, fit in zip(found, fits, strict=True):
            rivals = [(each, other) for each, other in zip(found, fits, strict=True) if each is not candidate]
            candidate.features.update(
                {
                    "a valid rival": max([0.0, *(each.features["valid"] for each, _ in rivals)]),
                    "rivals behind": min([_FAR_BEHIND, *(max(fits) - other for _, other in rivals)]),
                    "the reader's choice": float(candidate is found[0]),
                    "behind the best fit": min(max(fits) - fit, _FAR_BEHIND),
                    "answerable": min(-log_odds(math.exp(together.first[UNANSWERABLE])), 4.0),
                    "sure of its words": 10 * together.log_probability,
                }
            )
        return found

    def _spans(
        self, question: str, sentences: Sequence[CellSentence], answer: str
    ) -> Iterator[tuple[CellSentence, tuple[int, int]]]:
        chosen = next(((sentence, place) for sentence in sentences if (place := locate(answer, sentence.quote))), None)
        if chosen is None or _echoes(answer, question):
            return
        yield chosen[0], with_unit(chosen[1], chosen[0].quote)
        taken = set(_figures(answer))
        for sentence in (sentence for sentence in sentences if sentence is not chosen[0]):
            kinds = {kind for kind, _ in taken}
            others = {
                each: at for each, at in _figures(sentence.quote).items() if each[0] in kinds and each not in taken
            }
            if others:
                place = locate(self._read(sentence.text, question).text, sentence.quote) if len(others) > 1 else None
                figure = next(
                    (each for each in _figures(sentence.quote[slice(*place or (0, 0))]) if each in others), None
                )
                figure = figure or next(iter(others))
                taken.add(figure)
                yield sentence, with_unit(others[figure], sentence.quote)

    def _features(self, question: str, sentence: CellSentence, place: tuple[int, int]) -> dict[str, float]:
        """Question likelihood (as in UPR) is how much likelier the answer in its line makes the question."""
        reader, short = self._models.reader, sentence.quote[slice(*place)]
        (valid,) = reader.read(
            [_ANSWERS.format(text=sentence.text, question=question)], max_tokens=1, watch=["yes", "no"]
        )
        likelihood = reader.likelihood(_ASKS.format(text=sentence.text, answer=short), question)
        return {
            "base": 1.0,
            "cosine": 10 * sentence.cosine,
            "selector": self._models.selector.score(question, [sentence.text])[0],
            "valid": valid.first["yes"] - valid.first["no"],
            "question likelihood": likelihood - self._prior(question),
        }

    def _read(self, text: str, question: str) -> ReaderOutput:
        """The reader refuses too readily, so it must answer, and its probability of refusing is only a feature."""
        prompt = SPAN_PROMPT.format(text=text, question=question)
        return self._models.reader.read([prompt], forbid=[UNANSWERABLE], max_tokens=_LONGEST_SPAN)[0]

    def _yes_or_no(self, question: str, sentences: Sequence[CellSentence], document: GridDocument) -> Cell | None:
        known = set(terms(f"{document.source} {document.passages[0].title}"))
        for sentence in sentences[:2]:
            if verdict := verdict_on(question, [sentence.text], self._models, known=known):
                quote = (sentence.segment.start, sentence.segment.end)
                return Cell.at(sentence.evidence, document, quote, verdict.word, round(verdict.probability, 3))
        return None


def _headed(evidence: ToolEvidence, segment: EvidenceSegment) -> str:
    """A row of two cells is a name and its value, and the names of those columns only get in the way."""
    text = ": ".join(value for _, value in segment.cells) if len(segment.cells) == 2 else segment.text
    opener = segment.opener.text if segment.opener and segment.opener.text.endswith(":") and not segment.cells else ""
    heading = evidence.section.rpartition(" > ")[2]
    return " ".join(filter(None, [heading and f"{heading[-100:]}:", opener[-100:], text[:_LONGEST_SENTENCE]]))


def _echoes(answer: str, question: str) -> bool:
    """Whether it only names what was asked for, as "CEO" or "Chief Executive Officer" does the chief executive."""
    said, asked = set(topics(answer)), topics(question)
    if _figures(answer) or "or" in words(question):
        return False
    abbreviates = answer.isupper() and answer.lower().startswith("".join(term[0] for term in asked))
    return said <= set(asked) or (len(asked) > 1 and (abbreviates or said >= set(asked)))


def _figures(text: str) -> dict[tuple[str, object], tuple[int, int]]:
    """Return the place of each amount and date, by its kind and its value. Days and months are one kind here."""
    found = (each for each in find_quantities(text) if each.kind not in ("code", "ordinal"))
    return {
        ("time" if q.kind == "months" else q.kind, q.parts if q.kind == "date" else q.value): (q.start, q.end)
        for q in found
        if not (q.loose and (q.kind == "number" or not text[q.start :].lower().startswith("one")))
    }
