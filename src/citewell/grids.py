"""A library's saved grids, and the tables that they give each caller."""

import secrets
import shutil
import tempfile
import threading
import weakref
from dataclasses import replace
from pathlib import Path

from citewell.errors import NotFoundError
from citewell.store import Store, View
from citewell.store.filters import Filters
from citewell.store.grids import CELLS, GRIDS, TABLE_FILES, GridStore, SavedGrid
from citewell.tables import GridTable, Table, simple_names
from citewell.types import Caller

_CACHE_SIZE = 256


class Grids:
    """A library's saved grids. The owner's are tables for everyone, and a caller's for that caller alone."""

    def __init__(self, store: Store) -> None:
        self._saved = GridStore(store.blobs(GRIDS))

    def get(self, name: str, *, caller: Caller | None = None) -> SavedGrid:
        """Return the questions and filters of one of the caller's own grids, or raise NotFoundError."""
        return self._saved.get(name, caller)

    def remove(self, name: str, *, caller: Caller | None = None) -> None:
        """Delete one of the caller's own grids."""
        self._saved.remove(name, caller)


class GridTables:
    """Turns saved grids into tables, each with only the rows that a view may see, and caches their files."""

    def __init__(self, store: Store) -> None:
        self._store, self._saved = store, GridStore(store.blobs(GRIDS))
        # The tables' files are the only copy of a grid's words, and go with the process or at a prune.
        self._shared_directory = store.home / TABLE_FILES
        parent = Path(tempfile.gettempdir()) if store.read_only else self._shared_directory
        self._directory = parent / f"citewell-{secrets.token_hex(8)}"
        self.close = weakref.finalize(self, shutil.rmtree, self._directory, ignore_errors=True)
        self._cache: dict[object, GridTable | None] = {}
        self._lock = threading.Lock()

    def tables(self, caller: Caller | None, whole: View, view: View) -> list[Table]:
        """Return the tables of `view`, which is all or a part of the caller's `whole` view."""
        offered = self._saved.offered(caller).items()
        tables = [table for key, digest in offered if (table := self._table(key, digest, caller, whole, view))]
        taken = [table.name for table in view.tables()] if tables else []
        wanted = [f"{table.name}_grid" if table.name in taken else table.name for table in tables]
        names = simple_names([*taken, *wanted], "grid")[len(taken) :]
        return [replace(table, name=name) for table, name in zip(tables, names, strict=True)]

    def _table(self, key: str, digest: str, caller: Caller | None, whole: View, view: View) -> GridTable | None:
        from citewell.agent.planners.grid.documents import digest_of_part
        from citewell.agent.planners.grid.tables import grid_table

        if (stored := self._saved.read(key)) is None:
            return None
        grid, rows = stored
        try:
            filters = Filters.of(grid.path, grid.since, grid.until, grid.collection)
            whole, view = filters.applied(whole), filters.applied(view)
        except NotFoundError:  # Nothing of its collection is in view.
            return None
        # Rules can change while the version stays, and then the sources or the number of passages do too.
        seen = (digest, caller, view.version, view.count(), digest_of_part(view, whole))
        with self._lock:
            table = self._cache.get(seen)
            if seen not in self._cache or (table and not table.file.exists()):
                table = self._cache[seen] = grid_table(grid, rows, view, self._directory)
                self._evict_oldest()
        return table

    def _evict_oldest(self) -> None:
        oldest = self._cache.pop(next(iter(self._cache))) if len(self._cache) > _CACHE_SIZE else None
        if oldest and all(oldest.file != table.file for table in self._cache.values() if table):
            oldest.file.unlink(missing_ok=True)

    def prune(self, view: View) -> None:
        """Delete every process's files of tables, and the cached cells of documents that are not in `view`."""
        shutil.rmtree(self._shared_directory, ignore_errors=True)
        if (cells := self._store.blobs(CELLS)).listing():
            from citewell.agent.planners.grid.cells import sweep

            sweep(cells, view)
