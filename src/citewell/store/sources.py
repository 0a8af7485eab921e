"""What a library keeps about the sources that its owner has added beside the folder."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from citewell.store.protocol import Store

SHELF = "sources"
MIRRORS = "citewell-sources"
"""The directory in a store's `home` that has a copy of each remote source."""
NO_FOLDER = "citewell-library"
"""The empty directory in an index that stands for the folder of a library without one."""
LOCAL = "local"


class Mount(NamedTuple):
    """A source whose files appear as `name/...`. Its address holds no credentials."""

    name: str
    id: str
    """New each time that it is added, so that nothing of an earlier source of this name is taken for its own."""
    kind: str
    address: str
    every: int = 0
    """Seconds between refreshes."""
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    max_files: int = 0
    max_megabytes: int = 0
    private: bool = False
    """Whether the owner named a site that is not on the public internet."""
    removed: bool = False
    """Whether it only waits for a sync to take its files out."""

    def mirror(self, home: Path) -> Path:
        return home / MIRRORS / self.id

    def root(self, home: Path) -> Path:
        """Return the folder, or the one file, that a sync reads."""
        return Path(self.address) if self.kind == LOCAL else self.mirror(home) / "files"

    def whole_mark(self, home: Path) -> Path:
        """Return a file that exists once the mirror has been whole, so that what it lacks is known to be gone.

        It lists, as JSON, the paths of which that is not known.
        """
        return self.mirror(home) / "whole"


class Fetched(NamedTuple):
    """How a remote source's last refresh went. Times are seconds since 1970, and 0 for never."""

    tried: float = 0.0
    refreshed: float = 0.0
    """When it last answered for all of its files, or for as many as the limits allow."""
    warning: str | None = None
    failed: bool = False
    """Whether it broke off, so that any of its content may be out of date."""
    downloaded: int = 0
    skipped: tuple[tuple[str, str], ...] = ()
    """Paths that were not fetched, each with the reason."""
    left_out: tuple[tuple[str, int], ...] = ()
    behind: tuple[str, ...] = ()
    """The files and folders that could not be had, when the rest could."""


def mounts(store: "Store") -> dict[str, Mount]:
    return {mount.name: mount for mount in store.settings().mounts if not mount.removed}


def fetched(store: "Store", mount: Mount) -> Fetched:
    kept = store.blobs(SHELF).get(mount.id)
    return Fetched(*json.loads(kept)) if kept else Fetched()


def links(store: "Store", mount: Mount) -> dict[str, str]:
    """Return the address of each of a site's pages, by its path in the source."""
    return dict(json.loads(store.blobs(SHELF).get(f"{mount.id}/links") or b"{}"))


def record(store: "Store", mount: Mount, outcome: Fetched, pages: dict[str, str]) -> None:
    if pages:
        store.blobs(SHELF).put(f"{mount.id}/links", json.dumps(pages).encode())
    store.blobs(SHELF).put(mount.id, json.dumps(outcome).encode())


def located(store: "Store", source: str) -> tuple[Path, str]:
    """Return the folder or the one file that `source` is read from, and the prefix that its sources have."""
    mount = mounts(store).get(source.partition("/")[0])
    return (mount.root(store.home), f"{mount.name}/") if mount else (store.folder, "")
