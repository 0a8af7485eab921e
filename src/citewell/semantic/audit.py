"""List a table's glossary for users, and find the rules that hand-written or model-written SQL ignores."""

from calendar import month_name
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from citewell.semantic.explain import amount_in_words, where_in_words
from citewell.semantic.glossary.build import Glossary, glossary_of
from citewell.semantic.glossary.english import key_of
from citewell.semantic.glossary.formulas import figure_of
from citewell.semantic.glossary.lexicon import Lexicon, Term, TermKind
from citewell.semantic.plan import Aggregate, Check, Field, fields_of, tested
from citewell.semantic.provenance import Provenance
from citewell.semantic.rules import Rule, scaled
from citewell.store.view import View
from citewell.tables import data_tables
from citewell.text import sentences
from citewell.types import Passage

_MOST_TABLES = 12
_AGGREGATES = {"sum": "sum", "avg": "avg", "mean": "avg", "median": "median", "min": "min", "max": "max"}
_AGGREGATES |= {"count": "count", "count_star": "count", "quantile_cont": "median"}


@dataclass(frozen=True, slots=True)
class GlossaryEntry:
    term: str
    meaning: str
    columns: tuple[str, ...]
    passage: Passage | None
    """None for `citewell.toml`."""
    quote: str
    understood: bool = True
    """False for a rule or a term that could not be turned into a query."""


def definitions(view: View, table: str) -> list[GlossaryEntry]:
    """Return what the documents that `view` shows, and `citewell.toml`, say about a table."""
    found = [said for each in view.tables() if each.name == table for said in _definitions(glossary_of(view, each))]
    if all(each.understood for each in found):
        return found
    # A sentence that could not be read for this table may simply be about another.
    others = (glossary_of(view, each) for each in data_tables(view.tables())[:_MOST_TABLES] if each.name != table)
    theirs = {each.quote or each.term for other in others for each in _definitions(other) if each.understood}
    return [each for each in found if each.understood or (each.quote or each.term) not in theirs]


def ignored_rules(view: View, sql: str) -> list[GlossaryEntry]:
    """Return the exclusions and sentinels that cover what `sql` aggregates, and whose columns it never tests."""
    return [_of_rule(rule) for rule in _unmet(view, sql) if rule.is_understood and rule.keep]


def uncertain_rule_caveats(view: View, sql: str) -> list[str]:
    """Return a caveat for each sentence that was not understood, and may leave rows out of what `sql` aggregates."""
    return list(dict.fromkeys(rule.caveat for rule in _unmet(view, sql) if not rule.is_understood))


def _unmet(view: View, sql: str) -> Iterator[Rule]:
    from citewell.sandbox.statement import column_names, nodes, parse, table_names

    tree = parse(sql)
    clauses = ("where_clause", "filter", "having", "case_checks", "condition")
    filters = [node.get(clause) for node in nodes(tree) for clause in clauses]
    guards = [node for node in nodes(tree, "FUNCTION") if node["function_name"] in ("nullif", "if")]
    filtered, read = column_names({"tests": [filters, guards]}), table_names(tree)
    for table in (each for each in view.tables() if each.name in read):
        glossary = glossary_of(view, table)
        computed = list(_aggregates(tree, glossary))
        for rule in glossary.rules:
            needed = {each.name for each in tested(rule.keep)}
            if not (needed and needed <= filtered) and any(map(rule.covers, computed)):
                yield rule


def _aggregates(tree: dict[str, Any], glossary: Glossary) -> Iterator[Aggregate]:
    from citewell.sandbox.statement import column_names, nodes

    for node in nodes(tree):
        if how := _AGGREGATES.get(node.get("function_name", "")):
            names = column_names(node | {"filter": None})
            fields: list[Field | None] = [each for each in glossary.lexicon.facts if each.name in names]
            for each in fields or [None]:
                terms = frozenset(t.name for t in glossary.terms if t.how == how and t.value == each)
                yield Aggregate(how, each, terms=terms)


def _definitions(glossary: Glossary) -> Iterator[GlossaryEntry]:
    lexicon = glossary.lexicon
    for each in lexicon.facts:
        yield from _of_column(each, lexicon) if each.table == lexicon.table.name else ()
    yield from (_of_term(term, lexicon) for term in glossary.terms)
    yield from map(_of_rule, glossary.rules)
    if (fiscal := glossary.fiscal) and lexicon.dates:
        yield _entry(
            fiscal.sources[0], f"{fiscal.word} year", f"starts in {month_name[fiscal.month]}", lexicon.dates[:1]
        )


def _of_column(each: Field, lexicon: Lexicon) -> Iterator[GlossaryEntry]:
    facts = lexicon.facts[each]
    said = "".join(facts.description[first:last] for first, last in sentences(facts.description)[:1]).rstrip(".")
    names = [term.name for term in lexicon.named() if term.value == each and term.sources and not term.terms]
    names = [name for name in names if name != each.column.header]
    aliases = [name for name in dict.fromkeys(names) if not set(key_of(name)) <= set(key_of(f"{each.name} {said}"))]
    if facts.sources:
        yield _entry(facts.sources[0], each.name, f"{said} (also {', '.join(aliases)})" if aliases else said, [each])
    for code, (label, source) in facts.labels.items():
        yield _entry(source, label, f"rows where {where_in_words((Check(each, 'in', (code,)),))}", [each])
    if facts.scale != 1 and facts.scale_source:
        converted = amount_in_words(scaled(each, {each: facts.scale}))
        yield _entry(facts.scale_source, each.name, f"reported as {converted}", [each])


def _of_term(term: Term, lexicon: Lexicon) -> GlossaryEntry:
    source = term.sources[0]
    if term.kind == TermKind.UNUSABLE:
        meaning = "its definition could not be turned into a query" if source.passage else term.fault
        return _entry(source, term.name, meaning, [], understood=False)
    if term.value is None or term.kind == TermKind.SEGMENT:
        meaning = f"rows where {where_in_words(term.where)}" if term.where else "any row"
        return _entry(source, term.name, meaning, tested(term.where))
    figure = figure_of(term, lexicon) if term.how or term.where else term.value
    return _entry(source, term.name, amount_in_words(figure), fields_of(figure))


def _of_rule(rule: Rule) -> GlossaryEntry:
    fields = [*(target.field for target in rule.targets if target.field), *tested(rule.keep)]
    return _entry(
        rule.sources[0],
        str(rule.targets[0]),
        rule.meaning,
        fields,
        understood=rule.kind not in ("uncertain", "unparsed"),
    )


def _entry(
    source: Provenance, term: str, meaning: str, fields: list[Field], *, understood: bool = True
) -> GlossaryEntry:
    columns = tuple(dict.fromkeys(each.name for each in fields))
    return GlossaryEntry(term, meaning, columns, source.passage, source.quote, understood)
