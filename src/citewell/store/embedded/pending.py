"""Texts that wait for the encoder. Each holds the id that its row in `vectors` will have, and passages name that id."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from citewell.store.embedded.compression import pack_vectors
from citewell.store.embedded.database import FORMAT, Database
from citewell.store.embedded.ranges import Ranges
from citewell.store.protocol import KEYWORDS_ONLY

NO_VECTOR = 0
"""In `passages.vector`, for a passage that is found by keywords only."""
IN_RUNS = """json_each(?) run CROSS JOIN passages
             ON passages.key >= json_extract(run.value, '$[0]') AND passages.key < json_extract(run.value, '$[1]')"""
"""For a FROM clause: the passages whose keys are in the runs that `encoded` gives."""

_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS pending (id INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE, taken INTEGER NOT NULL)"
)
_ID = "SELECT id FROM vectors WHERE digest = ?1 UNION ALL SELECT id FROM pending WHERE digest = ?1"
_LAST_ID = "SELECT max(coalesce((SELECT max(id) FROM vectors), 0), coalesce((SELECT max(id) FROM pending), 0))"


def upgrade(database: Database) -> None:
    """Give a database of format 1 the table. Only writers use it, so readers take that format as it is."""
    if not database.rows("SELECT 1 FROM sqlite_master WHERE name = 'pending'"):
        with database.transaction() as connection:
            connection.execute(_SCHEMA)
            connection.execute(f"PRAGMA user_version = {FORMAT}")


def vector_ids(connection: sqlite3.Connection, digests: Iterable[bytes]) -> dict[bytes, int]:
    """Return the id of each text's vector. A text that is new becomes pending."""
    ids, new = {KEYWORDS_ONLY: NO_VECTOR}, []
    (last,) = connection.execute(_LAST_ID).fetchone()
    for digest in digests:
        if digest not in ids:
            if known := connection.execute(_ID, (digest,)).fetchall():
                ids[digest] = known[0][0]
            else:
                ids[digest] = last = last + 1
                new.append((last, digest))
    connection.executemany("INSERT INTO pending VALUES (?, ?, 0)", new)
    return ids


def store_vectors(connection: sqlite3.Connection, vectors: Mapping[bytes, NDArray[np.int8]]) -> None:
    """Store the rows for each digest, unless its text has been erased or embedded in the meantime."""
    for digest, rows in vectors.items():
        packed = pack_vectors(rows)
        connection.execute("INSERT INTO vectors SELECT id, digest, ? FROM pending WHERE digest = ?", (packed, digest))
        connection.execute("DELETE FROM pending WHERE digest = ?", (digest,))


def by_source(database: Database, keys: Ranges) -> Iterator[tuple[str, list[tuple[int, int]]]]:
    """Yield each source that has some of `keys`, with their runs."""
    if keys.size:
        sql = "SELECT source, first, stop FROM revisions WHERE first < ? AND stop > ?"
        for source, first, stop in database.rows(sql, keys.stop, keys.edges[0]):
            if runs := list(keys.within(first, stop)):
                yield source, runs


def encoded(runs: Iterable[tuple[int, int]]) -> str:
    return json.dumps(list(runs))
