"""A search that is bound to a caller. Each framework's tool and retriever is a thin wrapper of it."""

import logging
import os
import re
import threading
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Self, TypedDict

from citewell.agent.llm.prompting import EvidenceFormatter
from citewell.agent.messages import PARTIAL, PENDING
from citewell.agent.tools.base import ToolEvidence
from citewell.errors import CitewellError, UsageError
from citewell.integrations.failures import error_message, is_client_error
from citewell.library import Library, service_of
from citewell.search import no_match_hint
from citewell.search.searcher import MOST_HITS
from citewell.settings import expanded
from citewell.store.filters import Day, Filters
from citewell.store.location import index_directory, require_folder
from citewell.types import Caller, Hit

NAME = "retriever"
# It names no title: a framework keeps a description after the rules have changed, and saves and shares it.
DESCRIPTION = (
    "Search the documents. Returns the best passages, each with an id and a source to cite. "
    "If they are weak, search again in other words."
)
QUERY = "One question that stands alone."

LibraryOrFolder = Library | str | Path | None

_log = logging.getLogger("citewell")


class RetrieverOptions(TypedDict, total=False):
    """The options of every tool and retriever, as in `Retrieval`."""

    index: str | Path | None
    caller: Caller | None
    k: int
    collection: str | None
    at: int | None
    path: str | Path | None
    since: Day | None
    until: Day | None


class Retrieval:
    """Searches an open library, or a folder or an `index` that it opens at the first search.

    Every search is made as `caller` and returns at most `k` hits. The other options are as in `Library.search`.
    """

    def __init__(
        self,
        library: LibraryOrFolder = None,
        *,
        index: str | Path | None = None,
        caller: Caller | None = None,
        k: int = 5,
        collection: str | None = None,
        at: int | None = None,
        path: str | Path | None = None,
        since: Day | None = None,
        until: Day | None = None,
    ) -> None:
        if caller is not None and not isinstance(caller, Caller):
            raise UsageError(f"caller is a Caller(name, groups), or None for the owner, not {caller!r}.")
        if isinstance(k, bool) or not isinstance(k, int) or not 1 <= k <= MOST_HITS:
            raise UsageError(f"k is a number of hits from 1 to {MOST_HITS:,}, not {k!r}.")
        self._caller, self._k, self._collection, self._at = caller, k, collection, at
        self._filters = Filters.of(path, since, until)
        self._library = library if isinstance(library, Library) else None
        self._folder, self._index = _folder_and_index(library, index)
        self._lock = threading.Lock()

    def saved(self) -> dict[str, Any]:
        """Return plain values for `restored`.

        They name the index and never the folder: a new index of the folder would lack the rules that this one keeps.
        """
        caller = "owner" if self._caller is None else {"name": self._caller.name, "groups": list(self._caller.groups)}
        index = re.sub(r"^((?>.*?://)).*@", r"\1", self._index)  # What is saved may be shared, so it has no password.
        saved = {"index": index, "caller": caller, "k": self._k, "collection": self._collection, "at": self._at}
        return asdict(self._filters) | saved

    @classmethod
    def restored(cls, saved: Mapping[str, Any]) -> Self:
        """Return the retrieval that `saved` describes. Saved tools call this.

        Only the filters have defaults, so that a lost value cannot come to mean the owner.
        """
        filters = {name: saved.get(name) for name in ("path", "since", "until")}
        match saved:
            case {"index": str(index), "caller": who, "k": k, "collection": collection, "at": at}:
                match who:
                    case "owner":
                        return cls(index=index, k=k, collection=collection, at=at, **filters)
                    case {"name": name, "groups": list(groups)}:
                        caller = Caller(name, groups)
                        return cls(index=index, caller=caller, k=k, collection=collection, at=at, **filters)
        raise UsageError("this saved tool does not say whom it searches for, or where. Make and save it again.")

    def open(self) -> Library:
        """Return the library, opening and syncing it the first time. Only the owner is told why that failed."""
        with self._lock:
            if self._library is None:
                try:
                    self._library = Library.open(self._folder, index=self._index)
                except CitewellError as error:
                    if self._caller is None:
                        raise
                    # A framework shows errors to its model, and these can name paths and access rules.
                    _log.error("error: %s", error)
                    raise type(error)("the index cannot be opened. Its owner's log says why.") from error
            return self._library

    def hits(self, query: str, k: int | None = None) -> list[Hit]:
        """Return the best passages for `query`: `k` of them, or as many as the retrieval was made with."""
        k = self._k if k is None else k
        filters = asdict(replace(self._filters, collection=self._collection))
        return self.open().search(query, k=k, caller=self._caller, at=self._at, **filters)

    def for_model(self, query: str) -> tuple[str, list[Hit]]:
        """Return the hits as text for a model, and as a list. A model is shown errors too, so those are redacted."""
        try:
            hits = self.hits(query)
            view = service_of(self.open()).view(self._caller, self._at)
            text = EvidenceFormatter("").evidence(list(map(_evidence, hits)))
            searched = self._filters.applied(view.narrowed(collection=self._collection))
            text = text or no_match_hint(view, searched, self._filters)
        except Exception as error:
            raise (UsageError if is_client_error(error) else CitewellError)(
                error_message(error, self._caller)
            ) from error
        caveat = PARTIAL if view.partial else PENDING if searched.pending() else ""
        return f"{text}\n{caveat}" if caveat else text, hits


def metadata(hit: Hit) -> dict[str, str | int]:
    """Return where a hit is from, without the fields that it lacks."""
    fields = {name: getattr(hit, name) for name in ("source", "title", "section", "page", "record")}
    return {name: value for name, value in fields.items() if value}


def _folder_and_index(library: LibraryOrFolder, index: str | Path | None) -> tuple[Path | None, str]:
    """Return the folder to sync and the index, in full, so that they do not depend on the working directory."""
    if isinstance(library, Library):
        if index is not None:
            raise UsageError("an open library already has its index. Leave `index` out.")
        return None, library.index
    if library == "" or not isinstance(library, str | Path | None) or (library is None and index is None):
        raise UsageError("give a Library, a folder's path, or an existing index as index=...")
    folder = None if library is None else Path(os.path.realpath(expanded(library)))
    if folder is not None:
        require_folder(folder)
    return folder, str(index if "://" in str(index) else index_directory(folder, index))


def _evidence(hit: Hit) -> ToolEvidence:
    title = hit.section or hit.title
    return ToolEvidence(
        kind="passage", id=hit.id, text=hit.text, source=hit.source, title=title, page=hit.page, score=hit.score
    )
