"""Ground each quantity of a claim: it is stated in the evidence, rounded or computed from it, or in the question."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from citewell.quantities.calendar_words import WEEKDAYS
from citewell.quantities.currencies import MAJOR_SIGNS, MONEY, SIGNS
from citewell.quantities.extract import find_quantities
from citewell.quantities.quantity import NOT_AMOUNTS, Quantity
from citewell.quantities.units import RATE_PERIODS, UNITS
from citewell.text import fold
from citewell.verify.arithmetic import find_operands

_ROUGHLY = re.compile(r"(?:\b(?:about|around|roughly|approximately|approx\.?|nearly|almost|some|close to) |~ ?)$", re.I)
_ABOVE = re.compile(r"\b(?:over|above|more than) $", re.I)
_BELOW = re.compile(r"\b(?:under|below|less than|fewer than) $", re.I)
_OPERATOR = re.compile(r"(\d{4}-\d\d-\d\d)|[-+*/^()]")
_SECTION = re.compile(r"(\d{1,4})(?:\(([a-z])\)|([a-z])\b)", re.I)
_SMALLEST_BOUND = 100


@dataclass(frozen=True, slots=True)
class Figure:
    """One quantity of a claim, and where it comes from."""

    quantity: Quantity
    origin: Literal["stated", "rounded", "computed", "asked", "nowhere"]
    sources: tuple[Quantity, ...] = ()
    """The evidence's quantities that state it, or that it was worked out from."""

    @property
    def amount(self) -> Quantity:
        """The quantity, with the evidence's unit where the claim gives a bare number."""
        is_bare = self.origin == "stated" and self.quantity.kind == "number" and not self.quantity.plural
        return self.sources[0] if is_bare and self.sources else self.quantity


def ground_quantities(claim: str, evidence: str, *, question: str = "") -> list[Figure]:
    """Return a figure for each quantity in `claim`, but for figures of speech that the evidence does not share."""
    claimed, stated, asked = find_quantities(claim), find_quantities(evidence), find_quantities(question)
    vocabulary = set(re.findall(rf"[^\W_]+|[{SIGNS}%]", fold(evidence)))
    figures = []
    for quantity in claimed:
        if equal := [other for other in stated if _supports(other, quantity, vocabulary)]:
            is_result = all(evidence.endswith(" = ", 0, other.start) for other in equal)  # A calculator's.
            sources = () if is_result else tuple(sorted(equal, key=lambda other: other.loose))
            figures.append(Figure(quantity, "computed" if is_result else "stated", sources))
        elif _has_variant_spelling(quantity, claim, evidence):
            figures.append(Figure(quantity, "stated"))
        elif rounded := [other for other in stated if _rounds(other, quantity, claim[: quantity.start][-20:])]:
            figures.append(Figure(quantity, "rounded", tuple(rounded)))
        elif (not quantity.loose or _is_precise(quantity, claim)) and not _counts_its_list(quantity, claim):
            figures.append(Figure(quantity, "asked" if any(same(quantity, other) for other in asked) else "nowhere"))
    for place, figure in enumerate(figures):
        if figure.origin in ("nowhere", "asked"):
            shown = [other.amount for other in figures if other.origin != "nowhere" and other is not figure]
            given = [*shown, *(q for q in asked if not any(same(q, other) for other in (figure.quantity, *shown)))]
            hidden = [q for q in stated if not any(same(other, q) for other in given)]
            if operands := find_operands(figure.quantity, claim, given, hidden):
                figures[place] = Figure(figure.quantity, "computed", tuple(q for q in operands if q in hidden))
    return figures


def numbers_are_in(expression: str, sources: Sequence[str]) -> bool:
    """Return whether each number and date of a calculation is in one of `sources`."""
    return not missing_numbers(_OPERATOR.sub(lambda found: found[1] or " ; ", expression), sources)


def missing_numbers(text: str, sources: Sequence[str]) -> list[str]:
    """Return what `text` writes in digits and no source has. Units are passed over, so any language will do."""
    stated = [quantity for source in sources for quantity in find_quantities(source)]
    values = {value for quantity in stated for value in _possible_values(quantity)}
    return [
        text[quantity.start : quantity.end]
        for quantity in find_quantities(text)
        if any(map(str.isdigit, text[quantity.start : quantity.end]))
        and not any(same(quantity, other) for other in stated)
        and not _is_among(quantity, values)
    ]


def _is_among(quantity: Quantity, values: set[float]) -> bool:
    readings = set(_possible_values(quantity))
    return readings <= values if quantity.kind == "date" else quantity.kind != "code" and bool(readings & values)


def _possible_values(quantity: Quantity) -> list[float]:
    if quantity.kind == "clock":
        return [quantity.number // 60] if quantity.number % 60 == 0 else []
    parts: list[float] = [part for part in quantity.parts if part is not None]
    return parts if quantity.kind in ("date", "code") else [abs(quantity.number), *parts]


def same(claimed: Quantity, stated: Quantity) -> bool:
    """Return whether `stated` says what `claimed` does. It may say more: a date with its year, a number with a unit."""
    if claimed.kind == "date":
        return stated.kind == "date" and _same_date(claimed, stated)
    if "code" in (claimed.kind, stated.kind):
        if claimed.kind == "number":
            return claimed.number in stated.parts
        return claimed.kind == stated.kind and claimed.unit == stated.unit and claimed.parts in ((), stated.parts)
    if stated.kind == "date":
        return claimed.kind in ("number", "ordinal") and claimed.number in stated.parts[::2] and not claimed.loose
    if "clock" in (claimed.kind, stated.kind):
        return _same_time(claimed, stated)
    if claimed.kind == stated.kind:
        agrees = not (claimed.qualifier and stated.qualifier) or claimed.qualifier == stated.qualifier
        converts = claimed.unit == stated.unit or "working" not in (claimed.qualifier, stated.qualifier)
        return agrees and converts and (_close(claimed.value, stated.value) or claimed.number in stated.parts)
    if {claimed.kind, stated.kind} == {"number", "percent"} and _close(*map(_as_fraction, (claimed, stated))):
        return True
    plain = {"number", "ordinal"} & {claimed.kind, stated.kind}
    return bool(plain) and _close(claimed.number, stated.number) and not (stated.loose and stated.kind != "ordinal")


def _close(one: float, other: float) -> bool:
    return math.isclose(one, other, rel_tol=1e-12)


def _as_fraction(quantity: Quantity) -> float:
    return quantity.number / 100 if quantity.kind == "percent" else quantity.number


def _same_date(claimed: Quantity, stated: Quantity) -> bool:
    year, month, day = stated.parts
    readings = [stated.parts, (year, day, month)] if claimed.qualifier or stated.qualifier else [stated.parts]
    return any(all(part in (None, other) for part, other in zip(claimed.parts, r, strict=True)) for r in readings)


def _same_time(claimed: Quantity, stated: Quantity) -> bool:
    return not _minutes(claimed).isdisjoint(_minutes(stated))


def _minutes(quantity: Quantity) -> set[float]:
    """Return the times of day that a quantity can mean: "9" may be 09:00 or 21:00, and "2100" is 21:00."""
    number = quantity.number
    if quantity.kind == "clock":
        return {number % 720, number % 720 + 720} if quantity.unit == "12h" else {number % 1440}
    if quantity.kind != "number" or quantity.loose:
        return set()
    if number <= 12:
        return {number % 12 * 60, number % 12 * 60 + 720}
    return {number // 100 * 60 + number % 100} if quantity.end - quantity.start == 4 else {number * 60}


def _has_variant_spelling(quantity: Quantity, claim: str, evidence: str) -> bool:
    """Whether the evidence has a code with other separators: FIN-204 as "fin 204", or 501(c) as "501c"."""
    if section := _SECTION.match(claim, quantity.start):
        number, letter = section[1], (section[2] or section[3]).lower()
        either_way = rf"(?<![\w.,{MAJOR_SIGNS}]){number}(?:\({letter}\)|{letter}s?\b)"
        if re.search(either_way if section[2] else rf"\b{number}\({letter}\)", fold(evidence)):
            return True
    if quantity.kind != "code":
        return False
    code = claim[quantity.start : quantity.end]
    pattern = r"[-_. ]?".join(map(re.escape, re.findall(r"[a-z]+|\d+(?:[-.]\d+)*", fold(code))))
    return bool(re.search(rf"(?<![a-z0-9]){pattern}(?![a-z0-9]|\.\d)", fold(evidence)))


def _supports(stated: Quantity, claimed: Quantity, vocabulary: set[str]) -> bool:
    if stated.kind == claimed.kind == "date" and not stated.parts[0] and str(claimed.parts[0]) in vocabulary:
        stated = replace(stated, parts=(claimed.parts[0], *stated.parts[1:]))  # A page gives its year once.
    if stated.kind == claimed.kind == "code" and not stated.parts and set(map(str, claimed.parts)) <= vocabulary:
        stated = replace(stated, parts=claimed.parts)
    return same(claimed, stated) and _unit_fits(claimed, stated, vocabulary) and _rate_fits(claimed, stated, vocabulary)


def _unit_fits(claimed: Quantity, stated: Quantity, vocabulary: set[str]) -> bool:
    """A bare number supports an amount only if its unit is nearby, as in a table's header or a field's name."""
    if stated.kind not in ("number", "ordinal") or claimed.kind in ("number", "ordinal", "clock"):
        return True
    named = {UNITS[word] for word in vocabulary & UNITS.keys() if len(word) > 1 or not word.isalpha()}
    if any(unit.name == claimed.unit for unit in named) or (claimed.kind == "percent" and stated.number <= 1):
        return True
    # A tool's bare result names no unit at all, and then there is none to contradict.
    money = claimed.kind in MONEY
    return not stated.unit and not any(unit.kind in MONEY if money else unit.kind == claimed.kind for unit in named)


def _rate_fits(claimed: Quantity, stated: Quantity, vocabulary: set[str]) -> bool:
    if claimed.per not in RATE_PERIODS or claimed.per == stated.per:
        return True
    return not stated.per and any(RATE_PERIODS[word] == claimed.per for word in vocabulary & RATE_PERIODS.keys())


def _is_precise(quantity: Quantity, claim: str) -> bool:
    """Whether a word that is often a figure of speech is an exact amount here: "half of", "within a week"."""
    before, after = claim[: quantity.start][-16:].lower(), claim[quantity.end :][:16].lower()
    if quantity.kind == "ordinal":
        return after.startswith(tuple(f" {day}" for day in WEEKDAYS))
    limits = re.search(r"\b(?:within|up to|at least|at most|than|only|lasts?|every) $", before)
    return quantity.kind != "number" and bool(limits)


def _counts_its_list(quantity: Quantity, claim: str) -> bool:
    """Whether it is the "two" of "There are two offices: Lisbon and Dublin"."""
    _, colon, listed = claim[quantity.end :].partition(": ")
    return (
        quantity.kind == "number"
        and bool(quantity.unit and colon)
        and len(re.split(r",? and |, ", listed)) == quantity.number > 1
    )


def _rounds(stated: Quantity, claimed: Quantity, before: str) -> bool:
    """Whether `claimed` is a fair rounding of `stated`, given the words `before` it in the claim."""
    if claimed.kind in NOT_AMOUNTS or stated.kind not in (claimed.kind, "number") or stated.loose or claimed.loose:
        return False
    if _close(stated.value, claimed.value) or (claimed.per and stated.per and claimed.per != stated.per):
        return False
    exact = stated.value if stated.kind == claimed.kind else stated.number * claimed.size
    gap, step = exact - claimed.value, claimed.step * claimed.size
    if _ROUGHLY.search(before):
        return abs(gap) <= min(step / 2, abs(exact) / 10)
    if abs(exact) >= _SMALLEST_BOUND * claimed.size and (_ABOVE.search(before) or _BELOW.search(before)):
        return 0 < (gap if _ABOVE.search(before) else -gap) < min(step, abs(exact) / 10) and stated.step < claimed.step
    # With no "about", only decimals, or the low digits of a number in the millions, may be rounded away.
    tidied = (
        (stated.step < 1 and claimed.step <= 1)
        or (claimed.number >= 1e6 and claimed.step >= 1e4)
        or claimed.unit != stated.unit
    )
    return tidied and abs(gap) <= min(min(step, max(claimed.size, abs(exact) / 10)) / 2, abs(exact) / 50) and bool(gap)
