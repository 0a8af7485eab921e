"""Fill a lexicon with the names, descriptions and aliases of a table's columns, values and rows."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from citewell.quantities.units import COLUMN_UNITS
from citewell.semantic.glossary.codes import Code, codes_in, spellings
from citewell.semantic.glossary.columns import ColumnNames
from citewell.semantic.glossary.english import OPERATORS, content_words, key_of, stem
from citewell.semantic.glossary.lexicon import (
    Lexicon,
    Priority,
    Term,
    TermKind,
    is_identifier,
    merge_meanings,
    true_value,
    values_of,
)
from citewell.semantic.glossary.statements import Statement
from citewell.semantic.plan import Check

_LONGEST_DESCRIPTION = 1000
_ROW = re.compile(r"\b(?:one|a) (?:row|line|record) (?:for each|for every|per) (\w+)\b(?!, \w+ and| and)", re.I)
_ALIAS = re.compile(
    r"(?:\bcalls? (?:this|it)|(?:^|\b(?:also|often) )(?:called|known as)) ([^.,;:()]{2,40})(?=[.,;)]|$)"
    r"|\bwe say ([^.,;:()]{2,40}), we mean this",
    re.I,
)
_INTRODUCES = re.compile(r"([A-Z][\w -]{2,30}?)(?:, column | \()(\w+)\b")


def learn_names(lexicon: Lexicon, statements: Sequence[Statement], columns: ColumnNames) -> list[Code]:
    """Fill the lexicon, and return the codes that were given a label."""
    _describe(lexicon, statements)
    codes = list(codes_in(statements, lexicon, columns))
    for code in codes:
        lexicon.facts[code.field].labels.setdefault(code.value, (code.names[0], code.source))
    codes = [code for code in codes if lexicon.facts[code.field].labels[code.value][1] == code.source]
    _name_rows(lexicon, statements)
    _name_columns(lexicon)
    _name_values(lexicon, codes)
    for statement in statements:
        for name, term in _aliases(statement, lexicon, columns):
            lexicon.add(name, replace(term, sources=(statement.source,)), Priority.NAMED)
    _find_hints(lexicon, codes)
    return codes


def _describe(lexicon: Lexicon, statements: Sequence[Statement]) -> None:
    # An entry of its own says better what a column is than a shared entry or a passing remark does.
    for statement in sorted(statements, key=lambda each: (each.in_prose, len(each.fields))):
        parts = statement.text.split(", and ")
        parts = parts if len(parts) == len(statement.fields) else [statement.text] * len(statement.fields)
        for each, text in zip(statement.fields, parts, strict=True) if statement.in_entry else ():
            facts = lexicon.facts[each]
            if statement.describes:
                facts.sources.append(statement.source)
            if len(facts.description) < _LONGEST_DESCRIPTION and text not in facts.description:
                end = "" if text.endswith((".", "?")) else "."
                facts.description = f"{facts.description} {text}{end}".strip()


def _name_rows(lexicon: Lexicon, statements: Sequence[Statement]) -> None:
    table = lexicon.table
    names = [table.name.replace("_", " ")]
    for each in filter(is_identifier, lexicon.facts):
        if each.table == table.name and each.column.distinct == table.rows:
            names += content_words(each.name.rpartition("_")[0])
    for statement in statements:
        names_a_file = "." in statement.text.rstrip(".")
        if (found := _ROW.search(statement.text)) and (table.name in statement.text.lower() or not names_a_file):
            names += content_words(found[1])
    for name in names:
        lexicon.add(name, Term(TermKind.ENTITY, name), Priority.ENTITY)
        lexicon.nouns.update(key_of(name))
    # What several columns' descriptions speak of is what the rows are about.
    gists = {facts.gist for facts in lexicon.facts.values()}
    shared = Counter(word for gist in gists for word in set(map(stem, content_words(gist))))
    lexicon.shared.update(word for word, count in shared.items() if count > 1)


def _name_columns(lexicon: Lexicon) -> None:
    heads = Counter(facts.head for facts in lexicon.facts.values())
    own = {column.name for column in lexicon.table.columns}
    for each, facts in lexicon.facts.items():
        if each.table != lexicon.table.name and each.name in own:
            continue
        term = lexicon.column(each)
        for name in (each.name, each.column.header):
            lexicon.add(name, term, Priority.NAMED)
        if is_identifier(each) and each.column.distinct < lexicon.table.rows:
            lexicon.add(each.name.rpartition("_")[0], replace(term, sources=()), Priority.DESCRIBED)
        words = facts.head.split()
        if heads[facts.head] == 1 and 1 < len(words) < 4 and content_words(facts.head) == words:
            lexicon.add(facts.head, replace(term, sources=()), Priority.DESCRIBED)


def _name_values(lexicon: Lexicon, codes: Sequence[Code]) -> None:
    for code in codes:
        for name in code.names:
            lexicon.add(name, _rows(code), Priority.NAMED)
    for each, facts in lexicon.facts.items():
        for spelled, value in values_of(each).items() if not each.column.numeric and true_value(each) is None else ():
            if any(map(str.isalpha, spelled)) and len(spelled) < 60:
                sources = (facts.labels[value][1],) if value in facts.labels else ()
                term = Term(TermKind.SEGMENT, spelled, where=(Check(each, "in", (value,)),), sources=sources)
                lexicon.add(spelled, term, Priority.NAMED if len(spelled) < 4 else Priority.DESCRIBED)


def _rows(code: Code) -> Term:
    return Term(
        TermKind.SEGMENT, code.names[0], where=(Check(code.field, "in", (code.value,)),), sources=(code.source,)
    )


def _aliases(statement: Statement, lexicon: Lexicon, columns: ColumnNames) -> Iterator[tuple[str, Term]]:
    """Yield the other names that a column's entry gives it, or that introduce it, as in "Payer, column pyr"."""
    said, each = [], None
    if statement.in_entry and len(statement.fields) == 1:
        said, each = ["".join(found) for found in _ALIAS.findall(statement.text)], statement.fields[0]
        if statement.label.endswith(")") and not columns.get(name := statement.label.partition(" (")[0]):
            said.append(name)
    elif found := _INTRODUCES.match(statement.text):
        said, each = [found[1]], columns.get(found[2])
    for name in (name for text in said for name in spellings(text)):
        if each and len(name.split()) < 4 and not lexicon.get(key_of(name)):
            yield name, lexicon.column(each)


def _find_hints(lexicon: Lexicon, codes: Sequence[Code]) -> None:
    """Let one word stand for a measure or a label, if it is part of the name of no other."""
    named, described = defaultdict[str, list[Term]](list), defaultdict[str, list[Term]](list)
    for each in lexicon.measures():
        term, facts = lexicon.column(each), lexicon.facts[each]
        nouns = [word for word in content_words(facts.head) if word not in COLUMN_UNITS and not word.endswith("ed")]
        # Of "minutes that the patient waited", it is the verb that names the column.
        verbs = [word for word in content_words(facts.gist)[:3] if word.endswith("ed")]
        for word in content_words(each.name):
            named[stem(word)].append(term)
        for word in nouns[-1:] or verbs[:1]:
            described[stem(word)].append(term)
    for code in codes:
        for word in content_words(code.names[0].partition(" ")[0]):
            described[stem(word)] += [_rows(code)] if word.endswith("ed") else []
    for word, (term, *others) in ((word, terms) for word, terms in (described | named).items() if terms):
        for other in others:
            term = merge_meanings(term, other)
        if (
            term.kind != TermKind.UNUSABLE
            and word not in lexicon.nouns
            and word not in OPERATORS
            and word not in COLUMN_UNITS
        ):
            lexicon.hints[word] = replace(term, loose=True)
