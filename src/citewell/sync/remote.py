"""What runs on a cluster's workers, and what travels to and from them."""

import os
import pickle
import tempfile
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, NamedTuple

from citewell.errors import ModelError, StoreError, UsageError
from citewell.ingest import READER_VERSION
from citewell.models import Models
from citewell.store.protocol import EncoderRecord
from citewell.sync.jobs import Outcome, ParsedFile, ParseJob
from citewell.sync.workers import Rows, Worker

if TYPE_CHECKING:
    from citewell.models.protocols import Encoder

_local = threading.local()


@dataclass(frozen=True, repr=False)
class RemoteTask:
    """Hides its arguments, since Dask prints a task that fails, and these hold documents."""

    work: Callable[[], object]

    def __call__(self) -> object:
        return self.work()

    def __repr__(self) -> str:
        return "citewell"


class ParseRequest(NamedTuple):
    """A `ParseJob` with its file's content."""

    source: str
    target: str | None
    content: bytes
    encoder: EncoderRecord
    reader: int


class ParseResponse(NamedTuple):
    outcome: Outcome
    tables: dict[str, bytes]
    """Parquet files, by name."""


def read(request: ParseRequest) -> ParseResponse:
    """Parse in a process of this thread's own, so that a parser that hangs or crashes does not take the worker."""
    if request.reader != READER_VERSION:
        raise UsageError("a worker has another release of citewell. Install the same one on every machine.")
    encoder = _encoder(request.encoder)
    if not hasattr(_local, "worker"):
        _local.worker = Worker()
    with tempfile.TemporaryDirectory(prefix="citewell-") as scratch:
        path, tables = Path(scratch, f"file{PurePosixPath(request.source).suffix}"), Path(scratch, "tables")
        path.write_bytes(request.content)
        tables.mkdir()
        room = encoder.tokenizer_file, encoder.max_tokens
        outcome = _local.worker.read(
            ParseJob(path, request.source, request.target, len(request.content), request.encoder, *room, tables)
        )
        return ParseResponse(outcome, {table.name: table.read_bytes() for table in tables.glob("*.parquet")})


def embed(encoder: EncoderRecord, texts: Sequence[str]) -> Rows:
    return _encoder(encoder).embed_passages(texts)


def received(job: ParseJob, response: ParseResponse) -> Outcome:
    """Put a file's tables where the job wanted them."""
    outcome, directory = response.outcome, job.tables_in
    if not (isinstance(outcome, ParsedFile) and response.tables and directory):
        return outcome
    for name, content in response.tables.items():
        _write_atomically(directory / Path(name).name, content)
    first = next(outcome.pieces())
    tables = [each._replace(table=replace(each.table, file=directory / each.table.file.name)) for each in first.tables]
    return outcome._replace(packed=[pickle.dumps(first._replace(tables=tables)), *outcome.packed[1:]])


def _write_atomically(path: Path, content: bytes) -> None:
    try:
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as draft:
            draft.write(content)
            draft.flush()
            os.fsync(draft.fileno())
        Path(draft.name).replace(path)
    except OSError as error:
        raise StoreError(f"cannot write to {path.parent}: {error.strerror}. Check the room on its disk.") from error


@lru_cache(maxsize=4)
def _encoder(wanted: EncoderRecord) -> "Encoder":
    encoder = Models(encoder=wanted.name).encoder
    if not wanted.agrees_with(EncoderRecord.of(encoder)):
        raise ModelError(f"a worker has other weights of {wanted.name}. Give every machine the same model.")
    return encoder
