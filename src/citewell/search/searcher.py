"""The entry point: checks a query, corrects its spelling, ranks passages and drops weak matches."""

from collections.abc import Sequence

from citewell.errors import UsageError
from citewell.models import Models
from citewell.search.query import Query, parts_of
from citewell.search.results import RankedPassage
from citewell.search.spelling import correct_typos, expand_abbreviations
from citewell.search.state import Scored, Search
from citewell.search.weights import FITTED, Weights, contributions, probability
from citewell.store.view import View
from citewell.text import clean, words

MODES = ("hybrid", "keyword", "semantic")
LONGEST_QUERY = 10_000
MOST_QUERIES = 16
MOST_HITS = 1000
_GOOD_MATCH, _GOOD_IN_OTHER_WORDS = -10.5, -8.5
"""The log-odds that some hit needs for a search to return anything: the second if no passage has a query word."""


class Searcher:
    """Searches what one caller may see."""

    def __init__(self, view: View, models: Models, weights: Weights = FITTED) -> None:
        self._view, self._models, self._weights = view, models, weights

    def find(
        self,
        query: str | Sequence[str],
        *,
        k: int = 5,
        mode: str = "hybrid",
        rerank: bool = True,
        follow: bool = True,
        weak: bool = False,
    ) -> list[RankedPassage]:
        """Return the best passages for one query or several. With `weak`, return the nearest however poor they are."""
        best = self.run(query, k=k, mode=mode, rerank=rerank, follow=follow).top()
        any_good = any(map(_is_good, best))
        found = [_found(scored, any_good) for scored in best]
        return [one for one in found if weak or one.good]

    def run(self, query: str | Sequence[str], *, k: int, mode: str, rerank: bool, follow: bool) -> Search:
        """Return the finished search, with all that it considered."""
        texts = _checked(query, k, mode)
        search = Search(self._view, self._models, self._weights, k=k, mode=mode, rerank=rerank)
        for text in texts if self._view.count() else ():
            search.expect(text)
            spelled, whole = self._corrected(text, spelling_matters=rerank or mode != "keyword")
            ranking = search.rank(whole, naming=spelled)
            search.rank_message(whole)
            for part in parts_of(whole.text):
                search.rank(Query.of(part, self._view), part_of=ranking)
        if follow and mode == "hybrid":
            search.follow()
        return search

    def _corrected(self, text: str, *, spelling_matters: bool) -> tuple[str, Query]:
        """Return the text without its typos, and the query with its abbreviations expanded too."""
        query = Query.of(text, self._view)
        spelled = correct_typos(query, self._view, self._models, spelling_matters=spelling_matters)
        better = expand_abbreviations(spelled, self._view)
        return spelled, query if better == text else Query.of(better, self._view)


def _checked(query: str | Sequence[str], k: int, mode: str) -> list[str]:
    texts = list(query) if isinstance(query, list | tuple) else [query]
    if not all(isinstance(text, str) for text in texts):
        raise UsageError(f"a query is a string, or a list of strings, not {type(query).__name__}.")
    if len(texts) > MOST_QUERIES:
        raise UsageError(f"one search takes at most {MOST_QUERIES} queries, not {len(texts)}.")
    if any(len(text) > LONGEST_QUERY for text in texts):
        raise UsageError(f"a query has at most {LONGEST_QUERY:,} characters. Search for the part that matters.")
    if isinstance(k, bool) or not isinstance(k, int) or not 1 <= k <= MOST_HITS:
        raise UsageError(f"k is a number of hits from 1 to {MOST_HITS:,}, not {k!r}.")
    if mode not in MODES:
        raise UsageError(f"mode is one of {', '.join(MODES)}, not {mode!r}.")
    return [text for text in dict.fromkeys(" ".join(clean(str(text)).split()) for text in texts) if words(text)]


def _is_good(scored: Scored) -> bool:
    query, ranked = scored.ranking.query, scored.ranked
    odds = ranked.odds - min(sum(ranked.adjustments.values()), 0)  # A match in another document is still a match.
    if ranked.signals.get("exact") or odds >= (_GOOD_MATCH if query.present else _GOOD_IN_OTHER_WORDS):
        return True
    # Having most of the query's terms is enough, also in a language that the models do not know.
    return 2 * sum(term in scored.candidate.terms for term in query.weights) > len(query.weights)


def _found(scored: Scored, good: bool) -> RankedPassage:
    score, lead = probability(scored.odds), scored.lead
    why: dict[str, float | str] = {"searched for": scored.ranking.query.text}
    why |= {name: part for name, part in scored.ranked.why.items() if part}
    via = None
    if lead is not None:
        why |= {name: part for name, part in contributions(FITTED["mention"], lead.signals).items() if part}
        if lead.mention:
            via = lead.hit.passage.id
            why["followed"] = lead.mention
    return RankedPassage(scored.candidate.passage, score, via, why, good)
