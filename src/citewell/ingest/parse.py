"""Parse a file on disk into its documents and tables, or raise the reason that it is skipped."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path, PurePosixPath

from citewell.ingest import formats, limits
from citewell.ingest.blocks import File, ParsedTable, Unreadable, one_line
from citewell.ingest.tables.in_documents import add_tables
from citewell.ingest.text.chunking import Chunker, TokenBudget
from citewell.tables import Owners, Table
from citewell.types import Document

READER_VERSION = 12
"""Raise this whenever the same file would give other text or passages, so that indexes read their files again."""


@dataclass(frozen=True, slots=True)
class ParseResult:
    documents: tuple[Document, ...]
    warnings: tuple[str, ...] = ()
    tables: tuple[tuple[Table, Owners], ...] = ()
    outline: bool = False
    """Whether a table's rows were left out, to be read later."""


def read_file(
    path: Path,
    source: str,
    *,
    count_tokens: Callable[[str], int],
    max_tokens: int,
    tables_in: Path | None = None,
    outline: bool = False,
) -> ParseResult:
    """Read the file at `path`, which the library knows as `source`. Raises `Unreadable`.

    With `tables_in`, each of its tables is written to that directory as a Parquet file.
    """
    neighbour = partial(_neighbour, path, source)
    file = File(source, _contents(path, source), tables_in=tables_in, may_outline=outline, neighbour=neighbour)
    chunker = Chunker(source, TokenBudget(count_tokens, max_tokens))
    parsed = formats.read(file)
    documents = {id(each): document for each in parsed if (document := chunker.chunk(each)) and document.passages}
    if not documents:
        raise Unreadable("it holds no text", empty=True)
    # A file of several documents is data, and has given its tables already.
    if tables_in and len(parsed) == 1 and not file.tables and any(block.rows for block in parsed[0].blocks):
        add_tables(file, parsed[0], documents[id(parsed[0])])
    tables = tuple((table.table, tuple(_row_owners(table, documents))) for table in file.tables)
    return ParseResult(
        tuple(documents.values()), tuple(dict.fromkeys(map(one_line, file.warnings))), tables, bool(file.outlined)
    )


def _row_owners(table: ParsedTable, documents: Mapping[int, Document]) -> Iterator[tuple[int, int, int]]:
    start = 0
    for key, run in groupby(map(id, table.documents)):
        stop = start + len(list(run)) if len(table.documents) > 1 else table.table.rows
        if key in documents:
            yield start, stop, documents[key].passages[0].number - 1
        start = stop


def _neighbour(path: Path, source: str, name: str) -> bytes:
    """Links are not followed, and a copy that stands alone in a scratch folder has no neighbours."""
    own, folder = PurePosixPath(source).parts[-2:], path.parent
    if (name.startswith("../") and len(own) < 2) or path.parts[-len(own) :] != own:
        return b""
    other = folder / name
    try:
        return b"" if other.is_symlink() or not 0 < other.stat().st_size < limits.JSON_BYTES else other.read_bytes()
    except OSError:
        return b""


def _contents(path: Path, source: str) -> bytes:
    try:
        if reason := formats.refusal(source, path.stat().st_size):
            raise Unreadable(reason)
        return path.read_bytes()
    except OSError as error:
        raise Unreadable(f"it cannot be opened: {error.strerror or error}") from error
