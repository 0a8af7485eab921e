"""Choose the key sentences: central ones, from every part, none like another, and none from front or back matter.

The encoder reads only a shortlist, whose length depends on the summary's and not on the document's.
"""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from citewell.agent.planners.extractive.quoting import Excerpt
from citewell.agent.planners.summary.candidates import SentenceCandidate, candidates_in, document_of
from citewell.agent.tools.base import ToolEvidence
from citewell.models import Models
from citewell.models.heads import LinearHead

_SENTENCES = LinearHead("citewell.agent.planners.summary", "sentence_roles.npz")
_HEADINGS = LinearHead("citewell.agent.planners.summary", "heading_roles.npz")
_SHORTLIST, _SHORTLIST_A_SENTENCE, _BATCH = 600, 2, 100
_KEY, _KEY_HEADING, _CENTRAL, _ON_FOCUS, _BOILERPLATE = 0.8, 0.4, 0.8, 2.0, -1.2
_SURE_BOILERPLATE = 0.7
_LEAD, _LEAD_SENTENCES, _IS_CONTENT = 0.7, 5, 0.35
"""What the first sentences after the front matter gain."""
_SAME_PART, _SAME_SECTION, _REDUNDANT, _ALIKE, _DUPLICATE = 0.1, 0.12, 1.5, 0.55, 0.85
_SAME_DOCUMENT, _SAME_FOLDER, _LONG_DOCUMENT, _IN_BOILERPLATE = 1.0, 0.03, 0.1, -0.5
_WITHIN = 1.2
"""How far below the best sentence a score may be."""

Vectors = NDArray[np.float32]


def length_for(passages: Sequence[ToolEvidence]) -> int:
    """Return how many sentences a summary has: 5 for a page, 12 for twenty pages, and at most 20 for a document."""
    documents = len(set(map(document_of, passages)))
    return min(max(round(3 + 0.9 * math.sqrt(len(passages))), 5, documents), 20 if documents == 1 else 40)


def key_sentences(
    passages: Sequence[ToolEvidence], count: int, models: Models, *, focus: str = "", checkpoint: Callable[[], None]
) -> list[Excerpt]:
    """Return up to `count` sentences, in the order of `passages`. `checkpoint` raises if the run is cancelled."""
    documents = [list(document) for _, document in groupby(passages, document_of)]
    found: list[SentenceCandidate] = []
    for document in documents:
        checkpoint()
        found += candidates_in(document, parts=count if len(documents) == 1 else None)
    if not (shortlist := _shortlist(found, max(_SHORTLIST, _SHORTLIST_A_SENTENCE * count))):
        return []

    def embedded(texts: Sequence[str]) -> Vectors:
        batches = []
        for first in range(0, len(texts), _BATCH):
            checkpoint()
            batches.append(models.default_encoder.embed_phrases(texts[first : first + _BATCH]))
        return np.concatenate(batches)

    vectors = embedded([candidate.text for candidate in shortlist])
    scores = _scores(shortlist, vectors, embedded, lead=0 if focus else _LEAD)
    spread = _SAME_PART
    if focus:
        matched = np.array([candidate.excerpt.evidence.score or 0 for candidate in shortlist])
        scores += _ON_FOCUS * (vectors @ embedded([focus])[0]) + matched
    elif len(documents) > 1:
        spread, sizes = _SAME_DOCUMENT, {document_of(document[0]): len(document) for document in documents}
        # Each document is represented by its best sentence, and long ones come first.
        for rows in _grouped(shortlist, document_of):
            size = sizes[document_of(shortlist[rows[0]].excerpt.evidence)]
            scores[rows] += _LONG_DOCUMENT * min(math.log(size), 3) - max(scores[rows].max(), _IS_CONTENT)
    return [shortlist[at].excerpt for at in sorted(_mmr(shortlist, vectors, scores, count, spread))]


def _shortlist(candidates: Sequence[SentenceCandidate], size: int) -> list[SentenceCandidate]:
    """Return the best of each part, then the second best, and so on, in their first order."""
    seen: Counter[Hashable] = Counter()
    turns = {}
    for candidate in sorted(candidates, key=lambda each: -each.score):
        turns[candidate] = seen[candidate.part], -candidate.score
        seen[candidate.part] += 1
    kept = set(sorted(candidates, key=turns.__getitem__)[:size])
    return [candidate for candidate in candidates if candidate in kept]


def _scores(
    shortlist: Sequence[SentenceCandidate],
    vectors: Vectors,
    embedded: Callable[[Sequence[str]], Vectors],
    *,
    lead: float,
) -> Vectors:
    """Add what each sentence and its heading are for, and how near it is to its document's mean."""
    own = [candidate.excerpt.evidence.section.rpartition(" > ")[2] for candidate in shortlist]
    headings = {heading: at for at, heading in enumerate(dict.fromkeys(own))}
    places, has_heading = [headings[heading] for heading in own], np.array(list(map(bool, own)))
    under = {role: each[places] * has_heading for role, each in _HEADINGS.chances(embedded([*headings])).items()}
    roles = _SENTENCES.chances(vectors)
    boilerplate = 1 - (1 - roles["boilerplate"]) * (1 - under["boilerplate"] ** 2)
    first_scores = np.array([candidate.score for candidate in shortlist], np.float32)
    scores: Vectors = first_scores + _KEY * roles["key"] + _KEY_HEADING * under["key"] + _BOILERPLATE * boilerplate
    around = np.concatenate([[boilerplate[rows].mean()] * len(rows) for rows in _grouped(shortlist, id)])
    scores += _IN_BOILERPLATE * around
    for rows in _grouped(shortlist, document_of):
        counts = (boilerplate[rows] < _IS_CONTENT) & (first_scores[rows] > _IS_CONTENT)
        scores[rows] += lead * counts * np.exp((1 - np.cumsum(counts)) / _LEAD_SENTENCES)
        mean = np.average(vectors[rows], axis=0, weights=1.001 - boilerplate[rows])
        scores[rows] += _CENTRAL * (vectors[rows] @ mean) / np.linalg.norm(mean)
    if (boilerplate < _SURE_BOILERPLATE).any():
        scores[boilerplate >= _SURE_BOILERPLATE] = -np.inf
    return scores


def _grouped(shortlist: Sequence[SentenceCandidate], key: Callable[[ToolEvidence], Hashable]) -> list[list[int]]:
    return [list(rows) for _, rows in groupby(range(len(shortlist)), lambda at: key(shortlist[at].excerpt.evidence))]


def _mmr(
    shortlist: Sequence[SentenceCandidate], vectors: Vectors, scores: Vectors, count: int, spread: float
) -> list[int]:
    """Maximal marginal relevance (MMR), with a cost for going back to a part or a section."""
    chosen: list[int] = []
    left, similarity = np.where(scores >= scores.max() - _WITHIN, scores, -np.inf), np.zeros(len(scores))
    folders = [candidate.excerpt.evidence.source.rpartition("/")[0] for candidate in shortlist]
    while len(chosen) < count and np.isfinite(left).any():
        chosen.append(int(np.argmax(left - _REDUNDANT * np.maximum(similarity - _ALIKE, 0))))
        last = shortlist[chosen[-1]]
        similarity = np.maximum(similarity, vectors @ vectors[chosen[-1]])
        for at, other in enumerate(shortlist):
            if similarity[at] >= _DUPLICATE or _overlap(last.excerpt, other.excerpt):
                left[at] = -np.inf
            elif other.part == last.part:
                left[at] -= spread + _SAME_SECTION * (other.excerpt.evidence.section == last.excerpt.evidence.section)
            left[at] -= _SAME_FOLDER * (folders[at] == folders[chosen[-1]])
    return chosen


def _overlap(one: Excerpt, other: Excerpt) -> bool:
    same = one.evidence is other.evidence
    return same and any(a < d and c < b for a, b in one.stretches for c, d in other.stretches)
