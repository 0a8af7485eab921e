"""The Solr store's `Writer`. It only adds documents, under stamps that no version has reached."""

import io
import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from citewell.config import AccessRule, strictest
from citewell.errors import StoreError
from citewell.store.digests import digest_of
from citewell.store.location import base_of
from citewell.store.protocol import DocumentEntry, FileState, Move, Piece, Version
from citewell.store.solr import entries, filters, gc, history
from citewell.store.solr.blobs import PART, SolrBlobStore
from citewell.store.solr.client import Doc, Docs, chunks
from citewell.store.solr.entries import FileRecord, Rows
from citewell.store.solr.file_log import FileLog, RevisionDelta, states

_RECENT_VECTORS = 20_000


class SolrWriter:
    """See `citewell.store.protocol.Writer`."""

    needs_vectors = True

    def __init__(self, log: FileLog, blobs: Docs, scratch: Path, *, sources_before: int) -> None:
        self._log, self._lease, self._docs = log, log.lease, log.lease.docs
        self._blobs, self._scratch, self._sources_before = blobs, scratch, sources_before
        self._originals, self._tables = SolrBlobStore(blobs, "originals"), SolrBlobStore(blobs, "tables")
        self._unsent: list[Doc] = []
        self._unsent_bytes = 0
        self._recent: dict[bytes, Rows] = {}
        """A cache of vectors, which includes all that are not yet committed."""
        self._key = 0
        self._unfinished: DocumentEntry | None = None
        """The last document so far of the revision `_key`, if more pieces of it are to come."""
        self._checkpointed = 0
        self._delta: RevisionDelta | None = None

    def files(self) -> dict[str, FileState]:
        return states(self._log.files.values())

    def sources_before(self) -> int:
        return self._sources_before

    def table_directory(self) -> Path:
        return self._scratch

    def without_vectors(self, digests: Collection[bytes]) -> set[bytes]:
        encoder, missing = self._log.generation.encoder, set(digests) - self._recent.keys()
        assert encoder
        for page in chunks(missing):
            # One text can be in any number of passages, so ask again for those that its copies crowded out.
            while page:
                chosen = [f"generation:{self._log.generation.id}", filters.among("digest", map(bytes.hex, page))]
                docs = self._docs.found(["kind:passage", *chosen], "digest,bytes", len(page))
                self._recent |= {bytes.fromhex(doc["digest"]): entries.rows_of(doc, encoder.dimensions) for doc in docs}
                page = [digest for digest in page if digest not in self._recent] if len(docs) == len(page) else []
        return missing - self._recent.keys()

    def write(self, pieces: Sequence[Piece], vectors: Mapping[bytes, Rows], files: Sequence[FileState]) -> None:
        self._recent |= vectors
        if self.without_vectors({entry.digest for piece in pieces for entry in piece.passages}):
            raise StoreError("a vector that Solr held a moment ago is gone. Run `citewell index` again.")
        for table, _ in (entry for piece in pieces for entry in piece.tables):
            with (self._scratch / table.file.name).open("rb") as file:
                self._queue_blob(self._tables, table.file.name, file)
        self._send_blobs()
        stamp, key = self._lease.begin(keys=sum(piece.revision.passages for piece in pieces if not piece.position))
        docs: list[Doc] = []
        finished: dict[str, int] = {}
        for piece in pieces:
            if not piece.position:
                self._key, key = key, key + piece.revision.passages
            docs += entries.piece_docs(piece, self._key, self._unfinished, self._recent)
            self._unfinished = None if piece.last else [self._unfinished, *piece.documents][-1]
            finished |= {piece.revision.source: self._key} if piece.last else {}
        wanted = (file.content and finished.get(file.source, self._log.wanted(file.source)) for file in files)
        self._finish(stamp, docs, {file.source: (key or None, file) for file, key in zip(files, wanted, strict=True)})
        if len(self._recent) > _RECENT_VECTORS:
            self._lease.commit_if_needed()
            self._recent.clear()

    def keep_original(self, digest: str, path: Path) -> None:
        self.copy_original(digest, path)

    def copy_original(self, digest: str, path: Path) -> bool:
        """Return False if the file has changed. Files with the same bytes share one copy, so it must not go in."""
        target = Path(os.path.relpath(os.path.realpath(path), base_of(Path(self._lease.manifest.folder))))
        with path.open("rb") as file:
            if unchanged := any(digest_of(file, each) == digest for each in (None, target.as_posix())):
                file.seek(0)
                self._queue_blob(self._originals, digest, file)
        return unchanged

    def unpublished(self) -> set[str]:
        delta = self._next_version()
        return {each.revision.source for each in delta.incoming + delta.outgoing}

    def forget(self, sources: Iterable[str]) -> None:
        for page in chunks(sources):
            self._finish(self._lease.begin()[0], [], dict.fromkeys(page, (None, None)))

    def moves(self) -> list[Move]:
        return self._log.moves(self._next_version())

    def checkpoint(self, rules: Sequence[AccessRule]) -> None:
        generation = self._log.generation
        if generation.whole or generation != self._lease.manifest.current or not self._lease.intact:
            return
        incoming, outgoing, orphaned = self._log.delta(self._checkpointed)
        orphaned = [each for each in orphaned if not (self._unfinished and each.key == self._key)]
        rules = strictest((*rules, *(rule for so_far in generation.releases for rule in so_far.rules)))
        history.publish(self._log, RevisionDelta(incoming, outgoing, orphaned), rules, partial=True)
        self._checkpointed, self._delta = self._lease.manifest.clock, None

    def publish(self, rules: Sequence[AccessRule]) -> Version | None:
        log, manifest, delta = self._log, self._lease.manifest, self._next_version()
        before, rebuilt = log.generation.whole, log.generation != manifest.current
        self._send_blobs()
        touched = any(delta) or any(file.stamp > log.published for file in log.files.values())
        if before and before.rules == tuple(rules) and not touched and manifest.replaced < 0:
            return None
        version = history.publish(log, delta, rules, partial=False)
        outdated, log.outdated, self._delta = log.outdated, [], None
        with suppress(StoreError):  # The version stands, and the next one or a prune collects the garbage.
            if rebuilt:
                self.collect_garbage()
            elif gc.collect(self._lease):
                self._sweep_tables()
            unused = {file.state.digest for file in outdated if file.state} - self._digests()
            self._originals.drop(unused, stamp=self._lease.fencing_token)
        return version

    def begin_at(self, number: int) -> bool:
        """Give the first version this number, or return False if there is one already."""
        if not self._log.generation.releases:
            self._lease.change(lambda now: now._replace(current=now.current._replace(first_version=number)))
        return not self._log.generation.releases

    def collect_garbage(self) -> None:
        """Delete all that no version holds."""
        gc.collect(self._lease)
        self._sweep_tables()
        self._originals.keep_only(set(map(filters.token, self._digests())), stamp=self._lease.fencing_token)

    def _digests(self) -> set[str]:
        return {file.state.digest for file in self._log.files.values() if file.state}

    def _sweep_tables(self) -> None:
        named = {doc["digest"] for doc in self._docs.stream(["kind:table"], "digest")}
        self._tables.keep_only(named, stamp=self._lease.fencing_token)

    def _next_version(self) -> RevisionDelta:
        if self._delta is None:
            self._delta = self._log.delta(self._log.published)
        return self._delta

    def _finish(self, stamp: int, docs: list[Doc], files: Mapping[str, tuple[int | None, FileState | None]]) -> None:
        records = [
            FileRecord(f"f{stamp}-{at}", stamp, source, *rest) for at, (source, rest) in enumerate(files.items())
        ]
        common = {"generation": self._log.generation.id, "added": stamp}
        self._docs.add([doc | common for doc in (*docs, *map(entries.file_doc, records))])
        self._log.append(records)
        self._delta = None
        self._lease.confirm()

    def _queue_blob(self, blobs: SolrBlobStore, key: str, file: io.BufferedIOBase) -> None:
        self._unsent.append(blobs.prepare(key, file, stamp=self._lease.fencing_token))
        self._unsent_bytes += len(self._unsent[-1]["bytes"])
        if self._unsent_bytes > 2 * PART:
            self._send_blobs()

    def _send_blobs(self) -> None:
        self._blobs.add(self._unsent)
        self._unsent, self._unsent_bytes = [], 0
