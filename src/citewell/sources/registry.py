"""Adds, lists, refreshes and removes a library's sources."""

import logging
import os
import shutil
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from citewell.errors import CitewellError, NotFoundError, StoreError, UsageError
from citewell.progress import OnProgress, Progress
from citewell.sources.options import SourceOptions, mount_of
from citewell.sources.refresh import iso, refresh
from citewell.store import Policy, Store
from citewell.store.location import base_of, is_elsewhere, require_folder
from citewell.store.mounts import LOCAL, MIRRORS, Mount
from citewell.store.protocol import Settings
from citewell.store.sources import SOURCE_BLOBS, fetched, mounts
from citewell.sync import Report
from citewell.sync.mounts import require_same_rules

State = Literal["ok", "new", "refreshing", "partial", "down"]

_LOOK_SECONDS, _RETRY_SECONDS, _STOP_SECONDS = 1.0, 300, 5.0
_log = logging.getLogger("citewell")


@dataclass(frozen=True, slots=True, kw_only=True)
class AddedSource:
    """A source that the owner has added, and how it is doing."""

    name: str
    kind: str
    address: str
    state: State
    refreshed: str | None
    """When it last listed all of its files, in UTC, as ISO 8601. None for a local one, which each sync reads."""
    every: int | None
    """Seconds between refreshes."""
    files: int
    """How many of its files the index holds."""
    downloaded: int
    """How many files the last refresh fetched."""
    warning: str | None


class _Stopped(BaseException):
    """Ends a refresh as Ctrl-C does, so that what it has fetched is kept."""


@dataclass(frozen=True)
class Sources:
    """Changes the mirrors and the list of sources. The next sync applies that to the index."""

    store: Store
    policy: Policy
    on_progress: OnProgress

    def add(self, name: str, address: str | Path, options: SourceOptions) -> None:
        """Keep a source and fetch it. One that gives no file at all is not kept."""
        require_folder(self.store.folder)
        mount = mount_of(name, address, options)
        if mount.kind == LOCAL:
            self._require_apart(Path(mount.address))
            require_same_rules(mount, self.policy)
        elif mount.kind == "web":
            from citewell.sources.connection import is_private

            mount = mount._replace(private=is_private(mount.address))
        self._require_free(name)

        def added(settings: Settings) -> Settings:
            others = tuple(each for each in settings.mounts if not (each.removed and each.name == name))
            if any(each.name.casefold() == name.casefold() and not each.removed for each in others):
                raise UsageError(f"there is already a source named {name}. Remove it first, or choose another name.")
            return settings._replace(mounts=(*others, mount))

        if mount.kind == LOCAL:
            self.store.change_settings(added)
            return
        try:
            with self._locked(mount):
                self.store.change_settings(added)
                problem = refresh(self.store, mount, self.on_progress)
        finally:
            if empty := not any(path.is_file() for path in mount.root(self.store.home).rglob("*")):
                last = fetched(self.store, mount)
                self.forget(mount)
        if empty:
            why = problem or next((f"{path}: {reason}" for path, reason in last.skipped), "it has no file to read")
            raise UsageError(f"{name} was not added, since nothing was read from {mount.address}: {why}.")

    def remove(self, name: str, sync: Callable[[], Report]) -> Report:
        """Take a source out. It stays marked until `sync` has run, so the mass-deletion guard lets it go."""
        require_folder(self.store.folder)
        mount = self.named(name)
        self._change(lambda each: each._replace(removed=True) if each.id == mount.id else each)
        self._erase(mount)
        report = sync()
        self.forget(mount)
        return report

    def forget(self, mount: Mount) -> None:
        self._change(lambda each: None if each.id == mount.id else each)
        self._erase(mount)

    def refresh(self, name: str | None = None, *, only_due: bool = False, accept_deletions: bool = False) -> None:
        """Fetch what has changed. A source that fails keeps its content, and says why in its `warning`."""
        require_folder(self.store.folder)
        for mount in mounts(self.store).values() if name is None else [self.named(name)]:
            if mount.kind != LOCAL and not (only_due and (not self._is_due(mount) or self._is_busy(mount))):
                with self._locked(mount):
                    if mount in mounts(self.store).values():  # It may have been removed during the wait.
                        refresh(self.store, mount, self.on_progress, accept_deletions=accept_deletions)

    @contextmanager
    def scheduled(self) -> Iterator[None]:
        """Refresh each source when it is due, in a thread of its own, so that a slow one holds up nothing else."""
        stop = threading.Event()
        threads: dict[str, threading.Thread] = {}

        def check(progress: Progress) -> None:
            if stop.is_set():
                raise _Stopped

        def run() -> None:
            while True:
                with suppress(CitewellError):  # The sync meets the same fault, and reports it.
                    for mount in mounts(self.store).values():
                        busy = mount.id in threads and threads[mount.id].is_alive()
                        if mount.kind != LOCAL and not busy and self._is_due(mount):
                            refresh = replace(self, on_progress=check)._refresh_due  # noqa: SLF001
                            threads[mount.id] = _started(refresh, mount, stop)
                if stop.wait(_LOOK_SECONDS):
                    return

        scheduler = _started(run)
        try:
            yield
        finally:
            stop.set()
            deadline = time.monotonic() + _STOP_SECONDS
            scheduler.join(_STOP_SECONDS)
            for thread in list(threads.values()):
                thread.join(max(0, deadline - time.monotonic()))

    def listed(self) -> list[AddedSource]:
        added = sorted(mounts(self.store).values())
        if not added:
            return []
        view = self.store.view(None, None, self.policy.current().config)
        held, stale = (Counter(each.partition("/")[0] for each in some) for some in (view.sources(), view.stale()))
        return [self._described(mount, held[mount.name], stale[mount.name]) for mount in added]

    def described(self, name: str) -> AddedSource:
        mount = self.named(name)
        return next(each for each in self.listed() if each.name == mount.name)

    def named(self, name: str) -> Mount:
        if not isinstance(name, str) or not (mount := mounts(self.store).get(name)):
            raise NotFoundError(f"no source named {name!r} has been added. `citewell source list` shows them.")
        return mount

    def _described(self, mount: Mount, files: int, stale: int) -> AddedSource:
        last = fetched(self.store, mount)
        state: State
        if mount.kind == LOCAL:
            warning = self._local_warning(mount, all_stale=0 < files == stale)
            state = "down" if warning else "ok"
        else:
            warning = last.warning
            state = "down" if last.failed else "partial" if warning else "ok" if last.tried else "new"
            state = "refreshing" if self._is_busy(mount) else state
        return AddedSource(
            name=mount.name,
            kind=mount.kind,
            address=mount.address,
            state=state,
            refreshed=iso(last.refreshed),
            every=mount.every or None,
            files=files,
            downloaded=last.downloaded,
            warning=warning,
        )

    def _local_warning(self, mount: Mount, *, all_stale: bool) -> str | None:
        here = not is_elsewhere(self.store.folder)
        try:
            if here:
                require_folder(Path(mount.address))
                require_same_rules(mount, self.policy)
        except UsageError as error:
            return str(error)
        return "its files cannot be read now, so their last content is kept." if all_stale else None

    def _refresh_due(self, mount: Mount, stop: threading.Event) -> None:
        try:
            before = fetched(self.store, mount).warning
            self.refresh(mount.name, only_due=True)
            if (warning := fetched(self.store, mount).warning) and warning != before:
                _log.warning("warning: %s: %s", mount.name, warning)
        except (_Stopped, NotFoundError):
            pass
        except CitewellError as error:  # Nothing could be recorded, so it is still due.
            _log.error("error: %s", error)
            stop.wait(min(mount.every, _RETRY_SECONDS))

    def _is_due(self, mount: Mount) -> bool:
        last = fetched(self.store, mount)
        wait = min(mount.every, _RETRY_SECONDS) if last.failed else mount.every
        return not 0 <= time.time() - last.tried < wait or not (last.failed or mount.root(self.store.home).exists())

    def _require_free(self, name: str) -> None:
        folder = self.store.folder
        try:
            names = os.listdir(folder) if base_of(folder) == folder else [folder.name]  # noqa: PTH208
        except OSError as error:
            raise UsageError(f"cannot read {folder}: {error.strerror}.") from None
        if name.casefold() in map(str.casefold, names):
            raise UsageError(f"the folder already has something named {name}. Choose another name for the source.")

    def _require_apart(self, root: Path) -> None:
        """A file with two paths could be closed under one of them and open under the other."""
        others = {f"the source {m.name}": Path(m.address) for m in mounts(self.store).values() if m.kind == LOCAL}
        if root.is_relative_to(self.store.home):
            raise UsageError(f"{root} is inside the index. Add a folder outside it.")
        for what, other in {"the library's folder": self.store.folder, **others}.items():
            around = other.is_relative_to(root) and not other.is_relative_to(self.store.home)
            if root.is_relative_to(other) or around:
                raise UsageError(f"{root} overlaps {what}, {other}. A file can be in a library only once.")

    def _change(self, change: Callable[[Mount], Mount | None]) -> None:
        self.store.change_settings(lambda now: now._replace(mounts=tuple(filter(None, map(change, now.mounts)))))

    def _erase(self, mount: Mount) -> None:
        if mount.kind != LOCAL:
            with self._locked(mount):
                for key in (mount.id, f"{mount.id}/links"):
                    self.store.blobs(SOURCE_BLOBS).delete(key)
            shutil.rmtree(mount.mirror(self.store.home), ignore_errors=True)

    @contextmanager
    def _locked(self, mount: Mount) -> Iterator[None]:
        from citewell.store.embedded.directory import locked

        try:
            for directory in (self.store.home, self.store.home / MIRRORS, mount.mirror(self.store.home)):
                directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise StoreError(f"cannot write in {self.store.home}: {error.strerror}. Check the disk.") from None
        with locked(mount.mirror(self.store.home) / "lock", self.on_progress):
            yield

    def _is_busy(self, mount: Mount) -> bool:
        from filelock import FileLock, Timeout

        directory = mount.mirror(self.store.home)
        try:
            if directory.exists():
                with FileLock(directory / "lock", mode=0o600, blocking=False):
                    pass
        except OSError as error:
            return isinstance(error, Timeout)
        return False


def _started(work: Callable[..., None], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, daemon=True, name="citewell-refresh")
    thread.start()
    return thread
