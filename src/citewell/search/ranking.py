"""Rank passages for one wording: gather candidates, blend their signals, and rerank the best."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice, product

import numpy as np
from numpy.typing import NDArray

from citewell.models import Models
from citewell.search.candidates import Candidate, Pool
from citewell.search.clauses import clause_span, clauses_in
from citewell.search.document_names import NamedDocuments
from citewell.search.duplicates import distinct
from citewell.search.query import Query, capitalised_runs, codes_in, idf, name_runs, phrases_in
from citewell.search.similarity import Closeness, Meaning
from citewell.search.weights import Signals, Weights, contributions, log_odds
from citewell.text import name_key, terms

MOST_RERANKED = 16
REACH = 7.0
"""How far below the best, in log-odds, the reranker can still lift a passage into the first few."""
NOTHING = -5.0
"""The log-odds of a rival that is always there, so that the best of a few poor passages does not look like a winner."""
_BY_NAME, _BY_PHRASE = 3, 150
_RARE_CODE = 20
_EXACT, _WHOLLY_EXACT = 1.5, 12.0
"""What an exact match adds to the log-odds, and more as it is more of the query. A promise, so set and not fitted."""
_TYPICAL_TERMS = 100
_LOWEST_LOGIT = -11.7


@dataclass(eq=False)
class Ranked:
    """A candidate as it stands for one wording."""

    candidate: Candidate
    signals: Signals
    closeness: Closeness | None = None
    odds: float = 0.0
    why: Signals = field(default_factory=dict)
    adjustments: Signals = field(default_factory=dict)
    """What its document adds to the log-odds, by being the one asked for or not. These are set, not fitted."""


class Ranking:
    """The candidates for one wording, with the log-odds that each is what it asks for."""

    def __init__(
        self, query: Query, documents: NamedDocuments, pool: Pool, models: Models, weights: Weights, mode: str
    ) -> None:
        self.documents, self._asked = documents, query
        query = documents.discounted(query)
        self.query, self.pool, self.ranked = query, pool, dict[Candidate, Ranked]()
        self._models, self._weights, self._mode = models, weights, mode
        self.meaning = Meaning(query, models.encoder) if mode != "keyword" else None
        self._wording = f" {name_key(query.text)} "
        self._named = pool.view.by_names(name_runs(self._wording), k=_BY_NAME) if mode != "semantic" else {}
        self._capitalised = capitalised_runs(query.text)
        self._rarest = idf(0, pool.view.count())
        self._total = query.weight
        self._phrases = phrases_in(query.text)
        self._codes = [code for code in codes_in(query.text) if 0 < query.counts.get(code, 0) <= _RARE_CODE]
        self._clauses = clauses_in(query.text)
        self._unread: Signals | None = None
        self._blend = weights[mode if self.meaning is None or len(self.meaning.shares) else f"{mode}, whole vectors"]

    def gather(self, *, by_vector: int, by_keywords: int) -> bool:
        """Fetch and weigh candidates. Return whether the store may have more."""
        view, keys, more = self.pool.view, list[int](), False
        # Until all is embedded, only keywords reach some passages.
        by_wording = self._mode != "semantic" or view.pending()
        for part in self.documents.parts:
            keys += [key for key, _ in part.by_vector(self.meaning.vector, k=by_vector)] if self.meaning else []
            if by_wording:
                keys += [key for key, _ in part.by_keywords(self.query.present, k=by_keywords)]
        if self.meaning is not None:
            nearest = view.by_vector(self.meaning.vector, k=by_vector)
            more = len(nearest) == by_vector
            keys += [key for key, _ in nearest]
        if by_wording:
            matched = view.by_keywords(self._asked.present, k=by_keywords)
            more |= len(matched) == by_keywords
            keys += [key for key, _ in matched] + self._literal_keys()
            keys += [key for named in self._named.values() for key in named] if self._mode == "hybrid" else []
        self.add(self.pool.fetch(keys))
        return more

    def add(self, candidates: Sequence[Candidate]) -> None:
        new = [one for one in dict.fromkeys(candidates) if one not in self.ranked]
        measured = (
            self.meaning.closeness(self.pool.rows(new, self._models.encoder)) if self.meaning else [None] * len(new)
        )
        for candidate, closeness, misfit in zip(new, measured, self.documents.misfits(new), strict=True):
            signals = self._by_meaning(closeness) | (self._by_wording(candidate) if self._mode != "semantic" else {})
            self.ranked[candidate] = Ranked(candidate, signals, closeness, adjustments=misfit)
        self._support([self.ranked[candidate] for candidate in new])
        for candidate in new:
            self.weigh(self.ranked[candidate])

    def best(self) -> list[Ranked]:
        return sorted(self.ranked.values(), key=lambda ranked: (-ranked.odds, ranked.candidate.place))

    def rerank(self, also: Sequence[Ranked] = ()) -> None:
        """Let the reranker read the candidates that it could bring to the top, and `also`."""
        best = self.best()
        near = (ranked.candidate for ranked in best if ranked.odds >= best[0].odds - REACH)
        chosen = [self.ranked[candidate] for candidate in islice(distinct(near, self.query.weights), MOST_RERANKED)]
        chosen += [one for one in dict.fromkeys(also) if one not in chosen]
        verdicts = verdicts_of(self._models, [(self.query.text, ranked.candidate) for ranked in chosen])
        for ranked, verdict in zip(chosen, verdicts, strict=True):
            ranked.signals["reranker"] = verdict
        if self.meaning is not None and len(self.meaning.shares):
            passages, closeness = (
                [one.candidate.passage for one in chosen],
                [one.closeness for one in chosen if one.closeness],
            )
            for ranked, gain in zip(chosen, self.meaning.sentence_gains(passages, closeness), strict=True):
                ranked.signals["best sentence"] = gain
        # A passage that was not read is taken to be like the weaker of those that were.
        self._unread = {
            name: float(np.quantile([ranked.signals.get(name, 0.0) for ranked in chosen] or [0.0], 0.2))
            for name in ("reranker", "best sentence")
        }
        for ranked in best:
            self.weigh(ranked)

    def standing(self, ranked: Iterable[Ranked]) -> list[Signals]:
        """Return how good each is in itself, and how it compares with all the others."""
        everything = float(np.logaddexp.reduce([NOTHING, *(one.odds for one in self.ranked.values())]))
        return [{"match": one.odds, "lead over others": one.odds - everything} for one in ranked]

    def weigh(self, ranked: Ranked) -> None:
        """Work out its odds again."""
        ranked.why = contributions(self._blend, ranked.signals)
        ranked.odds = ranked.signals["blend"] = self._blend["base"] + sum(ranked.why.values())
        if self._unread is not None:
            weights, signals = self._weights["reranked"], self._unread | ranked.signals
            ranked.odds = log_odds(weights, signals)
            ranked.why = {name: weights["blend"] * part for name, part in ranked.why.items()} | {
                name if name in ranked.signals else f"{name} (assumed)": weights[name] * signals[name]
                for name in self._unread
            }
        promised = {"exact": ranked.signals.get("exact", 0.0)} | ranked.adjustments
        ranked.odds += sum(promised.values())
        ranked.why |= promised

    def _by_meaning(self, closeness: Closeness | None) -> Signals:
        if closeness is None or self.meaning is None:
            return {}
        if closeness.tokens is None:
            return {"meaning": closeness.whole}
        by_word = float((closeness.tokens * self.meaning.shares).sum())
        return {"meaning": closeness.whole, "best span": closeness.span, "word by word": by_word}

    def _by_wording(self, candidate: Candidate) -> Signals:
        counts, weights = candidate.terms, self.query.weights
        damping = 1.2 * (0.25 + 0.75 * counts.total() / _TYPICAL_TERMS)
        matched = [(weight, counts[term]) for term, weight in weights.items() if term in counts]
        bm25 = sum([weight * count / (count + damping) for weight, count in matched]) / self._total
        literals = [phrase for phrase in self._phrases if f" {phrase} " in candidate.wording]
        literals += [code for code in self._codes if code in counts]
        literals += [number for number in self._clauses if clause_span(candidate.passage, number)]
        return {
            "keywords": bm25,
            "title named": max(map(self._naming, candidate.subjects), default=0.0),
            "exact": _EXACT + _WHOLLY_EXACT * self._share(" ".join(literals)) ** 2 if literals else 0.0,
        }

    def _share(self, words: str) -> float:
        return sum(self.query.weights.get(term, 0) for term in set(terms(words))) / self._total

    def _naming(self, title: str) -> float:
        """Return how surely the query names `title`: with capitals, in rare words, and not within a longer name."""
        if f" {title} " not in self._wording:
            return 0.0
        rarity = min((self._share(title) * self._total + title.count(" ")) / self._rarest, 1)
        within = any(title != name and f" {title} " in f" {name} " for name in self._named)
        return rarity * (1 if title in self._capitalised else 0.4) * (0.4 if within else 1)

    def _literal_keys(self) -> list[int]:
        """Return passages that have a code or a phrase of the query, however little else of it they have."""
        view = self.pool.view
        keys = [key for code in self._codes for key, _ in view.by_keywords({code: 1.0}, k=_RARE_CODE)]
        for number, part in product(self._clauses, (view, *self.documents.parts)):
            found = self.pool.fetch(key for key, _ in part.by_keywords({terms(number)[-1]: 1.0}, k=_BY_PHRASE))
            keys += islice((one.passage.key for one in found if clause_span(one.passage, number)), _RARE_CODE)
        for phrase in self._phrases:
            weights = {term: self.query.weights.get(term, 0.5) for term in terms(phrase)}
            candidates = self.pool.fetch(key for key, _ in view.by_keywords(weights, k=_BY_PHRASE))
            keys += islice((one.passage.key for one in candidates if f" {phrase} " in one.wording), _RARE_CODE)
        return keys

    def _support(self, new: list[Ranked]) -> None:
        """Credit each passage with how well the other candidates from its document match."""
        matches: dict[tuple[str, int], NDArray[np.float32]] = {}
        for candidate, ranked in self.ranked.items():
            if ranked.closeness is not None and (own := ranked.closeness.tokens) is not None:
                matches[candidate.document] = np.maximum(matches.get(candidate.document, own), own)
        if self.meaning is not None and matches:
            for ranked in new:
                ranked.signals["document"] = float((matches[ranked.candidate.document] * self.meaning.shares).sum())


def verdicts_of(models: Models, pairs: Sequence[tuple[str, Candidate]]) -> list[float]:
    """Return the reranker's logits on a log scale from their floor.

    Everyday wording puts most of them near that floor, where a small step means as much as a large one higher up.
    """
    logits = models.reranker.score_pairs([(query, candidate.reranked_text) for query, candidate in pairs])
    return [math.log1p(max(logit - _LOWEST_LOGIT, 0) / 0.3) for logit in logits]
