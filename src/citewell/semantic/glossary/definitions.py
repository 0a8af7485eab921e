"""Learn the terms that statements define, by the first reading of each that fits the table."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from citewell.semantic.glossary.aliases import ALSO, spellings
from citewell.semantic.glossary.english import key_of, stem, tokens
from citewell.semantic.glossary.formulas import FORMULA, read_formula
from citewell.semantic.glossary.implied import Implied, difference, learn_surcharge, sets_that_follow
from citewell.semantic.glossary.lexicon import Kind, Lexicon, Rank, Term, telling
from citewell.semantic.glossary.names import speaks_of_the_table
from citewell.semantic.glossary.phrase import Phrase
from citewell.semantic.glossary.polarity import ONLY, leaves_out
from citewell.semantic.glossary.rates import read_rate
from citewell.semantic.glossary.readings import Reading, readings_of
from citewell.semantic.glossary.signs import CALCULATES
from citewell.semantic.glossary.statements import Statement
from citewell.semantic.plan import Arithmetic, Field, UnclearError, fields_of, measured, tested

_APPOSED = [re.compile(rf"(.+?){split}(.+)") for split in ("(?:: | [–—] )", r", (?=(?:the|what|\w+_\w+)\b)")]
_RATIO = re.compile(r"\b(?:rate|ratio|share|percentage|proportion)$", re.I)


def learn_terms(lexicon: Lexicon, statements: Sequence[Statement]) -> list[tuple[Statement, Term]]:
    """Add the terms that `statements` define. A term whose definition cannot be read is added as one not to be used."""

    def added(implied: Iterable[Implied | None]) -> list[tuple[Statement, Term]]:
        return [(said, _add(lexicon, names, term, said)) for said, names, term in filter(None, implied)]

    learned = added(difference(lexicon, statement) for statement in statements)
    learn_surcharge(lexicon)
    readings = {statement: list(readings_of(statement)) for statement in statements if statement not in dict(learned)}
    waiting = [statement for statement, found in readings.items() if found]
    # A definition may use a term that is defined further down, and a part of that term's name must not stand in for it.
    claimed = {statement: _claim(lexicon, statement, readings[statement]) for statement in waiting}
    while found := [(each, term) for each in waiting if (term := _define(lexicon, each, readings[each]))]:
        learned += found
        _add_other_names(lexicon, statements, dict(found))
        learned += added(sets_that_follow(lexicon, statements, dict(found)))
        waiting = [statement for statement in waiting if statement not in dict(learned)]
    unread = [(each, term) for each in waiting if (term := claimed[each] or _claim(lexicon, each, readings[each]))]
    return learned + [(statement, term) for statement, term in unread if lexicon.get(key_of(term.name)) == term]


def _add_other_names(lexicon: Lexicon, statements: Sequence[Statement], defined: Mapping[Statement, Term]) -> None:
    """Read the "Also called turnover." that follows a definition."""
    for statement, following in pairwise(statements):
        naming = rf"(?:(?:it|this) is |it's |sometimes )*(?:{ALSO}|what \w+ means? by) (.{{2,40}})"
        said = re.fullmatch(naming, following.text, re.I)
        if said and statement in defined and following.paragraph == statement.paragraph:
            for name in spellings(said[1]):
                lexicon.add(name, defined[statement], Rank.DEFINED, ())


def _claim(lexicon: Lexicon, statement: Statement, readings: Sequence[Reading]) -> Term | None:
    """Reserve the name that the statement seems to define."""
    for (name, *aliases), body, backwards in readings:
        held, parts, said = lexicon.get(key_of(name)), Phrase(name, lexicon), Phrase(body, lexicon)
        firm = [term for term in said.found("MS") if not term.loose]
        calculated = bool(CALCULATES.search(body) and said.marks()) or bool(said.find(r"[MX]\d+ per [MRX]\d+"))
        if held and held.kind != Kind.UNUSABLE:
            free = held.kind == Kind.MEASURE and not backwards and calculated and held.value not in statement.fields
            # What is said of a figure by its own name is a rule about it.
            free = free and not _is_a_heading(name, held) and not (said.find(r"^M\d+") and firm[:1] == [held])
        elif (backwards and any(name in lexicon.facts[each].description for each in lexicon.facts)) or (
            backwards and not (parts.find(r"^(?:\S+ )?[MR]\d+") and firm)
        ):
            free = False
        elif parts.marks():
            free = _is_new(parts) and (calculated or bool(firm) or bool(_RATIO.search(name)))
        else:
            measures = [term for term in said.found("MX") if calculated or not term.loose]
            heads_a_section = name == statement.heading
            free = bool(measures and (calculated or firm[1:] or said.marks("R")))
            free = free or (calculated and bool(_RATIO.search(name)))
            free = calculated if heads_a_section else free or bool(firm and name in spellings(statement.label))
        if free:
            place, quote = statement.source.place, statement.source.quote
            fault = f'{place} defines "{name}" in a way that could not be turned into a query: "{quote}"'
            term = Term(Kind.UNUSABLE, name, fault=fault, sources=(statement.source,))
            for spelling in (name, *(alias for alias in aliases if _is_new(Phrase(alias, lexicon)))):
                lexicon.reserve(spelling, term)
            return term
    return None


def _is_a_heading(name: str, held: Term) -> bool:
    """Whether `name` is a column's own, and no ordinary word that a document could give another meaning."""
    is_a_word = name[1:].islower() and "_" not in name
    return isinstance(held.value, Field) and name == held.value.column.header and not is_a_word


def _is_new(name: Phrase) -> bool:
    """Whether a name says more than its parts do: "online orders" is no term, whatever is said of them."""
    spare = telling(word for word in name.text.split() if word.islower())
    sorts = name.find(r"R\d+ K\d+")  # In a table called trade, "trade channels" are only some of the channels.
    return bool(name.unexplained() or spare or sorts or name.marks("MX")) or any(term.loose for term in name.found())


def _define(lexicon: Lexicon, statement: Statement, readings: Sequence[Reading]) -> Term | None:
    subject = next(iter(lexicon.measures(statement.fields)), None)
    for names, body, backwards in readings:
        with lexicon.without_reservation(names):
            held, parts = lexicon.get(key_of(names[0])), Phrase(names[0], lexicon)
            term = _meaning(names[0], body, lexicon, subject)
        if term is None:
            continue
        if term.kind == Kind.MEASURE and _passes_over_rows(statement, body, term, lexicon):
            continue
        if held and (_is_a_heading(names[0], held) or (held.value in statement.fields and statement.describes)):
            continue
        if term.kind == Kind.MEASURE and isinstance(term.value, Field) and not term.value.column.numeric:
            continue
        if (
            term.kind == Kind.SEGMENT
            and term.where
            and (counted := parts.find(r"(M\d+)$"))
            and body.startswith("those")
        ):
            # "Paying visitors are those on full tickets" is the column of visitors, over some of the rows.
            term = replace(term, kind=Kind.MEASURE, value=parts[counted[1]].value)
        any_row = term.kind == Kind.SEGMENT and not term.where
        if isinstance(term.value, float) or (
            any_row and (backwards or parts.marks("M") or not speaks_of_the_table(statement, lexicon))
        ):
            continue
        if backwards and ((held and held.kind != Kind.UNUSABLE) or not _is_composite(term, body, statement)):
            continue
        if _may_redefine(held, term, statement) if held else _is_new(parts):
            return _add(lexicon, names, term, statement)
    return None


def _passes_over_rows(statement: Statement, body: str, term: Term, lexicon: Lexicon) -> bool:
    """Whether the words before a definition name rows that the term takes no notice of."""
    lead = Phrase(statement.text.partition(body[:20])[0].rpartition(",")[0], lexicon)
    used = {*tested(term.where), *fields_of(term.value)}
    return any(not rows.loose and not used.issuperset(tested(rows.where)) for rows in lead.found("S"))


def _meaning(name: str, body: str, lexicon: Lexicon, subject: Field | None) -> Term | None:
    for text in (body, *_restatements(body, lexicon)):
        with suppress(UnclearError):
            term = read_formula(text, lexicon, subject)
            if (
                not _RATIO.search(name)
                or isinstance(term.value, Arithmetic)
                or not (term.kind == Kind.SEGMENT or term.where)
            ):
                return term
    with suppress(UnclearError):
        return read_rate(body, lexicon) if name.lower().endswith("rate") else None
    return None


def _restatements(body: str, lexicon: Lexicon) -> Iterator[str]:
    """Yield the exact half of a body that says one thing twice, as "what the guest pays: room plus extras" does."""
    if found := re.fullmatch(r"(.+?),? (?:that is,|i\.e\.|namely|in other words,?) (.+)", body):
        halves = [half for half in found.groups() if CALCULATES.search(half) or Phrase(half, lexicon).marks("S")]
        yield from halves[::-1] if CALCULATES.search(found[2]) else halves
    for first, second in (found.groups() for split in _APPOSED if (found := split.fullmatch(body))):
        for gloss, exact in ((first, second), (second, first)):
            said = Phrase(gloss, lexicon)
            narrows = said.marks("SX") or (gloss == second and (said.find(ONLY) or CALCULATES.search(gloss)))
            if CALCULATES.search(exact) and not narrows and not leaves_out(gloss):
                yield exact


def _is_composite(term: Term, body: str, statement: Statement) -> bool:
    """Whether it needs a name. "Biomass is shown separately" gives biomass none."""
    if re.search(r"\b(?:call|known as|referred to|termed)", statement.text):
        return True
    if term.kind == Kind.MEASURE:
        return isinstance(term.value, Arithmetic) and bool(CALCULATES.search(body))
    return not term.choice or (len(term.choice.values) > 1 and bool(re.search(r",| and | or |\+", body)))


def _may_redefine(held: Term, term: Term, statement: Statement) -> bool:
    """A column's own entry tells how it was made, and a value stays what it is. A measure's name may be given anew."""
    if held.kind == Kind.ENTITY:
        return term.kind == Kind.SEGMENT
    if held.kind == Kind.SEGMENT:
        # A label's word may be given a narrower meaning, but not another one.
        return term.kind == Kind.SEGMENT and not held.terms and set(held.where) < set(term.where)
    own_entry = held.value in statement.fields and held.value not in measured(term.value)
    return (held.kind == Kind.MEASURE and term.kind == Kind.MEASURE and not own_entry and not held.terms) or bool(
        held.options
    )


def _add(lexicon: Lexicon, names: Sequence[str], term: Term, statement: Statement) -> Term:
    plain = not term.where and not term.how and (term.value is None or isinstance(term.value, Field))
    shown = names[0].lower() if names[0][1:].islower() and term.kind == Kind.MEASURE else names[0]
    own = set() if plain else {shown, FORMULA} if isinstance(term.value, Arithmetic) else {shown}
    kind = Kind.ENTITY if plain and term.kind == Kind.SEGMENT else term.kind
    sources = (statement.source, *term.sources)
    term = replace(term, kind=kind, name=shown, terms=term.terms | own, sources=sources, loose=False)
    for name in names:
        words = tokens(name)
        if len(words) > 3 or (len(words) > 2 and term.kind == Kind.MEASURE and isinstance(term.value, Arithmetic)):
            handles = []
        elif term.kind == Kind.MEASURE:
            last = words[-2:-1] if words[-1].endswith(("ed", "sold")) else words[-1:]
            handles = telling(
                [*last, *(words[:1] if lexicon.get((stem(words[0]),)) is None and _RATIO.search(name) else ())]
            )
        else:
            handles = telling(words[:1]) if len(words) == 2 else []
        lexicon.add(name, term, Rank.DEFINED, handles)
        if term.kind == Kind.SEGMENT and re.fullmatch(r"\w+-\w+ \w+", name):
            lexicon.add(name.split()[0], term, Rank.DESCRIPTION)
    return term
