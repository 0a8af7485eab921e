"""Extract the unit that each column is stored in, and the factor that it is reported by."""

import re
from collections.abc import Sequence

from citewell.quantities.units import COLUMN_UNITS, ColumnUnit
from citewell.semantic.glossary.english import number
from citewell.semantic.glossary.lexicon import ColumnFacts, Lexicon
from citewell.semantic.glossary.phrase import LinkedPhrase
from citewell.semantic.glossary.statements import Statement
from citewell.semantic.glossary.units import PERCENT, UNIT, currencies_in, unit_in, unit_of_name
from citewell.semantic.plan import Field
from citewell.semantic.provenance import Provenance

_REPORTED = re.compile(r"\b(?:report|quot|show|present|convert)\w* (?:\w+ ){0,2}?(?:in|to) (\w+)", re.I)
_BY = re.compile(r"(?:^|[,;] (?:so )?|\bbe )(divid|multipl)\w+ (?:\w+ )?by ([1-9][\d,]*(?:\.\d+)?)\b", re.I)
_MONEY = "money|monetary|amounts|prices"
_PLAIN = (
    rf"{_MONEY}|{UNIT}|stored|recorded|measured|kept|held|given|expressed|divided?|multiplied|multiply|[\d,.]+|[a-z]"
)


def learn_units(lexicon: Lexicon, statements: Sequence[Statement]) -> set[Provenance]:
    """Note each column's unit and scale, and return where they were given."""
    for each, facts in lexicon.facts.items():
        if each.column.numeric and each.column.unit != "%":
            facts.unit = COLUMN_UNITS.get(each.column.unit.lower()) or unit_of_name(each.name)
            facts.currencies = currencies_in(f"{each.column.unit} {each.name}")
    used, measures = set(), lexicon.measures()
    for statement in statements:
        for each in _columns_meant(statement, lexicon, measures):
            if _learn(lexicon.facts[each], statement, money=lexicon.is_money(each)):
                used.add(statement.source)
    return used


def _columns_meant(statement: Statement, lexicon: Lexicon, measures: Sequence[Field]) -> list[Field]:
    """Return the column whose entry it is, or those of a sentence that does nothing but give a unit."""
    if statement.in_entry:
        return [each for each in statement.fields if each in measures and each.column.unit != "%"]
    if not (unit_in(statement.text, money=True) or _BY.search(statement.text)):
        return []
    phrase = LinkedPhrase(statement.text, lexicon)
    if phrase.marks("SX") or phrase.split(",|;")[0].unexplained(_PLAIN):
        return []
    named = [term.value for term in phrase.found("M") if isinstance(term.value, Field) and not term.loose]
    return named or (list(filter(lexicon.is_money, measures)) if phrase.find(_MONEY) else [])


def _learn(facts: ColumnFacts, statement: Statement, *, money: bool) -> bool:
    text = statement.text
    reported, by = _REPORTED.search(text), _BY.search(text)
    wanted = COLUMN_UNITS.get(reported[1].lower()) if reported and facts.unit else None
    stored = unit_in(text[: reported.start()] if reported and wanted else text, money=money)
    stored = stored or unit_in(statement.label.partition(" ")[2], money=money)
    is_scaled_money = stored and stored.dimension == "money" and stored.size != 1
    if stored and (facts.unit is None or is_scaled_money or (statement.describes and stored != PERCENT)):
        facts.unit = stored
    if facts.unit and facts.unit.dimension == "money" and stored:
        facts.currencies |= currencies_in(f"{statement.label} {text}")
    scale = 1.0
    if is_scaled_money and stored:
        scale = stored.size
    elif by and facts.unit != PERCENT:
        scale = 1 / number(by[2]) if by[1].lower() == "divid" else number(by[2])
        facts.unit = ColumnUnit("money", scale) if money else facts.unit
    elif wanted and facts.unit and wanted.dimension == facts.unit.dimension:
        scale = facts.unit.size / wanted.size
    if scale != 1:
        facts.scale, facts.scale_source = scale, facts.scale_source or statement.source
    return bool(stored) or scale != 1
