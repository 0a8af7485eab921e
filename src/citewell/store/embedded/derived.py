"""Keeps the keyword index and the vector file in step with SQLite, and rebuilds them when they are damaged."""

import json
import os
import threading
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from citewell.errors import StoreError
from citewell.store.embedded import columns, keywords, pending
from citewell.store.embedded.columns import Columns
from citewell.store.embedded.compression import unpack_passage
from citewell.store.embedded.database import Database, failure, is_read_only
from citewell.store.embedded.directory import fresh_name, locked, remove_others
from citewell.store.embedded.keywords import KeywordIndex
from citewell.store.embedded.ranges import Ranges

_KIND = "derived"
_KEYWORDS = "keywords"


class Manifest(NamedTuple):
    """The files as they were written, kept in `state.seal`. A file whose time has changed must match its checksum."""

    name: str
    rows: int
    stop: int
    """Every passage with a key below this is in them."""
    dimensions: int
    files: dict[str, tuple[int, int, int]]
    """Size, modification time and CRC-32, by path. The columns may have grown past that size."""
    pending: Sequence[tuple[int, int]] = ()
    """The runs of keys whose vectors are zeros for now."""
    keywords_only: Sequence[tuple[int, int]] = ()
    """And of those whose vectors always will be."""


class Indexes(NamedTuple):
    """The files, open."""

    keywords: KeywordIndex
    columns: Columns
    pending: Ranges
    vectorless: Ranges
    """The keys that are pending, or are found by keywords only."""


class _Opened(NamedTuple):
    manifest: str
    paths: list[str]
    statuses: list[tuple[int, int] | None]
    indexes: Indexes


class DerivedIndexes:
    """The derived files of one database."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._parent = database.path.parent
        self._lock = threading.Lock()
        self._opened: _Opened | None = None

    def indexes(self) -> Indexes:
        """Return the newest files, rebuilt first if need be. There must be a passage."""
        with self._lock:
            with suppress(OSError):
                return self._reuse_or_open()
            if is_read_only(self._database.path):
                raise _cannot_repair(self._parent.parent)
            with self._exclusively():
                with suppress(OSError):  # An indexer was only in the middle of a commit.
                    return self._reuse_or_open()
                self._extend(None)
                return self._reuse_or_open()

    def update(self, *, rebuild: bool = False, thorough: bool = False) -> bool:
        """Add the passages and vectors that the files lack. Return whether damage made it necessary to start again."""
        with self._exclusively():
            manifest = None if rebuild else self._manifest()
            damaged = manifest is not None and not self._intact(manifest, thorough=thorough)
            self._extend(None if damaged else manifest)
        return damaged

    def require_intact(self) -> None:
        """Check every byte of files that cannot be rebuilt here."""
        if (manifest := self._manifest()) and not self._intact(manifest, thorough=True):
            raise _cannot_repair(self._parent.parent)

    def count(self) -> int:
        """Return how many passages the files hold, erased ones included."""
        manifest = self._manifest()
        return manifest.rows if manifest else 0

    def pending(self) -> Ranges:
        manifest = self._manifest()
        return _keys(manifest.pending if manifest else ())

    def leftovers(self) -> list[Path]:
        """Return files that newer ones have replaced, but that will not go."""
        with self._exclusively():
            return self._remove_stale()

    def disk(self) -> dict[str, int]:
        manifest = self._manifest()
        sizes = {name: size for name, (size, _, _) in manifest.files.items()} if manifest else {}
        vectors = sum(sizes.pop(name, 0) for name in (columns.ROWS, columns.KEYS, columns.SIGNS, columns.FORMER_SIGNS))
        return {"keywords": sum(sizes.values()), "vectors": vectors}

    def close(self) -> None:
        self._opened = None

    @contextmanager
    def _exclusively(self) -> Iterator[None]:
        self._database.require_file()
        try:
            with locked(self._parent / "derived.lock"):
                try:
                    yield
                finally:
                    self._remove_stale()
        except OSError as error:
            raise failure(error, self._parent.parent) from error

    def _remove_stale(self) -> list[Path]:
        manifest = self._manifest()
        if manifest and columns.FORMER_SIGNS not in manifest.files:
            with suppress(OSError):  # Windows deletes no file that is mapped.
                (self._parent / manifest.name / columns.FORMER_SIGNS).unlink()
        return remove_others(self._parent, _KIND, manifest.name if manifest else None)

    def _manifest(self) -> Manifest | None:
        return _decoded(self._database.value("SELECT seal FROM state"))

    def _reuse_or_open(self) -> Indexes:
        encoded = self._database.value("SELECT seal FROM state")
        # Reading a mapped file that has been cut short kills the process, so look at each request.
        if (last := self._opened) and last.manifest == encoded and list(map(_status, last.paths)) == last.statuses:
            return last.indexes
        self._opened = None
        manifest = _decoded(encoded)
        if manifest is None:
            raise FileNotFoundError("the keyword index is missing")
        paths = [str(self._parent / manifest.name / name) for name in manifest.files]
        opened = self._opened = _Opened(encoded, paths, list(map(_status, paths)), self._open(manifest, thorough=False))
        return opened.indexes

    def _open(self, manifest: Manifest, *, thorough: bool) -> Indexes:
        directory = self._parent / manifest.name
        for name, (size, time, checksum) in manifest.files.items():
            status = _status(str(directory / name))
            if status is None:  # A later commit may have merged it away. If it is needed, opening fails below.
                continue
            untouched = status == (size, time) and not thorough
            grown = status[0] > size and name not in (*columns.FILES, columns.FORMER_SIGNS)
            if not untouched and (grown or _checksum(directory / name, 0, size) != checksum):
                raise OSError(f"{name} has been changed")
        opened = KeywordIndex(directory / _KEYWORDS)
        if opened.count < manifest.rows:
            raise OSError("the keyword index is behind")
        try:
            mapped = Columns(directory, opened.count, manifest.dimensions, has_signs=columns.SIGNS in manifest.files)
        except ValueError as error:
            raise OSError("the vector file is behind") from error
        return Indexes(opened, mapped, _keys(manifest.pending), _keys([*manifest.pending, *manifest.keywords_only]))

    def _intact(self, manifest: Manifest, *, thorough: bool) -> bool:
        try:
            # More passages than the manifest lists were committed by an indexer that then died.
            return self._open(manifest, thorough=thorough).keywords.count == manifest.rows
        except OSError:
            return False

    def _extend(self, manifest: Manifest | None) -> None:
        stop = (self._database.value("SELECT max(key) FROM passages") or 0) + 1
        new = None
        if manifest or stop > 1:
            dimensions = json.loads(self._database.value("SELECT encoder FROM state"))[2]
            new = manifest or Manifest(fresh_name(_KIND), 0, 1, dimensions, {})
            if columns.FORMER_SIGNS in new.files:
                columns.write_signs(self._parent / new.name, new.rows, dimensions)
            if new.pending:
                new = self._fill(new)
            if stop > new.stop:
                new = self._append(new, stop)
            new = new._replace(files=_measured(self._parent / new.name, new))
        encoded = new and json.dumps(new if new.pending or new.keywords_only else new[:-2])  # As format 1 has it.
        if encoded != self._database.value("SELECT seal FROM state"):
            with self._database.transaction() as connection:
                connection.execute("UPDATE state SET seal = ?", (encoded,))
            if manifest is None:
                self._opened = None

    def _append(self, manifest: Manifest, stop: int) -> Manifest:
        directory = self._parent / manifest.name
        directory.mkdir(exist_ok=True)
        sql = """SELECT key, text, terms, substr(rows, 1, ?), vector FROM passages
                 LEFT JOIN vectors ON vectors.id = vector WHERE key >= ? AND key < ? ORDER BY key"""
        waiting, keywords_only = list[int](), list[int]()

        def passages() -> Iterator[tuple[int, str, bytes]]:
            for key, text, terms, row, vector in self._database.stream(sql, manifest.dimensions, manifest.stop, stop):
                if row is None:
                    (keywords_only if vector == pending.NO_VECTOR else waiting).append(key)
                yield key, unpack_passage(text, terms)[1], row or bytes(manifest.dimensions)

        # The columns are written on the way, so that they are on disk before the keyword index commits.
        with closing(columns.appended(directory, manifest.rows, manifest.dimensions, passages())) as written:
            added = keywords.append(directory / _KEYWORDS, written)
        return manifest._replace(
            rows=manifest.rows + added,
            stop=stop,
            pending=list(_keys(manifest.pending, waiting)),
            keywords_only=list(_keys(manifest.keywords_only, keywords_only)),
        )

    def _fill(self, manifest: Manifest) -> Manifest:
        """Write the new vectors. Until the new manifest is stored, the files fail the old one's checksums."""
        sql = (
            f"SELECT passages.key, substr(rows, 1, ?) FROM {pending.IN_RUNS} CROSS JOIN vectors ON vectors.id = vector"
        )
        filled = []

        def vectors() -> Iterator[tuple[int, bytes]]:
            for key, row in self._database.stream(sql, manifest.dimensions, pending.encoded(manifest.pending)):
                filled.append(key)
                yield key, row

        columns.fill(self._parent / manifest.name, manifest.rows, manifest.dimensions, vectors())
        if not filled:
            return manifest
        unchanged = {name: file for name, file in manifest.files.items() if name not in (columns.ROWS, columns.SIGNS)}
        return manifest._replace(files=unchanged, pending=list(_keys(manifest.pending) - _keys((), filled)))


def _keys(runs: Iterable[tuple[int, int]], more: Iterable[int] = ()) -> Ranges:
    return Ranges([*((first, stop) for first, stop in runs), *((key, key + 1) for key in more)])


def _cannot_repair(home: Path) -> StoreError:
    return StoreError(
        f"the index at {home} is read-only, and its keyword index or vector file is damaged or being written. "
        "Try again, or run `citewell doctor` as a user who can write it."
    )


def _decoded(manifest: str | None) -> Manifest | None:
    return Manifest(*json.loads(manifest)) if manifest else None


def _measured(directory: Path, manifest: Manifest) -> dict[str, tuple[int, int, int]]:
    """Describe the files, reading only the bytes that are new since `seal.files`."""
    sizes = columns.sizes(manifest.rows, manifest.dimensions)
    segments = json.loads((directory / _KEYWORDS / "meta.json").read_bytes())["segments"]
    in_use = {segment["segment_id"].replace("-", "") for segment in segments}
    for path in sorted((directory / _KEYWORDS).iterdir()):
        if path.stem in in_use:
            sizes[f"{_KEYWORDS}/{path.name}"] = path.stat().st_size
    files = {}
    for name, size in sizes.items():
        known, _, checksum = manifest.files.get(name, (0, 0, 0))
        path = directory / name
        files[name] = (size, path.stat().st_mtime_ns, _checksum(path, known, size, checksum))
    return files


def _checksum(path: Path, start: int, stop: int, checksum: int = 0) -> int:
    if start < stop:
        with path.open("rb") as file:
            file.seek(start)
            for at in range(start, stop, 1 << 20):
                checksum = zlib.crc32(file.read(min(1 << 20, stop - at)), checksum)
    return checksum


def _status(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)  # noqa: PTH116 - this runs for each file at each request
    except FileNotFoundError:
        return None
    return status.st_size, status.st_mtime_ns
