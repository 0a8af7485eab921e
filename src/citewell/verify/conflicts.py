"""Find a source that gives another quantity for the same thing: 20 days in one, 25 in the other."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from citewell.models import Models
from citewell.quantities.currencies import MONEY
from citewell.quantities.extract import find_quantities
from citewell.quantities.quantity import Quantity
from citewell.verify.entailment import entailment
from citewell.verify.evidence import Evidence, Support
from citewell.verify.figures import same
from citewell.verify.lexical import content
from citewell.verify.misplaced_numbers import bound, comparable
from citewell.verify.segments import EvidenceSegment, lay_out, segments_of

MOST_PAIRS = 3
LEAST_OVERLAP = 0.5
ENTAILED_LOG_ODDS = 1.5
"""The reader's log-odds that one sentence, given the other's quantity, follows from the other."""


@dataclass(frozen=True, slots=True)
class Conflict:
    """Two sentences that give different quantities for one thing."""

    ours: Support
    theirs: Support
    ours_says: str
    theirs_says: str


@dataclass(frozen=True, slots=True)
class _Mention:
    segment: EvidenceSegment
    quantity: Quantity

    @property
    def says(self) -> str:
        return self.segment.text[self.quantity.start : self.quantity.end]

    @property
    def support(self) -> Support:
        return Support(self.segment.evidence, self.segment.start, self.segment.end)

    def with_quantity_of(self, other: "_Mention") -> str:
        return self.segment.text[: self.quantity.start] + other.says + self.segment.text[self.quantity.end :]


def find_conflicts(
    question: str, support: Support, evidence: Sequence[Evidence], models: Models, *, answer: str = ""
) -> list[Conflict]:
    """Return where other sources or sections disagree with `support`, one conflict for each at most.

    `answer`, if it holds quantities, narrows the search to those. The reader runs only on a pair that looks alike.
    """
    here = support.evidence
    quoted = [segment for segment in segments_of([here]) if segment.start < support.end and support.start < segment.end]
    wanted = [quantity for quantity in find_quantities(answer) if not quantity.loose]
    ours = [r for r in _mentions(quoted) if not wanted or any(same(quantity, r.quantity) for quantity in wanted)]
    elsewhere = [piece for piece in evidence if (piece.source, piece.trail) != (here.source, here.trail)]
    theirs = list(_mentions(segments_of(elsewhere))) if ours else []
    pairs = [(_overlap(question, a, b), a, b) for a in ours for b in theirs if _differ(a, b)]
    found: dict[Evidence, Conflict] = {}
    for overlap, one, other in sorted(pairs, key=lambda pair: -pair[0])[:MOST_PAIRS]:
        if overlap >= LEAST_OVERLAP and other.segment.evidence not in found and _same_thing(one, other, models):
            found[other.segment.evidence] = Conflict(one.support, other.support, one.says, other.says)
    return list(found.values())


def _mentions(segments: Sequence[EvidenceSegment]) -> Iterator[_Mention]:
    for segment in segments:
        for quantity in find_quantities(segment.text):
            counts_something = (
                quantity.plural if quantity.kind == "number" else quantity.kind not in ("code", "ordinal")
            )
            if counts_something and not quantity.loose:
                yield _Mention(segment, quantity)


def _differ(one: _Mention, other: _Mention) -> bool:
    """Whether both measure in one way, and neither sentence has the other's quantity as well."""
    a, b = one.quantity, other.quantity
    if not (comparable(a, b) or {a.kind, b.kind} <= MONEY or {a.kind, b.kind} == {"time", "months"}):
        return False
    if (a.per and b.per and a.per != b.per) or bound(a, one.segment.text) * bound(b, other.segment.text) < 0:
        return False
    sides = ((a, other.segment.text), (b, one.segment.text))
    return not any(same(ours, theirs) or same(theirs, ours) for ours, text in sides for theirs in find_quantities(text))


def _overlap(question: str, one: _Mention, other: _Mention) -> float:
    """Return the share of the shorter sentence's words that the other has, or 0 if it misses what was asked."""
    said = [set(content(mention.segment.text)) for mention in (one, other)]
    under = [words | set(content(r.segment.evidence.trail)) for words, r in zip(said, (one, other), strict=True)]
    asked = set(content(question)) & under[0]
    if len(asked & under[1]) < len(asked) * LEAST_OVERLAP:
        return 0.0
    if min(map(len, said)) < 3:  # "Length: 30 minutes" leaves its subject to its heading.
        headings = [set(content(r.segment.evidence.trail.rpartition(" > ")[2])) for r in (one, other)]
        if not (headings[0] <= under[1] or headings[1] <= under[0]):
            return 0.0
    return max(len(said[0] & under[1]) / max(len(said[0]), 2), len(said[1] & under[0]) / max(len(said[1]), 2))


def _same_thing(one: _Mention, other: _Mention, models: Models) -> bool:
    """Whether either sentence would follow from the other, were their quantities the same."""
    return any(
        entailment([a.with_quantity_of(b)], lay_out([b.segment]), models)[0].follows > ENTAILED_LOG_ODDS
        for a, b in ((one, other), (other, one))
    )
