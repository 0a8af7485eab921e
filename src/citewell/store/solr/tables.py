"""Tables in Solr: a document for each, which names a Parquet file in the blob store. Readers keep a copy of that."""

import json
import os
import tempfile
from collections.abc import Container, Iterator
from contextlib import suppress
from pathlib import Path

from citewell.errors import StoreError
from citewell.store.serialization import decoded_table
from citewell.store.solr.blobs import SolrBlobStore
from citewell.store.solr.client import chunks
from citewell.store.solr.filters import among
from citewell.store.solr.scope import SolrScope
from citewell.store.visible_tables import narrowed_table, offered
from citewell.tables import Table


class TableFiles:
    """This machine's copies. A file's name is a hash of its content, so a copy is never out of date."""

    def __init__(self, blobs: SolrBlobStore, directory: Path) -> None:
        self._blobs, self._directory = blobs, directory

    def fetched(self, name: str) -> Path:
        path = self._directory / Path(name).name
        if not path.exists():
            try:
                self._fetch(name, path)
            except OSError as error:
                raise StoreError(
                    f"cannot keep a table in {self._directory}: {error.strerror}. Check the disk."
                ) from None
        return path

    def sweep(self) -> None:
        """Delete the copies of tables that have been erased."""
        copies = {path.name for path in self._directory.glob("*.parquet")}
        for name in copies - self._blobs.existing(copies):
            with suppress(OSError):
                (self._directory / name).unlink()

    def _fetch(self, name: str, path: Path) -> None:
        self._directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        handle, draft = tempfile.mkstemp(dir=self._directory)
        try:
            with os.fdopen(handle, "wb") as file:
                if not self._blobs.fetch(name, file):
                    raise StoreError("the file of a table is missing from Solr. Run `citewell index --rebuild`.")
            Path(draft).replace(path)
        finally:
            Path(draft).unlink(missing_ok=True)


def in_scope(scope: SolrScope, files: TableFiles, *, partial: bool) -> list[Table]:
    """Return the tables of which `scope` holds a row. They are named among themselves, so a name reveals no other."""
    cache = scope.cache
    if cache.tables is None:
        files.sweep()
        cache.tables = offered(_visible(scope, files, unfinished(scope) if partial else ()))
    for table in cache.tables:
        files.fetched(table.file.name)
    return list(cache.tables)


def unfinished(scope: SolrScope) -> dict[int, str]:
    """Return the source of each revision in `scope` that has a table, and of which the version holds only a part."""
    found = {}
    for docs in chunks(scope.stream(kind="table", fields="revision,source,body", sort="source asc,number asc")):
        chosen = among("revision", {doc["revision"] for doc in docs})
        seen, written = (each.values(chosen, field="revision") for each in (scope, scope.whole_version()))
        for doc in (doc for doc in docs if doc["revision"] in seen):
            _, passages, *_ = json.loads(doc["body"])
            if written[doc["revision"]] < passages:
                found[doc["revision"]] = doc["source"]
    return found


def _visible(scope: SolrScope, files: TableFiles, held_back: Container[int]) -> Iterator[Table]:
    for docs in chunks(scope.stream(kind="table", fields="revision,body", sort="source asc,number asc")):
        seen = scope.values(among("revision", {doc["revision"] for doc in docs}), field="revision")
        for doc in (doc for doc in docs if doc["revision"] in seen and doc["revision"] not in held_back):
            name, passages, profile, owners = json.loads(doc["body"])
            if seen[doc["revision"]] == passages:
                yield decoded_table(profile, files.fetched(name))
            elif readable := _readable(scope, doc["revision"], owners):
                yield narrowed_table(decoded_table(profile, files.fetched(name)), readable)


def _readable(scope: SolrScope, revision: int, owners: list[list[int]]) -> tuple[tuple[int, int], ...]:
    """Return the runs of rows whose documents are in scope."""
    positions = {key - revision for key in scope.values(among("revision", [revision]), field="key")}
    runs: list[tuple[int, int]] = []
    for start, stop in sorted((start, stop) for start, stop, position in owners if position in positions):
        if runs and start <= runs[-1][1]:
            runs[-1] = (runs[-1][0], max(stop, runs[-1][1]))
        elif start < stop:
            runs.append((start, stop))
    return tuple(runs)
