"""The embedded store's `Store`."""

import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from citewell.config import Config
from citewell.errors import NotFoundError, StoreError
from citewell.progress import OnProgress
from citewell.store.blobs import BLOB_STORES, BlobStore, FileBlobStore
from citewell.store.embedded import compression, history, pending, tables
from citewell.store.embedded.backlog import EmbeddedBacklog
from citewell.store.embedded.database import DamagedError, damaged, is_read_only
from citewell.store.embedded.directory import CATALOG, IndexCatalog, locked, remove_others
from citewell.store.embedded.export import Embed, Exported, pieces
from citewell.store.embedded.generation import KIND, Generation
from citewell.store.embedded.writer import EmbeddedWriter
from citewell.store.mounts import MIRRORS
from citewell.store.protocol import Backlog, EncoderRecord, FileState, Health, Settings, Version, Writer
from citewell.store.runs import RunStore
from citewell.store.sidecar import SETUP_LOCK
from citewell.store.view import View
from citewell.types import Caller


class EmbeddedStore:
    """See `citewell.store.Store`."""

    def __init__(self, home: Path, folder: Path | None) -> None:
        self._catalog = IndexCatalog(home, folder)
        self.home = self.location = home
        self.folder = self._catalog.folder
        self.runs = RunStore(home)
        self.read_only = is_read_only(home / CATALOG)
        self._lock = threading.Lock()
        self._generation: Generation | None = None

    def blobs(self, name: str) -> BlobStore:
        return FileBlobStore(self.home, name)

    def original(self, digest: str) -> bytes | None:
        return None

    def encoder(self) -> EncoderRecord | None:
        return self._current().encoder()

    def settings(self) -> Settings:
        return self._catalog.settings()

    def change_settings(self, change: Callable[[Settings], Settings]) -> None:
        self._catalog.change_settings(change)

    def view(self, caller: Caller | None, at: int | None, config: Config) -> View:
        while True:
            holds = self.settings().inherited_access if caller else frozenset()
            try:
                view = self._current().view(caller, at, config, holds)
            except (DamagedError, NotFoundError):  # A rebuild or a prune may end between two of its reads.
                view = self._current().view(caller, at, config, holds)
            # A sync may have held a source and published it in the meantime.
            if not caller or holds == self.settings().inherited_access:
                return view

    @contextmanager
    def writing(self, encoder: EncoderRecord, *, rebuild: bool, on_progress: OnProgress) -> Iterator[Writer]:
        with locked(self.home / "citewell.lock", on_progress):
            if rebuild:
                self._catalog.replace_if_damaged()
            self._catalog.confirm_folder()
            current = self._current()
            if not rebuild:
                current.claim(encoder).require(encoder, self.folder)
                yield EmbeddedWriter(current, sources_before=_sources(current), on_publish=lambda: None)
                return
            first_version, sources = _version_and_sources(current)
            new = self._to_rebuild_in(current, first_version, encoder)
            replaced = _departures(current)
            del current  # Windows deletes no file that is open.
            with closing(new):
                yield EmbeddedWriter(
                    new, sources_before=sources, on_publish=lambda: self._switch_to(new.name), replaced=replaced
                )

    def backlog(self, encoder: EncoderRecord, wanted: Callable[[str], bool]) -> Backlog:
        return EmbeddedBacklog(self._current, encoder, wanted)

    def files(self) -> dict[str, FileState]:
        return self._current().files()

    def versions(self) -> list[Version]:
        return history.versions(self._current().database)

    def export(self, embed: Embed) -> Iterator[Exported]:
        """Yield the current version as a sync wrote it, each piece with its vectors. Hold `writing` meanwhile."""
        return pieces(self._current(), embed)

    def prune(self, *, keep: int, on_progress: OnProgress) -> list[int]:
        with locked(self.home / "citewell.lock", on_progress):
            current = self._current()
            pending.upgrade(current.database)
            kept = current.database.rows("SELECT number FROM versions ORDER BY number DESC")[:keep]
            erased = history.erase_before(current.database, kept[-1][0] if kept else 0)
            current.scrub()
            if left := self._switch_to(current.name):
                raise StoreError(f"another process keeps {left[0]} open. Stop it, and prune again.")
            return erased

    def check(self) -> Health:
        problems, repaired, disk = [], [], {}
        try:
            current = self._current()
            verdict = current.database.value("PRAGMA integrity_check(1)")
            if verdict != "ok":
                raise damaged(self.home, " ".join(verdict.split()))
            tables.check(current.database, self.home)
            if encoder := current.encoder():
                compression.check(current.database, encoder.dimensions)
            if self.read_only:
                current.derived.require_intact()
            elif current.derived.update(thorough=True):
                repaired.append("the keyword index or the vector file was damaged, and both were made again.")
            disk = {"database": _size(current.database.path.parent, "*.db*"), **current.derived.disk()}
            if size := _size(tables.directory(current.database), "*.parquet"):
                disk["tables"] = size
            if size := _size(self.home, f"{MIRRORS}/**/*"):
                disk["sources"] = size
        except StoreError as error:
            problems.append(str(error))
        for check in (self.runs.check, *(FileBlobStore(self.home, name).check for name in BLOB_STORES)):
            try:
                check()
            except StoreError as error:
                problems.append(str(error))
        everything = _size(self.home, "*.db*") + _size(self.home, f"{KIND}-*/**/*") + disk.get("sources", 0)
        return Health(problems, repaired, {**disk, "other": max(0, everything - sum(disk.values()))})

    def close(self) -> None:
        if self._generation:
            self._generation.close()
        self._catalog.close()

    def _current(self) -> Generation:
        """Return the generation that readers use now: another process may have rebuilt the index."""
        with self._lock:
            name = self._catalog.generations()[0] or self._first_generation()
            if self._generation is None or self._generation.name != name:
                # The one before closes itself when its last view is done.
                self._generation = Generation(self.home, name)
            return self._generation

    def _first_generation(self) -> str:
        with locked(self.home / SETUP_LOCK):
            name = self._catalog.generations()[0]
            if name is None:
                name = Generation.create(self.home, first_version=1).name
                self._catalog.set_generations(name, None)
                remove_others(self.home, KIND, name)
            return name

    def _to_rebuild_in(self, current: Generation, first_version: int, encoder: EncoderRecord) -> Generation:
        """Return the generation that an interrupted rebuild left, if no sync has overtaken it, or else an empty one."""
        if name := self._catalog.generations()[1]:
            with closing(Generation(self.home, name)) as left, suppress(StoreError):
                if history.next_number(left.database) == first_version and left.claim(encoder).agrees_with(encoder):
                    return Generation(self.home, name)
        new = Generation.create(self.home, first_version=first_version)
        new.claim(encoder)
        self._catalog.set_generations(current.name, new.name)
        remove_others(self.home, KIND, current.name, new.name)
        return new

    def _switch_to(self, name: str) -> list[Path]:
        """Make `name` the only generation, and return any others that cannot be deleted yet."""
        self._catalog.set_generations(name, None)
        self._current()
        return remove_others(self.home, KIND, name)


def _version_and_sources(generation: Generation) -> tuple[int, int]:
    """Return the next version's number and how many sources there are.

    A rebuild carries the numbers on, so that a stored answer never seems to come from a version that it did not use.
    """
    with suppress(DamagedError):
        return history.next_number(generation.database), _sources(generation)
    return 1, 0


def _departures(generation: Generation) -> list[history.Departure]:
    with suppress(DamagedError):
        return history.departures(generation.database)
    return []


def _sources(generation: Generation) -> int:
    return int(generation.database.value("SELECT count(*) FROM files WHERE content IS NOT NULL"))


def _size(directory: Path, pattern: str) -> int:
    total = 0
    for path in directory.glob(pattern):
        with suppress(OSError):  # An indexer may be at work.
            total += path.stat().st_size if path.is_file() else 0
    return total
