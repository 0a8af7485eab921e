"""A superseded document does not answer where its successor does, however well it matches."""

from collections.abc import Sequence

from citewell.agent.planners.extractive.reading import AnswerCandidate
from citewell.models import Models
from citewell.search import superseded
from citewell.store.view import View

_ANSWERS = 0.3


def without_replaced(candidates: Sequence[AnswerCandidate], view: View, models: Models) -> list[AnswerCandidate]:
    """Leave out each candidate whose successor answers, and was ranked above it. A query may ask for the old one."""
    old = superseded(view, (each.evidence.passage for each in candidates if each.evidence.passage), models)
    answering = [each.evidence for each in candidates if each.confidence >= _ANSWERS]

    def is_replaced(candidate: AnswerCandidate) -> bool:
        own, status = candidate.evidence, old.get(candidate.evidence.source)
        later = (other for other in answering if status and other.source == status.successor)
        return any((other.score or 0) > (own.score or 0) for other in later)

    return [candidate for candidate in candidates if not is_replaced(candidate)]
