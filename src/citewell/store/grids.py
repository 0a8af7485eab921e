"""Saved grids, as they are stored: questions, filters and the places of answers, with no document's name or words."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from citewell.errors import NotFoundError, UsageError
from citewell.store.blobs import BlobStore
from citewell.store.uploads import prefix_of
from citewell.tables import simple_names
from citewell.types import Caller

GRIDS, CELLS = "grids", "cells"
"""The blob stores of saved grids and of the cache of cells."""
TABLE_FILES = "citewell-grid-tables"
"""The directory in a store's `home` that has the files of the grids' tables, and so documents' words."""
MOST_GRIDS = 50


@dataclass(frozen=True, slots=True)
class SavedGrid:
    """What a grid was made with."""

    name: str
    questions: list[str]
    path: str | Sequence[str] | None = None
    since: str | None = None
    until: str | None = None
    collection: str | None = None


Rows = dict[str, list[Any]]
"""Cells, by a hash of their document's name and text."""


class GridStore:
    """The owner's grids are tables for everyone, and a caller's for that caller alone."""

    def __init__(self, blobs: BlobStore) -> None:
        self._blobs = blobs

    def get(self, name: str, caller: Caller | None) -> SavedGrid:
        """Return one of the caller's own grids."""
        if stored := self.read(_key(name, caller)):
            return stored[0]
        raise NotFoundError(f"you have no saved grid {name!r}. `citewell tables` lists those that there are.")

    def remove(self, name: str, caller: Caller | None) -> None:
        """Delete one of the caller's own grids."""
        self._blobs.delete(_key(self.get(name, caller).name, caller))

    def require_room(self, name: str, caller: Caller | None) -> None:
        others = {key for key in self._blobs.listing() if key.startswith(prefix_of(caller))} - {_key(name, caller)}
        if len(others) >= MOST_GRIDS:
            raise UsageError(f"you have {MOST_GRIDS} saved grids, which is the limit. Remove one.")

    def save(self, grid: SavedGrid, rows: Rows, caller: Caller | None) -> None:
        self._blobs.put(_key(grid.name, caller), json.dumps({"grid": asdict(grid), "rows": rows}).encode())

    def offered(self, caller: Caller | None) -> dict[str, str]:
        """Return the key and a digest of each grid that is a table for `caller`. Their own hides the owner's."""
        listing = self._blobs.listing()
        whose = (prefix_of(None), prefix_of(caller))
        keys = {key.removeprefix(prefix): key for prefix in whose for key in sorted(listing) if key.startswith(prefix)}
        return {key: listing[key].digest for key in keys.values()}

    def read(self, key: str) -> tuple[SavedGrid, Rows] | None:
        stored = json.loads(self._blobs.get(key) or "null")
        return (SavedGrid(**stored["grid"]), stored["rows"]) if stored else None


def table_name(name: str) -> str:
    if not isinstance(name, str) or not any(map(str.isalnum, name)):
        raise UsageError(f"a grid's name is a word or two, such as contracts, not {name!r}.")
    return simple_names([name], "grid")[0]


def _key(name: str, caller: Caller | None) -> str:
    return prefix_of(caller) + table_name(name)
