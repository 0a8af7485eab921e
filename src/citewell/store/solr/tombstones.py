"""The only change that is ever made to a stored revision: marking it removed, and closing it to more callers.

An old revision is closed to whoever may not see a later one with its text, or with its source and an `access` line.
Writing that into the old one keeps the filters as small for an old version as for the newest.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice

from citewell.store.solr import entries, filters
from citewell.store.solr.client import ConflictError, Doc, chunks
from citewell.store.solr.entries import Kept
from citewell.store.solr.lease import Lease
from citewell.store.solr.ledger import Ledger, LedgerDelta
from citewell.store.uploads import is_upload

Needs = dict[str | None, set[frozenset[str]]]
"""The `access` lines of a revision, by the token of their record."""
# An old revision of a text that has more later copies than this is closed to every caller.
_MOST_LATER = 100
_TRIES = 5
_PAGE = 200


@dataclass
class TombstoneUpdate:
    """What becomes of one revision."""

    retire: bool = False
    close: bool = False
    paths: set[str] = field(default_factory=set)
    needs: list[Needs] = field(default_factory=list)


def changes_for(ledger: Ledger, difference: LedgerDelta) -> dict[int, TombstoneUpdate]:
    changes: dict[int, TombstoneUpdate] = defaultdict(TombstoneUpdate)
    for each in difference.went + difference.stray:
        changes[each.key].retire = True
    if not ledger.generation.whole:
        return changes
    pairs = list(_pairs(ledger, difference))
    needs = _needs(ledger.lease, {each.key for _, later in pairs for each in later})
    for old, later in pairs:
        if len(later) > _MOST_LATER:
            changes[old.key].close = True
            continue
        for each in later:
            paths = set(entries.paths_of(each.revision)) - set(entries.paths_of(old.revision))
            if paths and old.revision.digest == each.revision.digest:
                changes[old.key].paths |= paths
            if each.key in needs and not _only_read_again(ledger.lease, old, each):
                changes[old.key].needs.append(needs[each.key])
    return changes


def apply(lease: Lease, changes: Mapping[int, TombstoneUpdate], stamp: int, dimensions: int) -> None:
    """Each document is replaced only if it is still as it was read, so a deposed indexer undoes nothing."""
    for keys in chunks(changes):
        for tries_left in reversed(range(_TRIES)):
            docs = lease.docs.stream(["-kind:file", filters.among("revision", keys)], "*,_version_", page=_PAGE)
            pairs = ((doc, _changed(doc, changes[doc["revision"]], stamp, lease.head.void)) for doc in docs)
            try:
                for page in chunks((new for doc, new in pairs if new != doc), _PAGE):
                    lease.docs.add([entries.restored(doc, dimensions) for doc in page])
                break
            except ConflictError:
                if not tries_left:
                    raise
                lease.commit()


def _pairs(ledger: Ledger, difference: LedgerDelta) -> Iterator[tuple[Kept, list[Kept]]]:
    """Yield each old revision with the later ones that it has not yet been compared with."""
    came, went = {each.key for each in difference.came}, {each.key for each in difference.went}
    texts, sources = defaultdict(list), defaultdict(list)
    for each in ledger.sharing("digest", (each.revision.digest for each in difference.came + difference.went)):
        texts[each.revision.digest].append(each)
    for each in ledger.sharing("source_token", (each.revision.source for each in difference.came)):
        sources[each.revision.source].append(each)
    for group in (*texts.values(), *sources.values()):
        group = [each for each in group if not is_upload(each.revision.source)]
        new = [each for each in group if each.key in came]
        for old in (each for each in group if each.removed or each.key in went):
            later = (each for each in (group if old.key in went else new) if each.key > old.key)
            yield old, list(islice(later, _MOST_LATER + 1))


def _only_read_again(lease: Lease, old: Kept, later: Kept) -> bool:
    """Whether both have the same documents with the same readers, so that the later one narrows nothing."""

    def layout(kept: Kept) -> list[object]:
        chosen = ["kind:document", filters.among("revision", [kept.key])]
        docs = lease.docs.stream(chosen, "length,record,access_*", sort="key asc")
        return [(doc["length"], doc.get("record"), entries.needs_of(doc)) for doc in docs]

    return old.revision.digest == later.revision.digest and layout(old) == layout(later)


def _needs(lease: Lease, revisions: set[int]) -> dict[int, Needs]:
    needs: dict[int, Needs] = defaultdict(lambda: defaultdict(set))
    narrowed = f"+kind:document +{filters.ACCESS_FIELDS[0]}:{filters.NARROWED}"
    for keys in chunks(revisions):
        for doc in lease.docs.stream([narrowed, filters.among("revision", keys)], "revision,record,access_*"):
            # A document with no id cannot be followed from one content to the next, so any narrowing closes it.
            for record in (doc.get("record"), None):
                needs[doc["revision"]][record].update(entries.needs_of(doc))
    return needs


def _changed(doc: Doc, change: TombstoneUpdate, stamp: int, void: tuple[int, ...]) -> Doc:
    new = dict(doc)
    if change.retire and ("removed" not in doc or doc["removed"] in void):
        new["removed"] = stamp
    needs = [each for later in change.needs for each in later.get(doc.get("record"), ())]
    if change.close:
        needs.append(frozenset())
    if change.paths:
        new["paths"] = sorted({*doc["paths"], *map(filters.place, change.paths)})
        new["path_tokens"] = sorted({*doc["path_tokens"], *map(filters.token, change.paths)})
    if needs and doc["kind"] in ("passage", "document"):
        new = {name: value for name, value in new.items() if name not in filters.ACCESS_FIELDS}
        new |= entries.access_fields([*entries.needs_of(doc), *needs])
    return new
