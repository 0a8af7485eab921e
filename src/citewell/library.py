"""The object that users hold."""

import logging
import os
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self, Unpack

from citewell.config import CONFIG_NAME
from citewell.errors import CitewellError, StoreError, UsageError
from citewell.grids import Grids
from citewell.models import Models
from citewell.progress import OnProgress, Progress, silent
from citewell.settings import expanded
from citewell.sources import AddedSource, SourceOptions, Sources
from citewell.store import Health, Policy, Store, Version, View, open_store
from citewell.store.filters import Day, Filters, Paths
from citewell.store.location import index_directory, is_address, is_elsewhere, require_folder
from citewell.store.mounts import NO_FOLDER
from citewell.store.opening import make_without_folder, open_address
from citewell.store.protocol import EncoderRecord
from citewell.store.tokens import Tokens
from citewell.store.uploads import UPLOADERS, UPLOADS, note_uploader, prefix_of, uploaders
from citewell.sync import Executor, Report, Sync, Workers, changes, leaves_out
from citewell.sync.embedding import after
from citewell.sync.originals import original
from citewell.sync.uploading import Uploader
from citewell.tables import Column
from citewell.types import Caller, Hit, Match

if TYPE_CHECKING:
    from citewell import agent, sandbox, verify
    from citewell.agent.planners.grid.rows import Row
    from citewell.models.protocols import Encoder
    from citewell.store.copying import Copied
    from citewell.sync.workers import Rows

_log = logging.getLogger("citewell")


@dataclass(frozen=True, slots=True)
class ModelStatus:
    """A model, and where it is if it needs no download."""

    role: str
    name: str
    path: Path | None
    """None too if it is damaged."""
    problem: str | None = None


@dataclass(frozen=True, slots=True)
class Checkup:
    """What `Library.doctor` found."""

    folder: Path
    index: Path | str
    """Its directory, or its address without credentials."""
    models: list[ModelStatus]
    health: Health
    report: Report | None
    """The state in which the last sync left the folder; None if the index cannot be read."""
    python_obstacle: str | None = None
    """Why the `python` tool is not offered on this machine; None if it is."""


@dataclass(frozen=True, slots=True)
class Definition:
    """What a column or a term means, or a rule about it."""

    term: str
    meaning: str
    source: str
    quote: str
    understood: bool
    """False for a rule that could not be turned into a plan, so that questions which depend on it are refused."""


@dataclass(frozen=True, slots=True)
class DescribedTable:
    """A table's profile, over the rows that the caller may read, and what the documents say of it."""

    name: str
    source: str
    sheet: str
    rows: int
    columns: tuple[Column, ...]
    notes: tuple[str, ...]
    definitions: list[Definition]
    pages: tuple[int, ...] = ()
    """For a table inside a document that has pages, those that it is on."""


class Library:
    """A folder and its index. Get one from `Library.open`; threads may share it."""

    def __init__(
        self,
        folder: str | Path | None,
        *,
        index: str | Path | None,
        config: str | Path | None,
        models: Models,
        executor: Executor,
        on_progress: OnProgress,
        moved_from: str | Path | None = None,
    ) -> None:
        root, former = (None if path is None else _resolved(path) for path in (folder, moved_from))
        if former and not root:
            raise UsageError("name the folder's new place too.")
        if is_address(index):
            self._store: Store = open_address(str(index), root, former)
        else:
            directory = index_directory(root, index)
            if root is not None:
                _require_outside(root, directory, named=index is not None)
            self._store = open_store(directory, root, former)
        self._close = weakref.finalize(self, self._store.close)
        self._policy = Policy(self._store, None if config is None else _absolute(config))
        self._sync = Sync(self._store, self._policy, executor, on_progress)
        self._grids = Grids(self._store)
        self._sources = Sources(self._store, self._policy, on_progress)
        self._models = models
        self._on_progress = on_progress
        self._told: dict[bool, str | None] = {}  # The last notice to the owner (True) and to callers.
        self._adopted: str | None = None
        self._told_read_only = False

    @classmethod
    def open(
        cls,
        folder: str | Path | None = None,
        *,
        index: str | Path | None = None,
        config: str | Path | None = None,
        sync: bool = True,
        quality: str = "standard",
        encoder: str | Path | None = None,
        encoder_url: str | None = None,
        reranker: str | Path | None = None,
        reader: str | Path | None = None,
        selector: str | Path | None = None,
        scheduler: str | None = None,
        moved_from: str | Path | None = None,
        on_progress: OnProgress = silent,
        create: bool = False,
        embed_seconds: float | None = None,
    ) -> Self:
        """Open a folder, or one file, and sync it unless told not to. With only `index`, open that as it is.

        With the address of a Dask `scheduler`, its workers read and embed the files. With `create` and no folder, a
        library for added sources alone is made if there is none: at `index`, or else as the user's default one.
        `moved_from` gives the folder the index that it had at another path, where that cannot be recognised.
        `embed_seconds` is as in `sync`.
        """
        if create and folder is None:
            make_without_folder(index)
        models = Models(
            encoder=encoder,
            encoder_url=encoder_url,
            reranker=reranker,
            reader=reader,
            selector=selector,
            quality=quality,
            on_progress=on_progress,
        )
        executor = _executor(scheduler)
        library = cls(
            folder,
            index=index,
            config=config,
            models=models,
            executor=executor,
            on_progress=on_progress,
            moved_from=moved_from,
        )
        try:
            if sync and (folder is not None or not library.has_folder) and library._can_sync():
                library.sync(embed_seconds=embed_seconds)
        except BaseException:
            library.close()
            raise
        return library

    def sync(
        self,
        *,
        rebuild: bool = False,
        accept_access: bool = False,
        accept_deletions: bool = False,
        embed_seconds: float | None = None,
    ) -> Report:
        """Bring the index up to date with the folder.

        `rebuild` reads and embeds everything again. `accept_access` puts a looser citewell.toml in force.
        `accept_deletions` confirms that a large folder is meant to be almost empty now.
        `embed_seconds` limits the embedding, which comes last. What is left is found by keywords until `embed` is done.
        """
        return self._sync.run(
            self._encoder_for_sync(),
            rebuild=rebuild,
            accept_access=accept_access,
            accept_deletions=accept_deletions,
            embed_seconds=_seconds(embed_seconds),
        )

    def embed(
        self,
        *,
        seconds: float | None = None,
        stop: threading.Event | None = None,
        on_progress: OnProgress | None = None,
    ) -> int:
        """Embed what is pending, for at most `seconds` or until `stop` is set. Return how many passages are left.

        Searches, syncs and uploads go on meanwhile. `on_progress` takes the place of the library's own listener.
        """
        return self._embed(_seconds(seconds), stop or threading.Event(), on_progress or self._on_progress)

    def pending(self, *, caller: Caller | None = None) -> list[str]:
        """Return those of the caller's sources that are not wholly embedded, and their uploads that are being read."""
        view, own = self._view(caller, None), prefix_of(caller) if caller else UPLOADS
        uploads = {source for source in self._store.blobs("uploads").listing() if source.startswith(own)}
        return sorted([*view.pending_sources(), *(uploads and uploads.difference(view.sources()))])

    def watch(
        self,
        *,
        stop: threading.Event | None = None,
        poll: bool = False,
        on_progress: OnProgress = silent,
        embed_seconds: float | None = None,
    ) -> Iterator[Report | CitewellError]:
        """Sync now and whenever the folder changes, until `stop` is set. Yield each report, or what went wrong.

        `on_progress` hears of these syncs, as does the library's own listener. A change does not wait for
        embedding, but without `embed_seconds` the reports do.
        """
        stop, seconds = stop or threading.Event(), _seconds(embed_seconds)
        failures, reports = 0, list[Report | CitewellError]()

        def tell_both(progress: Progress) -> None:
            self._on_progress(progress)
            on_progress(progress)

        sync = replace(self._sync, on_progress=tell_both)

        def look() -> object:
            return self._sync.look(), failures

        with closing(changes(self._store.folder, look, stop=stop, poll=poll)) as waiting, self._sources.scheduled():
            for changed in waiting:
                self._require_open()
                try:
                    reports.append(report := sync.run(self._encoder_for_sync(), embed_seconds=seconds, stop=changed))
                    if report.pending and seconds is None and changed():
                        continue
                except CitewellError as error:
                    # A full disk or a server that is down can mend with no change in the folder, so try again.
                    failures += not isinstance(error, UsageError)
                    reports.append(error)
                yield from reports
                reports.clear()
        yield from reports

    def add_source(self, name: str, address: str | Path, **options: Unpack[SourceOptions]) -> Report:
        """Add a folder, site, repository, bucket, drive or database, fetch it and sync. Its files are `name/...`."""
        self._require_open()
        self._sources.add(name, address, options)
        return self.sync()

    def added_sources(self) -> list[AddedSource]:
        """Return what `add_source` has added, and how each one's last refresh went. This is for the owner alone."""
        self._require_open()
        return self._sources.listed()

    def refresh(self, name: str | None = None, *, accept_deletions: bool = False) -> Report:
        """Fetch what has changed in one added source, or in all, and sync. One that is down gives a warning."""
        self._require_open()
        self._sources.refresh(name, accept_deletions=accept_deletions)
        return self.sync()

    def remove_source(self, name: str) -> Report:
        """Take out an added source, and sync. Older versions keep its text until they are pruned."""
        self._require_open()
        return self._sources.remove(name, self.sync)

    def search(
        self,
        query: str | Sequence[str],
        *,
        k: int = 5,
        caller: Caller | None = None,
        collection: str | None = None,
        at: int | None = None,
        path: Paths | None = None,
        since: Day | None = None,
        until: Day | None = None,
        mode: str = "hybrid",
        rerank: bool = True,
        follow: bool = True,
        explain: bool = False,
    ) -> list[Hit]:
        """Return the passages most likely to answer `query`, best first. No good match is an empty list."""
        from citewell.search import Searcher

        filters = Filters.of(path, since, until)
        if mode == "keyword":
            models, view = self._models, self._view(caller, at)
        else:
            models = self._adopted_models()
            view = self._view_for(models, caller, at)
        searcher = Searcher(filters.applied(view.narrowed(collection=collection)), models)
        return [found.hit(explain) for found in searcher.find(query, k=k, mode=mode, rerank=rerank, follow=follow)]

    def find(
        self,
        text: str,
        path: Paths | None = None,
        since: Day | None = None,
        until: Day | None = None,
        *,
        caller: Caller | None = None,
        at: int | None = None,
    ) -> list[Match]:
        """Return every source that has `text` as whole words, sorted. Case, accents and line wraps do not matter."""
        from citewell.search.exact import find

        return find(Filters.of(path, since, until).applied(self._view(caller, at)), text)

    def read(self, source: str | Path, *, caller: Caller | None = None, at: int | None = None) -> str:
        """Return the whole text of a source, as it was extracted."""
        return self._view(caller, at).read(_source(source))

    def sources(self, *, caller: Caller | None = None, at: int | None = None) -> list[str]:
        """Return the sources that `caller` may see, sorted."""
        return self._view(caller, at).sources()

    def original(self, source: str | Path, *, caller: Caller | None = None) -> bytes:
        """Return a source's file as it was last indexed, to a caller who may see all of it."""
        return original(self._store, self._view(caller, None), _source(source))

    def upload(
        self,
        name: str,
        content: bytes,
        *,
        caller: Caller | None = None,
        embed_seconds: float | None = None,
        cancel: threading.Event | None = None,
    ) -> str:
        """Keep a file with the index and return its source. No other caller sees it; the folder's owner does.

        `embed_seconds` is as in `sync`. Setting `cancel` before it returns takes it back, and raises UsageError.
        """
        self._view(caller, None)
        if not isinstance(name, str) or not isinstance(content, bytes):
            raise UsageError("an upload is a file's name and its bytes.")
        note_uploader(self._store.blobs(UPLOADERS), caller)
        uploader, cancel = Uploader(self._sync, self._adopted_models().encoder, caller), cancel or threading.Event()
        return uploader.add(name, content, embed_seconds=_seconds(embed_seconds), cancelled=cancel.is_set)

    def remove_upload(self, source: str | Path, *, caller: Caller | None = None) -> None:
        """Take out one of the caller's uploads. Older versions keep its text until they are pruned."""
        self._view(caller, None)
        Uploader(self._sync, self._adopted_models().encoder, caller).remove(_source(source))

    def tables(self, *, caller: Caller | None = None, at: int | None = None) -> list[DescribedTable]:
        """Return each table's profile, and the definitions that were understood for it."""
        from citewell.semantic.audit import definitions

        view = self._view(caller, at)

        def defined(table: str) -> list[Definition]:
            return [
                Definition(d.term, d.meaning, d.passage.source if d.passage else CONFIG_NAME, d.quote, d.understood)
                for d in definitions(view, table)
            ]

        return [
            DescribedTable(t.name, t.source, t.sheet, t.rows, t.columns, t.notes, defined(t.name), t.pages)
            for t in view.tables()
        ]

    def sql(self, query: str, *, caller: Caller | None = None, at: int | None = None) -> "sandbox.QueryResult":
        """Run one SELECT statement, in DuckDB's SQL, over the rows that `caller` may read."""
        from citewell.sandbox import user_query

        return user_query(self._view(caller, at), query)

    def ask(self, question: str, **options: "Unpack[agent.AskOptions]") -> "agent.Answer":
        """Answer from the documents, with checked citations, or say that they do not hold the answer."""
        return self.chat(**options).ask(question)

    def grid(
        self,
        questions: Sequence[str],
        *,
        name: str | None = None,
        parallel: int = 4,
        on_row: "Callable[[Row], object] | None" = None,
        **options: "Unpack[agent.AskOptions]",
    ) -> "list[Row]":
        """Put the same questions to every document. With a `name`, also save the answers as a typed table.

        Cells that were read before are not read again. Once `cancel` is set, the rows finished so far are returned.
        """
        from citewell.agent.planners.grid.job import GridJob

        job = GridJob(questions, self._store.blobs, name, parallel, on_row)
        return job.rows_of(self.chat(**options)._turn(job).answer)

    def chat(self, **options: "Unpack[agent.AskOptions]") -> "agent.Chat":
        """Start a conversation, whose `ask` remembers earlier turns."""
        from citewell.agent import Chat

        return Chat(self._deps(), **options)

    def summarize(
        self, source: str | Path, *, focus: str | None = None, **options: "Unpack[agent.AskOptions]"
    ) -> "agent.Answer":
        """Summarise a document, or those of a folder or a pattern. With a `focus`, only as they bear on that."""
        from citewell.agent.planners.summary import Summarize

        return self.chat(**options)._turn(Summarize.of(source, focus)).answer

    def diff(
        self,
        source: str | Path,
        other: str | Path | None = None,
        *,
        since_version: int | None = None,
        **options: "Unpack[agent.AskOptions]",
    ) -> "agent.Answer":
        """List the changes from a document or folder to `other`, or since a version: by default, its last change."""
        from citewell.agent.planners.diff import Diff

        return self.chat(**options)._turn(Diff.of(source, other, since_version)).answer

    def check(
        self, text: str, *, caller: Caller | None = None, collection: str | None = None, at: int | None = None
    ) -> "list[verify.CheckedSentence]":
        """Judge each sentence of `text` against the documents."""
        from citewell.verify import check_text

        return check_text(text, partial(self.search, k=3, caller=caller, collection=collection, at=at), self._models)

    @property
    def folder(self) -> Path:
        """The folder, or the one file, that it reads."""
        return self._store.folder

    @property
    def has_folder(self) -> bool:
        """False for a library of added sources alone. Its `folder` is then an empty one inside the index."""
        return self._store.folder != self._store.home / NO_FOLDER

    @property
    def index(self) -> str:
        """Where the index is, as `Library.open(index=)` takes it. An address comes without its credentials."""
        return str(self._store.location)

    @property
    def runs(self) -> "agent.Runs":
        """The stored runs of earlier questions."""
        from citewell.agent import Runs

        return Runs(self._deps())

    @property
    def grids(self) -> Grids:
        """The saved grids."""
        self._require_open()
        return self._grids

    @property
    def tokens(self) -> Tokens:
        """The tokens that a server of this library accepts."""
        self._require_open()
        return Tokens(self._store.blobs("tokens"))

    def versions(self) -> list[Version]:
        """Return the versions that are kept, oldest first."""
        self._require_open()
        return self._store.versions()

    def prune(self, *, keep: int = 1) -> list[int]:
        """Erase all but the newest `keep` versions, and the runs that used them. Return their numbers."""
        self._require_open()
        if not isinstance(keep, int) or keep < 1:
            raise UsageError(f"keep is a number of versions, 1 or more, not {keep!r}.")
        erased = self._store.prune(keep=keep, on_progress=self._on_progress)
        self._store.runs.keep_versions([version.number for version in self.versions()])
        self._grids._prune(self._view(None, None))
        self.runs._sweep()
        return erased

    def copy_to(self, address: str) -> "Copied":
        """Copy the current version into a new library in Solr, with its rules, tokens, uploads and runs.

        Nothing is read again, and only rows that have no vector here are embedded. This library stays as it is.
        """
        from citewell.agent.runs.record import from_json
        from citewell.store.copying import copy

        def about(body: str) -> tuple[str, str, Caller | None, int]:
            run = from_json(body)
            return run.id, run.conversation, run.caller, run.oldest_version

        def embed(texts: Sequence[str]) -> "Rows":
            self._require_encoder(models := self._adopted_models())
            return models.encoder.embed_passages(texts)

        self._require_open()
        return copy(self._store, self._policy, address, about, embed, self._on_progress)

    def doctor(self) -> Checkup:
        """Check the whole index, repair what can be derived again, and say what was skipped. Downloads nothing."""
        from citewell.sandbox.python import obstacle

        self._require_open()
        health, models, report = self._store.check(), self._adopted_models(), None
        status, damage = checked(models)
        health.problems.extend(damage.values())
        with suppress(StoreError):  # The check has already said why.
            report = self._sync.status()
        try:
            if not is_elsewhere(self._store.folder):
                require_folder(self._store.folder)
            if report and any(model.role == "encoder" and model.path for model in status):
                self._require_encoder(models)
        except UsageError as error:
            health.problems.append(str(error))
        return Checkup(self._store.folder, self._store.location, status, health, report, obstacle())

    def close(self) -> None:
        """Let go of the index's files. The models stay loaded, for other libraries in this process."""
        self._grids._close()
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _view(self, caller: Caller | None, at: int | None) -> View:
        """Return what `caller` may see at version `at`, by the rules as they are at this moment."""
        self._require_open()
        if caller is not None and not isinstance(caller, Caller):
            raise UsageError(f"caller is a Caller(name, groups), or None for the owner, not {caller!r}.")
        if at is not None and (isinstance(at, bool) or not isinstance(at, int)):
            raise UsageError(f"at is the number of a version, not {at!r}.")
        in_force = self._policy.for_callers() if caller else self._policy.current()
        notice = in_force.discreet_notice if caller else in_force.notice
        if notice != self._told.get(caller is None):
            self._told[caller is None] = notice
            if notice:
                _log.warning("warning: %s", notice)
        view = self._store.view(caller, at, in_force.applied)
        return view.with_tables(partial(self._grids._tables, caller, view))

    def _embed(
        self,
        seconds: float | None,
        stop: threading.Event,
        on_progress: OnProgress,
        wanted: Callable[[str], bool] | None = None,
    ) -> int:
        if self._view(None, None).pending():
            self._require_encoder(models := self._adopted_models())
            replace(self._sync, on_progress=on_progress).embed(models.encoder, after(seconds, stop.is_set), wanted)
        return self._view(None, None).pending()

    def _view_for(self, models: Models, caller: Caller | None, at: int | None) -> View:
        """Return a view whose vectors are sure to be those of `models`."""
        view = self._view(caller, at)
        self._require_encoder(models)
        return view

    def _require_encoder(self, models: Models) -> None:
        if recorded := self._store.encoder():
            recorded.require(EncoderRecord.of(models.encoder), self._store.folder)

    def _encoder_for_sync(self) -> "Encoder":
        self._require_open()
        require_folder(self._store.folder)
        return self._adopted_models().encoder

    def _adopted_models(self) -> Models:
        """Return the models, with the index's own encoder unless the user chose one."""
        if not self._models.encoder_chosen:
            with suppress(StoreError):  # A damaged index can still be rebuilt, with the default.
                recorded = self._store.encoder()
                if recorded and recorded.name != self._adopted:
                    self._models, self._adopted = self._models.with_encoder(recorded.name), recorded.name
        return self._models

    def _deps(self) -> "agent.AgentDeps":
        from citewell.agent import AgentDeps
        from citewell.agent.postprocess.origins import with_origins

        models = self._adopted_models()
        view = partial(self._view_for, models)
        return AgentDeps(
            view=view,
            models=models,
            runs=self._store.runs,
            versions=self._store.versions,
            blobs=self._store.blobs,
            folder=self.folder,
            uploaders=self._uploaders,
            original=partial(original, self._store),
            with_origins=partial(with_origins, self._store),
        )

    def _uploaders(self) -> dict[str, str]:
        return uploaders(self._store.blobs(UPLOADERS), (token.name for token in self.tokens.list()))

    def _can_sync(self) -> bool:
        """Whether the index can be written. If not, say once that it is used as it is."""
        if self._store.read_only and not self._told_read_only:
            self._told_read_only = True
            _log.warning("warning: the index is read-only, so changes in the folder since it was made are not seen.")
        return not self._store.read_only

    def _require_open(self) -> None:
        if not self._close.alive:
            raise UsageError("this library is closed. Open it again with Library.open.")


def checked(models: Models) -> tuple[list[ModelStatus], dict[str, str]]:
    """Return each model's status, and the damage by role, which may include that of the local chat model."""
    damage = models.damage()
    rows = ((role, name, None if role in damage else path, damage.get(role)) for role, name, path in models.status())
    return [ModelStatus(*row) for row in rows], damage


def _executor(scheduler: str | None) -> Executor:
    if scheduler is None:
        return Workers()
    from citewell.sync.cluster import Cluster

    return Cluster(scheduler)


def _seconds(seconds: float | None) -> float | None:
    if seconds is not None and (isinstance(seconds, bool) or not isinstance(seconds, int | float) or not seconds >= 0):
        raise UsageError(f"the time for embedding is a number of seconds, or None for no limit, not {seconds!r}.")
    return seconds


def _source(path: str | Path) -> str:
    if not isinstance(path, str | Path):
        raise UsageError(f"a path inside the folder is a string or a Path, not {path!r}.")
    return path.as_posix() if isinstance(path, Path) else path


def _absolute(path: str | Path) -> Path:
    """Return the path in full, resolving all but its last name, so that a link there can be pointed elsewhere."""
    given = expanded(path)
    return Path(os.path.realpath(given.parent), given.name)


def _resolved(folder: str | Path) -> Path:
    if folder == "":
        raise UsageError("the folder's name is empty. Give its path, or `.` for this directory.")
    return Path(os.path.realpath(expanded(folder)))


def _require_outside(root: Path, directory: Path, *, named: bool) -> None:
    if directory.is_relative_to(root) and not (named and leaves_out(root, directory)):
        raise UsageError(
            f"the index would be inside the folder, at {directory}. "
            "Give --index a directory outside it, or a hidden one such as .citewell."
        )
