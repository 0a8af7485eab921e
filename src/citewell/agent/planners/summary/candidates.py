"""The sentences that a summary may quote, each with a first score that needs no model."""

import math
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from citewell.agent.planners.extractive.quoting import Excerpt
from citewell.agent.planners.extractive.segments import depth, is_code, is_row, opener_of, opens, segments_in
from citewell.agent.tools.base import ToolEvidence
from citewell.quantities.extract import find_quantities
from citewell.verify.draft import ANAPHOR
from citewell.verify.segments import EvidenceSegment, topics

_FEW_WORDS, _MANY_WORDS, _LONGEST, _LONGEST_LIST = 9, 45, 700, 500
_CENTRAL, _HEADINGS, _OPENS_SECTION, _OPENS_PARAGRAPH, _FIGURE = 0.5, 0.4, 0.25, 0.1, 0.3
_FRAGMENT, _ONE_OF_A_LIST, _DANGLING, _SHORT, _LONG = -0.7, -0.3, -0.15, -0.6, -0.2
_NO_MEASURE = ("number", "ordinal", "code", "date", "clock")
_PIVOT = 50
"""Pivoted length normalisation, which keeps a sentence of two common words from being the most central."""
_CLOSES = tuple(".!。")


@dataclass(slots=True, eq=False)
class SentenceCandidate:
    excerpt: Excerpt
    text: str
    terms: frozenset[str]
    part: Hashable
    """Its section, or its document if there are several. A summary spreads over the parts."""
    score: float


def document_of(piece: ToolEvidence) -> tuple[str, int]:
    return piece.source, piece.passage.document if piece.passage else 0


def candidates_in(passages: Sequence[ToolEvidence], *, parts: int | None) -> list[SentenceCandidate]:
    """Return one document's sentences, by position, form and centrality. With no `parts`, it is one part."""
    found: list[SentenceCandidate] = []
    size, part, filled = len(passages) / (parts or 1), 0, 0
    for _, section in groupby(passages, lambda piece: piece.section):
        first = len(found)
        for at, passage in enumerate(section):
            # Short sections share a part, and a long one is several.
            if filled >= size * (1.5 if at else 0.5) and parts:
                part, filled = part + 1, 0
            filled += 1
            for excerpt, text, terms, form in _sentences(passage):
                place = _OPENS_SECTION * (len(found) == first)
                found.append(SentenceCandidate(excerpt, text, terms, (document_of(passage), part), form + place))
    counts = Counter(term for candidate in found for term in candidate.terms)
    idf = {term: math.log(1 + len(found) / count) for term, count in counts.items()}
    headings = {term for passage in passages for term in topics(f"{passage.title} {passage.section}")}
    centroid = {term: math.log(count) * idf[term] for term, count in counts.items()}
    # Radev's centroid score, and Edmundson's: a sentence with the words of many headings sums the text up.
    for weight, vector in ((_CENTRAL, centroid), (_HEADINGS, {term: idf[term] for term in headings & {*idf}})):
        for candidate, share in zip(found, _cosines(found, vector, idf), strict=True):
            candidate.score += weight * share
    return found


def _sentences(passage: ToolEvidence) -> Iterator[tuple[Excerpt, str, frozenset[str], float]]:
    """Yield each sentence, with the short list that it opens or the line that opens its own."""
    segments = segments_in(passage)
    for place, segment in enumerate(segments):
        said = passage.text[segment.start : segment.end]
        if is_code(segment) or is_row(segment) or " | " in said or len(said) > _LONGEST or not segment.topics:
            continue
        items = _items(segments, place)
        above = opener_of(segments, place)
        opener = None if above is None else segments[above]
        excerpt = Excerpt(
            passage, segment.start, (items or [segment])[-1].end, (opener.start, opener.end) if opener else None
        )
        whole = [*filter(None, [opener]), segment, *items]
        text = " ".join(each.text for each in whole)
        count = max(len(text.split()), len(text.encode()) // 12)
        is_sentence = said.rstrip("\"”’')*_").endswith(_CLOSES) and not (said[0].islower() or said[0] in "([")
        form = _FRAGMENT * (not is_sentence and not items) * (0.5 if depth(segment) and said[-1] != ":" else 1)
        form += _DANGLING * bool(ANAPHOR.match(text)) + _ONE_OF_A_LIST * bool(opener)
        form += _SHORT * max(1 - count / _FEW_WORDS, 0) + _LONG * max(count / _MANY_WORDS - 1, 0)
        form += _OPENS_PARAGRAPH * (passage.text[segment.start - 1 : segment.start] in "\n")
        form += _FIGURE * any(not (each.loose or each.kind in _NO_MEASURE) for each in find_quantities(said))
        yield excerpt, text, frozenset().union(*(each.topics for each in whole)), form


def _items(segments: Sequence[EvidenceSegment], place: int) -> Sequence[EvidenceSegment]:
    if not (opens(segments, place) and segments[place].text.endswith(":")):
        return []
    end = next(
        (at for at in range(place + 1, len(segments)) if depth(segments[at]) <= depth(segments[place])), len(segments)
    )
    return segments[place + 1 : end] if segments[end - 1].end - segments[place].start <= _LONGEST_LIST else []


def _cosines(candidates: Sequence[SentenceCandidate], vector: dict[str, float], idf: dict[str, float]) -> list[float]:
    """Return the cosine of each sentence's TF-IDF with `vector`, as a share of the highest."""
    cosines = [
        math.fsum(vector.get(term, 0) * idf[term] for term in each.terms)
        / math.sqrt(_PIVOT + math.fsum(idf[term] ** 2 for term in each.terms))
        for each in candidates
    ]
    highest = max(cosines, default=0) or 1
    return [cosine / highest for cosine in cosines]
