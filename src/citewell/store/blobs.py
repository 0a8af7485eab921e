"""Small key-value stores, for what must outlive a rebuild: tokens and uploads."""

import hashlib
import sqlite3
from pathlib import Path
from typing import NamedTuple, Protocol

from citewell.store.sidecar import Sidecar

BLOB_STORES = {
    "tokens": " and make each token again with `citewell token add`, before a server next starts",
    "uploads": " and upload the files again",
    "uploaders": "; it holds only the names of those who uploaded",
    "sources": " and run `citewell source refresh`",
    "grids": " and save the grids again",
    "cells": "; it holds only answers that a grid can work out again",
    "feedback": "; it holds only the ratings of answers",
    "dismissed": "; it holds only which gaps were dismissed",
    "rechecked": "; it holds only what can be worked out again",
}
"""Each blob store that `doctor` checks, with what follows from deleting it."""
_SCHEMA = """
CREATE TABLE IF NOT EXISTS items (
    key TEXT PRIMARY KEY, size INTEGER NOT NULL, digest TEXT NOT NULL, value BLOB NOT NULL
);
"""


class BlobInfo(NamedTuple):
    """What a blob store holds under one key."""

    size: int
    digest: str
    """The SHA-256 of the value, in hex."""


class BlobStore(Protocol):
    """Every process that opens the store sees a change as soon as its call has returned."""

    def put(self, key: str, value: bytes) -> None:
        """Store `value` atomically, in place of any that `key` had."""

    def get(self, key: str) -> bytes | None: ...

    def delete(self, key: str) -> None: ...

    def listing(self) -> dict[str, BlobInfo]: ...


class FileBlobStore:
    """A `BlobStore` in a database of its own."""

    def __init__(self, home: Path, name: str) -> None:
        remedy = f"Restore it from a backup, or delete it{BLOB_STORES.get(name, '')}."
        self._file = Sidecar(home / f"{name}.db", _SCHEMA, format=1, if_damaged=remedy)

    def check(self) -> None:
        self._file.check()
        for key in self.listing():
            self.get(key)

    def put(self, key: str, value: bytes) -> None:
        row = (key, len(value), hashlib.sha256(value).hexdigest(), sqlite3.Binary(value))
        with self._file.open(create=True) as db:
            db.execute("INSERT OR REPLACE INTO items VALUES (?, ?, ?, ?)", row)

    def get(self, key: str) -> bytes | None:
        with self._file.open() as db:
            row = db.execute("SELECT CAST(value AS BLOB), digest FROM items WHERE key = ?", (key,)).fetchone()
        if row and hashlib.sha256(row[0] or b"").hexdigest() != row[1]:
            raise self._file.damaged("an entry has changed")
        return bytes(row[0]) if row else None

    def delete(self, key: str) -> None:
        with self._file.open() as db:
            db.execute("DELETE FROM items WHERE key = ?", (key,))

    def listing(self) -> dict[str, BlobInfo]:
        with self._file.open() as db:
            return {key: BlobInfo(*rest) for key, *rest in db.execute("SELECT key, size, digest FROM items")}
