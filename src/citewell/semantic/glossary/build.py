"""All that is known about each table, from the passages that this caller may see."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from citewell.semantic.glossary import pages
from citewell.semantic.glossary.columns import ColumnNames
from citewell.semantic.glossary.config_definitions import ConfigDefinitions
from citewell.semantic.glossary.definitions import learn_terms
from citewell.semantic.glossary.english import key_of
from citewell.semantic.glossary.fiscal import Fiscal, fiscal_year
from citewell.semantic.glossary.layout import Line, lines_in
from citewell.semantic.glossary.lexicon import Lexicon, Source, Term, is_date, is_identifier
from citewell.semantic.glossary.names import learn_names
from citewell.semantic.glossary.policies import read_rules
from citewell.semantic.glossary.scales import learn_units
from citewell.semantic.glossary.statements import Statement, statements_in
from citewell.semantic.plan import Field, Join
from citewell.semantic.rules import Rule
from citewell.store.view import View
from citewell.tables import Column, Table
from citewell.types import Passage

_FEW_TABLES = 12
_ROUNDS = 2
"""How many times the words learned from a table's pages may show that further pages are about it."""


@dataclass(frozen=True, slots=True)
class Glossary:
    lexicon: Lexicon
    terms: tuple[Term, ...]
    rules: tuple[Rule, ...]
    fiscal: Fiscal | None
    entries: tuple[str, ...]
    """The sentences of the passages that explain the table, each under its heading."""
    figures: tuple[str, ...]
    """The sentences of its pages that state a number and have no part in any plan, such as a price list's."""
    pages: frozenset[str]
    """The sources that are about this table."""


def glossary_of(view: View, table: Table) -> Glossary:
    tables = tuple(view.tables())
    # What is remembered is found by the very passages and tables that it was read from, so no caller gets another's.
    return _read(table, tables, pages.candidates(view, table, tables), json.dumps(view.definitions(), default=str))


@lru_cache(maxsize=256)
def _read(table: Table, tables: tuple[Table, ...], passages: tuple[Passage, ...], config: str) -> Glossary:
    """Read the pages that are plainly about the table, and then those that use the words learned from them."""
    joins = list(_joins(table, tables, passages if len(tables) <= _FEW_TABLES else ()))
    blank = Lexicon(table, joins)
    columns = ColumnNames(blank.facts)
    lines = list(pages.own_lines([line for each in passages for line in lines_in(each, columns)], blank, tables))
    about = pages.by_structure(lines, blank)
    glossary = _learn(blank, [line for line in lines if line in about], columns, config)
    for _ in range(_ROUNDS):
        more = pages.by_vocabulary([line for line in lines if line not in about], glossary.lexicon)
        if not more:
            break
        about |= more
        glossary = _learn(Lexicon(table, joins), [line for line in lines if line in about], columns, config)
    return glossary


def _learn(lexicon: Lexicon, lines: Sequence[Line], columns: ColumnNames, config: str) -> Glossary:
    statements = statements_in(lines, columns)
    understood = {code.source for code in learn_names(lexicon, statements, columns)} | learn_units(lexicon, statements)
    configured = ConfigDefinitions(json.loads(config), lexicon)
    configured.learn(formulas=False)
    defined = learn_terms(lexicon, statements)
    configured.learn(formulas=True)
    fiscal = configured.fiscal() or fiscal_year(statements)
    documented = map(configured.overrule, read_rules(lexicon, statements, defined, understood))
    rules = (*configured.rules, *(rule for rule in documented if rule.targets))
    overruled = set(map(key_of, configured.terms))
    terms = (*configured.terms.values(), *(term for term in defined.values() if key_of(term.name) not in overruled))
    used = understood | {each.source for each in defined} | {rule.sources[0] for rule in rules if rule.is_understood}
    sources = frozenset(line.passage.source for line in lines)
    return Glossary(lexicon, terms, rules, fiscal, *_sorted_out(statements, used), sources)


def _sorted_out(statements: Sequence[Statement], used: set[Source]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the sentences of the passages that explain the table, and the unused ones that state a number."""
    explaining = {each.source.passage for each in statements if each.source in used or each.describes}
    entries = (
        f"{each.context} {each.source.quote}".strip() for each in statements if each.source.passage in explaining
    )
    spare = (each.source.quote for each in statements if each.source not in used and not each.in_entry)
    return tuple(dict.fromkeys(entries)), tuple(dict.fromkeys(text for text in spare if any(map(str.isdigit, text))))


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
