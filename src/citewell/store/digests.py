"""The content hashes of files and passages."""

import hashlib
import io

from citewell.store.uploads import is_upload
from citewell.types import Passage


def digest_of(file: io.BufferedIOBase, target: str | None) -> str:
    """Return what `FileState.digest` holds."""
    file.seek(0)
    return hashlib.file_digest(file, lambda: hashlib.sha256(repr(target).encode())).hexdigest()[:32]


def text_digest(passage: Passage) -> bytes:
    """Return what `PassageEntry.digest` holds.

    Uploads share vectors only with their own caller's: one that needed no embedding would show that its text is known.
    """
    uploader = passage.source.rpartition("/")[0] + "\0" if is_upload(passage.source) else ""
    return hashlib.sha256((uploader + passage.embedded_text).encode()).digest()[:16]
