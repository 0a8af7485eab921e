"""The types for tables and columns, and SQL quoting. Importing this does not import DuckDB."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, count
from pathlib import Path, PurePosixPath
from typing import Literal, NamedTuple

from citewell.text import fold

ColumnType = Literal["BIGINT", "DOUBLE", "DATE", "TIMESTAMP", "BOOLEAN", "VARCHAR"]
Owners = tuple[tuple[int, int, int], ...]
"""The start and stop of each run of a table's rows, and how many of the source's passages come before its document."""
LISTED_VALUES = 200
"""A column with no more different values than this has them all in its profile."""
NOT_COMPUTED = "so it is not added up or compared"
"""A column's note that has these words gives the reason to refuse any figure that is worked out across its rows."""
_SHOWN_VALUES = 12
_RESERVED_WORDS = """
all analyse analyze and anti any array as asc asof asymmetric at authorization binary both by case cast check collate
collation column columns concurrently constraint create cross default deferrable desc describe distinct do else end
except false fetch for foreign freeze from full generated glob group having ilike in initially inner intersect into is
isnull join lambda lateral leading left like limit map natural not notnull null offset on only or order outer overlaps
pivot pivot_longer pivot_wider placing positional primary qualify references returning right select semi show similar
some struct summarize symmetric table tablesample then to trailing true try_cast tuple union unique unpack unpivot
using variadic verbose when where window with
"""
_RESERVED = frozenset(_RESERVED_WORDS.split())


@dataclass(frozen=True, slots=True, kw_only=True)
class Column:
    """A column and its profile. Values are spelled as SQL casts them to text, so dates are ISO 8601."""

    name: str
    """Lower case with underscores, and no reserved word, so that SQL needs no quotes round it."""
    header: str
    """As the file has it."""
    type: ColumnType
    unit: str = ""
    """The sign on its cells or the brackets in its header, such as `$` or `kg`. A cell of 12% is held as 0.12."""
    grain: Literal["", "month", "quarter"] = ""
    """For dates that each stand for a whole period, which is held as its first day."""
    missing: int = 0
    distinct: int = 0
    """Exact up to `LISTED_VALUES`. Past that, in a very large table, an estimate."""
    low: str | None = None
    high: str | None = None
    common: tuple[tuple[str, int], ...] = ()
    """Values with their counts, commonest first: all of them up to `LISTED_VALUES`, else only a few."""
    notes: tuple[str, ...] = ()
    """Sentences on a reading that may be wrong or on cells that could not be read: caveats for what uses it."""

    @property
    def numeric(self) -> bool:
        return self.type in ("BIGINT", "DOUBLE")

    @property
    def obstacle(self) -> str:
        """Why a sum or a ranking of it would be wrong, or "" if nothing stands in the way."""
        return next((note for note in self.notes if NOT_COMPUTED in note), "")

    @property
    def summary(self) -> str:
        """Its range or its values, and how many are missing."""
        values = [" ".join(value.split())[:60] for value, _ in self.common[:_SHOWN_VALUES]]
        if self.type not in ("VARCHAR", "BOOLEAN") and self.distinct > _SHOWN_VALUES // 2:
            said = f"from {self.low} to {self.high}"
        elif self.distinct <= len(values):
            said = ", ".join(values) or "empty"
        else:
            said = f"{self.distinct:,} different values, such as {', '.join(values or [str(self.low)[:60]])}"
        said += f", each the first day of a {self.grain}" if self.grain else ""
        said += "; 12% is held as 0.12" if self.unit == "%" else f"; in {self.unit}" if self.unit else ""
        return f"{said}; {self.missing:,} missing" if self.missing else said


class Place(NamedTuple):
    """Where a table is in a document: its first and last passage, by `Passage.number`, and their pages."""

    first: int
    last: int
    first_page: int | None
    last_page: int | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Table:
    """A typed table. One that comes from a view describes only the rows that its caller may read."""

    name: str
    """What SQL calls it: the file's stem, with its sheet or folder where that is needed to tell it from another."""
    source: str
    sheet: str = ""
    """The name of its sheet in a workbook, or of its table in a database. In a document, the heading above it."""
    title: str = ""
    """The lines above its header."""
    rows: int
    columns: tuple[Column, ...]
    notes: tuple[str, ...] = ()
    """Sentences on rows that were set aside, such as totals."""
    foreign_keys: tuple[tuple[str, str, str], ...] = ()
    """Those that its database declares: its column, the `sheet` of a table in the same source, and that one's column.

    Columns go by `Column.name`. A key of several columns is left out, since a join on part of it would be wrong.
    """
    place: Place | None = None
    """Where it is in its document. None for a table of a data file."""
    file: Path = field(default=Path(), repr=False)
    """Its Parquet file. It may hold rows that the caller may not read, so only `sandbox` opens it."""
    readable: tuple[tuple[int, int], ...] | None = field(default=None, repr=False)
    """The start and stop of each run of the file's rows that the caller may read; None for all of them."""

    @property
    def fingerprint(self) -> str:
        """The same for two tables only if they show the same rows."""
        return hashlib.sha256(repr((self.source, self.file.name, self.readable)).encode()).hexdigest()[:16]

    @property
    def pages(self) -> tuple[int, ...]:
        first, last = self.place[2:] if self.place else (None, None)
        return tuple(range(first, last + 1)) if first and last else ()

    @property
    def origin(self) -> str:
        """Its source, with its pages if it has any."""
        return ", ".join(filter(None, [self.source, page_range(self.pages)]))

    @property
    def schema(self) -> str:
        return f"{self.name}({', '.join(f'{column.name} {column.type}' for column in self.columns)})"


class Quotation(NamedTuple):
    """Where a cell of a saved grid was read: in a source's passage, by `Passage.number`, between two offsets."""

    row: str
    column: str
    source: str
    passage: int
    start: int
    end: int


@dataclass(frozen=True, slots=True, kw_only=True)
class GridTable(Table):
    """A saved grid. Its first column names each row's document."""

    quotations: tuple[Quotation, ...] = field(default=(), repr=False, compare=False)


def page_range(pages: Sequence[int]) -> str:
    """Return "page 3" or "pages 3 to 5", or nothing for none."""
    return f"pages {pages[0]} to {pages[-1]}" if len(pages) > 1 else f"page {pages[0]}" if pages else ""


def data_tables(tables: Iterable[Table]) -> tuple[Table, ...]:
    """Return those that are not inside a document."""
    return tuple(table for table in tables if not table.place)


def unfinished_note(sources: Sequence[str]) -> str:
    """Return why the tables of these sources are not offered yet, or "" if there are none."""
    if not sources:
        return ""
    return f"Only part of {', '.join(sources)} is indexed so far, so it is not computed on until indexing has finished."


def quoted(name: str) -> str:
    """Return `name` as an SQL identifier."""
    return '"' + name.replace('"', '""') + '"'


def literal(text: object) -> str:
    """Return `text` as an SQL string."""
    return "'" + str(text).replace("'", "''") + "'"


def simple_names(labels: Iterable[str], fallback: str) -> list[str]:
    """Return a name for each label that SQL needs no quotes for, no two alike."""
    names: dict[str, None] = {}
    for label in labels:
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z]|ID\b)", " ", label.replace("%", " pct "))
        stem = "_".join(re.findall(r"[^\W_]+", fold(spaced)))[:60].rstrip("_") or fallback
        stem = f"{fallback}_{stem}" if stem[0].isdigit() else f"{stem}_" if stem in _RESERVED else stem
        options = chain([stem], (f"{stem.rstrip('_')}_{number}" for number in count(2)))
        names[next(name for name in options if name not in names)] = None
    return list(names)


def named(tables: Sequence[Table]) -> list[Table]:
    """Name tables for their files. Those of data files come first, so that no document changes their names."""
    kinds = data_tables(tables), [table for table in tables if table.place]
    names = simple_names((label for kind in kinds for label in _labels(kind)), "table")
    return [replace(table, name=name) for table, name in zip(chain(*kinds), names, strict=True)]


def _labels(tables: Sequence[Table]) -> Iterator[str]:
    """Add the folders, and the sheet or the table's number in its document, where a file's name is not enough."""
    sheets, seen = Counter(table.source for table in tables), Counter[str]()
    stems = Counter(fold(PurePosixPath(source).stem) for source in sheets)
    for table in tables:
        path = PurePosixPath(table.source)
        seen[table.source] += 1
        stem = str(path.with_suffix("")) if stems[fold(path.stem)] > 1 else path.stem
        stem, part = (stem[-50:], f"table {seen[table.source]}") if table.place else (stem, table.sheet)
        yield f"{stem} {part if sheets[table.source] > 1 else ''}"
