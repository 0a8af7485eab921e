"""The workings of a `Library`: its store, access rules, sync and models, wired together.

The command line, the server and the integrations get it from `library.service_of`. It is not public.
"""

import logging
import os
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from citewell.errors import CitewellError, StoreError, UsageError
from citewell.grids import GridTables
from citewell.models import Models
from citewell.progress import OnProgress, Progress
from citewell.settings import expanded
from citewell.sources import Sources
from citewell.store import Policy, Store, View, open_store
from citewell.store.location import index_directory, is_address, require_folder
from citewell.store.opening import open_address
from citewell.store.protocol import EncoderRecord
from citewell.store.tokens import Tokens
from citewell.store.uploads import UPLOADERS, UPLOADS, note_uploader, prefix_of, uploaders
from citewell.sync import Executor, Report, Sync, changes, leaves_out
from citewell.sync.embedding import after
from citewell.sync.originals import original
from citewell.sync.uploading import Uploader
from citewell.types import Caller

if TYPE_CHECKING:
    from citewell.agent.chat import ChatSession
    from citewell.agent.deps import AgentDeps
    from citewell.agent.history.runs import RunHistory
    from citewell.agent.options import AskOptions
    from citewell.models.protocols import Encoder
    from citewell.store.copying import Copied
    from citewell.sync.workers import Rows

_log = logging.getLogger("citewell")


class LibraryService:
    """One open library. Only `view` applies a caller's access rules: `store` and the other parts are the owner's."""

    def __init__(
        self,
        folder: str | Path | None,
        *,
        index: str | Path | None,
        config: str | Path | None,
        models: Models,
        executor: Executor,
        on_progress: OnProgress,
        moved_from: str | Path | None,
    ) -> None:
        self.store = _open_store(folder, index, moved_from)
        self._close_store = weakref.finalize(self, self.store.close)
        self.policy = Policy(self.store, None if config is None else _config_path(config))
        self.sync = Sync(self.store, self.policy, executor, on_progress)
        self.sources = Sources(self.store, self.policy, on_progress)
        self.on_progress = on_progress
        self.models = models
        """For work that needs no encoder. Otherwise call `index_models`."""
        self._grid_tables = GridTables(self.store)
        self._last_notice: dict[bool, str | None] = {}  # Keyed by whether it was the owner's.
        self._index_encoder: str | None = None
        self._warned_read_only = False

    def close(self) -> None:
        self._grid_tables.close()
        self._close_store()

    def require_open(self) -> None:
        if not self._close_store.alive:
            raise UsageError("this library is closed. Open it again with Library.open.")

    def view(self, caller: Caller | None, at: int | None = None) -> View:
        """Return what `caller` may see at version `at`, by the access rules as they are at this moment."""
        self.require_open()
        if caller is not None and not isinstance(caller, Caller):
            raise UsageError(f"caller is a Caller(name, groups), or None for the owner, not {caller!r}.")
        if at is not None and (isinstance(at, bool) or not isinstance(at, int)):
            raise UsageError(f"at is the number of a version, not {at!r}.")
        in_force = self.policy.for_callers() if caller else self.policy.current()
        notice = in_force.discreet_notice if caller else in_force.notice
        if notice != self._last_notice.get(caller is None):
            self._last_notice[caller is None] = notice
            if notice:
                _log.warning("warning: %s", notice)
        view = self.store.view(caller, at, in_force.applied)
        return view.with_tables(partial(self._grid_tables.tables, caller, view))

    def vector_view(self, models: Models, caller: Caller | None, at: int | None) -> View:
        """Return a view whose vectors are sure to be those of the encoder in `models`."""
        view = self.view(caller, at)
        self.require_encoder(models)
        return view

    def index_models(self) -> Models:
        """Return the models, with the encoder that the index was built with unless the user chose one."""
        if not self.models.encoder_chosen:
            with suppress(StoreError):  # A damaged index can still be rebuilt, with the default.
                recorded = self.store.encoder()
                if recorded and recorded.name != self._index_encoder:
                    self.models, self._index_encoder = self.models.with_encoder(recorded.name), recorded.name
        return self.models

    def require_encoder(self, models: Models) -> None:
        """Raise IndexMismatchError if the index was built with another encoder."""
        if recorded := self.store.encoder():
            recorded.require(EncoderRecord.of(models.encoder), self.store.folder)

    def encoder_for_sync(self) -> "Encoder":
        """Load the encoder, which may download it, once the folder is known to be there."""
        self.require_open()
        require_folder(self.store.folder)
        return self.index_models().encoder

    def can_sync(self) -> bool:
        """Whether the index can be written. If not, warn once that it is used as it is."""
        if self.store.read_only and not self._warned_read_only:
            self._warned_read_only = True
            _log.warning("warning: the index is read-only, so changes in the folder since it was made are not seen.")
        return not self.store.read_only

    def embed(
        self,
        seconds: float | None,
        stop: threading.Event,
        on_progress: OnProgress,
        wanted: Callable[[str], bool] | None = None,
    ) -> int:
        """Embed the pending passages of the `wanted` sources, or of all. Return how many are left in the library."""
        if self.view(None).pending():
            self.require_encoder(models := self.index_models())
            replace(self.sync, on_progress=on_progress).embed(models.encoder, after(seconds, stop.is_set), wanted)
        return self.view(None).pending()

    def watch(
        self, stop: threading.Event, on_progress: OnProgress, *, poll: bool, embed_seconds: float | None
    ) -> Iterator[Report | CitewellError]:
        """Sync at every change until `stop` is set, and refresh added sources on their schedules."""
        failures, reports = 0, list[Report | CitewellError]()

        def to_both_listeners(progress: Progress) -> None:
            self.on_progress(progress)
            on_progress(progress)

        sync = replace(self.sync, on_progress=to_both_listeners)

        def state() -> object:
            return self.sync.look(), failures

        with closing(changes(self.store.folder, state, stop=stop, poll=poll)) as waiting, self.sources.scheduled():
            for changed in waiting:
                self.require_open()
                try:
                    report = sync.run(self.encoder_for_sync(), embed_seconds=embed_seconds, stop=changed)
                    reports.append(report)
                    if report.pending and embed_seconds is None and changed():
                        continue
                except CitewellError as error:
                    # A full disk or a server that is down can mend with no change in the folder, so try again.
                    failures += not isinstance(error, UsageError)
                    reports.append(error)
                yield from reports
                reports.clear()
        yield from reports

    def pending_sources(self, caller: Caller | None) -> list[str]:
        """Return the caller's sources that are not wholly embedded, and their uploads that are not yet indexed."""
        view, own = self.view(caller), prefix_of(caller) if caller else UPLOADS
        uploads = {source for source in self.store.blobs("uploads").listing() if source.startswith(own)}
        return sorted([*view.pending_sources(), *(uploads and uploads.difference(view.sources()))])

    def upload(
        self, name: str, content: bytes, caller: Caller | None, seconds: float | None, cancel: threading.Event
    ) -> str:
        note_uploader(self.store.blobs(UPLOADERS), caller)
        return self.uploader(caller).add(name, content, embed_seconds=seconds, cancelled=cancel.is_set)

    def uploader(self, caller: Caller | None) -> Uploader:
        return Uploader(self.sync, self.index_models().encoder, caller)

    def uploader_names(self) -> dict[str, str]:
        """Return whose each directory of uploads is. Only the owner may be told."""
        return uploaders(self.store.blobs(UPLOADERS), (token.name for token in self.tokens().list()))

    def tokens(self) -> Tokens:
        self.require_open()
        return Tokens(self.store.blobs("tokens"))

    def agent_deps(self) -> "AgentDeps":
        from citewell.agent.deps import AgentDeps
        from citewell.agent.postprocess.origins import with_origins

        models = self.index_models()
        return AgentDeps(
            view=partial(self.vector_view, models),
            models=models,
            runs=self.store.runs,
            versions=self.store.versions,
            blobs=self.store.blobs,
            folder=self.store.folder,
            uploaders=self.uploader_names,
            original=partial(original, self.store),
            with_origins=partial(with_origins, self.store),
        )

    def chat(self, **options: "Unpack[AskOptions]") -> "ChatSession":
        """Start a conversation whose turns may be jobs, and give their whole runs."""
        from citewell.agent.chat import ChatSession

        return ChatSession(self.agent_deps(), options)

    def history(self) -> "RunHistory":
        from citewell.agent.history.runs import RunHistory

        return RunHistory(self.agent_deps())

    def prune(self, keep: int) -> list[int]:
        """Erase all but the newest `keep` versions, and whatever else holds their text."""
        erased = self.store.prune(keep=keep, on_progress=self.on_progress)
        self.store.runs.keep_versions([version.number for version in self.store.versions()])
        self._grid_tables.prune(self.view(None))
        self.history().sweep()
        return erased

    def copy_to(self, address: str) -> "Copied":
        from citewell.agent.runs.stored_format import from_json
        from citewell.store.copying import copy

        def run_keys(body: str) -> tuple[str, str, Caller | None, int]:
            run = from_json(body)
            return run.id, run.conversation, run.caller, run.oldest_version

        def embed(texts: Sequence[str]) -> "Rows":
            self.require_encoder(models := self.index_models())
            return models.encoder.embed_passages(texts)

        self.require_open()
        return copy(self.store, self.policy, address, run_keys, embed, self.on_progress)


def _open_store(folder: str | Path | None, index: str | Path | None, moved_from: str | Path | None) -> Store:
    root, former = (None if path is None else _folder_path(path) for path in (folder, moved_from))
    if former and not root:
        raise UsageError("name the folder's new place too.")
    if is_address(index):
        return open_address(str(index), root, former)
    directory = index_directory(root, index)
    if root is not None and directory.is_relative_to(root) and not (index is not None and leaves_out(root, directory)):
        raise UsageError(
            f"the index would be inside the folder, at {directory}. "
            "Give --index a directory outside it, or a hidden one such as .citewell."
        )
    return open_store(directory, root, former)


def _folder_path(folder: str | Path) -> Path:
    if folder == "":
        raise UsageError("the folder's name is empty. Give its path, or `.` for this directory.")
    return Path(os.path.realpath(expanded(folder)))


def _config_path(path: str | Path) -> Path:
    """Return the path in full, resolving all but its last name, so that a link there can be pointed elsewhere."""
    given = expanded(path)
    return Path(os.path.realpath(given.parent), given.name)
