"""The local copy of a remote source. A refresh stages what it downloads, and puts all of it in place at the end."""

import hashlib
import json
import os
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from citewell.ingest import refusal
from citewell.ingest.exclusions import SECRET
from citewell.ingest.limits import MEGABYTE
from citewell.progress import OnProgress, Progress
from citewell.sources.credentials import redacted
from citewell.store.mounts import Mount
from citewell.sync.mounts import is_emptied, is_selected
from citewell.sync.walk import is_within, reason_to_leave_out

_MOST_CONSECUTIVE_FAILURES = 5
_LONGEST_NAME, _LONGEST_PATH = 255, 800
_UNSAFE_CHARACTERS = frozenset('\\<>:"|?*' if os.name == "nt" else "\\")


class SourceError(Exception):
    """A refresh cannot go on. The message is a clause that holds no credentials."""


class SkippedFileError(Exception):
    """A remote file exists but is skipped. The message says why."""


class RemoteFile(NamedTuple):
    """A remote file, as its source lists it."""

    path: str
    stamp: str
    """An ETag, a hash or anything else that changes when its content does."""
    size: int | None = None


class Mirror:
    """One refresh. A connector lists the source's files through `wanted`, and `commit` deletes all others."""

    def __init__(self, mount: Mount, home: Path, on_progress: OnProgress) -> None:
        self.mount = mount
        self.directory = mount.mirror(home)
        self.scratch, self._staging = self.directory / "scratch", self.directory / "staging"
        self._root, self._whole_mark = mount.root(home), mount.whole_mark(home)
        self._on_progress = on_progress
        shutil.rmtree(self.scratch, ignore_errors=True)
        for directory in (self.scratch, self._staging):
            directory.mkdir(exist_ok=True)
        manifest = _read(self.directory / "manifest.json")
        self.notes: dict[str, Any] = manifest.get("notes", {})
        """The connector's own state, kept from one refresh to the next."""
        self._on_disk = _files_in(self._root)
        # A file that is not as it was written is fetched again.
        self._stamps: dict[str, str] = {
            path: stamp for path, (stamp, *mark) in manifest.get("files", {}).items() if self._on_disk.get(path) == mark
        }
        self._sizes = {path: size for path, (size, _) in self._on_disk.items()}
        self._bytes = sum(self._sizes.values())
        self._listed: set[str] = set()
        self._staged: dict[str, str] = {}
        self._consecutive_failures = 0
        self.links: dict[str, str] = {}
        """The address of each file that has one for people to open."""
        self.failures: dict[str, str] = {}
        """Files and folders that may be there but could not be fetched, each with the reason."""
        self.skipped: dict[str, str] = {}
        self.left_out: Counter[str] = Counter()
        self.limit: str | None = None
        """The limit that kept some files out."""
        self.needs_confirmation: str | None = None
        """Why nothing should change until the owner confirms it."""
        self.downloaded = 0

    def tick(self) -> None:
        """Report progress, which also lets the listener stop the refresh."""
        self._on_progress(Progress(f"Fetching {self.mount.name}", len(self._listed), None, "files"))

    def enters(self, folder: str) -> bool:
        """Whether anything in a remote folder may be wanted."""
        return self._admits(folder, is_folder=True)

    def accepts(self, path: str, size: int | None = None) -> bool:
        """Whether a file of this name and size would be read."""
        if not self._admits(path, is_folder=False):
            return False
        if not is_selected(self.mount, path):
            self.left_out["--include or --exclude"] += 1
            return False
        if reason := refusal(path, size or 0):
            self.skipped[path] = reason
        return not reason

    def holds(self, path: str, stamp: str) -> bool:
        return self._stamps.get(path) == stamp

    def read(self, path: str) -> bytes:
        return (self._root / path).read_bytes()

    def wanted(self, files: Iterable[RemoteFile]) -> list[RemoteFile]:
        """Record listed files, and return those that must be downloaded."""
        wanted = []
        for file in files:
            if file.path in self._listed or not self.accepts(file.path, file.size) or not self._within_limits(file):
                continue
            self._listed.add(file.path)
            if self.holds(file.path, file.stamp):
                continue
            if self._staged_path(file.path, file.stamp).exists():  # A refresh that was killed left it.
                self._staged[file.path] = file.stamp
            else:
                wanted.append(file)
        return wanted

    def download(
        self, files: Sequence[RemoteFile], get: Callable[[RemoteFile, Path], object], *, threads: int = 1
    ) -> None:
        """Have `get` write each of the `wanted` files. One that fails keeps its last content."""
        pool = ThreadPoolExecutor(threads, "citewell-download")
        try:
            receive = partial(self._receive, get)
            outcomes = pool.map(receive, files) if threads > 1 else map(receive, files)
            for done, (file, outcome) in enumerate(zip(files, outcomes, strict=True), 1):
                self._record(file, outcome)
                if len(files) > 1:
                    self._on_progress(Progress(f"Downloading {self.mount.name}", done, len(files), "files"))
        finally:
            pool.shutdown(cancel_futures=True)

    def fail(self, path: str, error: BaseException | str) -> None:
        """Keep what the mirror has at or under `path`. After several failures in a row, abort the refresh."""
        self.failures[path] = redacted(error)
        self._consecutive_failures += not isinstance(error, PermissionError | FileNotFoundError)
        if self._consecutive_failures >= _MOST_CONSECUTIVE_FAILURES:
            raise SourceError(self.failures[path])

    def succeed(self) -> None:
        self._consecutive_failures = 0

    def is_full(self) -> bool:
        """Whether there is no room for a file that the mirror does not have yet."""
        if len(self._sizes) >= self.mount.max_files:
            self.limit = f"{self.mount.max_files:,} files (--max-files)"
        return len(self._sizes) >= self.mount.max_files

    def commit(self, *, whole: bool, accept_deletions: bool = False) -> None:
        """Put the downloads in place. Only a `whole` listing deletes anything."""
        gone = {path for path in self._on_disk.keys() - self._listed if whole and not is_within(path, self.failures)}
        before, now = len(self._on_disk), len((self._on_disk.keys() | self._staged.keys()) - gone)
        if is_emptied(before, now) or (before and not now):
            self.needs_confirmation = f"it held {before:,} files and now has {now:,}"
        if self.needs_confirmation and not accept_deletions:
            accept = f"`citewell source refresh {self.mount.name} --accept-deletions`"
            raise SourceError(f"{self.needs_confirmation}. If that is meant, run {accept}")
        self._root.mkdir(exist_ok=True)
        for path in gone:
            (self._root / path).unlink(missing_ok=True)
            self._remove_empty_folders(path)
        for path, stamp in self._staged.items():
            self._place(path, stamp)
        self._on_disk = _files_in(self._root)
        files = {path: [self._stamps[path], *mark] for path, mark in self._on_disk.items() if path in self._stamps}
        self._write(self.directory / "manifest.json", {"files": files, "notes": self.notes})
        if whole:
            self._write(self._whole_mark, sorted(self.failures))
            shutil.rmtree(self._staging, ignore_errors=True)
        shutil.rmtree(self.scratch, ignore_errors=True)

    @property
    def paths(self) -> set[str]:
        return set(self._on_disk)

    def _admits(self, path: str, *, is_folder: bool) -> bool:
        if not is_safe(path):
            self.skipped[ascii(path)[1:-1][:_LONGEST_NAME]] = "its name cannot be that of a file here; rename it"
            return False
        if (reason := reason_to_leave_out(path, is_folder=is_folder)) == SECRET:
            self.skipped[path] = "it is a well-known file of secrets, so it is not fetched"
        elif reason:
            self.left_out[reason] += 1
        return not reason

    def _within_limits(self, file: RemoteFile) -> bool:
        """Count a file against the limits. One that the mirror has is never dropped for them."""
        had = self._sizes.get(file.path)
        if had is None and self.is_full():
            return False
        size = (had or 0) if file.size is None else file.size
        if had is None and self._bytes + size > self.mount.max_megabytes * MEGABYTE:
            self.limit = f"{self.mount.max_megabytes:,} MB (--max-megabytes)"
            return False
        self._sizes[file.path], self._bytes = size, self._bytes + size - (had or 0)
        return True

    def _receive(self, get: Callable[[RemoteFile, Path], object], file: RemoteFile) -> Exception | None:
        staged = self._staged_path(file.path, file.stamp)
        part = self.scratch / staged.name
        try:
            get(file, part)
            if file.size is not None and part.stat().st_size != file.size:
                raise SourceError("it was cut short, or changed while it was fetched")
            part.replace(staged)
        except Exception as error:  # Each client library has errors of its own.
            part.unlink(missing_ok=True)
            return error
        return None

    def _record(self, file: RemoteFile, outcome: Exception | None) -> None:
        if isinstance(outcome, SkippedFileError):
            self.skipped[file.path] = str(outcome)
            self._listed.discard(file.path)
        elif outcome:
            self.fail(file.path, outcome)
        else:
            self._staged[file.path] = file.stamp
            self.downloaded += 1
            self.succeed()

    def _staged_path(self, path: str, stamp: str) -> Path:
        return self._staging / hashlib.sha256(ascii((path, stamp)).encode()).hexdigest()[:32]

    def _place(self, path: str, stamp: str) -> None:
        try:
            (self._root / path).parent.mkdir(parents=True, exist_ok=True)
            self._staged_path(path, stamp).replace(self._root / path)
            self._stamps[path] = stamp
        except (FileExistsError, IsADirectoryError, NotADirectoryError):
            self.skipped[path] = "a file and a folder have the same name; rename one"

    def _remove_empty_folders(self, path: str) -> None:
        with suppress(OSError):
            for parent in Path(path).parents[:-1]:
                (self._root / parent).rmdir()

    def _write(self, path: Path, value: object) -> None:
        draft = self.scratch / path.name
        draft.write_text(json.dumps(value), encoding="utf-8")
        draft.replace(path)


def is_safe(path: str) -> bool:
    """Whether a remote's name for a file can be a path inside the mirror, and nowhere else."""
    if _UNSAFE_CHARACTERS.intersection(path) or any(
        c < " " or "\x7f" <= c <= "\x9f" or "\ud800" <= c <= "\udfff" for c in path
    ):
        return False
    names = path.split("/")
    fits = len(path.encode()) <= _LONGEST_PATH and all(len(name.encode()) <= _LONGEST_NAME for name in names)
    return fits and all(name.strip(". ") for name in names)


def _files_in(root: Path) -> dict[str, list[int]]:
    """Return the size and time of each file."""
    paths = (Path(folder, name) for folder, _, names in os.walk(root) for name in names)
    return {path.relative_to(root).as_posix(): [(s := path.stat()).st_size, s.st_mtime_ns] for path in paths}


def _read(path: Path) -> dict[str, Any]:
    with suppress(FileNotFoundError, ValueError):
        return dict(json.loads(path.read_bytes()))
    return {}
