"""BM25 and vector search in Solr. No statistic of a shard is used, so nothing outside the scope affects a score."""

import heapq
import json
from collections import defaultdict
from collections.abc import Iterable, Mapping

from citewell.store.solr.client import Doc, chunks
from citewell.store.solr.entries import Rows, vector_of
from citewell.store.solr.filters import among, token
from citewell.store.solr.scope import SolrScope
from citewell.store.view import K1, B

PASSAGE_FIELDS = "key,body,bytes"
IN_ORDER = "source asc,key asc"
EXACT_PASSAGES = 2000
"""A scope with no more than this is scanned exactly rather than searched through the HNSW graph."""

_BEST_FIRST = f"score desc,{IN_ORDER}"
# Solr refuses a query of over 1,024 clauses.
_MOST_TERMS = 500
_REMEMBERED_TERMS = 20_000
_LEAST_BEAM = 200
_NAME_ROWS = 200


def frequencies(scope: SolrScope, terms: Iterable[str]) -> dict[str, int]:
    known = scope.cache.frequencies
    counts = {term: known.get(term, -1) for term in terms}
    for page in chunks([term for term, count in counts.items() if count < 0], 2 * _MOST_TERMS):
        queries = [f"{{!term f=terms key={token(term)} cache=false}}{token(term)}" for term in page]
        found = scope.select(facet="true", **{"facet.query": queries})["facet_counts"]["facet_queries"]
        counts |= {term: found[token(term)] for term in page}
    if len(known) > _REMEMBERED_TERMS:
        known.clear()
    known.update(counts)
    return counts


def by_keywords(scope: SolrScope, weights: Mapping[str, float], k: int) -> list[Doc]:
    """BM25 as a function query, with the given weights and the scope's own mean length."""
    count, length = scope.totals()
    damping = f"linear(length,{K1 * B * count / max(length, 1):.9f},{K1 * (1 - B):.9f})"
    heaviest = heapq.nlargest(_MOST_TERMS, ((weight, token(term)) for term, weight in weights.items() if weight > 0))
    clauses: dict[str, str] = {}
    for weight, term in heaviest:
        times = f"termfreq(terms,'{term}')"
        scored = f"terms:{term}^={weight * (K1 + 1):.12f}"
        clauses[f"t{len(clauses)}"] = f'{{!boost b="div({times},sum({times},{damping}))"}}{scored}'
    query = f"{{!bool {' '.join(f'should=${name}' for name in clauses)}}}"
    return (
        scope.found(fields=f"{PASSAGE_FIELDS},score", rows=k, q=query, sort=_BEST_FIRST, **clauses) if clauses else []
    )


def by_vector(scope: SolrScope, vector: Rows, k: int) -> list[Doc]:
    """Solr takes a request's filters as the pre-filter of its `knn` query. A score is (1 + cosine) / 2."""
    field, values = vector_of(vector.reshape(-1))
    listed, count = json.dumps(values, separators=(",", ":")), scope.totals()[0]

    def nearest(query: str) -> list[Doc]:
        return scope.found(fields=f"{PASSAGE_FIELDS},score", rows=k, q=query, sort=_BEST_FIRST)

    docs = nearest(f"{{!knn f={field} topK={max(2 * k, _LEAST_BEAM)}}}{listed}") if count > EXACT_PASSAGES else []
    # HNSW can get stuck among copies of one text.
    return docs if len(docs) == min(k, count) else nearest(f"{{!func}}vectorSimilarity({field},{listed})")


def by_names(scope: SolrScope, names: Iterable[str], k: int) -> dict[str, list[int]]:
    named = {token(name): name for name in names}
    found: dict[str, list[int]] = {}
    sought, rows = set(named), max(k, _NAME_ROWS)
    while sought:
        docs = scope.found(
            among("names", (named[each] for each in sought)), fields="key,names", rows=rows, sort=IN_ORDER
        )
        keys_of = defaultdict(list)
        for doc in docs:
            for each in sought.intersection(doc["names"]):
                keys_of[each].append(doc["key"])
        found |= {named[each]: keys[:k] for each, keys in keys_of.items()}
        # A common name can crowd out the others.
        sought = {each for each in sought if len(keys_of[each]) < k} if len(docs) == rows else set()
        rows *= 2
    return {name: found[name] for name in named.values() if name in found}
