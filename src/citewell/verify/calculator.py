"""A calculator returns whatever it is asked for, so its result must not replace a figure that a source states."""

from collections.abc import Sequence

from citewell.quantities.extract import find_quantities
from citewell.quantities.quantity import Quantity
from citewell.verify.arithmetic import mentions_arithmetic
from citewell.verify.evidence import Evidence
from citewell.verify.figures import missing_numbers, same
from citewell.verify.lexical import content, new_terms
from citewell.verify.misplaced_numbers import comparable
from citewell.verify.segments import EvidenceSegment, cover, segments_of


def overridden_figure(claim: str, cited: Sequence[Evidence], found: Sequence[Evidence], question: str) -> str | None:
    """Return the figure that `found` gives for the very thing for which the claim gives a calculated one."""
    calculations = [piece for piece in cited if piece.operands]
    sources = [piece for piece in cited if not piece.operands] or [piece for piece in found if not piece.operands]
    if not calculations or not (segments := segments_of(sources)):
        return None
    nearest = [segments[place] for place in cover(" ".join([*_words_without_digits(claim), question]), segments)]
    rule = segments[cover(" ".join(_words_without_digits(claim)), segments)[0]]
    claimed = [quantity for quantity in find_quantities(claim) if not quantity.loose]
    for piece in calculations:
        results = find_quantities(piece.text.rpartition(" = ")[2])
        for ours in (quantity for quantity in claimed if any(same(quantity, result) for result in results)):
            theirs = _figure_for(ours, claim, claimed, rule)
            if theirs and not _is_derived(ours, theirs, claim, piece, [rule, *nearest], question):
                return theirs.spelled(rule.text)
    return None


def _words_without_digits(claim: str) -> list[str]:
    """Return the claim without its figures, which would point to wherever the same number happens to stand."""
    return [word for word in claim.split() if not any(map(str.isdigit, word))]


def _figure_for(ours: Quantity, claim: str, claimed: Sequence[Quantity], rule: EvidenceSegment) -> Quantity | None:
    """Return the rule's figure of the same kind and rate, unless the claim gives that one too."""
    alike = [q for q in find_quantities(rule.text) if comparable(ours, q) and ours.per in ("", q.per)]
    shown = any(same(quantity, theirs) for quantity in claimed for theirs in alike)
    return alike[0] if alike and not shown and rule.topics & set(content(claim)) else None


def _is_derived(
    ours: Quantity, theirs: Quantity, claim: str, piece: Evidence, nearest: Sequence[EvidenceSegment], question: str
) -> bool:
    """Whether the claim says what was worked out, and it was worked out from figures that bear on it."""
    own_words = claim[: ours.start] + claim[ours.end :]
    operands = find_quantities(piece.operands.translate(str.maketrans(dict.fromkeys("+*/^()", " ; "))))
    given = [quantity for quantity in find_quantities(f"{own_words} ; {question}") if not quantity.loose]
    if any(abs(operand.number) == quantity.number for operand in operands for quantity in given):
        return True
    if ours.kind == "date" or (ours.per != theirs.per and new_terms(claim, nearest[0].text)):
        return True
    spelled = " ; ".join(f"{abs(operand.number):f}".rstrip("0").rstrip(".") for operand in operands)
    return mentions_arithmetic(claim) and not missing_numbers(spelled, [segment.text for segment in nearest])
