"""Who owns an upload. Its source's prefix says so, and no access rule applies to it."""

import hashlib
import json
from collections.abc import Iterable

from citewell.store.blobs import BlobStore
from citewell.types import Caller

# The walk leaves out hidden folders, so no file of the folder has such a source.
UPLOADS = ".uploads/"
INCOMING = "citewell-incoming"
"""The directory in a store's `home` that has an upload's file while it is read."""
UPLOADERS = "uploaders"
"""The blob store whose keys are the names of all who have uploaded. A source holds only a hash of the name."""


def is_upload(source: str) -> bool:
    return source.startswith(UPLOADS)


def prefix_of(caller: Caller | None) -> str:
    """Return how the sources of a caller's uploads begin. No other caller may see them."""
    name = "owner" if caller is None else hashlib.sha256(ascii(caller.name).encode()).hexdigest()[:16]
    return f"{UPLOADS}{name}/"


def directory_of(source: str) -> str:
    """Return the prefix of an upload's source."""
    return source[: source.rindex("/") + 1]


def note_uploader(blobs: BlobStore, caller: Caller | None) -> None:
    if caller is not None:
        blobs.put(json.dumps(caller.name), b"1")


def uploaders(blobs: BlobStore, others: Iterable[str]) -> dict[str, str]:
    """Return names by their prefixes. `others` may account for the uploads of a release that kept no names."""
    return {prefix_of(Caller(name)): name for name in (*map(json.loads, blobs.listing()), *others)}
