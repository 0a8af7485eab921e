"""Blobs in Solr, split into parts: tokens, uploads, original files and tables."""

import base64
import hashlib
import io
import json
from collections.abc import Iterable, Iterator

from citewell.errors import StoreError
from citewell.store.blobs import BlobInfo
from citewell.store.solr.client import Doc, Docs, chunks
from citewell.store.solr.filters import among, token

PART = 2_000_000
# A commit that misses a replica whose leader has just died is made up for by the second of these.
AT_ONCE = {"softCommit": "true", "commitWithin": 1000}


class SolrBlobStore:
    """See `citewell.store.blobs.BlobStore`. A value's first part is written last, and says which the others are."""

    def __init__(self, docs: Docs, name: str) -> None:
        self._docs = docs
        self._kind = token(name)

    def put(self, key: str, value: bytes) -> None:
        before = self._docs.get([self._id(key)], "digest,number")
        first = self.prepare(key, io.BytesIO(value))
        self._docs.add([first], **AT_ONCE)
        if before and before[0]["number"] > 1 and before[0]["digest"] != first["digest"]:
            self._docs.delete(f"{self._of([key])} +digest:{before[0]['digest']}", **AT_ONCE)

    def get(self, key: str) -> bytes | None:
        value = io.BytesIO()
        return value.getvalue() if self.fetch(key, value) else None

    def delete(self, key: str) -> None:
        self._docs.delete(self._of([key]), **AT_ONCE)

    def listing(self) -> dict[str, BlobInfo]:
        docs = self._docs.stream([f"+kind:{self._kind} +marks:first"], "body,length,digest")
        return {json.loads(doc["body"]): BlobInfo(doc["length"], doc["digest"]) for doc in docs}

    def prepare(self, key: str, file: io.BufferedIOBase, *, stamp: int = 0) -> Doc:
        """Write all of a value but its first part, and return that."""
        digest = hashlib.file_digest(file, "sha256").hexdigest()
        size = file.seek(0, io.SEEK_END)
        file.seek(0)
        common = {"kind": self._kind, "source_token": token(key), "digest": digest, "added": stamp}
        first, number = _encoded(file.read(PART)), 1
        while part := file.read(PART):
            self._docs.add([{"id": f"{self._id(key)}-{digest}-{number}", "bytes": _encoded(part), **common}])
            number += 1
        about = {"marks": ["first"], "body": json.dumps(key), "length": size, "number": number}
        return {"id": self._id(key), "bytes": first, **common, **about}

    def fetch(self, key: str, into: io.BufferedIOBase) -> bool:
        """Write a value to a file, and return whether there is one."""
        for first in self._docs.get([self._id(key)], "bytes,digest,number"):
            digest = hashlib.sha256()
            for part in self._parts(key, first):
                digest.update(part)
                into.write(part)
            if digest.hexdigest() != first["digest"]:
                raise StoreError("a file in Solr is damaged or being replaced. Try again, or rebuild the index.")
            return True
        return False

    def existing(self, keys: Iterable[str]) -> set[str]:
        """Return those of `keys` that have a value."""
        pages = (self._docs.get(list(map(self._id, page)), "body") for page in chunks(keys))
        return {json.loads(doc["body"]) for page in pages for doc in page}

    def drop(self, keys: Iterable[str], *, stamp: int) -> None:
        """Delete values, unless they have been written again since `stamp`."""
        for page in chunks(keys):
            self._docs.delete(f"{self._of(page)} +added:[* TO {stamp}]")

    def keep_only(self, tokens: set[str], *, stamp: int) -> None:
        """Delete every value, and every orphaned part, whose key has none of `tokens`."""
        self._docs.update({"commit": {"softCommit": True}})
        held = self._docs.stream([f"kind:{self._kind}"], "source_token")
        for page in chunks({doc["source_token"] for doc in held} - tokens):
            self._docs.delete(f"+kind:{self._kind} +source_token:({' '.join(page)}) +added:[* TO {stamp}]")

    def _parts(self, key: str, first: Doc) -> Iterator[bytes]:
        yield base64.b64decode(first.get("bytes", ""))
        for number in range(1, first["number"]):
            for doc in self._docs.get([f"{self._id(key)}-{first['digest']}-{number}"], "bytes"):
                yield base64.b64decode(doc["bytes"])

    def _id(self, key: str) -> str:
        return f"{self._kind}-{token(key)}"

    def _of(self, keys: Iterable[str]) -> str:
        return f"+kind:{self._kind} +{among('source_token', keys)}"


def _encoded(part: bytes) -> str:
    return base64.b64encode(part).decode()
