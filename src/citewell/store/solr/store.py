"""The Solr store's `Store`."""

import json
import platform
import secrets
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path

from citewell.config import AccessRule, Config, strictest
from citewell.errors import IndexMismatchError, StoreError, UsageError
from citewell.progress import OnProgress
from citewell.settings import data_dir
from citewell.store.location import elsewhere, require_folder, same_folder
from citewell.store.messages import no_such_version
from citewell.store.policy import after_move
from citewell.store.protocol import EncoderRecord, FileState, Health, Settings, Version
from citewell.store.restrictions import Restrictions
from citewell.store.serialization import decoded_settings, encoded_settings
from citewell.store.solr import cluster, entries, filters, gc, history, ledger
from citewell.store.solr.address import SolrAddress
from citewell.store.solr.blobs import SolrBlobStore
from citewell.store.solr.client import Client, Docs, MissingError
from citewell.store.solr.head import Head, Heads, SolrGeneration
from citewell.store.solr.lease import Lease, leased
from citewell.store.solr.ledger import Ledger
from citewell.store.solr.reader import SolrView
from citewell.store.solr.runs import SolrRuns
from citewell.store.solr.scope import Memo, SolrScope, Watch
from citewell.store.solr.tables import TableFiles
from citewell.store.solr.writer import SolrWriter
from citewell.types import Caller

_REMEMBERED_SCOPES = 128


class SolrStore:
    """See `citewell.store.Store`, and `citewell.store.policy.Shared`."""

    read_only = False

    def __init__(self, address: SolrAddress, folder: Path | None, moved_from: Path | None = None) -> None:
        self.location = str(address)
        self._client = Client(address)
        self._docs, self._blobs = Docs(self._client, address.name), Docs(self._client, address.blobs)
        self._heads = Heads(self._blobs)
        try:
            if folder and moved_from:
                self._move(moved_from, folder)
            head = self._open(folder)
        except BaseException:
            self.close()
            raise
        self._client.shards = head.shards
        self.folder = elsewhere(head.machine, head.folder) if folder is None else Path(head.folder)
        self.home = data_dir() / "solr" / f"{address.name}-{filters.token(head.library)}"
        self.runs = SolrRuns(self._blobs)
        self._table_files = TableFiles(self.blobs("tables"), self.home / "tables")
        self._memos = lru_cache(maxsize=_REMEMBERED_SCOPES)(lambda *key: Memo())
        self._indexing = False

    def blobs(self, name: str) -> SolrBlobStore:
        return SolrBlobStore(self._blobs, name)

    def original(self, digest: str) -> bytes | None:
        return self.blobs("originals").get(digest)

    def encoder(self) -> EncoderRecord | None:
        return self._heads.read().current.encoder

    def settings(self) -> Settings:
        return decoded_settings(self._heads.read().settings)

    def change_settings(self, change: Callable[[Settings], Settings]) -> None:
        def changed(head: Head) -> Head:
            return head._replace(settings=encoded_settings(change(decoded_settings(head.settings))))

        self._heads.change(changed)

    def pass_on(self, inherited: tuple[AccessRule, ...], *, closed: bool) -> None:
        def changed(head: Head) -> Head:
            if self._indexing:
                return head._replace(inherited=strictest(inherited), closed=closed)
            return head._replace(inherited=strictest((*head.inherited, *inherited)), closed=head.closed or closed)

        self._heads.change(changed)

    def closed(self) -> bool:
        return self._heads.read().closed

    def view(self, caller: Caller | None, at: int | None, config: Config) -> SolrView:
        looked, head = time.monotonic(), self._heads.read()
        generation, releases = head.current, head.current.releases
        newest = releases[-1] if releases else None
        release = newest if at is None else next((each for each in releases if each.number == at), None)
        if release is None and at is not None:
            raise no_such_version(at, releases[0].number if newest else 0, newest.number if newest else 0)
        stamp = release.stamp if release else 0
        chosen = [filters.live(generation.id, stamp, head.void)]
        if caller is not None:
            settings = decoded_settings(head.settings)
            # A reader with no folder knows the newest rules only from the store.
            rules = (*(release.rules if release else ()), *config.rules, *settings.config.rules, *head.inherited)
            chosen += filters.allowed(Restrictions.of(caller, rules, settings.holds))
        # A later version can close parts of an earlier one.
        memos = partial(self._memos, head.library, newest and newest.stamp)
        watch = Watch(self._heads, generation.id, stamp or head.clock, looked=looked)
        scope = SolrScope(self._docs, tuple(chosen), watch, memos)
        if caller is None and release:
            scope.memo.totals = release.passages, release.length
        files = filters.written(generation.id, head.clock, (*head.void, head.pending))
        state = (release.number, release.partial) if release else (0, False)
        dimensions = generation.encoder.dimensions if generation.encoder else 0
        return SolrView(*state, scope, files, self._table_files, config, dimensions, caller is None)

    @contextmanager
    def writing(self, encoder: EncoderRecord, *, rebuild: bool, on_progress: OnProgress) -> Iterator[SolrWriter]:
        entries.width(encoder.dimensions)
        with leased(self._heads, self._docs, on_progress) as lease:
            current = Ledger(lease, lease.head.current.id)
            sources = sum(file.revision is not None for file in current.files.values())
            if rebuild:
                current = Ledger(lease, _to_rebuild_in(lease, encoder))
            else:
                lease.change(lambda head: _claimed(head, encoder))
                (lease.head.current.encoder or encoder).require(encoder, self.folder)
            with self._writer(current, sources) as writer:
                yield writer

    def backlog(self, encoder: EncoderRecord, wanted: Callable[[str], bool]) -> None:
        """A passage goes into Solr with its vector."""

    def files(self) -> dict[str, FileState]:
        head = self._heads.read()
        return ledger.states(ledger.filed(self._docs, head, head.current.id))

    def versions(self) -> list[Version]:
        return history.versions(self._docs, self._heads.read())

    def prune(self, *, keep: int, on_progress: OnProgress) -> list[int]:
        with leased(self._heads, self._docs, on_progress) as lease:
            current = lease.head.current
            kept = current._replace(releases=current.releases[-keep:])
            lease.change(lambda head: head._replace(current=kept, building=None, replaced=-1))
            with self._writer(Ledger(lease, current.id), 0) as writer:
                writer.tidy()
            for docs in (self._docs, self._blobs):
                gc.scrub(docs)
        self._table_files.sweep()
        return [release.number for release in current.releases[:-keep]]

    def check(self) -> Health:
        problems: list[str] = []
        disk: dict[str, int] = {}
        try:
            problems += cluster.problems(self._client)
            problems += self._losses(self._heads.read())
            sizes = {"passages": self._docs, "files and runs": self._blobs}
            disk = {what: cluster.size(self._client, docs.name) for what, docs in sizes.items()}
        except StoreError as error:
            problems.append(str(error))
        return Health(problems, [], disk)

    def close(self) -> None:
        self._client.close()

    def _move(self, old: Path, new: Path) -> None:
        def moved(head: Head) -> Head:
            if Path(head.folder) not in (old, new):
                raise IndexMismatchError(f"the index at {self.location} belongs to {head.folder}, not {old}.")
            kept = after_move(decoded_settings(head.settings)._replace(above=head.inherited), old, new)
            settings = encoded_settings(kept._replace(above=()))
            return head._replace(machine=platform.node() or "indexer", folder=str(new), settings=settings)

        require_folder(new)
        self._heads.change(moved)

    def _open(self, folder: Path | None) -> Head:
        try:
            head = self._heads.read()
        except MissingError:
            if folder is None:
                raise UsageError(f"there is no index at {self.location}. Name its folder too, to make one.") from None
            require_folder(folder)
            about = platform.node() or "indexer", str(folder), cluster.create(self._client)
            head = self._heads.create(Head(secrets.token_hex(6), *about, encoded_settings(Settings())))
        if folder is not None and not same_folder(Path(head.folder), folder):
            raise IndexMismatchError(
                f"the index at {self.location} belongs to {head.folder}, not {folder}. End the address in another "
                f"name, or if the folder has moved, run `citewell index --moved-from {head.folder}` on it."
            )
        return head

    @contextmanager
    def _writer(self, ledger: Ledger, sources: int) -> Iterator[SolrWriter]:
        try:
            self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            scratch = tempfile.TemporaryDirectory(dir=self.home, ignore_cleanup_errors=True)
        except OSError as error:
            raise StoreError(f"cannot write in {self.home}: {error.strerror}. Set CITEWELL_HOME.") from None
        with scratch:
            self._indexing = True
            try:
                yield SolrWriter(ledger, self._blobs, Path(scratch.name), sources_before=sources)
            finally:
                self._indexing = False

    def _losses(self, head: Head) -> Iterator[str]:
        mend = "Run `citewell index --rebuild` on its folder."
        for release in head.current.releases[-1:]:
            held = filters.live(head.current.id, release.stamp, head.void)
            for leader in ("true", "false"):
                count = self._docs.count(["kind:passage", held], **{"shards.preference": f"replica.leader:{leader}"})
                if count != release.passages:
                    yield f"Solr has {count:,} of version {release.number}'s {release.passages:,} passages. {mend}"
                    break
            names = {json.loads(doc["body"])[0] for doc in self._docs.stream(["kind:table", held], "body")}
            if names - self.blobs("tables").held(names):
                yield f"the file of a table is missing from Solr. {mend}"


def _claimed(head: Head, encoder: EncoderRecord) -> Head:
    return head if head.current.encoder else head._replace(current=head.current._replace(encoder=encoder))


def _to_rebuild_in(lease: Lease, encoder: EncoderRecord) -> int:
    """Return the generation that an interrupted rebuild left, if it is for this encoder, or else a new one."""
    left = lease.head.building
    if left and left.encoder and left.encoder.agrees_with(encoder):
        return left.id
    lease.change(lambda head: head._replace(building=SolrGeneration(lease.turn, head.current.next_number, encoder)))
    return lease.turn
