"""Terms that no sentence defines outright, and that follow from what is said of others."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from citewell.semantic.glossary.aliases import spellings
from citewell.semantic.glossary.english import NUMBER, key_of, number
from citewell.semantic.glossary.lexicon import Kind, Lexicon, Rank, Term, values_of
from citewell.semantic.glossary.phrase import Phrase
from citewell.semantic.glossary.statements import Statement
from citewell.semantic.plan import Arithmetic, Field

Implied = tuple[Statement, list[str], Term]
"""The statement that implies a term, the names of the term, and its meaning."""
_THE_REST = re.compile(
    rf"(?:The (?:rest|others|other|remaining)|All the others)(?: ({NUMBER}))?\b.{{0,40}}? "
    r"(?:(?:are )?(?:known as|called)|make up|form|are(?= the | our )) ((?:the |our )?[\w-]+(?: [\w-]+)?)\.?"
)


def sets_that_follow(
    lexicon: Lexicon, statements: Sequence[Statement], defined: Mapping[Statement, Term]
) -> Iterator[Implied]:
    """Read "The rest are called inland" and "Adding Hull gives the north", which build on the set before them."""
    for at, statement in enumerate(statements):
        earlier = [each for each in statements[max(at - 2, 0) : at] if each.paragraph == statement.paragraph]
        chosen = next((defined[each].choice for each in reversed(earlier) if each in defined), None)
        if not chosen:
            continue
        if found := _THE_REST.fullmatch(statement.text):
            values = tuple(value for value in values_of(chosen.field).values() if value not in chosen.values)
            if values and (not found[1] or number(found[1]) == len(values)):
                rest = Term(Kind.SEGMENT, "", where=(replace(chosen, values=values),))
                yield statement, spellings(found[2]), rest
        elif found := re.fullmatch(r"Adding (.+?) gives (.{3,40})", statement.text):
            added = [term.choice for term in Phrase(found[1], lexicon).found("SMX")]
            if len(added) == 1 and added[0] and added[0].field == chosen.field:
                wider = Term(Kind.SEGMENT, "", where=(chosen.widened(added[0]),))
                yield statement, spellings(found[2]), wider


def difference(lexicon: Lexicon, statement: Statement) -> Implied | None:
    """If net is "gross minus refunds" and no column holds refunds, then refunds are gross minus net."""
    if not statement.describes or len(statement.fields) != 1:
        return None
    found = re.fullmatch(r"(.+?) (?:minus|less|net of|after) (?:\w+'s? )?([\w -]+)\.?", statement.text)
    whole = Phrase(found[1], lexicon).found() if found else []
    if not found or len(whole) != 1 or not isinstance(whole[0].value, Field) or whole[0].value in statement.fields:
        return None
    if whole[0].kind != Kind.MEASURE or Phrase(found[2], lexicon).marks() or " and " in found[2]:
        return None
    return statement, [found[2]], Term(Kind.MEASURE, "", Arithmetic("-", whole[0].value, statement.fields[0]))


def learn_surcharge(lexicon: Lexicon) -> None:
    """If one column is an amount "including tax" and another is "before tax", the tax is the difference."""
    money = {each: lexicon.facts[each] for each in lexicon.of_dimension("money")}
    for gross, facts in money.items():
        said = re.sub(r", (\w+(?: \w+)?) included", r", including \1", facts.description)
        if not (found := re.search(r"\b(?:including|inclusive of) (\w+(?: \w+)?)(?=[.,;])", said)):
            continue
        without = (
            rf"\b(?:excluding|exclusive of|before|without|net of) {found[1]}[.,;]|{found[1]} (?:taken off|removed)"
        )
        nets = [each for each, other in money.items() if each != gross and re.search(without, other.description)]
        if len(nets) == 1 and not lexicon.get(key_of(found[1])):
            sources = (*facts.sources[:1], *money[nets[0]].sources[:1])
            term = Term(
                "M", found[1], Arithmetic("-", gross, nets[0]), terms=frozenset(found.groups()), sources=sources
            )
            lexicon.add(found[1], term, Rank.DESCRIPTION, found[1].split()[-1:])
