"""Converts passages, documents, tables and files' states to Solr documents, and back."""

import base64
import json
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from citewell.errors import UsageError
from citewell.ingest.facets import index_terms
from citewell.store.protocol import DocumentEntry, FileState, PassageEntry, Piece, Revision
from citewell.store.restrictions import guarded_paths
from citewell.store.serialization import encoded_table
from citewell.store.solr.client import Doc
from citewell.store.solr.filters import ACCESS_FIELDS, RESTRICTED, date_mark, place, token
from citewell.store.uploads import directory_of, is_upload
from citewell.types import Passage

Rows = NDArray[np.int8]
_WIDTHS = (128, 384, 512, 768, 1024, 1536, 2048, 3072, 4096)
_STORED_FIELDS = attrgetter(*(field.name for field in fields(Passage) if field.name != "key"))
REVISION_FIELDS = "generation,revision,added,removed,body"
FILE_FIELDS = "id,added,revision,body"


class StoredRevision(NamedTuple):
    """A revision in the store."""

    key: int
    """That of its first passage."""
    generation: int
    added: int
    removed: int | None
    revision: Revision


class FileRecord(NamedTuple):
    """One entry in the log of files' states."""

    id: str
    stamp: int
    source: str
    revision: int | None
    """The key of the revision that readers should have."""
    state: FileState | None
    """None if it has left the folder."""


class StoredPassage(NamedTuple):
    """A passage in the store."""

    passage: Passage
    date: str | None
    document: int
    """The key of the first passage of its document."""


def width(dimensions: int) -> int:
    if dimensions > _WIDTHS[-1]:
        raise UsageError(
            f"Solr takes vectors of up to {_WIDTHS[-1]} dimensions, not {dimensions}. Use another encoder."
        )
    return next(each for each in _WIDTHS if each >= dimensions)


def vector_of(row: Rows) -> tuple[str, list[int]]:
    """Return the field that a vector goes in, and its value there. Solr refuses one that has no direction."""
    values = row.tolist() + [0] * (width(len(row)) - len(row))
    return f"vector_{len(values)}", values if row.any() else [*values[1:], 1]


def rows_of(doc: Doc, dimensions: int) -> Rows:
    return np.frombuffer(base64.b64decode(doc["bytes"]), np.int8).reshape(-1, dimensions)


def access_fields(needs: Iterable[frozenset[str]]) -> Doc:
    """Put each `access` line's tokens in a field. Surplus lines are intersected, which admits nobody new."""
    unique = set(needs)
    strictest = sorted((each for each in unique if not any(other < each for other in unique)), key=sorted)
    if extra := strictest[len(ACCESS_FIELDS) - 1 :]:
        strictest[len(ACCESS_FIELDS) - 1 :] = [frozenset.intersection(*extra)]
    return {field: [RESTRICTED, *sorted(groups)] for field, groups in zip(ACCESS_FIELDS, strictest, strict=False)}


def access_lines(doc: Doc) -> list[frozenset[str]]:
    return [frozenset(doc[field]) - {RESTRICTED} for field in ACCESS_FIELDS if field in doc]


def paths_of(revision: Revision) -> tuple[str, ...]:
    return guarded_paths(revision.source, revision.target)


def piece_docs(piece: Piece, key: int, before: DocumentEntry | None, rows: Mapping[bytes, Rows]) -> Iterator[Doc]:
    """Yield a piece of the revision with this key. `before` is the last document of its earlier pieces."""
    source, paths = piece.revision.source, paths_of(piece.revision)
    common: Doc = {"revision": key, "source": source, "source_token": token(source), "place": place(source)}
    common |= {"paths": list(map(place, paths)), "path_tokens": list(map(token, paths))}
    if is_upload(source):
        common["owner"] = token(directory_of(source))
    if piece.position == 0:
        about: Doc = {"digest": token(piece.revision.digest), "body": json.dumps(piece.revision)}
        yield {"id": f"r{key}", "kind": "revision", **common, **about}
    for number, (table, owners) in enumerate(piece.tables):
        body = json.dumps([table.file.name, piece.revision.passages, encoded_table(table), owners])
        about = {"number": number, "digest": token(table.file.name), "body": body}
        yield {"id": f"t{key}-{number}", "kind": "table", **common, **about}
    beginning, document = {each.position: each for each in piece.documents}, before
    for position, entry in enumerate(piece.passages, piece.position):
        document = beginning.get(position, document)
        assert document, "a revision begins with a document"
        own = common | _of_document(document) | {"key": key + position}
        marks = [date_mark(document.date)]
        if position in beginning:
            yield {"id": f"d{key + position}", "kind": "document", "marks": marks, **own, **_text(document)}
        marks = marks + ["whole"] * (document.passages == piece.revision.passages)
        found_by = _of_passage(entry, document.date, key + document.position) | _searched(
            entry.terms, rows[entry.digest]
        )
        yield {"id": f"p{key + position}", "kind": "passage", "marks": marks, **own, **found_by}


def restored(doc: Doc, dimensions: int) -> Doc:
    """Return a document that was read back, with the fields that Solr indexes but does not keep."""
    if doc["kind"] != "passage":
        return doc
    passage, date, _ = stored_passage(doc)
    return doc | _searched(" ".join(index_terms(passage, date)), rows_of(doc, dimensions))


def stored_passage(doc: Doc) -> StoredPassage:
    *scalars, names, links, date, document = json.loads(doc["body"])
    values: Any = (*scalars, tuple(names), tuple(links), doc["key"])
    return StoredPassage(Passage(*values), date, document)


def stored_revision(doc: Doc, void: Sequence[int]) -> StoredRevision:
    removed = None if doc.get("removed") in void else doc.get("removed")
    return StoredRevision(doc["revision"], doc["generation"], doc["added"], removed, Revision(*json.loads(doc["body"])))


def file_doc(file: FileRecord) -> Doc:
    state = file.state
    marks = ["gone"] if state is None else ["stale"] * bool(state.problem and file.revision)
    doc = {"id": file.id, "kind": "file", "source_token": token(file.source), "marks": marks}
    return doc | {"revision": file.revision, "body": json.dumps([file.source, state])}


def file_record(doc: Doc) -> FileRecord:
    source, values = json.loads(doc["body"])
    state = values and FileState._make((*values[:-1], tuple(values[-1])))
    return FileRecord(doc["id"], doc["added"], source, doc.get("revision"), state)


def _of_document(document: DocumentEntry) -> Doc:
    needs = [] if document.access is None else [frozenset(map(token, document.access))]
    return access_fields(needs) | ({} if document.record is None else {"record": token(document.record)})


def _text(document: DocumentEntry) -> Doc:
    return {"length": len(document.text) + 2, "body": json.dumps(document.text, ensure_ascii=False)}


def _of_passage(entry: PassageEntry, date: str | None, document: int) -> Doc:
    passage = entry.passage
    return {
        "label": token(passage.id),
        "number": passage.number,
        "page": passage.page,
        "names": list(map(token, passage.names)),
        "digest": entry.digest.hex(),
        "length": len(entry.terms.split()),
        "shuffled": zlib.crc32(passage.id.encode()),
        "body": json.dumps([*_STORED_FIELDS(passage), date, document], ensure_ascii=False),
    }


def _searched(spaced_terms: str, rows: Rows) -> Doc:
    field, vector = vector_of(rows[0])
    encoded = base64.b64encode(rows.tobytes()).decode()
    return {"terms": " ".join(map(token, spaced_terms.split())), field: vector, "bytes": encoded}
