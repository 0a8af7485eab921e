"""Adds an upload to the index, or takes one out. Each publishes a version, and needs no folder."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from citewell.errors import CitewellError, NotFoundError, StoreError, UsageError
from citewell.progress import Progress
from citewell.store.protocol import Writer
from citewell.store.uploads import is_upload, prefix_of
from citewell.sync import uploads
from citewell.sync.batches import Batches
from citewell.sync.embedding import after
from citewell.sync.run import Sync
from citewell.types import Caller

if TYPE_CHECKING:
    from citewell.models.protocols import Encoder


@dataclass(frozen=True)
class Uploader:
    """The uploads of one caller."""

    sync: Sync
    encoder: "Encoder"
    caller: Caller | None

    def add(self, name: str, content: bytes, *, embed_seconds: float | None, cancelled: Callable[[], bool]) -> str:
        """Keep a file and publish a version with it. After an error, the index holds what it did before."""
        blobs = self.sync.store.blobs("uploads")
        source = uploads.source_for(name, len(content), self.caller, blobs.listing())  # A refusal waits for no indexer.

        def raise_if_cancelled() -> None:
            if cancelled() or source not in blobs.listing():
                raise UsageError(f"the upload of {source.rpartition('/')[2]} was cancelled before it was finished.")

        def on_progress(progress: Progress) -> None:
            raise_if_cancelled()
            self.sync.on_progress(progress)

        def undo() -> None:
            blobs.delete(source) if before is None else blobs.put(source, before)

        cancellable = replace(self.sync, on_progress=on_progress)
        with self.sync.reserved(source):
            with self._writing() as writer:
                uploads.source_for(name, len(content), self.caller, blobs.listing())
                before = blobs.get(source)
                blobs.put(source, content)
                try:
                    problem = self._read(cancellable, writer, source)
                except BaseException:
                    with suppress(CitewellError):
                        undo()
                    raise
                if problem:
                    undo()
                    self._read(self.sync, writer, source)
            if problem:
                raise UsageError(f"{source.rpartition('/')[2]} cannot be read: {problem}.")
            try:
                cancellable.embed(self.encoder, after(embed_seconds), source.__eq__)
                raise_if_cancelled()
            except BaseException:
                with suppress(CitewellError), self._writing() as writer:
                    if blobs.get(source) == content:  # It may have been removed, or replaced again.
                        undo()
                    self._read(self.sync, writer, source)
                raise
        return source

    def remove(self, source: str) -> None:
        blobs = self.sync.store.blobs("uploads")
        if source not in blobs.listing() or not (self.caller is None or source.startswith(prefix_of(self.caller))):
            raise NotFoundError(f"you have no upload {source!r}.")
        if not self.sync.owners_view().in_source(source, limit=1):
            blobs.delete(source)  # It is being read, under the lock. This stops that.
        with self._writing() as writer:
            blobs.delete(source)
            self._read(self.sync, writer, source)

    @contextmanager
    def _writing(self) -> Iterator[Writer]:
        with self.sync.writing(self.encoder, rebuild=False) as writer:
            # Publishing half a sync would show files that it had not yet found to be moved from a closed path.
            if not all(map(is_upload, writer.unpublished())):
                raise StoreError("a sync of the folder is unfinished. Try again once `citewell index` has run.")
            yield writer
            writer.publish(self.sync.policy.current().config.rules)

    def _read(self, sync: Sync, writer: Writer, source: str) -> str | None:
        """Sync the index with the stored uploads, and return why `source` cannot be read."""
        files = writer.files()
        sync.read_uploads(writer, files, self.encoder, Batches(writer, self.encoder, sync.executor))
        return files[source].problem if source in files else None
