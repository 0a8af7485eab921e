"""Recompute a number that a claim derives, by searching for its operands.

Given enough numbers and operations, any result can be reached. So the claim must say what kind of sum it did, the
units must fit, and only a few of the evidence's numbers may enter.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, permutations

from citewell.quantities.currencies import MONEY
from citewell.quantities.quantity import NOT_AMOUNTS, Quantity

MOST_OPERANDS = 12

_TOTAL = re.compile(
    r"[=+]|\b(?:total(?:s|l?ing)?|altogether|together|in all|combined|sum|comes? to|adds? up|plus|makes|works? out)\b"
)
_REMAINDER = re.compile(
    r"=|\b(?:minus|leaves? you|leaving|left|remain(?:s|ing|der)?|difference|lose|exceeds?|forfeit)\b"
)
_COMPARED = re.compile(r"(?: [a-z]+){0,3}? (?:more|less|fewer|extra|over|above|below|under|short|[a-z]+er than)\b")
_PRODUCT = re.compile(r"[=×*/]|\bx\b|\b(?:times|divided|average|works? out)\b")

Derivations = Iterator[tuple[float, tuple[Quantity, ...]]]


def find_operands(
    target: Quantity, claim: str, given: Sequence[Quantity], hidden: Sequence[Quantity]
) -> tuple[Quantity, ...]:
    """Return operands that give `target`, or none. `given` are in the claim or question, `hidden` only in evidence."""
    if target.kind in NOT_AMOUNTS:
        return ()
    lowered = claim.lower()
    given, hidden = _amounts(given), _amounts(hidden)
    alike = [operand for operand in (*given, *hidden) if _is_addable(target, operand)][:MOST_OPERANDS]
    searches = [_products(target, given, hidden, mentioned=bool(_PRODUCT.search(lowered)))]
    if _TOTAL.search(lowered):
        searches.append(_totals(alike, [count for count in given if _multiplies(count, target)]))
    if _REMAINDER.search(lowered) or _COMPARED.match(lowered, target.end):
        searches.append((one.value - other.value, (one, other)) for one, other in permutations(alike, 2))
    return next((operands for search in searches for value, operands in search if _rounds_to(value, target)), ())


def mentions_arithmetic(claim: str) -> bool:
    """Whether the claim says that a figure in it was worked out."""
    return any(words.search(claim.lower()) for words in (_TOTAL, _REMAINDER, _COMPARED, _PRODUCT))


def _amounts(quantities: Sequence[Quantity]) -> list[Quantity]:
    amounts = {(q.kind, q.value): q for q in quantities if q.kind not in NOT_AMOUNTS and q.number and not q.loose}
    return list(amounts.values())[: MOST_OPERANDS * 4]


def _rounds_to(value: float, target: Quantity) -> bool:
    """Whether `value` is the target, perhaps with its decimals rounded."""
    gap = abs(value / target.size - target.number)
    return gap <= min(min(target.step, 1) / 2, abs(target.number) / 50) + 1e-9


def _is_addable(target: Quantity, operand: Quantity) -> bool:
    return operand.kind == target.kind or (operand.kind == "number" and not operand.unit and target.size == 1)


def _multiplies(count: Quantity, amount: Quantity) -> bool:
    """Whether `count` is a number of things or periods that `amount` can be paid or spent for each of."""
    counts = count.plural if count.kind == "number" else count.kind not in MONEY and count.kind != "percent"
    return counts and (count.kind != amount.kind or amount.per == count.unit or count.kind == "number")


def _totals(addends: Sequence[Quantity], counts: Sequence[Quantity]) -> Derivations:
    for size in (2, 3, 4):
        for group in combinations(addends, size):
            yield sum(addend.value for addend in group), group
    for one, other in permutations(addends, 2):
        for count in counts:
            yield count.number * (one.value + other.value), (count, one, other)
        for count, other_count in permutations(counts, 2):
            yield count.number * one.value + other_count.number * other.value, (count, one, other_count, other)


def _products(
    target: Quantity, given: Sequence[Quantity], hidden: Sequence[Quantity], *, mentioned: bool
) -> Derivations:
    for amount, factor in permutations([*given, *hidden], 2):
        pair = (amount, factor)
        if amount not in given and factor not in given:
            continue
        if target.kind == "percent" and amount.kind == factor.kind != "percent" and amount in given:
            yield 100 * amount.value / factor.value, pair
            yield 100 * abs(amount.value - factor.value) / factor.value, pair
        if not _is_addable(target, amount):
            continue
        if factor.kind == "percent" and amount.kind != "percent":
            for share in (factor.number, 100 + factor.number, 100 - factor.number):
                yield amount.value * share / 100, pair
        elif factor in given and (_multiplies(factor, amount) or mentioned):
            yield amount.value * factor.number, pair
            if mentioned or target.per:
                yield amount.value / factor.number, pair
