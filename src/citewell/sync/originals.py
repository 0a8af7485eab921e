"""A source's own bytes, for those who may read all of it."""

import io
import os
from contextlib import suppress
from pathlib import Path

from citewell.errors import NotFoundError
from citewell.ingest import refusal
from citewell.store import Store, View
from citewell.store.digests import digest_of
from citewell.store.location import base_of
from citewell.store.sources import located
from citewell.store.uploads import is_upload


def original(store: Store, view: View, source: str) -> bytes:
    """Return the very bytes that were indexed: newer ones may hold an `access` line that is not in force yet."""
    if digest := view.original(source):
        if (kept := store.original(digest)) is not None:
            return kept
        content, target = (store.blobs("uploads").get(source), None) if is_upload(source) else _read(store, source)
        if content is not None and digest_of(io.BytesIO(content), target) == digest:
            return content
    raise NotFoundError(f"there is no original of {source!r} to give. If the file has just changed, try again.")


def _read(store: Store, source: str) -> tuple[bytes | None, str | None]:
    """Return a file's bytes, and the source that it is a link to."""
    with suppress(OSError, ValueError):
        root, prefix = located(store, source)
        base = Path(os.path.realpath(base_of(root))) if prefix else base_of(root)
        path = Path(os.path.realpath(base / source.removeprefix(prefix)))
        target = prefix + path.relative_to(base).as_posix()
        if path.is_file() and not refusal(source, path.stat().st_size):
            return path.read_bytes(), None if target == source else target
    return None, None
