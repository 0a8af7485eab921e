"""The state of one search: each query's ranking and each second hop, merged on one scale of log-odds."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from citewell.models import Models
from citewell.search.background import runs_in_background
from citewell.search.candidates import Candidate, Pool
from citewell.search.demotion import SUPERSEDED, Demotion
from citewell.search.document_names import OTHER_DOCUMENT, NamedDocuments
from citewell.search.duplicates import distinct
from citewell.search.mentions import Lead, Mentions
from citewell.search.pasted import pasted_message
from citewell.search.query import Query
from citewell.search.ranking import Ranked, Ranking, reranker_scores
from citewell.search.uploads import demote_uploads
from citewell.search.weights import Weights, log_odds
from citewell.store.view import View

BY_VECTOR, BY_KEYWORDS = 50, 25
FOLLOWED = 3
WORTH_FOLLOWING = -2.0
_WORTH_RERANKING, _LEADS_RERANKED = -4.5, 5
_WEAKEST_LEAD = -2.6
_ELSEWHERE = -3.0
_PART = -0.7
"""A part of a question counts for a little less than the whole, which has its context."""
_WIDENINGS = (1, 4, 16)


@dataclass(frozen=True, slots=True)
class Scored:
    """A passage's calibrated log-odds of relevance, from the best query or hop that reached it."""

    odds: float
    ranked: Ranked
    ranking: Ranking
    lead: Lead | None = None

    @property
    def candidate(self) -> Candidate:
        return self.ranked.candidate


class Search:
    """Rank each query, follow the best hits' mentions, and take the top."""

    def __init__(self, view: View, models: Models, weights: Weights, *, k: int, mode: str, rerank: bool) -> None:
        self._pool, self._models, self._weights = Pool(view), models, weights
        self._k, self._mode, self._rerank = k, mode, rerank
        self._scored: dict[Candidate, Scored] = {}
        self.rankings: list[Ranking] = []
        self.leads: list[Lead] = []

    def expect(self, text: str) -> None:
        """Start to encode a query before its spelling is checked, which seldom changes it. This needs a spare core."""
        if self._mode != "keyword" and runs_in_background(self._models.encoder):
            self._pool.encode(text, self._models.encoder)

    def rank(self, query: Query, *, naming: str = "", part_of: Ranking | None = None) -> Ranking:
        """Add one query. A passage keeps the best score that any query gives it.

        `naming` is the query as the user gave it, if words have been added that must choose no document.
        """
        documents = NamedDocuments(naming or query.text, self._pool.view, part_of.documents if part_of else None)
        discount = _PART if part_of else 0.0
        ranking = Ranking(query, documents, self._pool, self._models, self._weights, self._mode)
        alone = self._mode == "keyword" and not self._rerank  # Then nothing will lift a passage from further down.
        by_keywords = self._k + 1 if alone else max(BY_KEYWORDS, self._k)
        for times in _WIDENINGS:  # Many copies of one file can fill the first lists.
            more = ranking.gather(by_vector=max(BY_VECTOR, self._k) * times, by_keywords=by_keywords * times)
            different = distinct((ranked.candidate for ranked in ranking.best()), query.weights)
            if not more or len(list(islice(different, self._k))) == self._k:
                break
        demotion = Demotion(ranking, self._models)
        if self._rerank:
            ranking.rerank(demotion.successors())
        demotion.settle()
        demote_uploads(ranking)
        self.rankings.append(ranking)
        best = ranking.best()
        for ranked, standing in zip(best, ranking.standing(best), strict=True):
            self._keep(Scored(log_odds(self._weights["chance"], standing) + discount, ranked, ranking))
        return ranking

    def rank_message(self, query: Query) -> None:
        """If the query is pasted output, add the message in it as a phrase, so that a passage with it comes first."""
        if self._mode != "semantic" and (message := pasted_message(query, self._pool)):
            self.rank(Query.of(f'"{message}"', self._pool.view))

    def follow(self) -> None:
        """Follow the mentions of the best hits in turn. A passage reached that way can be the next one followed."""
        followed: set[Candidate] = set()
        for _ in range(FOLLOWED):
            hit = next((scored for scored in self.best() if scored.candidate not in followed), None)
            if hit is None or hit.odds < WORTH_FOLLOWING:
                return
            followed.add(hit.candidate)
            self._follow(hit, followed)

    def _follow(self, hit: Scored, followed: set[Candidate]) -> None:
        mentions = Mentions(hit.ranked, hit.ranking)
        leads = [lead for lead in mentions.leads() if lead.target.candidate not in followed]
        leads = [lead for lead in leads if SUPERSEDED not in lead.target.adjustments]
        for lead, standing in zip(leads, hit.ranking.standing(lead.target for lead in leads), strict=True):
            # The second hop is rightly in another document than the one that the query names.
            is_bridge = lead.signals["mentioned early"] or lead.signals["title like a name"]
            excused = lead.target.adjustments.get(OTHER_DOCUMENT, 0.0) if is_bridge else 0.0
            lead.signals["own standing"] = max(min(standing["lead over others"] - excused, 0), -8)
            lead.signals["hit's match"] = min(hit.ranked.odds, 2)
            lead.signals["lead"] = log_odds(self._weights["mention"], lead.signals)
        leads.sort(key=lambda lead: (-lead.signals["lead"], lead.target.candidate.place))
        if self._rerank:
            read = [lead for lead in leads if lead.mention and lead.signals["lead"] > _WORTH_RERANKING][
                :_LEADS_RERANKED
            ]
            pairs = [(mentions.next_query(lead.mention), lead.target.candidate) for lead in read]
            for lead, score in zip(read, reranker_scores(self._models, pairs), strict=True):
                lead.signals["reranker"] = score
        for lead in leads:
            odds = lead.signals["lead"]
            if "reranker" in lead.signals:
                odds = log_odds(self._weights["mention, reranked"], lead.signals)
            # A weak lead would only push out a passage that matches the query itself.
            if odds > _WEAKEST_LEAD:
                self._keep(Scored(odds, lead.target, hit.ranking, lead))
        self.leads += leads

    def top(self) -> list[Scored]:
        """Return the first `k`, led by an exact match of a code or a quoted phrase if there is one."""
        exact = [scored for scored in self._scored.values() if scored.ranked.signals.get("exact")]
        exact = [scored for scored in exact if sum(scored.ranked.adjustments.values()) > _ELSEWHERE]
        if exact:
            first = min(exact, key=lambda scored: (-scored.ranked.signals["exact"], *_order(scored)))
            others = (scored.odds for scored in self._scored.values() if scored is not first)
            self._keep(replace(first, odds=max(others, default=first.odds) + 0.01))
        return list(islice(self.best(), self._k))

    def best(self) -> Iterator[Scored]:
        """Yield the passages, best first and without near-duplicates."""
        ordered = sorted(self._scored.values(), key=_order)
        asked = {term for ranking in self.rankings for term in ranking.query.weights}
        return map(self._scored.__getitem__, distinct((scored.candidate for scored in ordered), asked))

    def _keep(self, scored: Scored) -> None:
        known = self._scored.get(scored.candidate)
        if known is None or scored.odds > known.odds:
            self._scored[scored.candidate] = scored


def _order(scored: Scored) -> tuple[float, tuple[str, int]]:
    return -scored.odds, scored.candidate.place
