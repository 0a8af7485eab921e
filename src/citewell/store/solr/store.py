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
from citewell.store.solr import cluster, entries, file_log, filters, gc, history
from citewell.store.solr.address import SolrAddress
from citewell.store.solr.blobs import SolrBlobStore
from citewell.store.solr.client import Client, Docs, MissingError
from citewell.store.solr.file_log import FileLog
from citewell.store.solr.lease import Lease, leased
from citewell.store.solr.manifest import Manifest, ManifestStore, SolrGeneration
from citewell.store.solr.reader import SolrView
from citewell.store.solr.runs import SolrRuns
from citewell.store.solr.scope import ErasureGuard, ScopeCache, SolrScope
from citewell.store.solr.tables import TableFiles
from citewell.store.solr.writer import SolrWriter
from citewell.types import Caller

_REMEMBERED_SCOPES = 128


class SolrStore:
    """See `citewell.store.Store`, and `citewell.store.policy.SharedStore`."""

    read_only = False

    def __init__(self, address: SolrAddress, folder: Path | None, moved_from: Path | None = None) -> None:
        self.location = str(address)
        self._client = Client(address)
        self._docs, self._blobs = Docs(self._client, address.name), Docs(self._client, address.blobs)
        self._manifests = ManifestStore(self._blobs)
        try:
            if folder and moved_from:
                self._move(moved_from, folder)
            manifest = self._open(folder)
        except BaseException:
            self.close()
            raise
        self._client.shards = manifest.shards
        self.folder = elsewhere(manifest.machine, manifest.folder) if folder is None else Path(manifest.folder)
        self.home = data_dir() / "solr" / f"{address.name}-{filters.token(manifest.library)}"
        self.runs = SolrRuns(self._blobs)
        self._table_files = TableFiles(self.blobs("tables"), self.home / "tables")
        self._caches = lru_cache(maxsize=_REMEMBERED_SCOPES)(lambda *key: ScopeCache())
        self._indexing = False

    def blobs(self, name: str) -> SolrBlobStore:
        return SolrBlobStore(self._blobs, name)

    def original(self, digest: str) -> bytes | None:
        return self.blobs("originals").get(digest)

    def encoder(self) -> EncoderRecord | None:
        return self._manifests.read().current.encoder

    def settings(self) -> Settings:
        return decoded_settings(self._manifests.read().settings)

    def change_settings(self, change: Callable[[Settings], Settings]) -> None:
        def changed(manifest: Manifest) -> Manifest:
            return manifest._replace(settings=encoded_settings(change(decoded_settings(manifest.settings))))

        self._manifests.change(changed)

    def set_parent_rules(self, rules: tuple[AccessRule, ...], *, closed: bool) -> None:
        def changed(manifest: Manifest) -> Manifest:
            if self._indexing:
                return manifest._replace(inherited=strictest(rules), closed=closed)
            return manifest._replace(
                inherited=strictest((*manifest.inherited, *rules)), closed=manifest.closed or closed
            )

        self._manifests.change(changed)

    def closed(self) -> bool:
        return self._manifests.read().closed

    def view(self, caller: Caller | None, at: int | None, config: Config) -> SolrView:
        checked_at, manifest = time.monotonic(), self._manifests.read()
        generation, releases = manifest.current, manifest.current.releases
        newest = releases[-1] if releases else None
        version = newest if at is None else next((each for each in releases if each.number == at), None)
        if version is None and at is not None:
            raise no_such_version(at, releases[0].number if newest else 0, newest.number if newest else 0)
        stamp = version.stamp if version else 0
        chosen = [filters.live(generation.id, stamp, manifest.void)]
        if caller is not None:
            settings = decoded_settings(manifest.settings)
            # A reader with no folder knows the newest rules only from the store.
            rules = (*(version.rules if version else ()), *config.rules, *settings.config.rules, *manifest.inherited)
            chosen += filters.allowed(Restrictions.of(caller, rules, settings.inherited_access))
        # A later version can close parts of an earlier one.
        caches = partial(self._caches, manifest.library, newest and newest.stamp)
        guard = ErasureGuard(self._manifests, generation.id, stamp or manifest.clock, checked_at=checked_at)
        scope = SolrScope(self._docs, tuple(chosen), guard, caches)
        if caller is None and version:
            scope.cache.totals = version.passages, version.length
        files = filters.written(generation.id, manifest.clock, (*manifest.void, manifest.pending))
        state = (version.number, version.partial) if version else (0, False)
        dimensions = generation.encoder.dimensions if generation.encoder else 0
        return SolrView(*state, scope, files, self._table_files, config, dimensions, caller is None)

    @contextmanager
    def writing(self, encoder: EncoderRecord, *, rebuild: bool, on_progress: OnProgress) -> Iterator[SolrWriter]:
        entries.width(encoder.dimensions)
        with leased(self._manifests, self._docs, on_progress) as lease:
            current = FileLog(lease, lease.manifest.current.id)
            sources = sum(file.revision is not None for file in current.files.values())
            if rebuild:
                current = FileLog(lease, _to_rebuild_in(lease, encoder))
            else:
                lease.change(lambda manifest: _claimed(manifest, encoder))
                (lease.manifest.current.encoder or encoder).require(encoder, self.folder)
            with self._writer(current, sources) as writer:
                yield writer

    def backlog(self, encoder: EncoderRecord, wanted: Callable[[str], bool]) -> None:
        """A passage goes into Solr with its vector."""

    def files(self) -> dict[str, FileState]:
        manifest = self._manifests.read()
        return file_log.states(file_log.records(self._docs, manifest, manifest.current.id))

    def versions(self) -> list[Version]:
        return history.versions(self._docs, self._manifests.read())

    def prune(self, *, keep: int, on_progress: OnProgress) -> list[int]:
        with leased(self._manifests, self._docs, on_progress) as lease:
            current = lease.manifest.current
            kept = current._replace(releases=current.releases[-keep:])
            lease.change(lambda manifest: manifest._replace(current=kept, building=None, replaced=-1))
            with self._writer(FileLog(lease, current.id), 0) as writer:
                writer.collect_garbage()
            for docs in (self._docs, self._blobs):
                gc.expunge(docs)
        self._table_files.sweep()
        return [version.number for version in current.releases[:-keep]]

    def check(self) -> Health:
        problems: list[str] = []
        disk: dict[str, int] = {}
        try:
            problems += cluster.problems(self._client)
            problems += self._losses(self._manifests.read())
            sizes = {"passages": self._docs, "files and runs": self._blobs}
            disk = {what: cluster.size(self._client, docs.name) for what, docs in sizes.items()}
        except StoreError as error:
            problems.append(str(error))
        return Health(problems, [], disk)

    def close(self) -> None:
        self._client.close()

    def _move(self, old: Path, new: Path) -> None:
        def moved(manifest: Manifest) -> Manifest:
            if Path(manifest.folder) not in (old, new):
                raise IndexMismatchError(f"the index at {self.location} belongs to {manifest.folder}, not {old}.")
            kept = after_move(decoded_settings(manifest.settings)._replace(parent_rules=manifest.inherited), old, new)
            settings = encoded_settings(kept._replace(parent_rules=()))
            return manifest._replace(machine=platform.node() or "indexer", folder=str(new), settings=settings)

        require_folder(new)
        self._manifests.change(moved)

    def _open(self, folder: Path | None) -> Manifest:
        try:
            manifest = self._manifests.read()
        except MissingError:
            if folder is None:
                raise UsageError(f"there is no index at {self.location}. Name its folder too, to make one.") from None
            require_folder(folder)
            about = platform.node() or "indexer", str(folder), cluster.create(self._client)
            manifest = self._manifests.create(Manifest(secrets.token_hex(6), *about, encoded_settings(Settings())))
        if folder is not None and not same_folder(Path(manifest.folder), folder):
            raise IndexMismatchError(
                f"the index at {self.location} belongs to {manifest.folder}, not {folder}. End the address in another "
                f"name, or if the folder has moved, run `citewell index --moved-from {manifest.folder}` on it."
            )
        return manifest

    @contextmanager
    def _writer(self, log: FileLog, sources: int) -> Iterator[SolrWriter]:
        try:
            self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            scratch = tempfile.TemporaryDirectory(dir=self.home, ignore_cleanup_errors=True)
        except OSError as error:
            raise StoreError(f"cannot write in {self.home}: {error.strerror}. Set CITEWELL_HOME.") from None
        with scratch:
            self._indexing = True
            try:
                yield SolrWriter(log, self._blobs, Path(scratch.name), sources_before=sources)
            finally:
                self._indexing = False

    def _losses(self, manifest: Manifest) -> Iterator[str]:
        remedy = "Run `citewell index --rebuild` on its folder."
        for version in manifest.current.releases[-1:]:
            held = filters.live(manifest.current.id, version.stamp, manifest.void)
            for leader in ("true", "false"):
                count = self._docs.count(["kind:passage", held], **{"shards.preference": f"replica.leader:{leader}"})
                if count != version.passages:
                    yield f"Solr has {count:,} of version {version.number}'s {version.passages:,} passages. {remedy}"
                    break
            names = {json.loads(doc["body"])[0] for doc in self._docs.stream(["kind:table", held], "body")}
            if names - self.blobs("tables").existing(names):
                yield f"the file of a table is missing from Solr. {remedy}"


def _claimed(manifest: Manifest, encoder: EncoderRecord) -> Manifest:
    current = manifest.current
    return manifest if current.encoder else manifest._replace(current=current._replace(encoder=encoder))


def _to_rebuild_in(lease: Lease, encoder: EncoderRecord) -> int:
    """Return the generation that an interrupted rebuild left, if it is for this encoder, or else a new one."""
    left = lease.manifest.building
    if left and left.encoder and left.encoder.agrees_with(encoder):
        return left.id
    id = lease.fencing_token
    lease.change(lambda now: now._replace(building=SolrGeneration(id, now.current.next_number, encoder)))
    return id
