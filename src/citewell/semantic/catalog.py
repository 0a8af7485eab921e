"""The tables that a question may be about, with their keys and glossaries, as the parser's schemas."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from statistics import mean

from citewell.sandbox import engine
from citewell.semantic import glossary as definitions
from citewell.semantic.calendars import split_date
from citewell.semantic.glossary import ColumnFacts, Glossary, Lexicon, Term, glossary_of
from citewell.semantic.glossary.lexicon import true_value
from citewell.semantic.glossary.relevance import matching
from citewell.semantic.joins import foreign_keys, is_key_name
from citewell.semantic.parser.literals import key_of
from citewell.semantic.parser.schema import Item, ItemKind, TableSchema
from citewell.semantic.plan import Field, Join, Where, choices, measured
from citewell.semantic.provenance import Provenance
from citewell.store.view import View
from citewell.tables import Column, Table, data_tables, quoted
from citewell.text import STOP_WORDS

_MOST_TABLES, _MOST_CELLS, _LONGEST_CELL, _SECONDS = 10, 20_000, 100, 10.0
_PROSE = 12
"""A column whose cells average more words than this holds passages, not names."""


@dataclass(frozen=True, eq=False)
class CatalogTable:
    """One table: what the parser sees of it, and what each of those items stands for."""

    table: Table
    glossary: Glossary | None
    schema: TableSchema
    fields: dict[str, Field]
    terms: dict[str, Term]


class Catalog:
    """The candidate tables for one question, and the joins among them."""

    def __init__(self, entries: Sequence[CatalogTable], joins: Sequence[Join]) -> None:
        self.entries = {entry.table.name: entry for entry in entries}
        self.joins = [join for join in joins if {join.key.table, join.to.table} <= self.entries.keys()]
        self.schemas = [entry.schema for entry in entries]

    def field(self, item: Item) -> Field:
        return self.entries[item.table].fields[item.name]

    def facts(self, field: Field) -> ColumnFacts:
        return self.lexicon(field).facts.get(field.whole) or ColumnFacts()

    def lexicon(self, field: Field) -> Lexicon:
        entry = self.entries[field.table]
        return entry.glossary.lexicon if entry.glossary else Lexicon(entry.table, ())

    def picks_one_row(self, where: Where) -> bool:
        single = (each.field for each in choices(where) if len(each.values) == 1)
        return any(f.column.distinct + f.column.missing == self.entries[f.table].table.rows for f in single)

    def meaning(self, item: Item) -> tuple[Provenance, ...]:
        """Return where the documents say what a column or a term means."""
        entry = self.entries[item.table]
        if item.kind in (ItemKind.MEASURE, ItemKind.SEGMENT):
            term = entry.terms[item.name]
            return (*term.sources, *(source for f in measured(term.value) for source in self.facts(f).sources[:1]))
        return tuple(self.facts(self.field(item)).sources)


def catalog_for(question: str, view: View, among: Sequence[Table] = ()) -> Catalog:
    """Return the catalog of the data files' tables, or of those in `among`. Of many, the most relevant."""
    tables = tuple(among) or data_tables(view.tables())
    joins, tables = foreign_keys(tables), tuple(table for table in tables if table.rows)
    chosen = _most_relevant(question, view, tables, joins) if len(tables) > _MOST_TABLES else tables
    return Catalog([entry_of(table, glossary_of(view, table), joins) for table in chosen], joins)


@lru_cache(maxsize=64)
def entry_of(table: Table, glossary: Glossary | None, joins: tuple[Join, ...]) -> CatalogTable:
    fields = {column.name: Field(table.name, column.name, column) for column in table.columns}
    if dated := split_date(table):
        fields[dated.name] = dated
    named: dict[Term, list[str]] = {}
    for term in glossary.lexicon.named() if glossary else ():
        named.setdefault(term, []).extend([term.name] if term.sources else [])
    for term in glossary.terms if glossary else ():
        named.setdefault(term, []).insert(0, term.name)
    facts = glossary.lexicon.facts if glossary else {}
    columns = [_column(field, table, facts.get(field) or ColumnFacts(), named, joins) for field in fields.values()]
    terms = {names[0]: term for term, names in named.items() if names and _is_an_item(term, table)}
    defined = [_term(table, name, term, named[term]) for name, term in terms.items()]
    listed = [item for item in columns if item.kind not in (ItemKind.FLAG, ItemKind.DATE)]
    values = [
        v for c in listed for v in _values(fields[c.name], table, facts.get(fields[c.name]) or ColumnFacts(), named)
    ]
    own = Item(ItemKind.TABLE, table.name, table.name, names=_distinct(table.sheet or table.name, table.name))
    nouns = sorted(glossary.lexicon.nouns if glossary else ())
    nouns += [each.grain or "day" for each in table.columns if each.type == "DATE" and each.distinct == table.rows][:1]
    own = replace(own, description=" ".join([table.title, *nouns]).strip())
    return CatalogTable(table, glossary, TableSchema(own, (*columns, *defined), tuple(values)), fields, terms)


def is_prose(column: Column) -> bool:
    return column.type == "VARCHAR" and mean([len(cell.split()) for cell, _ in column.common] or [0]) > _PROSE


def _most_relevant(question: str, view: View, tables: Sequence[Table], joins: Sequence[Join]) -> list[Table]:
    """Rank the tables by the terms that they share with the question, and pass some score along each join."""
    asked = set(key_of(" ".join(word for word in question.split() if word.lower() not in STOP_WORDS)))
    prose = matching(view, question, {table.source for table in tables}, k=20)
    pages = [set(key_of(passage.text)) for passage in prose[:3]]

    def shared(table: Table) -> float:
        (names, cells), own = _vocabulary(table), set(key_of(table.name))
        # A defined term is in no table, but the page that defines it names the table or a column.
        spelled = [own, *(set(key_of(column.name)) for column in table.columns)]
        defined = min(sum(name <= page for name in spelled for page in pages) / 2, 3)
        return 3 * len(asked & own) + 2 * len(asked & names) + len(asked & cells) + defined

    own = {table.name: shared(table) for table in tables}
    scores = dict(own)
    for join in joins:  # A table that only joins two others is named by no word.
        scores[join.to.table] += own[join.key.table] / 4
        scores[join.key.table] += own[join.to.table] / 8
    best = sorted(tables, key=lambda table: -scores[table.name])[:_MOST_TABLES]
    return [table for table in best if scores[table.name]] or best


@lru_cache(maxsize=1024)
def _vocabulary(table: Table) -> tuple[frozenset[str], frozenset[str]]:
    cells = (cell for column in table.columns if column.type == "VARCHAR" for cell, _ in column.common)
    names = " ".join([table.title, *(column.name for column in table.columns)])
    return frozenset(key_of(names)), frozenset(key_of(" ".join(cells)))


def _column(
    field: Field, table: Table, facts: ColumnFacts, named: dict[Term, list[str]], joins: Sequence[Join]
) -> Item:
    column = field.column
    parent = next((join.key.table for join in joins if join.to == field), "")
    unique = column.distinct + column.missing >= table.rows > 1
    if parent:
        kind = ItemKind.REF
    elif column.type in ("DATE", "TIMESTAMP"):
        kind = ItemKind.DATE
    elif true_value(field) is not None or _is_mostly_yes_or_no(column):
        kind = ItemKind.FLAG
    elif unique and (is_key_name(column.name) or (column.numeric and any(join.key == field for join in joins))):
        kind = ItemKind.ID
    elif column.numeric and len(facts.labels) < max(0.7 * column.distinct, 2):
        kind = ItemKind.NUMBER
    else:
        kind = ItemKind.NAME if unique else ItemKind.TEXT
    aliases = [name for term, names in named.items() if term.value == field and _is_alias(term) for name in names]
    bounds = (float(column.low), float(column.high)) if column.numeric and column.low and column.high else None
    names = _distinct(column.name, column.header, *aliases)
    return Item(
        kind, table.name, column.name, names=names, description=facts.description, refers_to=parent, bounds=bounds
    )


def _is_mostly_yes_or_no(column: Column) -> bool:
    return column.distinct <= 3 and {"yes", "no"} <= {cell.lower() for cell, _ in column.common}


def _is_alias(term: Term) -> bool:
    is_flag = term.kind == definitions.TermKind.SEGMENT
    return isinstance(term.value, Field) and not term.terms and not term.how and (is_flag or not term.where)


def _is_an_item(term: Term, table: Table) -> bool:
    """Whether it is more than another name for a column, for one of a column's values, or for the rows."""
    if term.kind in (definitions.TermKind.ENTITY, definitions.TermKind.PERIOD) or _is_alias(term):
        return False
    return not (term.choice and len(term.choice.values) == 1 and not term.choice.field.part and not term.terms)


def _term(table: Table, name: str, term: Term, names: Sequence[str]) -> Item:
    kind = ItemKind.SEGMENT if term.kind == definitions.TermKind.SEGMENT else ItemKind.MEASURE
    quote = term.sources[0].quote if term.sources else ""
    before, _, after = quote.lower().partition(name.lower())
    after = after if len(before) < len(after) else before
    return Item(kind, table.name, name, names=_distinct(*names), description=after.strip(" *:=.")[:100])


def _values(field: Field, table: Table, facts: ColumnFacts, named: dict[Term, list[str]]) -> Iterator[Item]:
    labels: dict[str, list[str]] = {}
    choices = [(term.choice, names) for term, names in named.items() if not term.terms]
    said = [(c.values[0], names) for c, names in choices if c and c.field == field and len(c.values) == 1]
    for code, names in [*((code, [label]) for code, (label, _) in facts.labels.items()), *said]:
        labels.setdefault(f"{code:.15g}" if isinstance(code, float) else str(code), []).extend(names)
    for cell in _cells(table, field.column) if field.column.type == "VARCHAR" else labels:
        if spellings := _distinct(*labels.get(cell, ()), *([cell] if field.column.type == "VARCHAR" else [])):
            yield Item(ItemKind.VALUE, table.name, field.name, cell, names=spellings)


def _cells(table: Table, column: Column) -> list[str]:
    """Return the column's different values, commonest first, unless they are prose."""
    if is_prose(column):
        return []
    if len(column.common) >= column.distinct:
        return [cell for cell, _ in column.common if len(cell) <= _LONGEST_CELL]
    name = quoted(column.name)
    select = f"SELECT {name} FROM {quoted(table.name)} WHERE length({name}) <= {_LONGEST_CELL}"
    _, rows = engine.execute(f"{select} GROUP BY 1 ORDER BY count(*) DESC, 1", [table], _SECONDS, _MOST_CELLS)
    return [str(row[0]) for row in rows]


def _distinct(*names: str) -> tuple[str, ...]:
    found: dict[tuple[str, ...], str] = {}
    for name in names:
        found.setdefault(key_of(name), name)
    return tuple(name for key, name in found.items() if key)
