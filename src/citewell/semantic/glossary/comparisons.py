"""Turn "over 30 minutes" and "4 or more" into sets of rows, with each limit in the unit that its column is kept in."""

import re
from typing import Literal

from citewell.semantic.glossary.english import BE, FILLER, NUMBER, UNIT, UNITS, dimensions_in, key_of, number, stem
from citewell.semantic.glossary.lexicon import Lexicon, Term, is_date
from citewell.semantic.glossary.phrase import Phrase
from citewell.semantic.plan import Check, Field, UnclearError

Test = Literal[">", ">=", "<", "<="]
_BEFORE: dict[Test, str] = {
    ">=": r"at least|no (?:less|fewer) than|not (?:less|fewer) than|at or above|on or after|>=",
    "<=": r"at most|(?:no|not) (?:more|later|longer|greater) than|up to(?: and including)?|within|at or below"
    r"|on or before|<=",
    ">": r"(?:more|greater|higher|longer|larger|bigger|older|heavier|later) than|over|above|exceed(?:s|ed|ing)?"
    r"|in excess of|beyond|(?<!the )past|after|>",
    "<": r"(?:less|fewer|lower|shorter|smaller|younger|lighter|earlier) than|under|below|before|<",
}
_AFTER: dict[Test, str] = {
    ">=": r"(?:or|and) (?:more|over|above|higher|older|longer|greater|up|later|better)|\+",
    "<=": r"(?:or|and) (?:less|fewer|under|below|lower|younger|shorter)",
}
_ANY_BEFORE, ANY_AFTER = "|".join(_BEFORE.values()), "|".join(_AFTER.values())
_AMOUNT = rf"(?:(?P<sign>[$£€]) )?(?P<n>{NUMBER})(?: (?P<unit>{UNIT}|%|years(?: old)?))?"
LINK = (
    rf"(?:(?:{BE}|of|has|have|had|a|an|the|that|which|value|column|with|at|for|strictly|set to|comes? to"
    r"|came to|reads|says|shows|reach(?:es|ed)?|lasting|lasted|ran|runs|went|goes|go|equals?|equal to|=|:) )"
)


def mark_comparisons(phrase: Phrase, subject: Field | None) -> None:
    """Leave a mark for each comparison. One that names no column is about `subject`."""

    def compared(found: re.Match[str]) -> str | None:
        named = found["left"] or found["right"]
        term = phrase[named] if named else _implied(phrase, found, subject)
        if term is None or not isinstance(term.value, Field) or not term.value.column.numeric:
            return None
        said = found.groupdict()
        amounts = [said["n"], said.get("upper")]
        limits = [_stored(phrase.lexicon, term.value, n, said["unit"] or said["sign"]) for n in amounts if n]
        tests: list[Test] = [">=", "<="] if said.get("upper") else [_test(said["words"])]
        rows = phrase.mark_rows(term, *(Check(term.value, t, (n,)) for t, n in zip(tests, limits, strict=True)))
        other = found["right"] if found["left"] and found["right"] and phrase[found["right"]] != term else ""
        return f"{said.get('gap') or ''} {rows} {other}"

    def two_columns(found: re.Match[str]) -> str | None:
        left, right = phrase[found[1]].value, phrase[found[3]].value
        if isinstance(left, Field) and isinstance(right, Field) and is_date(left) == is_date(right):
            alike = is_date(left) or (left.column.numeric and right.column.numeric)
            return phrase.mark_rows(phrase[found[1]], Check(left, _test(found[2]), (right,))) if alike else None
        return None

    phrase.rewrite(rf"(M\d+) {LINK}{{0,2}}(negative|positive)|(negative|positive) (M\d+|values?)", _signed)
    phrase.rewrite(rf"from ({NUMBER} (?:M\d+ |{UNIT} )?)(?:up|upwards)", r"at least \1")
    named_by_unit = (
        rf"(?<!\d )(?<!in )(?<!many )({UNIT})(?: [a-z]+ed)? {LINK}{{0,2}}({_ANY_BEFORE}) ({NUMBER})(?! {UNIT})"
    )
    phrase.rewrite(named_by_unit, r"\2 \3 \1")
    phrase.rewrite(rf"({NUMBER}) ({ANY_AFTER}) ({UNIT})", r"\1 \3 \2")
    phrase.rewrite(rf"({_ANY_BEFORE}) an? (hour|minute|day|week|tonne|kilo|mile)", r"\1 1 \2")
    phrase.rewrite(rf"worth ({_ANY_BEFORE}) ({NUMBER})(?! {UNIT})", r"\1 $ \2")
    # "10 pallets or more" and "7 nights or more" put the column inside the comparison.
    phrase.rewrite(rf"({NUMBER}(?: {UNIT})?) (?:of )?(M\d+) ({ANY_AFTER})", r"\1 \3 \2")
    left = rf"(?:(?:recorded )?(?P<left>M\d+) (?:{LINK}|(?:took|takes|gets?|got|in|strictly|still|anything) ){{0,4}})?"
    right = r"(?: (?:of |in |on |to )?(?:the )?(?P<right>M\d+))?"
    span = rf"(?:between|from) (?:[$£€] )?(?P<n>{NUMBER}) (?:and|to) {_AMOUNT.replace('<n>', '<upper>')}"
    for middle in (span, rf"(?P<words>{_ANY_BEFORE}) {_AMOUNT}", rf"{_AMOUNT} (?P<words>{ANY_AFTER})"):
        phrase.rewrite(f"{left}{middle}{right}", compared)
    phrase.rewrite(
        r"(?:at least one|one or more|(?<=with )any|(?<=had )any) (M\d+)", lambda m: against_zero(phrase, m[1], ">")
    )
    phrase.rewrite(r"zero (M\d+)", lambda m: against_zero(phrase, m[1], "in"))
    phrase.rewrite(rf"([MK]\d+) {LINK}{{0,2}}({_ANY_BEFORE}) (?:the |its |their )?([MK]\d+)", two_columns)


def against_zero(phrase: Phrase, mark: str, test: Literal["in", ">"]) -> str | None:
    term = phrase[mark]
    return phrase.mark_rows(term, Check(term.value, test, (0.0,))) if isinstance(term.value, Field) else None


def _signed(found: re.Match[str]) -> str:
    column = found[1] or found[4]
    return f"{column} {'<' if 'negative' in found[0] else '>'} 0"


def _test(words: str) -> Test:
    return next(test for table in (_BEFORE, _AFTER) for test, said in table.items() if re.fullmatch(said, words))


def _implied(phrase: Phrase, found: re.Match[str], subject: Field | None) -> Term | None:
    """Return the column of a comparison that names none: the only one that its unit or its adjective fits."""
    lexicon, said = phrase.lexicon, found[0].split()
    kinds = dimensions_in(said)
    who = re.search(r"(\S+) (?:who are |who were |aged )?$", phrase.text[: found.start()])
    aged = {word for each in lexicon.of_dimension("age") for word in key_of(lexicon.facts[each].description)}
    if not kinds and who and (re.fullmatch(r"K\d+|people|those|anyone", who[1]) or stem(who[1]) in aged - FILLER):
        kinds = {"age"}
    fitting = [each for kind in kinds for each in lexicon.of_dimension(kind)]
    mentioned = [each for each in fitting if any(term.value == each for term in phrase.found("M"))]
    exact = [each for word in said for each in lexicon.measured_in(word) if "money" not in kinds]
    fitting = [subject] if subject else mentioned or exact or fitting
    if "money" in kinds and len(fitting) > 1:
        fitting = lexicon.principal(fitting)
    return lexicon.column(fitting[0]) if len(fitting) == 1 else None


def _stored(lexicon: Lexicon, each: Field, amount: str, unit: str | None) -> float:
    """Return an amount as the column would hold it."""
    value, facts, highest = number(amount), lexicon.facts[each], float(each.column.high or 0)
    if unit == "%":
        return value / 100 if highest <= 1 or each.column.unit == "%" else value
    if unit and unit.startswith("years") and facts.unit:
        raise UnclearError(f"{each.name} is not measured in years.")
    if unit in UNITS and facts.unit:
        if UNITS[unit].dimension != facts.unit.dimension:
            raise UnclearError(f"{each.name} is not measured in {unit}.")
        return round(value * UNITS[unit].size / facts.unit.size, 9)
    if unit in UNITS and UNITS[unit] != UNITS["$"]:
        raise UnclearError(f"Nothing says that {each.name} is measured in {unit}.")
    scaled = round(value / facts.scale, 9)
    return value if scaled > highest >= value and not unit else scaled
