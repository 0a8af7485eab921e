"""The types that every part shares."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from citewell.errors import UsageError


@dataclass(frozen=True, init=False)
class Caller:
    """Who is asking. `None` in its place is the folder's owner, who sees everything."""

    name: str
    groups: tuple[str, ...]

    def __init__(self, name: str, groups: Iterable[str] = ()) -> None:
        # A lone string is one group, not a group for each of its letters.
        listed = (groups,) if isinstance(groups, str) else tuple(groups)
        if not all(isinstance(group, str) for group in listed):
            raise UsageError(f"a caller's groups are strings, not {listed!r}.")
        object.__setattr__(self, "name", name)
        object.__setattr__(self, "groups", listed)


@dataclass(frozen=True, slots=True)
class Passage:
    """A piece of one document, small enough for the encoder."""

    id: str
    source: str
    document: int
    """Which of the source's documents it is in, from 0. Only a file of records has more than one."""
    number: int
    """Its place among the source's passages, from 1."""
    record: str | None
    title: str
    """The document's own title, or "". Never the file's name, so that a rename changes no vector."""
    section: str
    page: int | None
    text: str
    start: int
    """Where `text[lead:]` begins in the document's text."""
    lead: int = 0
    """How many characters of `text` repeat a table's header, or a code fence, from an earlier passage."""
    names: tuple[str, ...] = ()
    """What it is about (title, heading, terms that it defines), each as `text.name_key` spells it."""
    links: tuple[str, ...] = ()
    """The sources that it links to, relative to the folder, each perhaps followed by `#anchor`.

    One that begins with a slash is the path of a web address, which may end in a source.
    """
    key: int = -1
    """The store's handle for it; -1 until it is stored."""

    @property
    def trail(self) -> str:
        """The title and the heading path, with nothing said twice."""
        if not self.title or self.section == self.title or self.section.startswith(f"{self.title} > "):
            return self.section
        return f"{self.title} > {self.section}" if self.section else self.title

    @property
    def embedded_text(self) -> str:
        """What the encoder reads."""
        return f"{self.trail}\n{self.text}" if self.trail else self.text

    @property
    def shown_title(self) -> str:
        return self.title or PurePosixPath(self.source).stem

    @property
    def folders(self) -> list[str]:
        """The names of the folders that its source is in. Those of an upload are hidden, and say nothing of it."""
        return [] if self.source.startswith(".") else self.source.split("/")[:-1]

    @property
    def searched_text(self) -> str:
        """What keywords are matched in. A record goes by its folders and its id, any other document by its path."""
        name = PurePosixPath(self.source).stem if self.record is None else self.record
        return f"{'/'.join([*self.folders, name])}\n{self.embedded_text}"


@dataclass(frozen=True, slots=True)
class Document:
    """A file's text, or one record's, with the passages cut from it."""

    text: str
    passages: tuple[Passage, ...]
    title: str = ""
    record: str | None = None
    access: tuple[str, ...] | None = None
    """Groups of which a caller needs one, on top of the folder's rules. An empty tuple leaves only the owner."""
    date: str | None = None
    """The date that the document gives itself, as YYYY-MM-DD."""


@dataclass(frozen=True, slots=True)
class Hit:
    """A passage that a search found."""

    id: str
    source: str
    record: str | None
    title: str
    section: str
    page: int | None
    text: str
    score: float
    via: str | None = None
    """The id of the passage whose mention led here, when that is how it was found."""
    explanation: Mapping[str, float | str] | None = field(default=None, hash=False)
    """Why it ranks where it does, when the search was asked to explain."""


@dataclass(frozen=True, slots=True)
class Match:
    """A source that has a text."""

    source: str
    count: int
    pages: list[int]
    """Those that have it, in order. Empty for a source without pages."""
    snippets: list[str]
    """The first few occurrences, each on one line with the words around it."""
