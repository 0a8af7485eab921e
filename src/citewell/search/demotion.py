"""Rank a superseded document's passages below those of its successor."""

from collections.abc import Iterable

from citewell.ingest.editions import RETIRED, STAGES, edition_of
from citewell.models import Models
from citewell.search.document_names import OTHER_PERIOD
from citewell.search.ranking import Ranked, Ranking
from citewell.search.supersession import Superseded, label_of, superseded
from citewell.text import name_key

SUPERSEDED, SUCCESSOR = "superseded", "replaces a match"

_LOOKED_AT, _FROM_SUCCESSOR = 16, 40
_PENALTY, _MARGIN = 1.0, 4.0
"""What a superseded passage loses, in log-odds, and how far it stays below a successor that matches too."""
_MATCHES_TOO, _MATCHES_AS_WELL = 8.0, 2.0
"""How far behind a successor may be and still take its place. The second is for one that only has a later date."""
_RELATED = -7.5
"""The log-odds at which a successor matches too, however far behind: it may say the same in other words."""


class Demotion:
    """The superseded documents among one ranking's best."""

    def __init__(self, ranking: Ranking, models: Models) -> None:
        self._ranking, view = ranking, ranking.pool.view
        best = (ranked.candidate.passage for ranked in ranking.best()[:_LOOKED_AT])
        self._found = list(superseded(view, best, models).values())
        for source in {each.successor for each in self._found if each.successor}:
            ranking.add(ranking.pool.fetch(one.key for one in view.in_source(source, limit=_FROM_SUCCESSOR)))
        self._found = [each for each in self._found if not self._is_asked_for(each)]
        for each in self._found:  # Of two near copies, the reranker reads the one that is ahead.
            self._shift(self._of(each.source), SUPERSEDED, -_PENALTY)

    def successors(self) -> list[Ranked]:
        """Return the best passage of each successor, which is reranked wherever it stands."""
        return [best for each in self._found for best in self._of(each.successor)[:1]]

    def settle(self) -> None:
        """Where a successor matches too, give its best passage the place of the one that it replaces."""
        order = {each.source: each.successor for each in self._found}
        for each in sorted(self._found, key=lambda each: each.successor not in order):  # The oldest first.
            old, new = self._of(each.source), self._of(each.successor)
            if not new:
                self._demote_below_current(old)
                continue
            gap, sure = old[0].odds + _PENALTY - new[0].odds, each.marked or not each.only_by_date
            if (gap < _MATCHES_TOO or new[0].odds > _RELATED) if sure else gap < _MATCHES_AS_WELL:
                self._shift(new[:1], SUCCESSOR, max(gap, 0))
                self._shift(old, SUPERSEDED, min(new[0].odds - (_MARGIN if sure else _PENALTY) - old[0].odds, 0))

    def _demote_below_current(self, old: list[Ranked]) -> None:
        """A page that names no successor goes below the best page that still holds, if that comes close."""
        retired = {each.source for each in self._found}
        rival = next((one for one in self._ranking.best() if one.candidate.passage.source not in retired), None)
        if rival and -_PENALTY < (gap := old[0].odds - rival.odds) < _MARGIN:
            self._shift(old, SUPERSEDED, -gap - _PENALTY)

    def _is_asked_for(self, each: Superseded) -> bool:
        """Whether the query asks for the old one: by its period, by its version, or as the old one."""
        documents, old, new = self._ranking.documents, self._of(each.source), self._of(each.successor)
        query_words, path = set(name_key(documents.text).split()), name_key(each.source).split()
        if not query_words.isdisjoint([*(RETIRED - {"replaced"}), *(word for word in path if word in STAGES)]):
            return True
        if (version := edition_of(documents.text).version) and version == label_of(old[0].candidate.passage).version:
            return True
        ours, theirs = (max((one.adjustments.get(OTHER_PERIOD, 0) for one in own), default=0) for own in (old, new))
        return ours > theirs or (each.only_by_date and documents.gives_a_period)

    def _of(self, source: str | None) -> list[Ranked]:
        return [ranked for ranked in self._ranking.best() if ranked.candidate.passage.source == source]

    def _shift(self, passages: Iterable[Ranked], signal: str, by: float) -> None:
        for ranked in passages:
            ranked.adjustments[signal] = ranked.adjustments.get(signal, 0.0) + by
            self._ranking.weigh(ranked)
