"""Multi-hop retrieval: the passages about what a good hit mentions.

The second half of a two-step question shares few words with the question. It shares a name with the first half.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from citewell.search.candidates import Candidate
from citewell.search.query import content_terms, idf, name_runs
from citewell.search.ranking import Ranked, Ranking
from citewell.search.weights import Signals
from citewell.store.view import View
from citewell.text import STOP_WORDS, name_key, terms
from citewell.types import Passage

_BY_NAME, _BY_KEYWORDS, _BY_LINK = 4, 15, 20
_MOST_LINKS, _MOST_NAMED = 6, 40
_LEAST_RARITY = 0.25
"""The rarity below which a name is too common to lead anywhere, as a company's own is in its handbook."""
_AROUND = 60
_CAPITALISED = r"[^\W\d_a-zß-ÿа-я][\w'’-]*"
_PROPER_NAME = re.compile(rf"(?<!\w){_CAPITALISED}(?:(?: (?:of|the|de|del|van|von|la|and)){{0,2}} {_CAPITALISED})*")


@dataclass(frozen=True, slots=True)
class Lead:
    """A passage that a hit points to. With no `mention`, the query names it beside the hit, as in a comparison."""

    hit: Candidate
    target: Ranked
    mention: str
    signals: Signals


class Mentions:
    """What one hit mentions that the query does not."""

    def __init__(self, hit: Ranked, ranking: Ranking) -> None:
        self._hit, self._ranking, self._view = hit, ranking, ranking.pool.view
        self._query, own = ranking.query, hit.candidate
        self._normalized = f" {name_key(own.passage.text)} "
        self._unmatched = {term: weight for term, weight in self._query.present.items() if term not in own.terms}
        total = self._view.count()
        self._rarest = idf(0, total)
        fresh = (term for term in own.terms if term not in self._query.weights)
        self._idf = {term: idf(count, total) for term, count in self._view.frequencies(fresh).items()}
        self._rarities: dict[str, float] = {"": 0.0}
        self._proper = {
            name: set(name.split()) for name in sorted(_proper_names(own.passage.text)) if self._rarity(name)
        }
        named = self._view.by_names(name_runs(self._normalized), k=_BY_NAME)
        self._named = {name: named[name] for name in sorted(named, key=lambda name: (-self._rarity(name), name))}

    def leads(self) -> list[Lead]:
        """Return the passages in other sections that this hit leads to, among the candidates and beyond them."""
        linked, own = self._linked(), self._hit.candidate
        named = [key for name, keys in self._named.items() if self._rarity(name) for key in keys][:_MOST_NAMED]
        self._ranking.add(self._ranking.pool.fetch([*named, *linked, *self._searched()]))
        leads = [
            lead
            for candidate, target in self._ranking.ranked.items()
            if (candidate.document, candidate.passage.section) != (own.document, own.passage.section)
            and (lead := self._lead(target, linked.get(candidate.passage.key, "")))
        ]
        ways = Counter(lead.mention for lead in leads)
        for lead in leads:  # A name that leads to one passage says more than one that leads to twenty.
            lead.signals["rivals"] = math.log(ways[lead.mention])
        return leads

    def next_query(self, mention: str) -> str:
        """Return the question that is left: the query, with `mention` in place of what the hit has matched."""
        pieces, placed = [], False
        for piece in self._query.text.split():
            own = [term for term in terms(piece) if term in self._query.weights]
            if not own or not all(term in self._hit.candidate.terms for term in own):
                pieces.append(piece)
            elif not placed:
                pieces.append(mention)
                placed = True
        return " ".join(pieces if placed else [*pieces, mention])

    def _searched(self) -> list[int]:
        """Search with the query's unmatched words and the hit's names."""
        names = (*self._proper, *filter(self._rarity, self._hit.candidate.subjects))
        weights = {term: self._idf[term] / 2 for name in names for term in content_terms(name) if term in self._idf}
        return [key for key, _ in self._view.by_keywords(weights | self._unmatched, k=_BY_KEYWORDS)]

    def _linked(self) -> dict[int, str]:
        """Return the keys of the passages that the hit's links point to, each with the name of its page."""
        links = sorted(self._hit.candidate.passage.links, key=lambda link: -self._link_context(link))[:_MOST_LINKS]
        return {one.key: name_key(one.shown_title) for link in links for one in _targets(link, self._view)}

    def _link_context(self, page: str) -> float:
        """A link's label is not kept, but it usually has a word of its page's name."""
        label = name_key(page.rpartition("/")[2]).split()
        return max(
            (self._context(word) for word in label if f" {word} " in self._normalized and self._rarity(word)),
            default=0.0,
        )

    def _lead(self, target: Ranked, link: str) -> Lead | None:
        hit, candidate = self._hit, target.candidate
        elsewhere = candidate.document != hit.candidate.document
        title = self._rarest_of(name for name in candidate.subjects if elsewhere and f" {name} " in self._normalized)
        alike = self._rarest_of(self._alike(candidate) if elsewhere else ())
        heading = self._rarest_of(name for name in candidate.passage.names if name in self._named)
        shared = self._rarest_of(name for name in self._proper if f" {name} " in candidate.normalized)
        back = self._rarest_of(
            name for name in hit.candidate.subjects if elsewhere and f" {name} " in candidate.normalized
        )
        mention = title or link or self._rarest_of((alike, heading, shared, back))
        if not mention and not (elsewhere and target.signals["title named"] > _LEAST_RARITY):
            return None
        gain = self._gain(target)
        signals = {
            "mentioned by a named hit": self._rarity(title) * hit.signals["title named"],
            "mentioned early": 1 - self._normalized.find(f" {title} ") / len(self._normalized) if title else 0.0,
            "mentioned in context": self._link_context(link) if link else self._context(title),
            "mentioned by name": float(mention in self._proper or bool(back or link)),
            "title like a name": self._rarity(alike or link),
            "linked": 1 / len(hit.candidate.passage.links) if link else 0.0,
            "named in the query": target.signals["title named"],
            "namesake of the hit": float(not set(candidate.subjects).isdisjoint(hit.candidate.subjects)),
            "adds meaning": gain,
            "adds meaning by a rare name": self._rarity(mention) * gain,
            "adds words": sum(w for term, w in self._unmatched.items() if term in candidate.terms) / self._query.weight,
        }
        return Lead(hit.candidate, target, mention, signals)

    def _alike(self, candidate: Candidate) -> Iterator[str]:
        """Yield the names that are a shorter or longer form of a title, as with a middle name or a region."""
        for theirs in (set(subject.split()) for subject in candidate.subjects):
            for name, ours in self._proper.items():
                if not ours.isdisjoint(theirs) and 2 * len(ours & theirs) >= len(ours | theirs):
                    yield name

    def _rarest_of(self, names: Iterable[str]) -> str:
        return max(filter(self._rarity, names), key=self._rarity, default="")

    def _rarity(self, name: str) -> float:
        """Return 0 for a common name or one that the query has, and up to 1 for one that is hardly met by chance."""
        if name not in self._rarities:
            rarity = sum(self._idf.get(term, 0) for term in dict.fromkeys(terms(name))) / self._rarest / 1.5
            # In a handful of passages nothing is rare, and two with the same name are as good as it gets.
            self._rarities[name] = (
                min(rarity, 1) if rarity >= min(_LEAST_RARITY, idf(2, self._view.count()) / self._rarest / 2) else 0.0
            )
        return self._rarities[name]

    def _context(self, mention: str) -> float:
        """Return the share of the query that stands near the mention: "directed by" for a question on a director."""
        if not mention:
            return 0.0
        at = self._normalized.find(f" {mention} ")
        own = {term[:5] for name in self._hit.candidate.subjects for term in terms(name)}
        near = {
            term[:5] for term in terms(self._normalized[max(0, at - _AROUND) : at + len(mention) + _AROUND // 2])
        } - own
        return sum(weight for term, weight in self._query.weights.items() if term[:5] in near) / self._query.weight

    def _gain(self, target: Ranked) -> float:
        """Return how much better the target matches the query's words than the hit does, where it matches better."""
        embedding, ours, theirs = self._ranking.embedding, self._hit.similarity, target.similarity
        if embedding is None or ours is None or theirs is None or ours.tokens is None or theirs.tokens is None:
            return 0.0
        return float((np.maximum(theirs.tokens - ours.tokens, 0) * embedding.shares).sum())


def _targets(link: str, view: View) -> list[Passage]:
    steps = link.split("/")
    for path in ["/".join(steps[-count:]) for count in range(min(len(steps), 6), 0, -1)] if not steps[0] else [link]:
        source, _, anchor = path.rpartition("#")
        for passages, heading in ((view.in_source(path, limit=_BY_LINK), ""), (view.in_source(source), anchor)):
            headed = [one for one in passages if name_key(one.section).endswith(name_key(heading))]
            if passages:
                return (headed or passages)[:_BY_LINK]
    return []


def _proper_names(text: str) -> set[str]:
    names = set()
    for found in _PROPER_NAME.finditer(text):
        before = text[max(0, found.start() - 3) : found.start()].rstrip(" -")
        # One word with a capital at the start of a sentence may be any word.
        if " " in found[0] or (before and before[-1] not in ".!?\n"):
            names |= {name_key(part) for part in (found[0], *re.split(r" (?:and|of)(?: the)? |^The ", found[0]))}
    return names - STOP_WORDS - {""}
