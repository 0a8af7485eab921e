"""The only way to read stored data. Search, tools and servers read through a view, and through nothing else."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from citewell.tables import Table
from citewell.types import Passage

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

K1, B = 1.2, 0.75
"""The constants of BM25, which `by_keywords` uses in every store."""


@dataclass(frozen=True, slots=True)
class Collection:
    """A named part of the library, as far as one caller can see it."""

    name: str
    about: str
    sources: int
    titles: tuple[str, ...]
    """A few of its documents' titles."""
    authoritative: bool = False
    """Whether the owner says that it has the last word where documents disagree."""


class DocumentText(NamedTuple):
    """The whole of one document."""

    source: str
    text: str
    pages: Sequence[tuple[int, int | None]]
    """Where each of its passages ends in `text`, and its page. It may be empty if none has a page."""


class View(Protocol):
    """A store as one caller sees it at one version.

    Every method filters before it ranks or counts, and what the caller may not see looks like what does not exist.
    A view is cheap to make and safe to share between threads.
    """

    @property
    def version(self) -> int:
        """The version that is read; 0 when the folder has never been indexed."""

    @property
    def partial(self) -> bool:
        """Whether this version is what a first indexing had done so far."""

    def narrowed(
        self,
        *,
        collection: str | None = None,
        path: str | tuple[str, ...] | None = None,
        since: str | None = None,
        until: str | None = None,
        also: frozenset[str] = frozenset(),
    ) -> View:
        """Return the part in `collection` (NotFoundError if unknown) and under the folder, file or pattern `path`.

        With `since` or `until`, as YYYY-MM-DD and included, only documents with a date between them remain. Sources in
        `also` are exempt from all of these. Of several paths, any one will do.
        """

    def having(self, terms: Sequence[str]) -> View:
        """Return the part whose passages have all of `terms`. The time may grow with their number."""

    def count(self) -> int:
        """Return the number of passages."""

    def frequencies(self, terms: Iterable[str]) -> dict[str, int]:
        """Return in how many passages each of `terms` occurs."""

    def by_keywords(self, weights: Mapping[str, float], *, k: int) -> list[tuple[int, float]]:
        """Return keys and BM25 scores of the best passages with any of the terms. A term's weight is its IDF."""

    def by_vector(self, vector: NDArray[np.int8], *, k: int) -> list[tuple[int, float]]:
        """Return keys and cosines of the passages whose first vector is nearest to `vector`."""

    def pending(self) -> int:
        """Return the number of passages that wait to be embedded. Until then, `by_vector` does not find them."""

    def pending_sources(self) -> list[str]:
        """Return the sources of those passages, sorted."""

    def by_names(self, names: Iterable[str], *, k: int) -> dict[str, list[int]]:
        """Return, for each of `names` that some passage has in `Passage.names`, up to `k` keys in document order."""

    def passages(self, keys: Sequence[int]) -> list[Passage]:
        """Return the passages with these keys, in the same order."""

    def vectors(self, keys: Sequence[int]) -> list[NDArray[np.int8]]:
        """Return each passage's rows from the encoder: one for the whole, then perhaps some for its parts.

        One that is pending, or is found by keywords only, has none.
        """

    def by_id(self, id: str) -> list[Passage]:
        """Return the passage with this id. Ids are short, so two sources can, rarely, share one."""

    def by_record(self, record: str) -> list[Passage]:
        """Return the passages of the records with this id."""

    def in_source(self, source: str, *, first: int = 1, limit: int = 100, page: int | None = None) -> list[Passage]:
        """Return a source's passages in order, from the one numbered `first`; none if there is no such source."""

    def read(self, source: str) -> str:
        """Return the texts of a source's documents with a blank line between them, or raise NotFoundError."""

    def documents(self, terms: Sequence[Sequence[str]] | None) -> Iterator[DocumentText]:
        """Yield each document with a passage that has all the terms of any one list; for None, every document.

        Those of one source come in their order.
        """

    def original(self, source: str) -> str | None:
        """Return the digest of a source's file, if nothing in it is withheld and it was last read as it is shown."""

    def offset(self, passage: Passage) -> int:
        """Return where the passage's document begins in `read(passage.source)`, before any narrowing."""

    def date(self, passage: Passage) -> str | None:
        """Return the date that the passage's document gives itself."""

    def sources(self, *, limit: int | None = None) -> list[str]:
        """Return the sources, sorted."""

    def stale(self) -> list[str]:
        """Return the sources, sorted, that show their last good content because their files cannot be read now."""

    def collections(self) -> list[Collection]:
        """Return the collections that hold something."""

    def titles(self, *, limit: int) -> list[str]:
        """Return titles from across the library (a file's stem where there is none), to say what it is about."""

    def tables(self) -> list[Table]:
        """Return the tables of data files and then of documents, by source, profiled over the rows in view.

        A source of which this version holds only a part has none: a figure from some of its rows would be wrong.
        """

    def with_tables(self, more: Callable[[View], list[Table]]) -> View:
        """Return the same view with further tables. `more` makes them from the view, or a part of it, without them."""

    def unfinished_tables(self) -> list[str]:
        """Return the sources, sorted, whose tables are held back because only a part of each is indexed."""

    def definitions(self) -> dict[str, dict[str, Any]]:
        """Return the entries of `citewell.toml` by term, but for a caller only those about a table in view."""


def spread_titles(sample: Iterable[tuple[str, str]], limit: int) -> list[str]:
    """Return up to `limit` titles from across a sample of sources and titles."""
    titles = list(dict.fromkeys(title or PurePosixPath(source).stem for source, title in sorted(sample)))
    return titles if len(titles) <= limit else [titles[at * len(titles) // limit] for at in range(limit)]
