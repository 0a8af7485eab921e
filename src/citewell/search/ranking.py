"""Rank passages for one query: BM25 and dense candidates, a fitted linear blend of signals, then a cross-encoder."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import islice, product

import numpy as np
from numpy.typing import NDArray

from citewell.models import Models
from citewell.search import background
from citewell.search.candidates import Candidate, Pool
from citewell.search.clauses import clause_span, clauses_in
from citewell.search.document_names import NamedDocuments
from citewell.search.duplicates import distinct
from citewell.search.query import Query, capitalised_runs, codes_in, idf, name_runs, phrases_in
from citewell.search.similarity import QueryEmbedding, Similarity
from citewell.search.weights import Signals, Weights, contributions, log_odds
from citewell.text import name_key, terms

MOST_RERANKED = 16
REACH = 7.0
"""How far below the best, in log-odds, the reranker can still lift a passage into the first few."""
NO_MATCH = -5.0
"""The log-odds of a null candidate in the softmax, so that the best of a few poor passages does not score well."""
_BY_NAME, _BY_PHRASE = 3, 150
_RARE_CODE = 20
_EXACT, _WHOLLY_EXACT = 1.5, 12.0
"""What an exact match adds to the log-odds, and more as it is more of the query. A promise, so set and not fitted."""
_TYPICAL_TERMS = 100
_LOWEST_LOGIT = -11.7


@dataclass(eq=False)
class Ranked:
    """A candidate with its signals and log-odds for one query."""

    candidate: Candidate
    signals: Signals
    similarity: Similarity | None = None
    odds: float = 0.0
    why: Signals = field(default_factory=dict)
    adjustments: Signals = field(default_factory=dict)
    """What its document adds to the log-odds, by being the one asked for or not. These are set, not fitted."""


class Ranking:
    """The candidates for one query, with the log-odds that each is relevant."""

    def __init__(
        self, query: Query, documents: NamedDocuments, pool: Pool, models: Models, weights: Weights, mode: str
    ) -> None:
        self.documents, self._asked = documents, query
        query = documents.discounted(query)
        self.query, self.pool, self.ranked = query, pool, dict[Candidate, Ranked]()
        self._models, self._weights, self._mode = models, weights, mode
        self._encoded = pool.encode(query.text, models.encoder) if mode != "keyword" else None
        self._normalized = f" {name_key(query.text)} "
        self._named = pool.view.by_names(name_runs(self._normalized), k=_BY_NAME) if mode != "semantic" else {}
        self._capitalised = capitalised_runs(query.text)
        self._rarest = idf(0, pool.view.count())
        self._total = query.weight
        self._phrases = phrases_in(query.text)
        self._codes = [code for code in codes_in(query.text) if 0 < query.counts.get(code, 0) <= _RARE_CODE]
        self._clauses = clauses_in(query.text)
        self._assumed: Signals | None = None

    @cached_property
    def embedding(self) -> QueryEmbedding | None:
        """None in keyword mode. The first use waits for the encoder."""
        return QueryEmbedding(self.query, self._models.encoder, self._encoded.result()) if self._encoded else None

    @cached_property
    def _blend(self) -> Mapping[str, float]:
        has_tokens = self.embedding is None or len(self.embedding.shares)
        return self._weights[self._mode if has_tokens else f"{self._mode}, whole vectors"]

    def gather(self, *, by_vector: int, by_keywords: int) -> bool:
        """Fetch and weigh candidates. Return whether the store may have more."""
        view, keys, more = self.pool.view, list[int](), False
        # Until all is embedded, only keywords reach some passages.
        use_keywords = self._mode != "semantic" or view.pending()
        bm25 = partial(view.by_keywords, self._asked.present, k=by_keywords)
        matching = background.start(bm25, background=self._mode == "hybrid") if use_keywords else None
        literal = self._literal_keys() if use_keywords else []
        for part in self.documents.parts:
            keys += [key for key, _ in part.by_vector(self.embedding.vector, k=by_vector)] if self.embedding else []
            if use_keywords:
                keys += [key for key, _ in part.by_keywords(self.query.present, k=by_keywords)]
        if self.embedding is not None:
            nearest = view.by_vector(self.embedding.vector, k=by_vector)
            more = len(nearest) == by_vector
            keys += [key for key, _ in nearest]
        if matching is not None:
            matched = matching.result()
            more |= len(matched) == by_keywords
            keys += [key for key, _ in matched] + literal
            keys += [key for named in self._named.values() for key in named] if self._mode == "hybrid" else []
        self.add(self.pool.fetch(keys))
        return more

    def add(self, candidates: Sequence[Candidate]) -> None:
        new = [one for one in dict.fromkeys(candidates) if one not in self.ranked]
        measured = (
            self.embedding.similarity(self.pool.rows(new, self._models.encoder))
            if self.embedding
            else [None] * len(new)
        )
        for candidate, similarity, penalty in zip(new, measured, self.documents.penalties(new), strict=True):
            signals = self._semantic_signals(similarity) | (
                self._lexical_signals(candidate) if self._mode != "semantic" else {}
            )
            self.ranked[candidate] = Ranked(candidate, signals, similarity, adjustments=penalty)
        self._support([self.ranked[candidate] for candidate in new])
        for candidate in new:
            self.weigh(self.ranked[candidate])

    def best(self) -> list[Ranked]:
        return sorted(self.ranked.values(), key=lambda ranked: (-ranked.odds, ranked.candidate.place))

    def rerank(self, also: Sequence[Ranked] = ()) -> None:
        """Rerank the candidates that could reach the top, and `also`."""
        best = self.best()
        near = (ranked.candidate for ranked in best if ranked.odds >= best[0].odds - REACH)
        chosen = [self.ranked[candidate] for candidate in islice(distinct(near, self.query.weights), MOST_RERANKED)]
        chosen += [one for one in dict.fromkeys(also) if one not in chosen]
        scores = reranker_scores(self._models, [(self.query.text, ranked.candidate) for ranked in chosen])
        for ranked, score in zip(chosen, scores, strict=True):
            ranked.signals["reranker"] = score
        if self.embedding is not None and len(self.embedding.shares):
            passages, similarity = (
                [one.candidate.passage for one in chosen],
                [one.similarity for one in chosen if one.similarity],
            )
            for ranked, gain in zip(chosen, self.embedding.sentence_gains(passages, similarity), strict=True):
                ranked.signals["best sentence"] = gain
        # A passage that was not reranked is taken to be like the weaker of those that were.
        self._assumed = {
            name: float(np.quantile([ranked.signals.get(name, 0.0) for ranked in chosen] or [0.0], 0.2))
            for name in ("reranker", "best sentence")
        }
        for ranked in best:
            self.weigh(ranked)

    def standing(self, ranked: Iterable[Ranked]) -> list[Signals]:
        """Return the log-odds of each, and its log-softmax among all candidates."""
        everything = float(np.logaddexp.reduce([NO_MATCH, *(one.odds for one in self.ranked.values())]))
        return [{"match": one.odds, "lead over others": one.odds - everything} for one in ranked]

    def weigh(self, ranked: Ranked) -> None:
        """Recompute its log-odds from its signals."""
        ranked.why = contributions(self._blend, ranked.signals)
        ranked.odds = ranked.signals["blend"] = self._blend["base"] + sum(ranked.why.values())
        if self._assumed is not None:
            weights, signals = self._weights["reranked"], self._assumed | ranked.signals
            ranked.odds = log_odds(weights, signals)
            ranked.why = {name: weights["blend"] * part for name, part in ranked.why.items()} | {
                name if name in ranked.signals else f"{name} (assumed)": weights[name] * signals[name]
                for name in self._assumed
            }
        fixed = {"exact": ranked.signals.get("exact", 0.0)} | ranked.adjustments
        ranked.odds += sum(fixed.values())
        ranked.why |= fixed

    def _semantic_signals(self, similarity: Similarity | None) -> Signals:
        if similarity is None:
            return {}
        if similarity.tokens is None:
            return {"meaning": similarity.whole}
        return {"meaning": similarity.whole, "best span": similarity.span, "word by word": similarity.by_word}

    def _lexical_signals(self, candidate: Candidate) -> Signals:
        own, weights = candidate.term_list, self.query.weights
        damping = 1.2 * (0.25 + 0.75 * len(own) / _TYPICAL_TERMS)
        shared = list(filter(weights.__contains__, own))
        matched = [(weight, shared.count(term)) for term, weight in weights.items() if term in shared]
        bm25 = sum([weight * count / (count + damping) for weight, count in matched]) / self._total
        literals = [phrase for phrase in self._phrases if f" {phrase} " in candidate.normalized]
        literals += [code for code in self._codes if code in own]
        literals += [number for number in self._clauses if clause_span(candidate.passage, number)]
        return {
            "keywords": bm25,
            "title named": max(map(self._title_match, candidate.subjects), default=0.0),
            "exact": _EXACT + _WHOLLY_EXACT * self._share(" ".join(literals)) ** 2 if literals else 0.0,
        }

    def _share(self, words: str) -> float:
        return sum(self.query.weights.get(term, 0) for term in set(terms(words))) / self._total

    def _title_match(self, title: str) -> float:
        """Return how surely the query names `title`: with capitals, in rare words, and not within a longer name."""
        if f" {title} " not in self._normalized:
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
            keys += islice((one.passage.key for one in candidates if f" {phrase} " in one.normalized), _RARE_CODE)
        return keys

    def _support(self, new: list[Ranked]) -> None:
        """Credit each passage with how well the other candidates from its document match."""
        matches: dict[tuple[str, int], NDArray[np.float32]] = {}
        for candidate, ranked in self.ranked.items():
            if ranked.similarity is not None and (own := ranked.similarity.tokens) is not None:
                known = matches.get(candidate.document)
                matches[candidate.document] = own if known is None else np.maximum(known, own)
        if self.embedding is not None and matches and new:
            sums = (np.array([matches[ranked.candidate.document] for ranked in new]) * self.embedding.shares).sum(
                axis=1
            )
            for ranked, support in zip(new, sums.tolist(), strict=True):
                ranked.signals["document"] = support


def reranker_scores(models: Models, pairs: Sequence[tuple[str, Candidate]]) -> list[float]:
    """Return the reranker's logits on a log scale from their floor.

    Everyday wording puts most of them near that floor, where a small step means as much as a large one higher up.
    """
    logits = models.reranker.score_pairs([(query, candidate.reranked_text) for query, candidate in pairs])
    return [math.log1p(max(logit - _LOWEST_LOGIT, 0) / 0.3) for logit in logits]
