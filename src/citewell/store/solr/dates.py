"""Documents' dates in Solr. Each is a mark, which sorts as the date does and needs no field of its own."""

from citewell.errors import UsageError
from citewell.store.solr import entries, filters
from citewell.store.solr.scope import SolrScope

# Their keys travel in each request, which Solr limits to 2 MB.
_MOST_UNMARKED = 100_000


def between(scope: SolrScope, since: str, until: str) -> str:
    """Return a filter for the documents of `scope` that are dated from `since` to `until`."""
    keys = [key for key, date in _unmarked(scope) if since <= date <= until]
    if len(keys) > _MOST_UNMARKED:
        raise UsageError("this index has too many passages from before it kept dates. Run `citewell index --rebuild`.")
    return filters.dated(since, until, keys)


def _unmarked(scope: SolrScope) -> list[tuple[int, str]]:
    """Return the key and date of each dated passage from a release that wrote no such marks."""
    cache = scope.cache
    if cache.unmarked is None:
        found = map(entries.stored_passage, scope.stream(filters.NO_DATE_MARK, fields="key,body", sort=""))
        cache.unmarked = sorted((each.passage.key, each.date) for each in found if each.date)
    return cache.unmarked
