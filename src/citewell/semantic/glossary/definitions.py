"""Extract the terms that statements define, by the first parse of each that fits the table."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from citewell.quantities.units import COLUMN_UNITS
from citewell.semantic.glossary.codes import spellings
from citewell.semantic.glossary.columns import is_technical_name
from citewell.semantic.glossary.english import AVERAGE, FUNCTION_WORDS, SHARE, TOTAL, key_of, tokens
from citewell.semantic.glossary.exclusion_words import states_a_rule
from citewell.semantic.glossary.formulas import OPERATOR, read_formula
from citewell.semantic.glossary.lexicon import Lexicon, Priority, Term, TermKind
from citewell.semantic.glossary.phrase import LinkedPhrase
from citewell.semantic.glossary.statements import Statement
from citewell.semantic.plan import Arithmetic, Field, UnclearError

_MOST_PASSES = 4
"""How many times a definition may rest on one that comes later."""
_NAME = r"(?P<name>[^,;:=]{2,70}?)"
_FORMS = [
    re.compile(form, re.I)
    for form in (
        rf"(?:we (?:call|count) )?(?P<noun>an? \w+) (?:is|as|counts as) {_NAME} (?:if|when) (?P<body>.+)",
        rf"{_NAME} (?:(?:is|are)(?: (?:defined|calculated|computed) (?:as|by))?|(?:both )?means?|=|equals|refers to"
        r"|covers):? (?P<body>.+)",
        rf"(?:we (?:define|calculate)|by|to get) {_NAME}(?: as| we mean|,) (?P<body>.+)",
        r"(?P<rows>(?P<body>.+)) (?:(?:is|are)(?: also)?(?: called| known as| considered)?|counts? as"
        rf"|make up|to get) {_NAME}",
        rf"\w+ (?:calls?|refers? to) (?P<rows>(?P<body>.+?)) (?:as |(?=an? |the |[\"“])){_NAME}",
    )
]
_FRONTED = re.compile(r"((?:for|in|on) [^,]{3,40}), (.+)", re.I)
_HAS_A_VERB = re.compile(
    r"(?!It |This )(?:(?!\b(?:that|which|who|whose|where|when|if)\b).)+ (?:is|are|must|should|has|have|do|does|can)\b"
)
_NAMING = re.compile(r"\b(?:call|known as|refer)")
_LESS = re.compile(r"(.+?) (?:minus|less|net of) ([a-z]+(?: [a-z]+)?)\.?")


class DefinitionParse(NamedTuple):
    """One way to take a statement as a definition."""

    names: list[str]
    body: str
    backwards: bool = False
    """Whether the name comes last, as in "an order above 500 is a large order"."""


def learn_terms(lexicon: Lexicon, statements: Sequence[Statement]) -> dict[Statement, Term]:
    """Add the terms that `statements` define. A term whose definition cannot be read is added as one not to be used."""
    learned = {each: term for each in statements if each.describes and (term := _difference(lexicon, each))}
    pending = {each: list(_parses(each, lexicon)) for each in statements if not each.describes}
    for _ in range(_MOST_PASSES):
        found = {each: term for each, parses in pending.items() if (term := _define(lexicon, each, parses))}
        learned |= found
        pending = {each: parses for each, parses in pending.items() if parses and each not in found}
        if not found:
            break
    return learned | {each: term for each, parses in pending.items() if (term := _unusable(lexicon, each, parses))}


def _parses(statement: Statement, lexicon: Lexicon) -> Iterator[DefinitionParse]:
    """Yield each name and body that the statement could be cut into, the likeliest first."""
    text, tail = statement.text.rstrip("."), ""
    if states_a_rule(text):
        return
    if fronted := _FRONTED.fullmatch(text):
        text, tail = fronted[2], f", {fronted[1]}" if LinkedPhrase(fronted[1], lexicon).marks("S") else ""
    labels = [] if statement.in_entry else _names(statement.label)
    for found in filter(None, (form.fullmatch(text) for form in _FORMS)):
        said = found.groupdict()
        names = [name for part in said["name"].split('" and "') for name in _names(part)]
        if names:
            same = key_of(names[0]) in map(key_of, labels)
            yield DefinitionParse(
                [*names, *labels] if same else names, f"{said.get('noun', '')} {said['body']}{tail}", "rows" in said
            )
    # A sentence with a verb of its own does not define the heading that it happens to stand under.
    if labels and not _HAS_A_VERB.match(text):
        yield DefinitionParse(labels, text + tail)


def _names(text: str) -> list[str]:
    def can_be_a_term(name: str) -> bool:
        words = [word.lower() for word in tokens(name)]
        if (
            (len(words) > 1 and any(map(is_technical_name, name.split())))
            or words[-1].lstrip("-").isdigit()
            or name in COLUMN_UNITS
        ):
            return False
        return len(words) <= 5 and FUNCTION_WORDS.isdisjoint(set(words) - {"of"}) and words[0] != "not"

    names = spellings(text)
    return list(filter(can_be_a_term, names)) if names and can_be_a_term(names[0]) else []


def _define(lexicon: Lexicon, statement: Statement, parses: Sequence[DefinitionParse]) -> Term | None:
    subject = next(iter(lexicon.measures(statement.fields)), None)
    for names, body, backwards in parses:
        with suppress(UnclearError):
            term = read_formula(body, lexicon, subject)
            if _is_new(names[0], term, lexicon) and (not backwards or _needs_a_name(term, statement)):
                return _add(lexicon, names, term, statement)
    return None


def _is_new(name: str, term: Term, lexicon: Lexicon) -> bool:
    """Whether `name` is free to mean `term`. A column's own name, a value and "online orders" mean what they meant."""
    held, parts = lexicon.get(key_of(name)), LinkedPhrase(name, lexicon)
    if isinstance(term.value, float) or (term.kind == TermKind.SEGMENT and not term.where and parts.marks("MSK")):
        return False
    if held is None:
        return bool(parts.marks("M") or parts.find(r"(?![SKRX]\d)\S+")) or any(each.loose for each in parts.found())
    if held.kind == TermKind.MEASURE:
        is_a_header = isinstance(held.value, Field) and name == held.value.column.header
        return (
            term.kind == TermKind.MEASURE
            and term != held
            and not (held.terms or is_a_header or is_technical_name(name))
        )
    return (
        held.kind == TermKind.ENTITY
        and term.kind == TermKind.SEGMENT
        and bool(term.where)
        and name.lower() != lexicon.table.name
    )


def _needs_a_name(term: Term, statement: Statement) -> bool:
    """Whether a name that comes last can be one. "Biomass is separate" gives biomass none."""
    if _NAMING.search(statement.text):
        return True
    if term.kind == TermKind.MEASURE:
        return isinstance(term.value, Arithmetic)
    return bool(term.where) and (not term.choice or len(term.choice.values) > 1 or term.choice.field.column.numeric)


def _add(lexicon: Lexicon, names: Sequence[str], term: Term, statement: Statement) -> Term:
    plain = not term.where and not term.how and (term.value is None or isinstance(term.value, Field))
    shown = names[0].lower() if names[0][1:].islower() and term.kind == TermKind.MEASURE else names[0]
    kind = TermKind.ENTITY if plain and term.kind == TermKind.SEGMENT else term.kind
    sources, terms = (statement.source, *term.sources), term.terms if plain else term.terms | {shown}
    term = replace(term, kind=kind, name=shown, terms=terms, sources=sources, loose=False)
    for name in (shown, *names[1:]):
        lexicon.add(name, term, Priority.DEFINED)
    return term


def _difference(lexicon: Lexicon, statement: Statement) -> Term | None:
    """If net is "gross minus refunds" and no column holds refunds, then refunds are gross minus net."""
    found = _LESS.fullmatch(statement.text)
    if not found or len(own := lexicon.measures(statement.fields)) != 1 or LinkedPhrase(found[2], lexicon).marks():
        return None
    whole = LinkedPhrase(found[1], lexicon)
    if not whole.find(r"^M\d+$") or not isinstance(value := whole.terms[0].value, Field) or value in own:
        return None
    return _add(lexicon, [found[2]], Term(TermKind.MEASURE, "", Arithmetic("-", value, own[0])), statement)


def _unusable(lexicon: Lexicon, statement: Statement, parses: Sequence[DefinitionParse]) -> Term | None:
    """Keep the name that the statement seems to define, so that no part of it is taken for the whole."""
    for names, body, backwards in parses:
        said = LinkedPhrase(body, lexicon)
        operand = r"(?:the |all |total ){0,4}[MSRX]\d+"
        computes = said.find(rf"{operand} (?:{OPERATOR})|(?:{OPERATOR}|(?:{TOTAL}|{AVERAGE}|{SHARE}) of) {operand}")
        names_rows = said.find(
            r"^(?:the |an? |any |all )?(?:M\d+ (?:for|from|of|on)|S\d+ R\d+|R\d+ (?:that|with|where))"
        )
        names_rows = names_rows if names[0] != statement.context else None
        is_free = not lexicon.get(key_of(names[0])) and _is_new(names[0], Term(TermKind.MEASURE, ""), lexicon)
        if is_free and not backwards and not statement.in_entry and (computes or names_rows):
            place, quote = statement.source.place, statement.source.quote
            fault = f'{place} defines "{names[0]}" in a way that could not be turned into a query: "{quote}"'
            term = Term(TermKind.UNUSABLE, names[0], fault=fault, sources=(statement.source,))
            lexicon.add(names[0], term, Priority.DEFINED)
            return term
    return None
