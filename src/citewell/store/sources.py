"""What a library keeps about the sources that its owner has added beside the folder."""

import json
from pathlib import Path
from typing import NamedTuple

from citewell.store.mounts import Mount
from citewell.store.protocol import Store

SOURCE_BLOBS = "sources"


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


def mounts(store: Store) -> dict[str, Mount]:
    return {mount.name: mount for mount in store.settings().mounts if not mount.removed}


def fetched(store: Store, mount: Mount) -> Fetched:
    kept = store.blobs(SOURCE_BLOBS).get(mount.id)
    return Fetched(*json.loads(kept)) if kept else Fetched()


def links(store: Store, mount: Mount) -> dict[str, str]:
    """Return the address of each of a site's pages, by its path in the source."""
    return dict(json.loads(store.blobs(SOURCE_BLOBS).get(f"{mount.id}/links") or b"{}"))


def record(store: Store, mount: Mount, outcome: Fetched, pages: dict[str, str]) -> None:
    if pages:
        store.blobs(SOURCE_BLOBS).put(f"{mount.id}/links", json.dumps(pages).encode())
    store.blobs(SOURCE_BLOBS).put(mount.id, json.dumps(outcome).encode())


def located(store: Store, source: str) -> tuple[Path, str]:
    """Return the folder or the one file that `source` is read from, and the prefix that its sources have."""
    mount = mounts(store).get(source.partition("/")[0])
    return (mount.root(store.home), f"{mount.name}/") if mount else (store.folder, "")
