"""One refresh of one remote source, and the record of how it went."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from importlib import import_module
from itertools import islice

from citewell.errors import StoreError
from citewell.progress import OnProgress, Progress
from citewell.sources.credentials import redacted
from citewell.sources.mirror import Mirror, SourceError
from citewell.store import Store
from citewell.store.mounts import Mount
from citewell.store.sources import Fetched, fetched, links, record

_CONNECTORS = {"web": "site", "git": "git", "rclone": "rclone", "postgresql": "postgresql"}
_EXTRAS = ("s3", "gcs", "azure", "sftp", "webdav", "postgresql")
_MOST_SKIPPED = 1000


def refresh(store: Store, mount: Mount, on_progress: OnProgress, *, accept_deletions: bool = False) -> str | None:
    """Bring the mirror up to date, and return why that failed, if it did. The caller holds the mirror's lock."""
    last = fetched(store, mount)
    with _disk_errors(mount):
        mirror = Mirror(mount, store.home, on_progress)
    mirror.links = links(store, mount)
    try:
        problem = _fetch(mirror)
    except BaseException:
        _commit(store, mirror, last, "it was interrupted", accept_deletions=False)
        raise
    problem = _commit(store, mirror, last, problem, accept_deletions=accept_deletions)
    for task in ("Downloading", "Fetching"):
        on_progress(Progress(f"{task} {mount.name}", len(mirror.paths), len(mirror.paths), "files"))
    return problem


def iso(seconds: float) -> str | None:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds") if seconds else None


def _fetch(mirror: Mirror) -> str | None:
    kind = mirror.mount.kind
    try:
        mirror.tick()
        import_module(f"citewell.sources.{_CONNECTORS.get(kind, 'filesystems')}").fetch(mirror)
    except ImportError as error:
        return f"it needs `pip install 'citewell[{kind}]'`" if kind in _EXTRAS else redacted(error)
    except SourceError as error:
        return str(error)
    except Exception as error:  # Each client library has errors of its own.
        return redacted(error)
    return None


def _commit(store: Store, mirror: Mirror, last: Fetched, problem: str | None, *, accept_deletions: bool) -> str | None:
    try:
        with _disk_errors(mirror.mount):
            mirror.commit(whole=not problem, accept_deletions=accept_deletions)
    except SourceError as error:
        problem = str(error)
    now = time.time()
    outcome = Fetched(
        tried=now,
        refreshed=last.refreshed if problem else now,
        warning=_warning(mirror, problem),
        failed=bool(problem),
        downloaded=mirror.downloaded,
        skipped=last.skipped if problem else tuple(islice(_skipped(mirror), _MOST_SKIPPED)),
        left_out=last.left_out if problem else tuple(mirror.left_out.items()),
        behind=() if problem else tuple(mirror.failures),
    )
    held = mirror.paths
    record(store, mirror.mount, outcome, {path: url for path, url in mirror.links.items() if problem or path in held})
    return problem


def _skipped(mirror: Mirror) -> Iterator[tuple[str, str]]:
    yield from ((path, f"it cannot be fetched: {reason}") for path, reason in sorted(mirror.failures.items()))
    yield from sorted(mirror.skipped.items())


def _warning(mirror: Mirror, problem: str | None) -> str | None:
    if problem:
        return f"it cannot be refreshed: {problem}. Its last content is kept."
    said = []
    if mirror.failures:
        (path, reason), more = min(mirror.failures.items()), len(mirror.failures) - 1
        others = f" Nor can {more:,} more." if more else ""
        said.append(f"{path} cannot be fetched ({reason}), so any last content of it is kept.{others}")
    if mirror.limit:
        said.append(f"it is past its limit of {mirror.limit}, so some of it is not read.")
    if len(mirror.skipped) > _MOST_SKIPPED:
        said.append(f"it has {len(mirror.skipped):,} files that are not read, of which {_MOST_SKIPPED:,} are named.")
    return " Also, ".join(said) or None


@contextmanager
def _disk_errors(mount: Mount) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(f"the copy of {mount.name} cannot be written: {error.strerror}. Check the disk.") from None
