"""Callers' uploads. The store keeps them as blobs, and a sync reads them as if they were a second folder."""

import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from citewell.errors import UsageError
from citewell.ingest import refusal
from citewell.store import Store
from citewell.store.blobs import BlobInfo, BlobStore
from citewell.store.uploads import INCOMING, prefix_of
from citewell.sync.walk import FileEntry, Listing
from citewell.types import Caller

LARGEST_UPLOAD = 50_000_000
MOST_UPLOADS, MOST_BYTES = 100, 500_000_000
"""Of one caller."""

_LONGEST_NAME = 200
_UNSAFE_CHARACTERS = re.compile(r'[\x00-\x1f\x7f-\x9f<>:"|?*\ud800-\udfff\u202a-\u202e\u2066-\u2069]')


def source_for(name: str, size: int, caller: Caller | None, stored: Mapping[str, BlobInfo]) -> str:
    """Return the source that an upload gets, or refuse it."""
    base = _UNSAFE_CHARACTERS.sub("_", re.split(r"[/\\]", name)[-1]).strip(" .")
    if not base or len(base.encode()) > _LONGEST_NAME:
        raise UsageError(f"an upload needs a file name of up to {_LONGEST_NAME} bytes, such as sales.csv.")
    if size > LARGEST_UPLOAD:
        raise UsageError(f"{base} has {size:,} bytes, and an upload can have {LARGEST_UPLOAD:,}.")
    if reason := refusal(base, size):
        raise UsageError(f"{base} cannot be read: {reason}.")
    prefix = prefix_of(caller)
    others = [blob.size for source, blob in stored.items() if source.startswith(prefix) and source != prefix + base]
    if len(others) >= MOST_UPLOADS or sum(others) + size > MOST_BYTES:
        raise UsageError(f"you can keep {MOST_UPLOADS} uploads, of {MOST_BYTES:,} bytes in all. Remove one first.")
    return prefix + base


@dataclass(kw_only=True)
class _UploadListing(Listing):
    blobs: BlobStore

    def fetch(self, source: str) -> tuple[Path, bool]:
        path = self.base / source
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.blobs.get(source) or b"")
        return path, True

    def still_has(self, path: Path, signature: str) -> bool:
        return True


@contextmanager
def listed(store: Store) -> Iterator[Listing]:
    """Yield the uploads. Each becomes a file only if it must be read. The caller is the store's one writer."""
    blobs, scratch = store.blobs("uploads"), store.home / INCOMING
    files = {source: FileEntry(size, digest, True) for source, (size, digest) in blobs.listing().items()}
    try:
        if files:
            scratch.mkdir(mode=0o700, exist_ok=True)
        yield _UploadListing(scratch, files, blobs=blobs)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
