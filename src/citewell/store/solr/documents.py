"""The whole texts of a scope's documents, chosen by the terms of their passages."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence

from citewell.store.solr import entries
from citewell.store.solr.client import Doc, chunks
from citewell.store.solr.filters import among, with_terms
from citewell.store.solr.scope import SolrScope
from citewell.store.view import DocumentText

# A document can be a whole book.
_AT_ONCE = 50


def having(scope: SolrScope, terms: Sequence[Sequence[str]] | None) -> Iterator[DocumentText]:
    """See `View.documents`."""
    if terms is None:
        keys = {doc["key"] for doc in scope.stream(kind="document", fields="key", sort="")}
    else:
        keys = {
            entries.stored_passage(doc).document for doc in scope.stream(with_terms(terms), fields="key,body", sort="")
        }
    for page in chunks(sorted(keys), _AT_ONCE):
        docs = list(
            scope.stream(among("key", page), kind="document", fields="key,revision,source,body", sort="key asc")
        )
        ends = _page_ends(scope, docs)
        yield from (DocumentText(doc["source"], json.loads(doc["body"]), ends[doc["key"]]) for doc in docs)


def _page_ends(scope: SolrScope, docs: list[Doc]) -> dict[int, list[tuple[int, int | None]]]:
    ends = defaultdict(list)
    paged = scope.values(among("revision", {doc["revision"] for doc in docs}), "page:[* TO *]", field="revision")
    for doc in scope.stream(among("revision", paged), fields="key,body", sort="key asc") if paged else ():
        passage, _, document = entries.stored_passage(doc)
        ends[document].append((passage.start + len(passage.text) - passage.lead, passage.page))
    return ends
