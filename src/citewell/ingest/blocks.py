"""The input and the output of every reader: a `File`, and `ParsedDocument`s made of `Block`s."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from citewell.errors import CitewellError
from citewell.ingest import limits
from citewell.tables import Table
from citewell.text import clean, fence

Kind = Literal["heading", "paragraph", "item", "table", "code"]
LONGEST_HEADING = 200
ACCESS_UNKNOWN = "its `access` cannot be applied"
"""In the reason that a file is skipped, these words close what it held before to every caller.

In a warning, they keep its original from them.
"""


class Unreadable(CitewellError):
    """The file is skipped, for a reason that the user is shown."""

    def __init__(self, reason: str, encrypted: bool = False, empty: bool = False) -> None:
        super().__init__(reason)
        self.reason, self.encrypted, self.empty = reason, encrypted, empty


def needs_password() -> Unreadable:
    return Unreadable("it is encrypted and needs a password; save a copy without one", encrypted=True)


def too_deep() -> Unreadable:
    return Unreadable(f"it is nested more than the limit of {limits.NESTING} levels deep")


def check_pages(count: int) -> None:
    if count > limits.PAGES:
        raise Unreadable(f"it has {count:,} pages, more than the limit of {limits.PAGES:,}; split it")


def listed(numbers: Sequence[int]) -> str:
    """Return page or line numbers for a warning."""
    return ", ".join(map(str, numbers[:10])) + (f" and {len(numbers) - 10:,} more" if len(numbers) > 10 else "")


def hidden_warning(what: str) -> str:
    """Return the warning about hidden content. It says how much there is, never what it says."""
    return f"left out what is hidden ({what}); unhide it to have it read"


@dataclass(slots=True)
class UnpackBudget:
    """What may still be unpacked from a file. Its members at every depth share it."""

    size: int
    members: int = limits.MEMBERS


@dataclass(frozen=True, slots=True)
class File:
    """A reader's input. The reader adds to its `warnings` and `tables`."""

    name: str
    data: bytes
    warnings: list[str] = field(default_factory=list)
    depth: int = 0
    """How many archives and messages it lies within."""
    tables_in: Path | None = None
    """The directory for its tables' Parquet files; None if only its text is wanted."""
    tables: list["ParsedTable"] = field(default_factory=list)
    may_outline: bool = False
    """Whether a large table with prose in it may, for now, be described like one of numbers and codes."""
    outlined: list[Table] = field(default_factory=list)
    neighbour: Callable[[str], bytes] = lambda _: b""
    """Gives another file of its export by a relative name, such as `../users.json`, or nothing."""
    budget: UnpackBudget | None = None


class Link(NamedTuple):
    label: str
    target: str


class Block(NamedTuple):
    """A heading, paragraph, list item, table or piece of code. Make one with the functions below, which clean it."""

    kind: Kind
    text: str
    level: int = 0
    """A heading's rank from 1 (0 is the document's title), an item's depth from 0, or header lines (or fences)."""
    page: int | None = None
    links: tuple[Link, ...] = ()
    rows: tuple[tuple[str, ...], ...] = ()
    """A table's cells, with its header first if it has one, even where that is on an earlier page."""
    caption: str = ""
    """The line above a table, which may give its subject and its units."""
    continues: bool = False
    """Whether it is the rest of the table on the page before."""


@dataclass(slots=True)
class ParsedDocument:
    """A document as its reader returns it, before layout and chunking."""

    blocks: list[Block]
    title: str = ""
    record: str | None = None
    access: tuple[str, ...] | None = None
    date: str | None = None
    appendix: str = ""
    """Clean text that follows the blocks when the document is read, but is not searched."""
    fields: str = ""
    """What its front matter says that is content. It goes below the title."""


class ParsedTable(NamedTuple):
    """A table, with the document that each row belongs to, or one document for them all."""

    table: Table
    documents: Sequence[ParsedDocument]


def one_line(text: str) -> str:
    return " ".join(clean(text).split())


def heading(text: str, level: int) -> Block:
    text = one_line(text)
    # People give whole paragraphs a heading's style, and what is in a heading is not quoted.
    return Block("heading", text, level) if len(text) <= LONGEST_HEADING else Block("paragraph", text)


def paragraph(text: str) -> Block:
    """Line ends in `text` are kept, and each will end a sentence."""
    lines = (" ".join(line.split()) for line in clean(text).split("\n"))
    return Block("paragraph", "\n".join(filter(None, lines)))


def comment(text: str, author: str = "", about: str = "") -> Block:
    """A remark in the margin, labelled so that it does not pass for the document's own words."""
    text, author, about = one_line(text), one_line(author), one_line(about)
    label = "Comment" + (author and f" by {author}") + (about and f" on “{about[:120]}”")
    return Block("paragraph", text and f"{label}: {text}")


def checkbox(ticked: object) -> str:
    return "[x]" if ticked else "[ ]"


def item(text: str, marker: str = "-", depth: int = 0) -> Block:
    text = paragraph(text).text
    return Block("item", text and f"{'  ' * min(depth, 8)}{marker} {text}", depth)


def table(rows: Iterable[Sequence[str]], *, header: bool = True) -> Block:
    cells = tuple(filter(any, (tuple(map(one_line, row)) for row in rows)))
    # A bar inside a cell would move the cells after it under the wrong names.
    lines = [row_line([cell.replace("|", "¦") for cell in row]) for row in cells]
    return Block("table", "\n".join(lines), int(header and len(lines) > 1), rows=cells)


def continued(names: Sequence[str], rows: Iterable[Sequence[str]]) -> Block:
    """More rows of the table on the page before."""
    block = table(rows, header=False)
    return block._replace(rows=(tuple(map(one_line, names)), *block.rows), continues=True)


def row_line(cells: Sequence[str]) -> str:
    return " | ".join(cells).rstrip(" |").lstrip()


def code(text: str) -> Block:
    return Block("code", "\n".join(line.rstrip() for line in clean(text).split("\n")).strip("\n"))


def fenced(text: str) -> Block:
    """Code that stands among prose. Markdown's fences mark it in the text, so that an answer can keep its lines."""
    lines = code(text).text
    return Block("code", lines and fence(lines), 1)


def on_page(blocks: Iterable[Block], page: int) -> list[Block]:
    return [block._replace(page=page) for block in blocks]
