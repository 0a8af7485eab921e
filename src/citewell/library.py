"""The object that users hold. It checks their arguments, and leaves the work to `service.LibraryService`."""

import threading
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self, Unpack

from citewell.agent.options import AskOptions, explains_ask_options, takes_ask_options
from citewell.described_tables import DescribedTable, describe_tables
from citewell.doctor import Checkup, check_library
from citewell.errors import CitewellError, UsageError
from citewell.grids import Grids
from citewell.models import Models
from citewell.progress import OnProgress, silent
from citewell.service import LibraryService
from citewell.sources import AddedSource, SourceOptions
from citewell.store import Version
from citewell.store.filters import Day, Filters, Paths
from citewell.store.mounts import NO_FOLDER
from citewell.store.opening import make_without_folder
from citewell.store.tokens import Tokens
from citewell.sync import Executor, Report, Workers
from citewell.sync.originals import original
from citewell.types import Caller, Hit, Match

if TYPE_CHECKING:
    from citewell import agent, sandbox, verify
    from citewell.agent.planners.grid.rows import Row
    from citewell.store.copying import Copied


class Library:
    """A folder of documents and tables, and its index. Get one from `Library.open`. Threads may share it.

    Most methods take `caller` and `at`. With a `Caller` they use only what the access rules let that caller see, and
    anything else looks as if it did not exist. Without one they act as the owner, who sees everything. `at` is the
    number of an earlier version to use in place of the latest.

    Close it when you are done, or use it in a `with` block.
    """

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
        self._service = LibraryService(
            folder,
            index=index,
            config=config,
            models=models,
            executor=executor,
            on_progress=on_progress,
            moved_from=moved_from,
        )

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
        """Open a folder, or one file, and sync it unless `sync` is false. With only `index`, open that as it is.

        - `index`: A directory or a `solr://` address. By default it is a directory in your data directory.
        - `config`: A citewell.toml that is kept outside the folder.
        - `quality`: "standard", or "high" for a larger reader.
        - `encoder`, `reranker`, `reader`, `selector`: Models in place of the built-in ones, by Hub name or folder.
        - `encoder_url`: The server of an encoder that is named `ollama:NAME` or `openai:NAME`.
        - `scheduler`: The address of a Dask scheduler, whose workers then read and embed the files.
        - `moved_from`: The folder's former path, whose index it takes over. It is for a move that is not recognised.
        - `on_progress`: Called with a `Progress` during downloads, indexing and other long work.
        - `create`: With no folder, make an empty library for added sources if there is none: `index`, or your default.
        - `embed_seconds`: As in `sync`.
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
            if sync and (folder is not None or not library.has_folder) and service_of(library).can_sync():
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
        """Bring the index up to date with the folder, reading only what has changed. A change makes a new version.

        - `rebuild`: Read and embed everything again. Old versions are dropped.
        - `accept_access`: Put in force a citewell.toml that is looser than before, or gone.
        - `accept_deletions`: Confirm that a large folder is meant to be almost empty.
        - `embed_seconds`: A time limit for embedding, which comes last. Until `embed`, only keywords find the rest.
        """
        return self._service.sync.run(
            self._service.encoder_for_sync(),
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
        return self._service.embed(
            _seconds(seconds), stop or threading.Event(), on_progress or self._service.on_progress
        )

    def pending(self, *, caller: Caller | None = None) -> list[str]:
        """Return the caller's sources that are not yet wholly embedded, and their uploads that are being read."""
        return self._service.pending_sources(caller)

    def watch(
        self,
        *,
        stop: threading.Event | None = None,
        poll: bool = False,
        on_progress: OnProgress = silent,
        embed_seconds: float | None = None,
    ) -> Iterator[Report | CitewellError]:
        """Sync at once and whenever the folder changes, until `stop` is set. Yield each report, or what went wrong.

        With `poll` it asks the system for no notifications. `on_progress` is told of these syncs, as is the library's
        own listener. A change does not wait for embedding, but without `embed_seconds` the reports do.
        """
        seconds = _seconds(embed_seconds)
        yield from self._service.watch(stop or threading.Event(), on_progress, poll=poll, embed_seconds=seconds)

    def add_source(self, name: str, address: str | Path, **options: Unpack[SourceOptions]) -> Report:
        """Add a folder, site, repository, bucket, drive or database, fetch it and sync. Its files are `name/...`.

        - `every`: The time between refreshes, in seconds or as in "15m". By default an hour, and a day for a site.
        - `include`, `exclude`: Patterns of the paths or tables to read, or to leave out.
        - `max_files`, `max_megabytes`: Limits on what is fetched.
        """
        self._service.require_open()
        self._service.sources.add(name, address, options)
        return self.sync()

    def added_sources(self) -> list[AddedSource]:
        """Return what `add_source` has added, and how each one's last refresh went. This is for the owner alone."""
        self._service.require_open()
        return self._service.sources.listed()

    def refresh(self, name: str | None = None, *, accept_deletions: bool = False) -> Report:
        """Fetch what has changed in one added source, or in all, and sync. One that is down gives a warning.

        `accept_deletions` confirms that a remote source is meant to be almost empty.
        """
        self._service.require_open()
        self._service.sources.refresh(name, accept_deletions=accept_deletions)
        return self.sync()

    def remove_source(self, name: str) -> Report:
        """Remove an added source, and sync. Older versions keep its text until they are pruned."""
        self._service.require_open()
        return self._service.sources.remove(name, self.sync)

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
        """Return the `k` passages most likely to answer `query`, best first. No good match is an empty list.

        Several queries are searched together, and give one list.

        - `collection`, `path`, `since`, `until`: Filters, as in `ask`. They apply before ranking.
        - `mode`: "keyword" (BM25), "semantic" (vectors) or "hybrid" (both).
        - `rerank`: Whether a cross-encoder reorders the best candidates. It is slower, and more exact.
        - `follow`: Whether to add the passages that good hits name or link to.
        - `explain`: Whether each hit has an `explanation` of its score.
        """
        from citewell.search import Searcher

        filters = Filters.of(path, since, until)
        if mode == "keyword":
            models, view = self._service.models, self._service.view(caller, at)
        else:
            models = self._service.index_models()
            view = self._service.vector_view(models, caller, at)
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
        """Return every source that has `text` as whole words, sorted. Case, accents and line wraps do not matter.

        `path`, `since` and `until` are filters, as in `ask`.
        """
        from citewell.search.exact import find

        return find(Filters.of(path, since, until).applied(self._service.view(caller, at)), text)

    def read(self, source: str | Path, *, caller: Caller | None = None, at: int | None = None) -> str:
        """Return a source's whole text, as it was extracted. Raise NotFoundError if `caller` cannot see it."""
        return self._service.view(caller, at).read(_source(source))

    def sources(self, *, caller: Caller | None = None, at: int | None = None) -> list[str]:
        """Return the paths of the sources that `caller` may see, sorted."""
        return self._service.view(caller, at).sources()

    def original(self, source: str | Path, *, caller: Caller | None = None) -> bytes:
        """Return a source's file as it was last indexed, to a caller who may see all of it."""
        return original(self._service.store, self._service.view(caller), _source(source))

    def upload(
        self,
        name: str,
        content: bytes,
        *,
        caller: Caller | None = None,
        embed_seconds: float | None = None,
        cancel: threading.Event | None = None,
    ) -> str:
        """Index a file that is not in the folder, and return its source. Only `caller` and the owner can see it.

        It replaces the caller's upload of the same name. `embed_seconds` is as in `sync`. Setting `cancel` before it
        returns undoes the upload, and raises UsageError.
        """
        self._service.view(caller)  # Checks the caller.
        if not isinstance(name, str) or not isinstance(content, bytes):
            raise UsageError("an upload is a file's name and its bytes.")
        return self._service.upload(name, content, caller, _seconds(embed_seconds), cancel or threading.Event())

    def remove_upload(self, source: str | Path, *, caller: Caller | None = None) -> None:
        """Remove one of the caller's uploads. Older versions keep its text until they are pruned."""
        self._service.view(caller)  # Checks the caller.
        self._service.uploader(caller).remove(_source(source))

    def tables(self, *, caller: Caller | None = None, at: int | None = None) -> list[DescribedTable]:
        """Return each table's columns and profile, and the definitions that the documents give for it."""
        return describe_tables(self._service.view(caller, at))

    def sql(self, query: str, *, caller: Caller | None = None, at: int | None = None) -> "sandbox.QueryResult":
        """Run one SELECT statement, in DuckDB's SQL, over the rows that `caller` may read.

        `tables` gives the names to use. A statement that fails raises UsageError.
        """
        from citewell.sandbox import user_query

        return user_query(self._service.view(caller, at), query)

    @explains_ask_options
    @takes_ask_options
    def ask(self, question: str, **options: Unpack[AskOptions]) -> "agent.Answer":
        """Answer a question from the documents and tables, with checked citations, or refuse.

        A refusal is an `Answer` whose `abstained` is true. A wrong option raises UsageError, but a run that has started
        does not raise: `Answer.stop` says how it ended.
        """
        return self.chat(**options).ask(question)

    @takes_ask_options
    def grid(
        self,
        questions: Sequence[str],
        *,
        name: str | None = None,
        parallel: int = 4,
        on_row: "Callable[[Row], object] | None" = None,
        **options: Unpack[AskOptions],
    ) -> "list[Row]":
        """Put the same questions to every document. Return a row a document, with an `Answer` a question.

        With a `name`, the answers are also saved as a typed table. `parallel` is how many requests a chat model's
        server gets at once, and `on_row` is called with each row as it is finished. The other options are `ask`'s.

        Cells that were read before are not read again. Once `cancel` is set, the rows finished so far are returned.
        """
        from citewell.agent.planners.grid.job import GridJob

        job = GridJob(questions, self._service.store.blobs, name, parallel, on_row)
        return job.rows_of(self._service.chat(**options).turn(job).answer)

    @takes_ask_options
    def chat(self, **options: Unpack[AskOptions]) -> "agent.Chat":
        """Start a conversation, whose `ask` remembers earlier turns. The options are those of `Library.ask`."""
        from citewell.agent import Chat

        return Chat(self._service.chat(**options))

    @takes_ask_options
    def summarize(
        self, source: str | Path, *, focus: str | None = None, **options: Unpack[AskOptions]
    ) -> "agent.Answer":
        """Summarise a document, or those of a folder or a pattern, with checked citations.

        A `focus` keeps the summary to one subject. The other options are `ask`'s.
        """
        from citewell.agent.planners.summary import Summarize

        return self._service.chat(**options).turn(Summarize.of(source, focus)).answer

    @takes_ask_options
    def diff(
        self,
        source: str | Path,
        other: str | Path | None = None,
        *,
        since_version: int | None = None,
        **options: Unpack[AskOptions],
    ) -> "agent.Answer":
        """List what changed from one document, folder or pattern to `other`, citing both sides.

        Without `other`, `source` is compared with itself at `since_version`, which by default is the last version in
        which it differs. Moved and rewrapped text is no change. The other options are `ask`'s.
        """
        from citewell.agent.planners.diff import Diff

        return self._service.chat(**options).turn(Diff.of(source, other, since_version)).answer

    def check(
        self, text: str, *, caller: Caller | None = None, collection: str | None = None, at: int | None = None
    ) -> "list[verify.CheckedSentence]":
        """Check each sentence of `text` against the documents: it is supported, unsupported or skipped, and why."""
        from citewell.verify import check_text

        search = partial(self.search, k=3, caller=caller, collection=collection, at=at)
        return check_text(text, search, self._service.models)

    @property
    def folder(self) -> Path:
        """The folder, or the one file, that the library reads."""
        return self._service.store.folder

    @property
    def has_folder(self) -> bool:
        """False for a library of added sources alone. Its `folder` is then an empty one inside the index."""
        return self._service.store.folder != self._service.store.home / NO_FOLDER

    @property
    def index(self) -> str:
        """Where the index is, as `Library.open(index=)` takes it. An address comes without its credentials."""
        return str(self._service.store.location)

    @property
    def runs(self) -> "agent.Runs":
        """The stored runs of earlier questions: list, rate, rerun, export or erase them."""
        from citewell.agent import Runs

        return Runs(self._service.agent_deps())

    @property
    def grids(self) -> Grids:
        """The grids that were saved with a `name`."""
        self._service.require_open()
        return Grids(self._service.store)

    @property
    def tokens(self) -> Tokens:
        """The tokens that a server of this library accepts."""
        return self._service.tokens()

    def versions(self) -> list[Version]:
        """Return the versions that are kept, oldest first."""
        self._service.require_open()
        return self._service.store.versions()

    def prune(self, *, keep: int = 1) -> list[int]:
        """Erase all but the newest `keep` versions, and the runs that used them. Return their numbers."""
        self._service.require_open()
        if not isinstance(keep, int) or keep < 1:
            raise UsageError(f"keep is a number of versions, 1 or more, not {keep!r}.")
        return self._service.prune(keep)

    def copy_to(self, address: str) -> "Copied":
        """Copy the current version into a new library in Solr, with its rules, tokens, uploads and runs.

        Nothing is read again, and only rows that have no vector here are embedded. This library stays as it is.
        """
        return self._service.copy_to(address)

    def doctor(self) -> Checkup:
        """Check the whole index, repair what can be derived again, and list the skipped files. It downloads nothing."""
        return check_library(self._service)

    def close(self) -> None:
        """Release the index's files. The models stay loaded, for other libraries in this process."""
        self._service.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def service_of(library: Library) -> LibraryService:
    """Return a library's internal service. This is for citewell's own command line, server and integrations."""
    return library._service  # noqa: SLF001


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
