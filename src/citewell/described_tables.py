"""A table's profile, with the definitions that the documents give for it."""

from dataclasses import dataclass

from citewell.config import CONFIG_NAME
from citewell.store import View
from citewell.tables import Column


@dataclass(frozen=True, slots=True)
class Definition:
    """What a column or a term means, or a rule about it."""

    term: str
    meaning: str
    source: str
    """The document that gives it, or citewell.toml."""
    quote: str
    understood: bool
    """False for a rule that could not be turned into a plan, so that questions which depend on it are refused."""


@dataclass(frozen=True, slots=True)
class DescribedTable:
    """A table's profile, over the rows that the caller may read, and what the documents say of it."""

    name: str
    """Its name in SQL."""
    source: str
    sheet: str
    rows: int
    columns: tuple[Column, ...]
    notes: tuple[str, ...]
    definitions: list[Definition]
    pages: tuple[int, ...] = ()
    """For a table inside a document that has pages, those that it is on."""


def describe_tables(view: View) -> list[DescribedTable]:
    from citewell.semantic.audit import definitions

    def defined(table: str) -> list[Definition]:
        return [
            Definition(d.term, d.meaning, d.passage.source if d.passage else CONFIG_NAME, d.quote, d.understood)
            for d in definitions(view, table)
        ]

    return [
        DescribedTable(t.name, t.source, t.sheet, t.rows, t.columns, t.notes, defined(t.name), t.pages)
        for t in view.tables()
    ]
