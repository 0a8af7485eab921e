"""Score one search against the sources that a case expects."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from citewell.errors import UsageError
from citewell.evaluate.suite import did_you_mean
from citewell.store.view import View
from citewell.text import clean, name_key
from citewell.types import Hit, Passage

_MOST_PASSAGES = 100_000


@dataclass(frozen=True, slots=True)
class ExpectedSource:
    """A source, or the passages of it that are under one heading or in one record."""

    source: str
    ids: frozenset[str] | None = None

    def holds(self, source: str, id: str) -> bool:
        return source == self.source and (self.ids is None or id in self.ids)


class SourceResolver:
    """Resolves a suite's source names. An unknown one is an error, which would otherwise only show as a poor score."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._sources = {clean(source): source for source in view.sources()}

    def find(self, name: str) -> ExpectedSource:
        if source := self._source(name):
            return ExpectedSource(source)
        path, _, heading = name.partition(">")
        if not heading and "#" in name:
            path, _, record = name.rpartition("#")
        if not (source := self._source(path)):
            advice = did_you_mean(path.strip(), self._sources, "Give its path from the folder.")
            raise UsageError(f"there is no source `{path.strip()}`. {advice}")
        if heading:
            return self._section(source, heading)
        if ids := frozenset(each.id for each in self._view.by_record(record.strip()) if each.source == source):
            return ExpectedSource(source, ids)
        raise UsageError(f"{source} has no record `{record}`. For a heading, write `{source} > Heading`.")

    def _source(self, path: str) -> str | None:
        return self._sources.get(path) or self._sources.get(path.strip().replace("\\", "/").removeprefix("./"))

    def _section(self, source: str, heading: str) -> ExpectedSource:
        passages = self._view.in_source(source, limit=_MOST_PASSAGES)
        wanted = {name_key(part) for part in heading.split(">")}
        if ids := frozenset(each.id for each in passages if wanted <= set(map(name_key, _headings(each)))):
            return ExpectedSource(source, ids)
        known = {name for passage in passages for name in _headings(passage)}
        advice = did_you_mean(heading.strip(), known, "Leave the heading out.")
        raise UsageError(f"{source} has no heading `{heading.strip()}`. {advice}")


def score_search(hits: Sequence[Hit], expected: Sequence[ExpectedSource], k: int) -> dict[str, float]:
    """Return recall, precision, MRR and nDCG at `k`. For nDCG an expected source counts once, at its first hit."""
    relevant = [[place.holds(hit.source, hit.id) for hit in hits[:k]] for place in expected]
    firsts = [row.index(True) + 1 for row in relevant if any(row)]
    ideal = sum(map(_discount, range(1, min(k, len(expected)) + 1)))
    return {
        "recall": len(firsts) / len(expected),
        "precision": sum(map(any, zip(*relevant, strict=True))) / k,
        "mrr": 1 / min(firsts) if firsts else 0.0,
        "ndcg": sum(map(_discount, set(firsts))) / ideal,
    }


def _discount(rank: int) -> float:
    return 1 / math.log2(rank + 1)


def _headings(passage: Passage) -> list[str]:
    return [part.strip() for part in passage.trail.split(">")]
