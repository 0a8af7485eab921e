"""Near-duplicate removal, by the Jaccard similarity of terms."""

from collections.abc import Collection, Iterable, Iterator

from citewell.search.candidates import Candidate
from citewell.text import terms

_LEAST_JACCARD = 0.85
_NEGATIONS = frozenset(terms("no not never cannot can't don't doesn't won't isn't aren't without except unless"))


def distinct(candidates: Iterable[Candidate], asked: Collection[str]) -> Iterator[Candidate]:
    """Yield each candidate that is no near copy of an earlier one.

    Two passages that differ in a number, a negation or one of the `asked` terms are different, however alike they
    look: an old and a new policy must both be seen.
    """
    kept: list[tuple[Candidate, set[str]]] = []
    for candidate in candidates:
        own = set(candidate.own_terms)
        if not any(_same(own, theirs, asked) and not _two_subjects(candidate, other) for other, theirs in kept):
            kept.append((candidate, own))
            yield candidate


def _same(ours: set[str], theirs: set[str], asked: Collection[str]) -> bool:
    shared = len(ours & theirs) if _LEAST_JACCARD * len(ours) <= len(theirs) <= len(ours) / _LEAST_JACCARD else 0
    if shared < _LEAST_JACCARD * (len(ours) + len(theirs) - shared):
        return False
    return not any(term in asked or term in _NEGATIONS or not term.isalpha() for term in ours ^ theirs)


def _two_subjects(one: Candidate, other: Candidate) -> bool:
    """Whether they are records of different things, such as two people with the same role and office."""
    if one.passage.record is None or other.passage.record is None:
        return False
    return one.passage.title != other.passage.title
