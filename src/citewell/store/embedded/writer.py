"""The embedded store's `Writer`. It marks rows with the next version's number, which no reader asks for yet."""

import json
import sqlite3
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from citewell.config import AccessRule, strictest
from citewell.store.embedded import history, pending, tables
from citewell.store.embedded.compression import pack_document, pack_passage
from citewell.store.embedded.database import failure
from citewell.store.embedded.generation import Generation
from citewell.store.protocol import FileState, Move, Piece, Version


class EmbeddedWriter:
    """See `citewell.store.protocol.Writer`. Whoever makes one holds the indexer's lock."""

    needs_vectors = False

    def __init__(
        self,
        generation: Generation,
        *,
        sources_before: int,
        on_publish: Callable[[], object],
        replaced: Sequence[history.Departure] = (),
    ) -> None:
        self._replaced = replaced
        self._generation = generation
        self._database = generation.database
        self._sources_before = sources_before
        self._on_publish = on_publish
        self._number = history.next_number(self._database)
        self._first_key = 0
        pending.upgrade(self._database)
        self._drop_unfinished()

    def files(self) -> dict[str, FileState]:
        return self._generation.files()

    def sources_before(self) -> int:
        return self._sources_before

    def table_directory(self) -> Path:
        directory = tables.directory(self._database)
        try:
            directory.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise failure(error, directory) from error
        return directory

    def without_vectors(self, digests: Collection[bytes]) -> set[bytes]:
        sql = "SELECT 1 FROM vectors WHERE digest = ?"
        with self._database.connection() as connection:
            return {digest for digest in digests if not connection.execute(sql, (digest,)).fetchall()}

    def write(
        self, pieces: Sequence[Piece], vectors: Mapping[bytes, NDArray[np.int8]], files: Sequence[FileState]
    ) -> None:
        with self._database.transaction() as connection:
            ids = pending.vector_ids(connection, (entry.digest for piece in pieces for entry in piece.passages))
            pending.store_vectors(connection, vectors)
            for piece in pieces:
                self._write_piece(connection, piece, ids)
            self._retire(connection, (file.source for file in files if file.content is None))
            connection.executemany(
                "INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                ((*file[:-1], _encoded(file.warnings)) for file in files),
            )

    def keep_original(self, digest: str, path: Path) -> None:
        """Its readers are on the machine that has the folder."""

    def unpublished(self) -> set[str]:
        sql = "SELECT source FROM revisions WHERE (added = ?1 OR removed = ?1) AND added IS NOT removed"
        return {source for (source,) in self._database.rows(sql, self._number)}

    def forget(self, sources: Iterable[str]) -> None:
        if gone := list(sources):
            with self._database.transaction() as connection:
                self._retire(connection, gone)
                connection.executemany("DELETE FROM files WHERE source = ?", ((source,) for source in gone))

    def moves(self) -> list[Move]:
        return history.moves(self._database, self._number, self._replaced)

    def checkpoint(self, rules: Sequence[AccessRule]) -> None:
        if self._number == self._database.value("SELECT first_version FROM state"):
            self._generation.derived.update()
            so_far = history.contents(self._database, self._number)
            rules = strictest((*rules, *(so_far.rules if so_far else ())))
            history.publish(self._database, self._number, rules, partial=True)

    def publish(self, rules: Sequence[AccessRule]) -> Version | None:
        derived = self._generation.derived
        derived.update()
        published = history.publish(self._database, self._number, rules, partial=False)
        self._on_publish()
        history.erase_before(self._database, history.oldest_worth_keeping(self._database))
        tables.sweep(self._database)
        # Erased passages stay in the derived files, hidden, until they are a good part of them.
        if published and derived.count() > 1000 + 1.5 * self._held():
            derived.update(rebuild=True)
        self._database.checkpoint_wal()
        return history.versions(self._database, since=self._number)[0] if published else None

    def _held(self) -> int:
        """Return how many passages the versions hold between them."""
        return int(
            self._database.value(
                "SELECT (SELECT passages FROM versions ORDER BY number DESC LIMIT 1) + total(dropped) "
                "FROM versions WHERE number > (SELECT min(number) FROM versions)"
            )
        )

    def _drop_unfinished(self) -> None:
        """Give up the source that an interrupted sync was in the middle of. Its vectors stay, to be used again."""
        last = "first = (SELECT max(first) FROM revisions) AND NOT complete AND removed IS NULL"
        if self._database.rows(f"SELECT 1 FROM revisions WHERE {last}"):
            with self._database.transaction() as connection:
                connection.execute(f"UPDATE revisions SET removed = added WHERE {last}")

    def _retire(self, connection: sqlite3.Connection, sources: Iterable[str]) -> None:
        connection.executemany(
            "UPDATE revisions SET removed = ? WHERE source = ? AND removed IS NULL AND complete",
            ((self._number, source) for source in sources),
        )

    def _write_piece(self, connection: sqlite3.Connection, piece: Piece, ids: Mapping[bytes, int]) -> None:
        source, target, digest, count, _ = piece.revision
        if piece.position == 0:
            self._first_key = connection.execute("SELECT next_key FROM state").fetchone()[0]
            connection.execute("UPDATE state SET next_key = next_key + ?", (count,))
            connection.execute(
                "INSERT INTO revisions VALUES (?, ?, ?, ?, ?, ?, NULL, 0)",
                (self._first_key, self._first_key + count, source, target, digest, self._number),
            )
        tables.insert(connection, self._first_key, piece.tables)
        _insert_documents(connection, piece, self._first_key)
        _insert_passages(connection, piece, self._first_key, ids)
        if piece.last:
            self._retire(connection, [source])
            connection.execute("UPDATE revisions SET complete = 1 WHERE first = ?", (self._first_key,))


def _insert_documents(connection: sqlite3.Connection, piece: Piece, revision: int) -> None:
    rows = []
    for position, passages, _, offset, record, access, date, text in piece.documents:
        first, readers = revision + position, None if access is None else json.dumps(sorted(access))
        packed = pack_document(text, piece.passages[position - piece.position].passage.text)
        rows.append((first, first + passages, revision, offset, len(text), record, readers, date, packed))
    connection.executemany("INSERT INTO documents VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)


def _insert_passages(connection: sqlite3.Connection, piece: Piece, revision: int, ids: Mapping[bytes, int]) -> None:
    rows, names = [], []
    for key, (p, terms, digest) in enumerate(piece.passages, revision + piece.position):
        place = (p.id, p.document, p.number, p.record, p.title, p.section, p.page, p.start, p.lead)
        content = _encoded(p.names), _encoded(p.links), *pack_passage(p.text, terms)
        rows.append((key, revision, ids[digest], *place, *content))
        names += [(name, key, revision) for name in p.names]
    connection.executemany(f"INSERT INTO passages VALUES (?{', ?' * 15})", rows)
    connection.executemany("INSERT OR IGNORE INTO names VALUES (?, ?, ?)", names)


def _encoded(listed: tuple[str, ...]) -> str | None:
    return json.dumps(listed) if listed else None
