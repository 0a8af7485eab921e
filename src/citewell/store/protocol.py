"""What a store must do. Readers go through `View`; one indexer at a time goes through `Writer`."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from citewell.config import AccessRule, Config
from citewell.errors import IndexMismatchError
from citewell.progress import OnProgress
from citewell.store.mounts import Mount
from citewell.store.view import View
from citewell.tables import Owners, Table
from citewell.types import Caller, Passage

# Each worker of a sync imports this module, and has no other use for numpy.
if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from citewell.models.protocols import Encoder
    from citewell.store.blobs import BlobStore
    from citewell.store.runs import RunLog

KEYWORDS_ONLY = b""
"""The digest of a passage that is to have no vector."""


@dataclass(frozen=True, slots=True)
class Version:
    """One state of the library, and the sources in which it differs from the one before."""

    number: int
    created: str
    """In UTC, as ISO 8601."""
    added: list[str]
    changed: list[str]
    removed: list[str]
    access_changed: bool
    passages: int
    partial: bool
    """Whether it is what a first indexing has done so far."""


@dataclass(frozen=True, slots=True)
class Health:
    """What a full check of a store found."""

    problems: list[str]
    repaired: list[str]
    disk: dict[str, int]
    """Bytes, by what they hold."""


class EncoderRecord(NamedTuple):
    """The encoder whose vectors a store holds."""

    name: str
    fingerprint: str
    dimensions: int

    @classmethod
    def of(cls, encoder: Encoder) -> EncoderRecord:
        return cls(encoder.name, encoder.fingerprint, encoder.dimensions)

    def agrees_with(self, other: EncoderRecord) -> bool:
        from citewell.models.fingerprints import same_weights

        alike = (self.name, self.dimensions) == (other.name, other.dimensions)
        return alike and same_weights(self.fingerprint, other.fingerprint)

    def require(self, other: EncoderRecord, folder: Path) -> None:
        """Refuse an encoder whose vectors cannot be compared with this one's."""
        if not self.agrees_with(other):
            was = f"{self.name}, not {other.name}" if other.name != self.name else f"other weights of {self.name}"
            raise IndexMismatchError(
                f"this index was built with {was}. Run `citewell index {folder} --rebuild --encoder {other.name}`."
            )


class InheritedAccess(NamedTuple):
    """To see any version of a source, a caller needs one of `groups`, although no rule says so."""

    source: str
    groups: tuple[str, ...]
    moved: bool
    """True if it came from a path that asked for them; False if it has an `access` line that cannot be read."""


class Move(NamedTuple):
    """One text, which has left some sources and turned up in others."""

    old: set[str]
    new: set[str]


class Settings(NamedTuple):
    """The collections and rules in force, and the file outside the folder that they come from, if any."""

    config: Config = Config()
    path: Path | None = None
    inherited_access: frozenset[InheritedAccess] = frozenset()
    parent_rules: tuple[AccessRule, ...] = ()
    """The rules of the parent folders as they were last read, for when the folder's drive is unmounted."""
    mounts: tuple[Mount, ...] = ()
    """The sources that the owner has added."""


class FileState(NamedTuple):
    """What the last sync learned about a file."""

    source: str
    signature: str
    """Its size, times and inode, and its target if it is a link."""
    settled: bool
    """Whether it was old enough then for any later write to change `signature`."""
    digest: str
    """A hash of its bytes."""
    reader: int
    ocr: bool
    content: str | None
    """A hash of what the store holds of it, or None if that is nothing."""
    problem: str | None
    warnings: tuple[str, ...]


class Revision(NamedTuple):
    """One source's content, between two edits."""

    source: str
    target: str | None
    """The source that it is a link to."""
    digest: str
    """A hash of its text, by which it is known again after a move."""
    passages: int
    length: int
    """How many terms its passages have in all."""


class DocumentEntry(NamedTuple):
    """A document, ready to be stored."""

    position: int
    """How many of the source's passages come before it."""
    passages: int
    length: int
    offset: int
    """Where it begins in the whole text of the source."""
    record: str | None
    access: tuple[str, ...] | None
    date: str | None
    text: str


class PassageEntry(NamedTuple):
    """A passage, ready to be stored."""

    passage: Passage
    terms: str
    """Its search terms, with a space between them."""
    digest: bytes
    """A hash of `embedded_text`, under which its vectors are kept."""


class TableEntry(NamedTuple):
    """A table whose file is already in the writer's `table_directory`."""

    table: Table
    owners: Owners


class Piece(NamedTuple):
    """Some passages of a revision, with the documents that begin among them. A source's pieces are written in order."""

    revision: Revision
    position: int
    documents: Sequence[DocumentEntry]
    passages: Sequence[PassageEntry]
    tables: Sequence[TableEntry] = ()
    """All of the revision's, with its first piece."""

    @property
    def last(self) -> bool:
        return self.position + len(self.passages) == self.revision.passages


class Writer(Protocol):
    """Prepares the next version. What it writes outlives a crash, but no reader sees it before it is published."""

    @property
    def needs_vectors(self) -> bool:
        """Whether each passage must come with its vector. If not, one without joins the `Backlog`."""

    def files(self) -> dict[str, FileState]:
        """Return what is known of each file, published or not."""

    def sources_before(self) -> int:
        """Return how many sources the store held when the writer began, also if it is now being rebuilt."""

    def table_directory(self) -> Path:
        """Return where tables' files go before `write` names them. Publishing deletes the unreferenced ones."""

    def without_vectors(self, digests: Collection[bytes]) -> set[bytes]: ...

    def write(
        self, pieces: Sequence[Piece], vectors: Mapping[bytes, NDArray[np.int8]], files: Sequence[FileState]
    ) -> None:
        """Store all of this atomically. A source's old content goes with its last piece, or a state with no content."""

    def keep_original(self, digest: str, path: Path) -> None:
        """Copy in the file of a `FileState` that is about to be written, if readers of this store have no folder."""

    def unpublished(self) -> set[str]:
        """Return the sources that have been written or forgotten since the last whole version."""

    def forget(self, sources: Iterable[str]) -> None:
        """Take out files that have left the folder."""

    def moves(self) -> list[Move]:
        """Return the texts that the next version has at a new path, and no longer where they were last."""

    def checkpoint(self, rules: Sequence[AccessRule]) -> None:
        """If this is the first version, show readers what there is so far."""

    def publish(self, rules: Sequence[AccessRule]) -> Version | None:
        """Make what was written the current version; return None if neither a source nor a rule has changed."""


class Backlog(Protocol):
    """The texts of the newest version that wait for the encoder. Using it blocks no indexer."""

    def remaining(self) -> int:
        """Return about how many there are."""

    def take(self, count: int) -> dict[bytes, str]:
        """Return the next few by digest, those of the smallest source first; none when there are no more."""

    def put(self, vectors: Mapping[bytes, NDArray[np.int8]]) -> None:
        """Keep the vectors of texts that were taken."""

    def checkpoint(self) -> None:
        """Let `View.by_vector` find all that has been kept."""


class Store(Protocol):
    """Where a library is kept. Safe to share between threads."""

    @property
    def folder(self) -> Path:
        """The folder, or the one file, that it belongs to."""

    @property
    def location(self) -> Path | str:
        """Its directory, or its address without credentials."""

    @property
    def home(self) -> Path:
        """A private directory for what is kept beside the index."""

    @property
    def read_only(self) -> bool:
        """Whether this process may read it but not write it."""

    @property
    def runs(self) -> RunLog: ...

    def blobs(self, name: str) -> BlobStore:
        """Return a blob store, such as that of "tokens" or "uploads". Neither a rebuild nor a prune touches it."""

    def original(self, digest: str) -> bytes | None:
        """Return what `Writer.keep_original` copied in."""

    def encoder(self) -> EncoderRecord | None: ...

    def settings(self) -> Settings: ...

    def change_settings(self, change: Callable[[Settings], Settings]) -> None:
        """Replace the settings atomically, so that no other process's change is lost."""

    def view(self, caller: Caller | None, at: int | None, config: Config) -> View:
        """Return what `caller` may see at version `at`, under its rules, those in `config` and inherited access.

        `citewell.store.restrictions` says what these hide.
        """

    def writing(
        self, encoder: EncoderRecord, *, rebuild: bool, on_progress: OnProgress
    ) -> AbstractContextManager[Writer]:
        """Wait for the write lock. A rebuild starts from nothing, and takes the old data's place on publishing."""

    def backlog(self, encoder: EncoderRecord, wanted: Callable[[str], bool]) -> Backlog | None:
        """Return the backlog of the sources that are `wanted`, or None if this store never has one."""

    def files(self) -> dict[str, FileState]: ...

    def versions(self) -> list[Version]:
        """Return the versions that are kept, oldest first."""

    def prune(self, *, keep: int, on_progress: OnProgress) -> list[int]:
        """Erase all but the newest `keep` versions, leaving no trace of their text, and return their numbers."""

    def check(self) -> Health:
        """Read everything, and repair what can be derived again."""

    def close(self) -> None: ...
