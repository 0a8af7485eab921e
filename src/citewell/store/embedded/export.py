"""Gives the current version back in the pieces that a sync wrote, so that another store can take it as it is."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from citewell.store.digests import text_digest
from citewell.store.embedded import history, tables
from citewell.store.embedded.columns import Columns
from citewell.store.embedded.compression import unpack_document, unpack_passage, unpack_vectors
from citewell.store.embedded.database import Database
from citewell.store.embedded.generation import Generation
from citewell.store.embedded.reader import passages_with
from citewell.store.protocol import DocumentEntry, PassageEntry, Piece, Revision

_PIECE = 256
_REVISIONS = "SELECT first, stop, source, target, digest FROM revisions WHERE complete ORDER BY source"
_DOCUMENTS = """
    SELECT first, stop, offset, d.record, access, date, d.text, p.text FROM documents d JOIN passages p ON key = first
    WHERE first >= ? AND first < ? ORDER BY first
"""
_STORED = """
    SELECT text, terms, digest, rows FROM passages LEFT JOIN vectors ON vectors.id = vector
    WHERE key >= ? AND key < ? ORDER BY key
"""

Exported = tuple[Piece, dict[bytes, NDArray[np.int8]]]
Embed = Callable[[Sequence[str]], list[NDArray[np.int8]]]
"""Gives the vectors of passages that have none here."""


def pieces(generation: Generation, embed: Embed) -> Iterator[Exported]:
    database = generation.database
    contents = history.contents(database, database.value("SELECT max(number) FROM versions"))
    if contents is None or not contents.keys.size:
        return
    columns = generation.derived.indexes().columns
    for first, stop, source, target, digest in database.stream(_REVISIONS):
        if first in contents.keys and stop - 1 in contents.keys:
            revision = Revision(source, target, digest, stop - first, _length(columns, first, stop))
            for position in range(0, revision.passages, _PIECE):
                yield _piece(database, columns, revision, first, position, embed)


def _piece(
    database: Database, columns: Columns, revision: Revision, first: int, position: int, embed: Embed
) -> Exported:
    keys = first + position, first + min(position + _PIECE, revision.passages)
    documents = []
    for start, stop, offset, record, access, date, *texts in database.rows(_DOCUMENTS, *keys):
        text = unpack_document(*texts)
        readers, length = access and tuple(json.loads(access)), _length(columns, start, stop)
        documents.append(DocumentEntry(start - first, stop - start, length, offset, record, readers, date, text))
    passages, vectors, lacking = [], {}, {}
    stored = database.rows(_STORED, *keys)
    for passage, (text, terms, digest, rows) in zip(passages_with(database, range(*keys)), stored, strict=True):
        digest = digest or text_digest(passage)
        passages.append(PassageEntry(replace(passage, key=-1), unpack_passage(text, terms)[1], digest))
        if rows:
            vectors[digest] = unpack_vectors(rows, columns.rows.shape[1])
        else:
            lacking[digest] = passage.embedded_text
    vectors.update(zip(lacking, embed(list(lacking.values())) if lacking else (), strict=True))
    return Piece(revision, position, documents, passages, [] if position else tables.entries(database, first)), vectors


def _length(columns: Columns, first: int, stop: int) -> int:
    return columns.length(np.searchsorted(columns.keys, [[first, stop]]))
