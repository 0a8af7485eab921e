"""The append-only log of files' states, and how it differs from the published version."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from citewell.store.protocol import FileState, Move
from citewell.store.solr import entries, filters
from citewell.store.solr.client import Docs, chunks
from citewell.store.solr.entries import FileRecord, StoredRevision
from citewell.store.solr.lease import Lease
from citewell.store.solr.manifest import Manifest, SolrGeneration
from citewell.store.versioning import moves_among

_FILES_A_PAGE = 5000


class RevisionDelta(NamedTuple):
    """The revisions by which the next version differs from an earlier stamp."""

    incoming: list[StoredRevision]
    outgoing: list[StoredRevision]
    orphaned: list[StoredRevision]
    """Written since, but unfinished or already replaced."""


def records(docs: Docs, manifest: Manifest, generation: int) -> Iterator[FileRecord]:
    """Yield the confirmed records of a generation, oldest first."""
    confirmed = filters.written(generation, manifest.clock, (*manifest.void, manifest.pending))
    return map(
        entries.file_record,
        docs.stream(["kind:file", confirmed], entries.FILE_FIELDS, sort="added asc", page=_FILES_A_PAGE),
    )


def states(files: Iterable[FileRecord]) -> dict[str, FileState]:
    newest = {file.source: file.state for file in files}
    return {source: state for source, state in newest.items() if state}


class FileLog:
    """One generation's log, for the holder of the lease. A file's newest record counts."""

    def __init__(self, lease: Lease, generation: int) -> None:
        self.lease = lease
        self.files: dict[str, FileRecord] = {}
        self.outdated: list[FileRecord] = []
        self._id = generation
        self.append(records(lease.docs, lease.manifest, generation))

    @property
    def generation(self) -> SolrGeneration:
        building = self.lease.manifest.building
        return building if building and building.id == self._id else self.lease.manifest.current

    @property
    def published(self) -> int:
        """The stamp of the last whole version."""
        return self.generation.whole.stamp if self.generation.whole else 0

    def append(self, files: Iterable[FileRecord]) -> None:
        for file in files:
            if before := self.files.get(file.source):
                self.outdated.append(before)
            self.files[file.source] = file

    def wanted(self, source: str) -> int | None:
        """Return the key of the revision that the next version should have."""
        return self.files[source].revision if source in self.files else None

    def delta(self, since: int) -> RevisionDelta:
        self.lease.commit_if_needed()
        manifest = self.lease.manifest
        now = filters.live(self._id, manifest.clock, manifest.void)
        fresh = list(self._revisions(now, f"added:{{{since} TO *]"))
        touched = (source for source, file in self.files.items() if file.stamp > since) if since else ()
        older = (
            each
            for page in chunks(touched)
            for each in self._revisions(now, f"added:[* TO {since}]", filters.among("source_token", page))
        )
        return RevisionDelta(
            incoming=[each for each in fresh if each.key == self.wanted(each.revision.source)],
            outgoing=[each for each in older if each.key != self.wanted(each.revision.source)],
            orphaned=[each for each in fresh if each.key != self.wanted(each.revision.source)],
        )

    def sharing(self, field: str, values: Iterable[str]) -> Iterator[StoredRevision]:
        """Yield the revisions, old ones too, that have one of these digests or sources."""
        manifest = self.lease.manifest
        for page in chunks(set(values)):
            yield from self._revisions(
                filters.written(self._id, manifest.clock, manifest.void), filters.among(field, page)
            )

    def moves(self, delta: RevisionDelta) -> list[Move]:
        manifest = self.lease.manifest
        now, digests = manifest.clock + 1, {each.revision.digest for each in delta.incoming}
        incoming = {each.key for each in delta.incoming}
        leaving = {each.key for each in delta.outgoing + delta.orphaned}
        rows = [
            (digest, source, now if key in incoming else 0, now if key in leaving else removed)
            for key, _, _, removed, (source, _, digest, _, _) in self.sharing("digest", digests)
        ]
        # What an interrupted sync wrote counts as oldest: that sync had not yet looked where the text came from.
        published = manifest.current.whole.stamp if manifest.current.whole else 0
        for page in chunks(digests) if self._id != manifest.current.id else ():
            replaced = self._revisions(
                filters.written(manifest.current.id, manifest.clock, manifest.void), filters.among("digest", page)
            )
            rows += [
                (each.revision.digest, each.revision.source, 0, 0 if each.added > published else each.removed or now)
                for each in replaced
            ]
        return moves_among(rows, now)

    def _revisions(self, *chosen: str) -> Iterator[StoredRevision]:
        docs = self.lease.docs.stream(["kind:revision", *chosen], entries.REVISION_FIELDS, page=_FILES_A_PAGE)
        return (entries.stored_revision(doc, self.lease.manifest.void) for doc in docs)
