"""What an indexer has written, against what readers have."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from citewell.store.protocol import FileState, Move
from citewell.store.solr import entries, filters
from citewell.store.solr.client import Docs, chunks
from citewell.store.solr.entries import Filed, Kept
from citewell.store.solr.head import Head, SolrGeneration
from citewell.store.solr.lease import Lease
from citewell.store.versioning import moves_among

_FILES_A_PAGE = 5000


class LedgerDelta(NamedTuple):
    """The revisions by which the next version differs from an earlier stamp."""

    came: list[Kept]
    went: list[Kept]
    stray: list[Kept]
    """Written since, but unfinished or already replaced."""


def filed(docs: Docs, head: Head, generation: int) -> Iterator[Filed]:
    """Yield all that has been said of files, oldest first."""
    counted = filters.written(generation, head.clock, (*head.void, head.pending))
    return map(
        entries.filed, docs.stream(["kind:file", counted], entries.FILE_FIELDS, sort="added asc", page=_FILES_A_PAGE)
    )


def states(files: Iterable[Filed]) -> dict[str, FileState]:
    newest = {file.source: file.state for file in files}
    return {source: state for source, state in newest.items() if state}


class Ledger:
    """One generation, for the holder of the lease. Nothing is changed in place: a file's newest state counts."""

    def __init__(self, lease: Lease, generation: int) -> None:
        self.lease = lease
        self.files: dict[str, Filed] = {}
        self.outdated: list[Filed] = []
        self._id = generation
        self.note(filed(lease.docs, lease.head, generation))

    @property
    def generation(self) -> SolrGeneration:
        building = self.lease.head.building
        return building if building and building.id == self._id else self.lease.head.current

    @property
    def published(self) -> int:
        """The stamp of the last whole version."""
        return self.generation.whole.stamp if self.generation.whole else 0

    def note(self, files: Iterable[Filed]) -> None:
        for file in files:
            if before := self.files.get(file.source):
                self.outdated.append(before)
            self.files[file.source] = file

    def wanted(self, source: str) -> int | None:
        return self.files[source].revision if source in self.files else None

    def difference(self, since: int) -> LedgerDelta:
        self.lease.catch_up()
        head = self.lease.head
        now = filters.live(self._id, head.clock, head.void)
        fresh = list(self._revisions(now, f"added:{{{since} TO *]"))
        touched = (source for source, file in self.files.items() if file.stamp > since) if since else ()
        older = (
            each
            for page in chunks(touched)
            for each in self._revisions(now, f"added:[* TO {since}]", filters.among("source_token", page))
        )
        return LedgerDelta(
            came=[each for each in fresh if each.key == self.wanted(each.revision.source)],
            went=[each for each in older if each.key != self.wanted(each.revision.source)],
            stray=[each for each in fresh if each.key != self.wanted(each.revision.source)],
        )

    def sharing(self, field: str, values: Iterable[str]) -> Iterator[Kept]:
        """Yield the revisions, old ones too, that have one of these digests or sources."""
        head = self.lease.head
        for page in chunks(set(values)):
            yield from self._revisions(filters.written(self._id, head.clock, head.void), filters.among(field, page))

    def moves(self, difference: LedgerDelta) -> list[Move]:
        head = self.lease.head
        now, digests = head.clock + 1, {each.revision.digest for each in difference.came}
        came, leaving = (
            {each.key for each in difference.came},
            {each.key for each in difference.went + difference.stray},
        )
        rows = [
            (digest, source, now if key in came else 0, now if key in leaving else removed)
            for key, _, _, removed, (source, _, digest, _, _) in self.sharing("digest", digests)
        ]
        # What an interrupted sync wrote counts as oldest: that sync had not yet looked where the text came from.
        published = head.current.whole.stamp if head.current.whole else 0
        for page in chunks(digests) if self._id != head.current.id else ():
            replaced = self._revisions(
                filters.written(head.current.id, head.clock, head.void), filters.among("digest", page)
            )
            rows += [
                (each.revision.digest, each.revision.source, 0, 0 if each.added > published else each.removed or now)
                for each in replaced
            ]
        return moves_among(rows, now)

    def _revisions(self, *chosen: str) -> Iterator[Kept]:
        docs = self.lease.docs.stream(["kind:revision", *chosen], entries.REVISION_FIELDS, page=_FILES_A_PAGE)
        return (entries.kept(doc, self.lease.head.void) for doc in docs)
