"""What a plan can point to: tables, columns, defined terms and cells, and the question's own words and literals."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from citewell.semantic.parser.literals import Literal, QuestionWord, key_of

LONGEST_VALUE = 10
"""Words. A longer cell is prose, which no question spells out."""


class ItemKind(StrEnum):
    WORD = "<word>"
    TABLE = "<table>"
    ID = "<id>"
    REF = "<ref>"
    NAME = "<name>"
    TEXT = "<text>"
    NUMBER = "<number>"
    DATE = "<date>"
    FLAG = "<flag>"
    MEASURE = "<measure>"
    SEGMENT = "<segment>"
    VALUE = "<value>"
    NUMERAL = "<numeral>"
    PERIOD = "<period>"


COLUMNS = frozenset(
    {ItemKind.ID, ItemKind.REF, ItemKind.NAME, ItemKind.TEXT, ItemKind.NUMBER, ItemKind.DATE, ItemKind.FLAG}
)
LITERALS = frozenset({ItemKind.NUMERAL, ItemKind.PERIOD})


@dataclass(frozen=True, slots=True)
class Item:
    """Something that the decoder can point to."""

    kind: ItemKind
    table: str = ""
    name: str = ""
    """Of the table, the term or the column; for a value, of its column."""
    cell: str = ""
    literal: Literal | None = None
    word: QuestionWord | None = None
    names: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """All that it is called."""
    description: str = field(default="", compare=False, repr=False)
    refers_to: str = field(default="", compare=False, repr=False)
    """The table whose key it holds."""
    bounds: tuple[float, float] | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, eq=False)
class TableSchema:
    table: Item
    items: tuple[Item, ...]
    """Its columns in order, then its terms."""
    values: tuple[Item, ...]

    @cached_property
    def by_key(self) -> dict[tuple[str, ...], list[Item]]:
        """The values, under each of their names."""
        found: dict[tuple[str, ...], list[Item]] = {}
        for value in self.values:
            for key in dict.fromkeys(map(key_of, value.names)):
                if 0 < len(key) <= LONGEST_VALUE:
                    found.setdefault(key, []).append(value)
        return found

    @cached_property
    def by_stem(self) -> dict[str, list[tuple[str, ...]]]:
        """The keys of several words, under each of those."""
        found: dict[str, list[tuple[str, ...]]] = {}
        for key in self.by_key:
            for word in dict.fromkeys(key if len(key) > 1 else ()):
                found.setdefault(word, []).append(key)
        return found

    @cached_property
    def by_column(self) -> dict[str, list[Item]]:
        found: dict[str, list[Item]] = {}
        for value in self.values:
            found.setdefault(value.name, []).append(value)
        return found

    @cached_property
    def label(self) -> Item | None:
        """The column that says which thing a row is."""
        return next((item for kind in (ItemKind.NAME, ItemKind.TEXT) for item in self.items if item.kind == kind), None)


def neighbours(schemas: Iterable[TableSchema]) -> dict[str, set[str]]:
    """Return, for each table, those that a key joins it to."""
    found: dict[str, set[str]] = {}
    for schema in schemas:
        found.setdefault(schema.table.name, set())
        for item in (item for item in schema.items if item.refers_to):
            found[item.table].add(item.refers_to)
            found.setdefault(item.refers_to, set()).add(item.table)
    return found
