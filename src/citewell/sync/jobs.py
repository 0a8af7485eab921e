"""The job that a worker runs: parse and chunk one file into pieces for the store."""

import hashlib
import pickle
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from citewell.ingest import Unreadable, read_file
from citewell.ingest.facets import index_terms
from citewell.models import token_counter
from citewell.store.digests import text_digest
from citewell.store.protocol import DocumentEntry, EncoderRecord, PassageEntry, Piece, Revision, TableEntry
from citewell.store.uploads import is_upload
from citewell.types import Document

PIECE = 256


class ParseJob(NamedTuple):
    """A file to read, and the encoder that its passages must fit."""

    path: Path
    source: str
    target: str | None
    size: int
    encoder: EncoderRecord
    tokenizer_file: Path | None
    max_tokens: int
    tables_in: Path | None = None
    outline: bool = False
    """Whether a large table may be given without the passages of its rows, which take far longer."""


class ParsedFile(NamedTuple):
    """A file's content. It stays pickled until it is needed, since a large file has a million small objects."""

    content: str
    warnings: tuple[str, ...]
    packed: list[bytes]
    outline: bool = False

    def pieces(self) -> Iterator[Piece]:
        return map(pickle.loads, self.packed)


class Failed(NamedTuple):
    """Why a file has no content."""

    reason: str
    final: bool = False
    """Whether the file is empty or encrypted, so that its earlier content is removed instead of kept."""


Outcome = ParsedFile | Failed

_counter = lru_cache(maxsize=1)(token_counter)


def run(job: ParseJob) -> Outcome:
    try:
        count = _counter(job.tokenizer_file)
        parsed = read_file(
            job.path,
            job.source,
            count_tokens=count,
            max_tokens=job.max_tokens,
            tables_in=job.tables_in,
            outline=job.outline,
        )
    except Unreadable as error:
        return Failed(error.reason, final=error.encrypted or error.empty)
    tables = [TableEntry(*each) for each in parsed.tables]
    content = hashlib.sha256(repr([job.target, *(each.table.file.name for each in tables)]).encode())
    packed = []
    for piece in _pieces(job, parsed.documents):
        piece = piece if piece.position else piece._replace(tables=tables)
        content.update(repr(piece).encode())
        packed.append(pickle.dumps(piece, pickle.HIGHEST_PROTOCOL))
    return ParsedFile(content.hexdigest()[:32], parsed.warnings, packed, parsed.outline)


def _pieces(job: ParseJob, documents: Sequence[Document]) -> Iterator[Piece]:
    passages: list[PassageEntry] = []
    starting: dict[int, list[DocumentEntry]] = {}
    text = hashlib.sha256()
    offset = total = 0
    for document in documents:
        position, length = len(passages), 0
        for passage in document.passages:
            found = index_terms(passage, document.date)
            passages.append(PassageEntry(passage, " ".join(found), text_digest(passage)))
            length += len(found)
        about = (document.record, None if is_upload(job.source) else document.access, document.date, document.text)
        entry = DocumentEntry(position, len(document.passages), length, offset, *about)
        starting.setdefault(position // PIECE, []).append(entry)
        offset += len(document.text) + 2
        total += length
        text.update(document.text.encode())
    revision = Revision(job.source, job.target, text.hexdigest()[:32], len(passages), total)
    for position in range(0, len(passages), PIECE):
        yield Piece(revision, position, starting.get(position // PIECE, []), passages[position : position + PIECE])
