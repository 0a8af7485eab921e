"""The only update of a stored revision: a tombstone that marks it removed, and any stricter access.

An old revision is hidden from whoever may not see a later one with its text, or with its source and an `access` line.
Writing that into the old one keeps the filters as small for an old version as for the newest.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice

from citewell.store.solr import entries, filters
from citewell.store.solr.client import ConflictError, Doc, chunks
from citewell.store.solr.entries import StoredRevision
from citewell.store.solr.file_log import FileLog, RevisionDelta
from citewell.store.solr.lease import Lease
from citewell.store.uploads import is_upload

AccessLines = dict[str | None, set[frozenset[str]]]
"""The `access` lines of a revision, by the token of their record."""
# An old revision of a text that has more later copies than this is hidden from every caller.
_MOST_LATER = 100
_TRIES = 5
_PAGE = 200


@dataclass
class TombstoneUpdate:
    """What becomes of one revision."""

    remove: bool = False
    deny_all: bool = False
    paths: set[str] = field(default_factory=set)
    needs: list[AccessLines] = field(default_factory=list)


def changes_for(log: FileLog, delta: RevisionDelta) -> dict[int, TombstoneUpdate]:
    changes: dict[int, TombstoneUpdate] = defaultdict(TombstoneUpdate)
    for each in delta.outgoing + delta.orphaned:
        changes[each.key].remove = True
    if not log.generation.whole:
        return changes
    pairs = list(_pairs(log, delta))
    needs = _access_lines(log.lease, {each.key for _, later in pairs for each in later})
    for old, later in pairs:
        if len(later) > _MOST_LATER:
            changes[old.key].deny_all = True
            continue
        for each in later:
            paths = set(entries.paths_of(each.revision)) - set(entries.paths_of(old.revision))
            if paths and old.revision.digest == each.revision.digest:
                changes[old.key].paths |= paths
            if each.key in needs and not _only_read_again(log.lease, old, each):
                changes[old.key].needs.append(needs[each.key])
    return changes


def apply(lease: Lease, changes: Mapping[int, TombstoneUpdate], stamp: int, dimensions: int) -> None:
    """Each document is replaced by compare-and-swap, so an indexer that has lost its lease undoes nothing."""
    for keys in chunks(changes):
        for tries_left in reversed(range(_TRIES)):
            docs = lease.docs.stream(["-kind:file", filters.among("revision", keys)], "*,_version_", page=_PAGE)
            pairs = ((doc, _changed(doc, changes[doc["revision"]], stamp, lease.manifest.void)) for doc in docs)
            try:
                for page in chunks((new for doc, new in pairs if new != doc), _PAGE):
                    lease.docs.add([entries.restored(doc, dimensions) for doc in page])
                break
            except ConflictError:
                if not tries_left:
                    raise
                lease.commit()


def _pairs(log: FileLog, delta: RevisionDelta) -> Iterator[tuple[StoredRevision, list[StoredRevision]]]:
    """Yield each old revision with the later ones that it has not yet been compared with."""
    incoming, outgoing = {each.key for each in delta.incoming}, {each.key for each in delta.outgoing}
    texts, sources = defaultdict(list), defaultdict(list)
    for each in log.sharing("digest", (each.revision.digest for each in delta.incoming + delta.outgoing)):
        texts[each.revision.digest].append(each)
    for each in log.sharing("source_token", (each.revision.source for each in delta.incoming)):
        sources[each.revision.source].append(each)
    for group in (*texts.values(), *sources.values()):
        group = [each for each in group if not is_upload(each.revision.source)]
        new = [each for each in group if each.key in incoming]
        for old in (each for each in group if each.removed or each.key in outgoing):
            later = (each for each in (group if old.key in outgoing else new) if each.key > old.key)
            yield old, list(islice(later, _MOST_LATER + 1))


def _only_read_again(lease: Lease, old: StoredRevision, later: StoredRevision) -> bool:
    """Whether both have the same documents with the same readers, so that the later one restricts nothing."""

    def layout(kept: StoredRevision) -> list[object]:
        chosen = ["kind:document", filters.among("revision", [kept.key])]
        docs = lease.docs.stream(chosen, "length,record,access_*", sort="key asc")
        return [(doc["length"], doc.get("record"), entries.access_lines(doc)) for doc in docs]

    return old.revision.digest == later.revision.digest and layout(old) == layout(later)


def _access_lines(lease: Lease, revisions: set[int]) -> dict[int, AccessLines]:
    needs: dict[int, AccessLines] = defaultdict(lambda: defaultdict(set))
    restricted = f"+kind:document +{filters.ACCESS_FIELDS[0]}:{filters.RESTRICTED}"
    for keys in chunks(revisions):
        for doc in lease.docs.stream([restricted, filters.among("revision", keys)], "revision,record,access_*"):
            # A document with no id cannot be followed from one revision to the next, so any such line hides it.
            for record in (doc.get("record"), None):
                needs[doc["revision"]][record].update(entries.access_lines(doc))
    return needs


def _changed(doc: Doc, change: TombstoneUpdate, stamp: int, void: tuple[int, ...]) -> Doc:
    new = dict(doc)
    if change.remove and ("removed" not in doc or doc["removed"] in void):
        new["removed"] = stamp
    needs = [each for later in change.needs for each in later.get(doc.get("record"), ())]
    if change.deny_all:
        needs.append(frozenset())
    if change.paths:
        new["paths"] = sorted({*doc["paths"], *map(filters.place, change.paths)})
        new["path_tokens"] = sorted({*doc["path_tokens"], *map(filters.token, change.paths)})
    if needs and doc["kind"] in ("passage", "document"):
        new = {name: value for name, value in new.items() if name not in filters.ACCESS_FIELDS}
        new |= entries.access_fields([*entries.access_lines(doc), *needs])
    return new
