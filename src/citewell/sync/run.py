"""One sync: walk the folder, read what has changed, and publish a version."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

from citewell.config import Config, matches
from citewell.errors import CitewellError, UsageError
from citewell.progress import OnProgress, Progress, silent
from citewell.store import Policy, Store, Version, View
from citewell.store.protocol import EncoderRecord, FileState, InheritedAccess, Writer
from citewell.store.uploads import is_upload
from citewell.sync import embedding, inherited_access, uploads
from citewell.sync.batches import Batches
from citewell.sync.mounts import Tree, guard_deletions, listed, require_all
from citewell.sync.report import Report, Skipped, Warned
from citewell.sync.update import OUTLINE, UNSEEN, Outlines, Update, large_files_not_named
from citewell.sync.workers import Executor

if TYPE_CHECKING:
    from citewell.models.protocols import Encoder

_TIME_TO_SAVE_SECONDS = 0.1
_MANY_PASSAGES = 20_000


@dataclass(frozen=True)
class ReadLimits:
    """Where a first indexing may stop reading. The version then stays partial until a later sync reads the rest."""

    rows: bool = True
    """Whether to go on from a large table itself to the passages of its rows."""
    deadline: float | None = None
    """By `time.monotonic`. Reading stops at the first file that is finished after it."""
    question: str = ""
    """Files whose paths have its words are read first."""
    only_named: bool = False
    """Whether, if the question names some large files, to leave the other large ones unread."""

    def expired(self) -> bool:
        return self.deadline is not None and time.monotonic() >= self.deadline


@dataclass(frozen=True)
class Sync:
    """Incremental indexing of a folder, its added sources and its uploads into one store."""

    store: Store
    policy: Policy
    executor: Executor
    on_progress: OnProgress
    _reserved: list[str] = field(default_factory=list)

    def listing(self) -> Tree:
        return listed(self.store, self.policy)

    def look(self) -> object:
        """Return a fingerprint of the files and the policy, which changes whenever a sync might have work to do."""
        try:
            listing = self.listing()
            return listing.files, listing.skipped, listing.warnings, self.policy.current()
        except CitewellError as error:
            return str(error)

    def run(
        self,
        encoder: "Encoder",
        *,
        rebuild: bool = False,
        accept_access: bool = False,
        accept_deletions: bool = False,
        embed_seconds: float | None = None,
        stop: Callable[[], bool] = lambda: False,
        limits: ReadLimits | None = None,
    ) -> Report:
        """Publish a version that keywords can search, and then embed for `embed_seconds`, or until told to `stop`."""
        with self.writing(encoder, rebuild=rebuild) as writer:
            listing = self.listing()
            if not accept_deletions:
                self._refuse_if_emptied(listing, writer)
                if rebuild:
                    require_all(listing)
            if accept_access:
                self.policy.accept()
            files = writer.files()
            self.policy.add_inherited_access(
                {InheritedAccess(source, (), False) for source in files if listing.closes(source)}
            )
            in_force = self.policy.current(strict=not (files or writer.sources_before()))
            first = not (rebuild or self._has_whole_version())
            if resumed := first and bool(files):
                self._forget_missing(writer, files, listing, accept_deletions=accept_deletions)

            def keep_closed() -> None:
                self.policy.add_inherited_access(inherited_access.for_unreadable(files))
                if not accept_access and (moves := writer.moves()):
                    rules = self.policy.for_callers().config.rules
                    self.policy.add_inherited_access(
                        inherited_access.for_moves(moves, rules, self.store.settings().inherited_access)
                    )

            def checkpoint() -> None:
                if resumed:
                    keep_closed()
                writer.checkpoint(in_force.config.rules)

            # A rebuild takes the place of a finished index, so it must be finished itself.
            batches = Batches(writer, encoder, self.executor, checkpoint, embeds=rebuild)
            may_stop_early = first and not batches.embeds and embed_seconds is not None
            try:
                whole = self._read(
                    listing, files, encoder, batches, (limits or ReadLimits()) if may_stop_early else None
                )
                self.read_uploads(writer, files, encoder, batches)
            except BaseException:
                with suppress(CitewellError):
                    batches.checkpoint()
                raise
            self.policy.add_inherited_access(inherited_access.for_unreadable(files))
            self._forget_missing(writer, files, listing, accept_deletions=accept_deletions)
            keep_closed()
            version = None
            with self._progress_if(batches.passages >= _MANY_PASSAGES, "Indexing keywords"):
                if whole:
                    version = writer.publish(in_force.config.rules)
                else:
                    writer.checkpoint(in_force.config.rules)
            # Only now do readers have the mended file's own `access`.
            mended = inherited_access.mended(self.store.settings().inherited_access, files)
            self.policy.remove_inherited_access({each for each in mended if not listing.closes(each.source)})
            report = self._report(listing, files, version, batches.embedded)
        if not report.pending or embed_seconds == 0:
            return report
        embedded = self.embed(encoder, embedding.after(embed_seconds, stop))
        return replace(report, embedded=report.embedded + embedded, pending=self.owners_view().pending())

    def embed(self, encoder: "Encoder", stop: Callable[[], bool], wanted: Callable[[str], bool] | None = None) -> int:
        """Embed the sources that are `wanted`, by default all that are not `reserved`. Return how many texts."""
        backlog = self.store.backlog(EncoderRecord.of(encoder), wanted or (lambda source: source not in self._reserved))
        with closing(self.executor):
            return embedding.embed(backlog, encoder, self.executor, self.on_progress, stop) if backlog else 0

    @contextmanager
    def reserved(self, source: str) -> Iterator[None]:
        """Reserve a source for the caller to embed, so that other calls do not wait for it."""
        self._reserved.append(source)
        try:
            yield
        finally:
            self._reserved.remove(source)

    def share_read(self) -> float:
        """Return how much of the folder has been read, by bytes, from 0 to 1."""
        files, read = self.listing().files, self.store.files()
        total = sum(entry.size for entry in files.values())
        return sum(entry.size for source, entry in files.items() if source in read) / total if total else 1.0

    def owners_view(self) -> View:
        return self.store.view(None, None, Config())

    def status(self) -> Report:
        """Report on the folder as the last sync left it, changing nothing."""
        try:
            listing = self.listing()
        except UsageError:
            listing = Tree(self.store.folder)
        return self._report(listing, self.store.files(), None, 0)

    @contextmanager
    def writing(self, encoder: "Encoder", *, rebuild: bool) -> Iterator[Writer]:
        writing = self.store.writing(EncoderRecord.of(encoder), rebuild=rebuild, on_progress=self.on_progress)
        with writing as writer, closing(self.executor):
            yield writer

    def read_uploads(self, writer: Writer, files: dict[str, FileState], encoder: "Encoder", batches: Batches) -> None:
        with uploads.listed(self.store) as listing:
            Update(listing, files, encoder, batches, self.on_progress).run(self.executor)
        gone = [source for source in files if is_upload(source) and source not in listing.files]
        writer.forget(gone)
        for source in gone:
            del files[source]

    def _has_whole_version(self) -> bool:
        view = self.owners_view()
        return bool(view.version) and not view.partial

    def _read(
        self,
        listing: Tree,
        files: dict[str, FileState],
        encoder: "Encoder",
        batches: Batches,
        limits: ReadLimits | None,
    ) -> bool:
        """Read the folder, and then the rows of tables that were only outlined. Return whether that is all done."""
        outlines: Outlines = "make" if limits else "keep"
        limits = limits or ReadLimits()
        update = partial(Update, listing, files, encoder, batches, self.on_progress, question=limits.question)
        postponed = large_files_not_named(listing, limits.question) if limits.only_named else set()
        if not update(outlines=outlines, postponed=postponed).run(self.executor, limits.expired):
            return False
        if not any(file.reader == OUTLINE and source in listing.files for source, file in files.items()):
            return True
        if not limits.rows:
            return False
        batches.last_checkpoint()  # Another would show a table's outline beside half of its rows.
        return update(outlines="replace").run(self.executor, limits.expired)

    @contextmanager
    def _progress_if(self, slow: bool, task: str) -> Iterator[None]:
        on_progress = self.on_progress if slow else silent
        on_progress(Progress(task, 0, 1, "steps"))
        yield
        on_progress(Progress(task, 1, 1, "steps"))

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
        warnings += [*inherited_access.warnings(self.store.settings().inherited_access, files), *listing.warnings]
        notices = [in_force.notice] if in_force.notice else _unmatched_patterns(in_force.config, files)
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
            pending=view.pending(),
        )


def _warnings(file: FileState) -> tuple[str, ...]:
    if file.content and file.problem:
        return ("it cannot be read now, so its last good content is kept",)
    return file.warnings


def _unmatched_patterns(config: Config, files: dict[str, FileState]) -> list[str]:
    """Warn of patterns that match nothing: a misspelt one leaves open what it was meant to close."""
    named = [("the access rule", rule.pattern) for rule in config.rules]
    named += [("the collection path", path) for collection in config.collections for path in collection.paths]
    # Most patterns name a folder, so one file from each is tried first.
    likely = {source.rpartition("/")[0]: source for source in files}.values() if named else ()
    return [
        f"{kind} {pattern!r} matches no file. Check its spelling."
        for kind, pattern in named
        if files and not any(matches(pattern, source) for source in chain(likely, files))
    ]
