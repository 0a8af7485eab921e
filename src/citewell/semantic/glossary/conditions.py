"""Turn the comparisons, negations and lists in a phrase into sets of rows."""

import re
from dataclasses import replace
from typing import Literal

from citewell.quantities.currencies import MAJOR_SIGNS
from citewell.quantities.units import COLUMN_UNITS
from citewell.semantic.glossary.english import BE, NUMBER, number
from citewell.semantic.glossary.lexicon import Lexicon, Term, true_value, values_of
from citewell.semantic.glossary.phrase import LinkedPhrase, merged
from citewell.semantic.glossary.units import PERCENT, UNIT
from citewell.semantic.plan import Check, Either, Field, Not, UnclearError, tested

Test = Literal[">", ">=", "<", "<="]
_BEFORE: dict[Test, str] = {
    ">=": "at least|no (?:less|fewer) than|>=",
    "<=": "at most|no more than|up to|within|<=",
    ">": "(?:more|greater|higher|longer|larger|older) than|over|above|exceeds|exceeding|>",
    "<": "(?:less|fewer|lower|shorter|smaller|younger) than|under|below|<",
}
_AFTER: dict[Test, str] = {
    ">=": "(?:or|and) (?:more|over|above|higher|older|longer)",
    "<=": "(?:or|and) (?:less|fewer|under|below|lower)",
}
_AMOUNT = rf"(?:(?P<sign>[{MAJOR_SIGNS}]) )?(?P<n>{NUMBER})(?: (?P<unit>{UNIT}))?"
_LINK = rf"(?:(?:{BE}|of|has|have|a|an|the|that|value|column|with|at|equals|equal to|=|:) )"
_PAIR = re.compile(
    r"(S\d+)(?= ((?:[KR]\d+ )?(?:[,()] ){0,2}(?:and |or )?(?:(?:the|in|at|on|by|a|an|K\d+) ){0,2})(S\d+))"
)
_NOT = "except(?: for)?|excluding|other than|apart from|not counting|not including|but not|not|non|without|!=|<>"


def parse_conditions(phrase: LinkedPhrase, subject: Field | None = None) -> None:
    """Rewrite the phrase to one placeholder a condition. A comparison that names no column is about `subject`."""
    phrase.rewrite(rf"(K\d+) {_LINK}{{0,2}}(X\d+)", lambda m: _of_column(phrase, m[2], m[1]))
    phrase.rewrite(r"(X\d+) (K\d+)", lambda m: _of_column(phrase, m[1], m[2]))
    phrase.rewrite(r"([MK]\d+) (?:(\( )|of )?([MK]\d+)(?(2) \))", lambda m: _once(phrase, m[1], m[3]))
    _comparisons(phrase, subject)
    _codes(phrase)
    _lists(phrase)
    phrase.rewrite(r"(?:(?:any|all|every)(?: [KR]\d+)?|anything|everything) (?:but|except)", "except")
    between = rf"(?:(?:{BE}|the|a|an|in|on|at|by|from|for|any|those|with|[KR]\d+) ){{0,4}}"
    phrase.rewrite(r"(S\d+(?: R\d+)?) (?:excluded|(?:left|taken) out|removed)", r"excluding \1")
    while phrase.take(rf"(excluding {between}S\d+(?: [KR]\d+)?) (?:and|or) ({between}S\d+)", r"\1 excluding \2"):
        pass
    phrase.rewrite(rf"(?:{_NOT}) {between}(S\d+)", lambda m: _negated(phrase, phrase[m[1]]))


def _of_column(phrase: LinkedPhrase, value: str, column: str) -> str | None:
    """A value that two columns have belongs to the one that is named beside it."""
    fitting = [option for option in phrase[value].options if phrase[column].value in tested(option.where)]
    return phrase.mark(fitting[0]) if len(fitting) == 1 else None


def _once(phrase: LinkedPhrase, first: str, second: str) -> str | None:
    return (second if phrase[first].loose else first) if phrase[first] == phrase[second] else None


def _comparisons(phrase: LinkedPhrase, subject: Field | None) -> None:
    def compared(found: re.Match[str]) -> str | None:
        said = found.groupdict()
        unit, named = said["unit"] or said["sign"], said["left"] or said["right"]
        term = phrase[named] if named else _implied(phrase.lexicon, unit, subject)
        if term is None or not isinstance(term.value, Field):
            return None
        limits = [_stored(phrase.lexicon, term.value, number(n), unit) for n in (said["n"], said.get("upper")) if n]
        tests: list[Test] = [">=", "<="] if said.get("upper") else [_test(phrase.part(said["words"]))]
        rows = phrase.mark_rows(term, *(Check(term.value, t, (n,)) for t, n in zip(tests, limits, strict=True)))
        return f"{rows} {said['right'] if said['right'] and phrase[said['right']] != term else ''}"

    before, after = "|".join(_BEFORE.values()), "|".join(_AFTER.values())
    phrase.rewrite(rf"({NUMBER}) (M\d+) ({after})", r"\2 \1 \3")
    span = rf"between (?:[{MAJOR_SIGNS}] )?(?P<n>{NUMBER}) and {_AMOUNT.replace('<n>', '<upper>')}"
    for middle in (span, rf"(?P<words>{before}) {_AMOUNT}", rf"{_AMOUNT} (?P<words>{after})"):
        phrase.rewrite(rf"(?:(?:recorded )?(?P<left>M\d+) {_LINK}{{0,3}})?{middle}(?: (?P<right>M\d+))?", compared)


def _test(words: LinkedPhrase) -> Test:
    return next(test for table in (_BEFORE, _AFTER) for test, said in table.items() if words.find(f"^(?:{said})$"))


def _implied(lexicon: Lexicon, unit: str | None, subject: Field | None) -> Term | None:
    """Return the column of a comparison that names none: the only one that its unit fits."""
    dimension = COLUMN_UNITS[unit].dimension if unit else ""
    fitting = [each for each, facts in lexicon.facts.items() if facts.unit and facts.unit.dimension == dimension]
    fitting = [subject] if subject else fitting
    return lexicon.column(fitting[0]) if len(fitting) == 1 else None


def _stored(lexicon: Lexicon, each: Field, value: float, unit: str | None) -> float:
    """Return an amount as the column would hold it."""
    facts, highest = lexicon.facts[each], float(each.column.high or 0)
    if unit is None:
        scaled = round(value / facts.scale, 9)
        return value if scaled > highest >= value else scaled
    if COLUMN_UNITS[unit] == PERCENT:
        return value / 100 if highest <= 1 or each.column.unit == "%" else value
    held = facts.unit or COLUMN_UNITS["$"]
    if COLUMN_UNITS[unit].dimension != held.dimension:
        raise UnclearError(f"Nothing says that {each.name} is measured in {unit}.")
    return round(value * COLUMN_UNITS[unit].size / held.size, 9)


def _codes(phrase: LinkedPhrase) -> None:
    def flag(found: re.Match[str]) -> str | None:
        term = phrase[found[1]]
        if not isinstance(term.value, Field):
            return None
        others = tuple(value for value in values_of(term.value).values() if value != true_value(term.value))
        unset = Check(term.value, "in", others) if others else Not(term.where)
        return found[1] if found[2] in ("1", "y", "yes", "true") else phrase.mark_rows(term, unset)

    def code(found: re.Match[str]) -> str | None:
        term = phrase[found[1]]
        if not isinstance(term.value, Field) or not term.value.column.numeric:
            return None
        check = Check(term.value, "in", tuple(number(each.text) for each in phrase.part(found[3]).split(",|or|and")))
        return phrase.mark_rows(term, Not((check,)) if found[2] else check)

    def present(found: re.Match[str]) -> str | None:
        term = phrase[found[1]]
        return phrase.mark_rows(term, Check(term.value, "present")) if isinstance(term.value, Field) else None

    phrase.rewrite(rf"(S\d+) {_LINK}{{0,3}}(1|0|y|n|yes|true|false)", flag)
    phrase.rewrite(rf"([KM]\d+) {_LINK}{{0,3}}(not |!= |<> )?({NUMBER}(?: (?:,|or|and) {NUMBER})*)", code)
    phrase.rewrite(r"(?:recorded|known) ([MK]\d+)", present)


def _lists(phrase: LinkedPhrase) -> None:
    """Join "A, B and C" into one set of rows, where they are values of one column or "or" stands between them."""

    def joined(found: re.Match[str]) -> str | None:
        one, other, link = phrase[found[1]], phrase[found[3]], set(found[2].split())
        if one.where == other.where:
            return phrase.mark(merged([one, other]))
        if one.choice and other.choice and one.choice.field == other.choice.field and link & {",", "and", "or"}:
            return phrase.mark(merged([one, other], (one.choice.widened(other.choice),)))
        if "or" in link and len(one.where) == len(other.where) == 1:
            return phrase.mark(merged([one, other], (Either(one.where + other.where),)))
        return None

    at = 0
    while found := _PAIR.search(phrase.text, at):
        if mark := joined(found):
            phrase.text = f"{phrase.text[: found.start()]}{mark}{phrase.text[found.end(3) :]}"
        at = found.start() if mark else found.end()


def _negated(phrase: LinkedPhrase, term: Term) -> str:
    return phrase.mark(replace(merged([term], (Not(term.where),)), name=f"not {term.name}"))
