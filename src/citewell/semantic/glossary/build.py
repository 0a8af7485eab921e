"""Build and cache each table's glossary, from the passages that the caller may see."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from citewell.semantic.glossary import relevance
from citewell.semantic.glossary.columns import ColumnNames
from citewell.semantic.glossary.config_definitions import ConfigDefinitions
from citewell.semantic.glossary.definitions import learn_terms
from citewell.semantic.glossary.english import key_of
from citewell.semantic.glossary.fiscal import FiscalYear, fiscal_year
from citewell.semantic.glossary.layout import GlossaryLine, lines_in
from citewell.semantic.glossary.lexicon import Lexicon, Term
from citewell.semantic.glossary.names import learn_names
from citewell.semantic.glossary.rule_extraction import read_rules
from citewell.semantic.glossary.scales import learn_units
from citewell.semantic.glossary.statements import statements_in
from citewell.semantic.joins import foreign_keys
from citewell.semantic.rules import Rule
from citewell.store.view import View
from citewell.tables import GridTable, Table, data_tables
from citewell.types import Passage

_ROUNDS = 2
"""How many times the words learned from a table's pages may show that further pages are about it."""


@dataclass(frozen=True, slots=True)
class Glossary:
    """What the documents and `citewell.toml` say about one table."""

    lexicon: Lexicon
    terms: tuple[Term, ...]
    rules: tuple[Rule, ...]
    fiscal: FiscalYear | None
    pages: frozenset[str]
    """The sources that are about this table."""


def glossary_of(view: View, table: Table) -> Glossary:
    tables = (table,) if table.place else data_tables(view.tables())
    # A table in a document is explained where it stands, and has no dictionary. Nor has a saved grid.
    described = () if table.place or isinstance(table, GridTable) else relevance.candidates(view, table, tables)
    # The cache key is the very passages and tables that were read, so no caller gets another's glossary.
    return _read(table, tables, described, json.dumps(view.definitions(), default=str))


@lru_cache(maxsize=256)
def _read(table: Table, tables: tuple[Table, ...], passages: tuple[Passage, ...], config: str) -> Glossary:
    """Read the pages that are plainly about the table, and then those that use the words learned from them."""
    joins = [join for join in foreign_keys(tables) if join.to.table == table.name]
    blank = Lexicon(table, joins)
    columns = ColumnNames(blank.facts)
    lines = list(relevance.own_lines([line for each in passages for line in lines_in(each, columns)], blank, tables))
    about = relevance.by_structure(lines, blank)
    glossary = _learn(blank, [line for line in lines if line in about], columns, config)
    for _ in range(_ROUNDS):
        more = relevance.by_vocabulary([line for line in lines if line not in about], glossary.lexicon)
        if not more:
            break
        about |= more
        glossary = _learn(Lexicon(table, joins), [line for line in lines if line in about], columns, config)
    return glossary


def _learn(lexicon: Lexicon, lines: Sequence[GlossaryLine], columns: ColumnNames, config: str) -> Glossary:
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
    sources = frozenset(line.passage.source for line in lines)
    return Glossary(lexicon, terms, rules, fiscal, sources)
