"""One sync: walk the folder, read what has changed, and publish a version."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING

from citewell.config import Config, matches
from citewell.errors import CitewellError, NotFoundError, StoreError, UsageError
from citewell.progress import OnProgress
from citewell.store import Policy, Store, Version
from citewell.store.protocol import EncoderRecord, FileState, Writer
from citewell.store.uploads import is_upload, prefix_of
from citewell.sync import holds, uploads
from citewell.sync.batches import Batches
from citewell.sync.mounts import Tree, guard_deletions, listed
from citewell.sync.report import Report, Skipped, Warned
from citewell.sync.update import UNSEEN, Update
from citewell.sync.workers import Executor
from citewell.types import Caller

if TYPE_CHECKING:
    from citewell.models.protocols import Encoder

_TIME_TO_SAVE_SECONDS = 0.1


@dataclass(frozen=True)
class Sync:
    """What a sync works with."""

    store: Store
    policy: Policy
    executor: Executor
    on_progress: OnProgress

    def listing(self) -> Tree:
        return listed(self.store, self.policy)

    def look(self) -> object:
        """Return something that is different whenever a sync might have work to do."""
        try:
            listing = self.listing()
            return listing.files, listing.skipped, listing.warnings, self.policy.current()
        except CitewellError as error:
            return str(error)

    def run(
        self, encoder: "Encoder", *, rebuild: bool = False, accept_access: bool = False, accept_deletions: bool = False
    ) -> Report:
        with self._writing(encoder, rebuild=rebuild) as writer:
            listing = self.listing()
            if not accept_deletions:
                self._refuse_if_emptied(listing, writer)
            if accept_access:
                self.policy.accept()
            files = writer.files()
            in_force = self.policy.current(strict=not (files or writer.sources_before()))
            batches = Batches(writer, encoder, self.executor, lambda: writer.checkpoint(in_force.config.rules))
            try:
                Update(listing, files, encoder, batches, self.on_progress).run(self.executor)
                self._read_uploads(writer, files, encoder, batches)
            except BaseException:
                with suppress(CitewellError):
                    writer.checkpoint(in_force.config.rules)
                raise
            self.policy.hold(holds.for_unreadable(files))
            self._forget_missing(writer, files, listing, accept_deletions=accept_deletions)
            if not accept_access and (moves := writer.moves()):
                rules = self.policy.for_callers().config.rules
                self.policy.hold(holds.for_moves(moves, rules, self.store.settings().holds))
            version = writer.publish(in_force.config.rules)
            # Only now do readers have the mended file's own `access`.
            self.policy.release(holds.mended(self.store.settings().holds, files))
            return self._report(listing, files, version, batches.embedded)

    def upload(self, encoder: "Encoder", name: str, content: bytes, caller: Caller | None) -> str:
        """Keep a file and publish a version with it, or change nothing. The folder is not needed."""
        shelf = self.store.shelf("uploads")
        uploads.source_for(name, len(content), caller, shelf.listing())  # So that a refusal waits for no indexer.
        with self._writing_uploads(encoder) as writer:
            source = uploads.source_for(name, len(content), caller, shelf.listing())
            before, files = shelf.get(source), writer.files()
            batches = Batches(writer, encoder, self.executor, lambda: None)

            def undo() -> None:
                shelf.delete(source) if before is None else shelf.put(source, before)

            shelf.put(source, content)
            try:
                self._read_uploads(writer, files, encoder, batches)
            except BaseException:
                with suppress(CitewellError):
                    undo()
                raise
            if problem := files[source].problem:
                undo()
                self._read_uploads(writer, files, encoder, batches)
        if problem:
            raise UsageError(f"{source.rpartition('/')[2]} cannot be read: {problem}.")
        return source

    def remove_upload(self, encoder: "Encoder", source: str, caller: Caller | None) -> None:
        shelf = self.store.shelf("uploads")
        if source not in shelf.listing() or not (caller is None or source.startswith(prefix_of(caller))):
            raise NotFoundError(f"you have no upload {source!r}.")
        with self._writing_uploads(encoder) as writer:
            shelf.delete(source)
            self._read_uploads(writer, writer.files(), encoder, Batches(writer, encoder, self.executor, lambda: None))

    def status(self) -> Report:
        """Report on the folder as the last sync left it, changing nothing."""
        try:
            listing = self.listing()
        except UsageError:
            listing = Tree(self.store.folder)
        return self._report(listing, self.store.files(), None, 0)

    @contextmanager
    def _writing(self, encoder: "Encoder", *, rebuild: bool) -> Iterator[Writer]:
        writing = self.store.writing(EncoderRecord.of(encoder), rebuild=rebuild, on_progress=self.on_progress)
        with writing as writer, closing(self.executor):
            yield writer

    @contextmanager
    def _writing_uploads(self, encoder: "Encoder") -> Iterator[Writer]:
        with self._writing(encoder, rebuild=False) as writer:
            # Publishing half a sync would show files that it had not yet found to be moved from a closed path.
            if not all(map(is_upload, writer.unpublished())):
                raise StoreError("a sync of the folder is unfinished. Try again once `citewell index` has run.")
            yield writer
            writer.publish(self.policy.current().config.rules)

    def _read_uploads(self, writer: Writer, files: dict[str, FileState], encoder: "Encoder", batches: Batches) -> None:
        with uploads.listed(self.store) as listing:
            Update(listing, files, encoder, batches, self.on_progress).run(self.executor)
        gone = [source for source in files if is_upload(source) and source not in listing.files]
        writer.forget(gone)
        for source in gone:
            del files[source]

    def _forget_missing(
        self, writer: Writer, files: dict[str, FileState], listing: Tree, *, accept_deletions: bool
    ) -> None:
        if missing := [source for source in files if not (listing.may_hold(source) or is_upload(source))]:
            # An editor that saves by deleting and writing again leaves a file missing for a moment.
            time.sleep(_TIME_TO_SAVE_SECONDS)
            again = self.listing()
            if not accept_deletions:
                self._refuse_if_emptied(again, writer)
            gone = [source for source in missing if not again.may_hold(source)]
            writer.forget(gone)
            for source in gone:
                del files[source]

    def _refuse_if_emptied(self, listing: Tree, writer: Writer) -> None:
        guard_deletions(listing, self.store, writer.sources_before())

    def _report(self, listing: Tree, files: dict[str, FileState], new: Version | None, embedded: int) -> Report:
        in_force = self.policy.current()
        noted = [file for file in files.values() if file.problem or file.warnings]
        skipped = listing.skipped + [Skipped(f.source, f.problem) for f in noted if f.problem and f.problem != UNSEEN]
        warnings = [Warned(file.source, message) for file in noted for message in _warnings(file)]
        warnings += [*holds.warnings(self.store.settings().holds, files), *listing.warnings]
        notices = [in_force.notice] if in_force.notice else _idle_patterns(in_force.config, files)
        view = self.store.view(None, None, in_force.config)
        return Report(
            version=view.version,
            added=new.added if new else [],
            changed=new.changed if new else [],
            removed=new.removed if new else [],
            skipped=sorted(skipped),
            warnings=[Warned(self.policy.path.name, notice) for notice in notices] + sorted(warnings),
            left_out=dict(sorted(listing.left_out.items())),
            sources=sum(file.content is not None for file in files.values()),
            passages=view.count(),
            embedded=embedded,
            partial=view.partial,
        )


def _warnings(file: FileState) -> tuple[str, ...]:
    if file.content and file.problem:
        return ("it cannot be read now, so its last good content is kept",)
    return file.warnings


def _idle_patterns(config: Config, files: dict[str, FileState]) -> list[str]:
    """Point out patterns that match nothing: a misspelt one leaves open what it was meant to close."""
    named = [("the access rule", rule.pattern) for rule in config.rules]
    named += [("the collection path", path) for collection in config.collections for path in collection.paths]
    # Most patterns name a folder, so one file from each is tried first.
    likely = {source.rpartition("/")[0]: source for source in files}.values() if named else ()
    return [
        f"{kind} {pattern!r} matches no file. Check its spelling."
        for kind, pattern in named
        if files and not any(matches(pattern, source) for source in chain(likely, files))
    ]
