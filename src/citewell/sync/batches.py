"""Batched writes of passages across files, either with their vectors or with embedding deferred."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from typing import TYPE_CHECKING, NamedTuple

from citewell.store.protocol import KEYWORDS_ONLY, FileState, Piece, Writer
from citewell.sync.embedding import Checkpoints, by_digest
from citewell.sync.keywords_only import KeywordsOnly
from citewell.sync.workers import Executor, Rows

if TYPE_CHECKING:
    from citewell.models.protocols import Encoder

_PASSAGES, _FILES = 192, 2000
_TIMES_WITHOUT_VECTORS = 10


class _Batch(NamedTuple):
    pieces: list[Piece]
    files: list[FileState]
    digests: list[bytes]
    """Of the texts that are being embedded for it."""
    rows: Future[Rows] | None


class Batches:
    """Each batch is one transaction. A killed sync loses only those that were under way."""

    def __init__(
        self,
        writer: Writer,
        encoder: "Encoder",
        executor: Executor,
        checkpoint: Callable[[], None] = lambda: None,
        *,
        embeds: bool = False,
    ) -> None:
        self.embeds = embeds or writer.needs_vectors
        self.embedded = self.passages = 0
        self.checkpoint = checkpoint
        self.table_directory = writer.table_directory()
        self.keep_original = writer.keep_original
        self._writer, self._encoder, self._executor = writer, encoder, executor
        self._checkpoints = Checkpoints(lambda: self.checkpoint(), at_once=True)
        self._keywords_only = KeywordsOnly()
        self._pieces: list[Piece] = []
        self._files: list[FileState] = []
        self._passages = 0
        self._in_flight: deque[_Batch] = deque()
        self._being_embedded: set[bytes] = set()
        self._needs_checkpoint = False

    def add(self, piece: Piece | None, file: FileState | None) -> None:
        """Queue a piece; with a source's last piece, or without any, comes the state of its file."""
        if piece:
            self._pieces.append(piece if self._writer.needs_vectors else self._keywords_only.marked(piece))
            self._passages += len(piece.passages)
            self.passages += len(piece.passages)
        if file:
            self._files.append(file)
        if self._passages >= _PASSAGES * (1 if self.embeds else _TIMES_WITHOUT_VECTORS) or len(self._files) >= _FILES:
            self._submit()
            while len(self._in_flight) > (self._executor.batches_ahead if self.embeds else 0):
                self._write(self._in_flight.popleft())
                self._checkpoint_if_due()

    def flush_while_waiting(self) -> None:
        """While a slow file is parsed, make the files before it searchable."""
        if not (self.embeds and self._executor.batches_ahead):
            self.flush()
            self._checkpoint_if_due()

    def last_checkpoint(self) -> None:
        self.checkpoint()
        self.checkpoint = lambda: None

    def flush(self) -> None:
        if self._pieces or self._files:
            self._submit()
        while self._in_flight:
            self._write(self._in_flight.popleft())

    def _submit(self) -> None:
        passages = {e.digest: e.passage for piece in self._pieces for e in piece.passages} if self.embeds else {}
        missing = self._writer.without_vectors(passages) - self._being_embedded - {KEYWORDS_ONLY}
        new = [digest for digest in passages if digest in missing]
        rows = self._executor.embed(self._encoder, [passages[digest].embedded_text for digest in new]) if new else None
        self._in_flight.append(_Batch(self._pieces, self._files, new, rows))
        self._being_embedded.update(new)
        self._pieces, self._files, self._passages = [], [], 0

    def _write(self, batch: _Batch) -> None:
        vectors = by_digest(batch.digests, batch.rows.result() if batch.rows else [], self._encoder)
        self._writer.write(batch.pieces, vectors, batch.files)
        self._being_embedded.difference_update(batch.digests)
        self.embedded += len(vectors)
        self._needs_checkpoint |= bool(batch.pieces)

    def _checkpoint_if_due(self) -> None:
        if self._needs_checkpoint and self._checkpoints.if_due():
            self._needs_checkpoint = False
