"""All that is known about each table, from the passages that this caller may see."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from citewell.semantic.glossary.columns import names_in
from citewell.semantic.glossary.config_definitions import Stated
from citewell.semantic.glossary.conventions import fiscal_year, learn_units, main_date
from citewell.semantic.glossary.definitions import learn_terms
from citewell.semantic.glossary.english import NUMBER, key_of
from citewell.semantic.glossary.fiscal import Calendar, Fiscal
from citewell.semantic.glossary.lexicon import Lexicon, Source, Term, is_date, is_identifier
from citewell.semantic.glossary.names import learn_names
from citewell.semantic.glossary.pages import statements_in
from citewell.semantic.glossary.polarity import leaves_out
from citewell.semantic.glossary.policies import read_rules
from citewell.semantic.glossary.statements import Statement, clauses
from citewell.semantic.plan import Field, Join
from citewell.semantic.rules import Rule, Target
from citewell.store.view import View
from citewell.tables import Column, Table
from citewell.text import terms
from citewell.types import Passage

_MOST_PASSAGES, _MOST_SOURCES, _ALL_READ, _SHORT = 300, 12, 80, 12
_OPENING = 50
"""How many passages of a document are taken in order. The rest are searched for those that speak of the table."""


@dataclass(frozen=True, slots=True)
class Glossary:
    lexicon: Lexicon
    terms: tuple[Term, ...]
    rules: tuple[Rule, ...]
    fiscal: Fiscal | None
    entries: tuple[str, ...]
    """The sentences of the passages that explain the table, each under its heading."""
    remarks: tuple[str, ...]
    """The other sentences."""
    figures: tuple[str, ...]
    """The sentences that state a number and have no part in any plan, such as a price list's."""
    pages: frozenset[str]
    """The sources that are about this table."""


def glossary_of(view: View, table: Table) -> Glossary:
    tables = tuple(view.tables())
    # What is remembered is found by the very passages and tables that it was read from, so no caller gets another's.
    return _read(table, tables, _prose(view, table, tables), json.dumps(view.definitions(), default=str))


def _prose(view: View, table: Table, tables: Sequence[Table]) -> tuple[Passage, ...]:
    held = {each.source for each in tables}
    names = names_in(table)
    # A dictionary may itself be a table, with a row for each column.
    listing = [t for t in tables if any(len(names.intersection(dict(c.common))) > 2 for c in t.columns[:2])]
    entries = [passage for each in listing for passage in view.in_source(each.source, limit=_MOST_PASSAGES)]
    sources = [source for source in view.sources(limit=_MOST_PASSAGES) if source not in held]
    many = len(sources) > _MOST_SOURCES
    found = _naming(view, table, held) if many else []
    if many:
        sources = sorted(list(dict.fromkeys(passage.source for passage in found))[: 2 * _MOST_SOURCES])
    openings = [view.in_source(source, limit=_OPENING) for source in sources]
    if not many and any(len(opening) == _OPENING for opening in openings):
        found = _naming(view, table, held)
    whole = [passage for opening in openings for passage in opening]
    prose = [passage for passage in dict.fromkeys((*whole, *found)) if passage.record is None][: 2 * _MOST_PASSAGES]
    return (*entries, *(prose if len(prose) <= _ALL_READ else _bearing_on(table, prose)))


def _naming(view: View, table: Table, held: set[str]) -> list[Passage]:
    """Return the prose that best matches the table's names and values. `held` are the sources that are tables."""
    values = (text for c in table.columns for text in (c.name, *(v for v, _ in c.common[:8] if not c.numeric)))
    counts = view.frequencies(terms(" ".join([table.name, *values])))
    keys = [key for key, _ in view.by_keywords({t: 1 / n**0.5 for t, n in counts.items() if n}, k=_MOST_PASSAGES)]
    return [passage for passage in view.passages(keys) if passage.source not in held and passage.record is None]


def _bearing_on(table: Table, passages: Sequence[Passage]) -> list[Passage]:
    """Return the short documents whole, and of the long ones what names parts of the table or leaves something out."""
    values = (value for column in table.columns if not column.numeric for value, _ in column.common[:20])
    said = {table.name, *names_in(table), *values}
    names = re.compile(rf"\b(?:{'|'.join(re.escape(name) for name in said if len(name) > 1)})\b")
    lengths = Counter(passage.source for passage in passages)

    def bears(passage: Passage) -> bool:
        named = len(set(names.findall(passage.embedded_text)))
        return lengths[passage.source] <= _SHORT or named > 1 or (named > 0 and leaves_out(passage.text))

    return list(filter(bears, passages))


@lru_cache(maxsize=32)
def _read(table: Table, tables: tuple[Table, ...], passages: tuple[Passage, ...], stated_json: str) -> Glossary:
    lexicon = Lexicon(table, list(_joins(table, tables, passages)), tables)
    statements = statements_in(passages, lexicon)
    coded = learn_names(lexicon, statements)
    with_units = learn_units(lexicon, statements)
    if dated := main_date(lexicon, statements):
        lexicon.dates.sort(key=lambda each: each != dated)
    stated = Stated(json.loads(stated_json), lexicon)
    stated.learn(formulas=False)
    said = clauses(statements)
    defined = dict(learn_terms(lexicon, said))
    stated.learn(formulas=True)
    fiscal = stated.fiscal() or fiscal_year(statements)
    calendar = Calendar(dated, fiscal) if dated else None
    rules = [_overruled(rule, stated) for rule in read_rules(lexicon, calendar, said, defined, with_units | coded)]
    corrected = set(map(key_of, stated.terms))
    documented = [term for term in defined.values() if key_of(term.name) not in corrected]
    kept = (*stated.rules, *(rule for rule in rules if rule.targets))
    used = {each.source for each in (*coded, *defined)} | {rule.sources[0] for rule in kept if rule.sure}
    entries, remarks = _sorted_out(statements, used)
    spare = (each.source.quote for each in statements if each.source not in used and not each.describes)
    figures = tuple(dict.fromkeys(quote for quote in spare if re.search(rf"\b(?!one){NUMBER}\b", quote)))
    pages = frozenset(each.source.place for each in statements if each.describes or each.source in used)
    return Glossary(lexicon, (*stated.terms.values(), *documented), kept, fiscal, entries, remarks, figures, pages)


def _sorted_out(statements: Sequence[Statement], used: set[Source]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the sentences of the passages that explain the table, and the rest."""
    explaining = {each.source.passage for each in statements if each.source in used or each.describes}
    found: dict[bool, dict[str, None]] = {True: {}, False: {}}
    for each in statements:
        found[each.source.passage in explaining][f"{each.context} {each.entry} {each.source.quote}".strip()] = None
    return tuple(found[True]), tuple(found[False])


def _overruled(rule: Rule, stated: Stated) -> Rule:
    """Take from a documented rule whatever `citewell.toml` has settled."""

    def settled(target: Target) -> bool:
        return any(key_of(name) == key_of(target.term) for name in stated.terms) or target.field in stated.columns

    if rule.kind != "unread":
        return replace(rule, targets=tuple(target for target in rule.targets if target.field or not settled(target)))
    own = tuple(Target(term=name) for name in stated.terms) + tuple(map(Target, stated.columns))
    open_ones = tuple(target for target in rule.targets if not settled(target))
    return replace(rule, targets=open_ones, spared=(*rule.spared, *own))


def _joins(table: Table, tables: Sequence[Table], passages: Sequence[Passage]) -> Iterator[Join]:
    """Yield each table that has exactly one row for each value of a key that `table` shares with it."""
    for other in tables:
        pairs = [
            (Field(other.name, key.name, key), Field(table.name, to.name, to))
            for key in other.columns
            for to in table.columns
            if other != table and key.distinct == other.rows and not key.missing
            if _same_key(other, key, to) or _said_to_match(other, key, to, passages)
        ]
        pairs = [(key, to) for key, to in pairs if _can_be_a_key(key, other)]
        # Two tables of one shape, such as a file for each year, are not a table and its look-up.
        if len(pairs) == 1 and [c.name for c in other.columns] != [c.name for c in table.columns]:
            yield Join(other, *pairs[0])


def _can_be_a_key(key: Field, table: Table) -> bool:
    leads = key.column == table.columns[0] and key.column.type == "BIGINT"
    return not is_date(key) and (is_identifier(key) or leads or not key.column.numeric)


def _same_key(other: Table, key: Column, to: Column) -> bool:
    if key.name == to.name:
        return key.name not in ("id", "name", "code")
    if key_of(to.name) == (*key_of(other.name), *key_of(key.name)):
        return True
    listed = len(to.common) == to.distinct > 1 and not to.numeric and key == other.columns[0]
    return listed and {value for value, _ in to.common} <= {value for value, _ in key.common}


def _said_to_match(other: Table, key: Column, to: Column, passages: Sequence[Passage]) -> bool:
    """Whether the values of `to` lie among those of the other table's first column, and its entry names that table."""
    if key != other.columns[0] or key.type != to.type or not (key.low and key.high and to.low and to.high):
        return False
    order = float if key.numeric else str
    if order(to.low) < order(key.low) or order(to.high) > order(key.high) or to.distinct > key.distinct:  # type: ignore[operator]
        return False
    entry = (
        rf"\b{re.escape(to.header)}\b[^|\n]{{0,20}}.{{0,120}}\b(?:{re.escape(other.name)}\.|{re.escape(key.header)}\b)"
    )
    texts = (f"{passage.section.rpartition(' > ')[2]} {passage.text}" for passage in passages)
    return any(re.search(entry, text) for text in texts)
