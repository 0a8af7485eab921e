"""Catch a number that is in the run but misused: swapped with another, its limit reversed, or a false premise."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from citewell.quantities.extract import find_quantities
from citewell.quantities.quantity import Quantity
from citewell.verify.figures import Figure, same
from citewell.verify.lexical import NEGATION, content
from citewell.verify.segments import EvidenceSegment, cover

MOST_COUNTERFACTUALS = 3

_CEILING = re.compile(
    r"(?:up to|at most|no(?:t)? (?:more|later) than|max(?:imum)?(?: of| is)?|limit(?:ed to| of| is)?|capped at|within"
    r"|(?:short|less|few)(?:er)? than|under|below|limit[^:,.]{0,40}:) $"
)
_FLOOR = re.compile(
    r"(?:at least|min(?:imum)?(?: of| is)?|no(?:t)? (?:less|fewer) than|(?:more|longer) than"
    r"|(?<!carry )(?<!roll )(?<!ied )over|above) $"
)
_CLAUSE_END = re.compile(r"[,;] | but ")


class Counterfactual(NamedTuple):
    """A claim with one of its quantities changed for another of the evidence's."""

    claim: str
    ours: str
    theirs: str


def counterfactuals(claim: str, figures: Sequence[Figure], evidence: str) -> list[Counterfactual]:
    """Return the claim as it would read with the evidence's other quantities of the same kind, the nearest first."""
    found = []
    for figure in figures:
        ours = figure.quantity
        if figure.origin != "stated" or ours.loose or not figure.sources or figure.sources[0].kind != ours.kind:
            continue
        stated = figure.sources[0]
        for other in find_quantities(evidence):
            restates = 0 < max(other.start - stated.end, stated.start - other.end) < 3  # As in "3 weeks (15 days)".
            if _competes(other, stated, figures) and not restates:
                theirs = evidence[other.start : other.end]
                variant = Counterfactual(
                    claim[: ours.start] + theirs + claim[ours.end :], claim[ours.start : ours.end], theirs
                )
                found.append((abs(other.start - stated.start), variant))
    return list(dict.fromkeys(variant for _, variant in sorted(found)))[:MOST_COUNTERFACTUALS]


def misplaced(figure: Figure, figures: Sequence[Figure], claim: str, segments: Sequence[EvidenceSegment]) -> str | None:
    """Return the quantity in the sentence that the claim is about, if the claim took its own from another one."""
    ours = figure.quantity
    if figure.origin != "stated" or ours.loose:
        return None
    about = set(content(claim))
    holds = [
        len(about & segment.topics) for segment in segments if any(same(ours, q) for q in find_quantities(segment.text))
    ]
    nearest = max(segments, key=lambda segment: len(about & segment.topics))
    several = sum(comparable(ours, other.quantity) for other in figures) > 1
    if not holds or len(about & nearest.topics) <= max(holds) or (several and max(holds) > 0):
        return None
    others = [other for other in find_quantities(nearest.text) if _competes(other, ours, figures)]
    return others[0].spelled(nearest.text) if others else None


def _competes(other: Quantity, ours: Quantity, figures: Sequence[Figure]) -> bool:
    """Whether `other` could stand in the place of `ours`, and the claim has not used it elsewhere."""
    alike = comparable(ours, other) and (other.kind != "number" or bool(other.unit))
    return alike and not any(same(figure.quantity, other) for figure in figures)


def is_limit_reversed(figure: Figure, claim: str, nearest: str) -> bool:
    """Whether the claim makes an upper limit of a lower one, or a lower of an upper."""
    sides = [bound(other, nearest) for other in find_quantities(nearest) if same(figure.quantity, other)]
    ours = bound(figure.quantity, claim)
    denied = NEGATION.search(claim) or NEGATION.search(nearest)
    return bool(ours and sides) and not denied and all(side == -ours for side in sides)


def false_premise(figure: Figure, figures: Sequence[Figure], claim: str, segments: Sequence[EvidenceSegment]) -> bool:
    """Whether the claim repeats the question's number as a fact, where the evidence gives another."""
    ours = figure.quantity
    if figure.origin != "asked" or any(other.origin == "computed" for other in figures):
        return False
    nearest = segments[cover(claim, segments)[0]].text
    theirs = [other for other in find_quantities(nearest) if comparable(ours, other)]
    # "You may carry over 3 days" follows from "up to 5". "You may carry over up to 3" does not.
    allowed = not bound(ours, claim) and any(allows(other, nearest, ours) for other in theirs)
    clause = clause_of(ours, claim)
    if NEGATION.search(clause):
        return allowed and bool(re.search(r"\b(?:can['’]t|cannot|may not|not allowed)\b", clause))
    weighed = any(other.origin != "asked" and other.quantity.kind == ours.kind for other in figures)
    return bool(theirs) and not allowed and not weighed


def clause_of(quantity: Quantity, claim: str) -> str:
    return _CLAUSE_END.split(claim[: quantity.start])[-1] + _CLAUSE_END.split(claim[quantity.start :])[0]


def comparable(one: Quantity, other: Quantity) -> bool:
    """Whether both measure or count the same kind of thing."""
    return one.kind == other.kind and not other.loose and (one.kind != "number" or one.unit == other.unit)


def bound(quantity: Quantity, text: str) -> int:
    """Return 1 if the quantity is an upper limit in its text, -1 if a lower one, and 0 if neither."""
    before = text[max(quantity.start - 40, 0) : quantity.start].lower()
    ceiling, floor = _CEILING.search(before), _FLOOR.search(before)
    if ceiling and floor:  # "No more than" ends as "more than" does.
        return 1 if ceiling.start() < floor.start() else -1
    return bool(ceiling) - bool(floor)


def allows(limit: Quantity, text: str, amount: Quantity) -> bool:
    """Whether `limit`, as its text words it, leaves room for `amount`."""
    side = bound(limit, text)
    return side != 0 and limit.kind not in ("date", "code") and side * (limit.value - amount.value) >= 0
