"""What a search gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from citewell.store.filters import Filters
from citewell.store.view import View
from citewell.types import Hit, Passage


@dataclass(frozen=True, slots=True)
class RankedPassage:
    """A passage with its score, from 0 to 1, and the reasons for it."""

    passage: Passage
    score: float
    via: str | None = None
    why: Mapping[str, float | str] = field(default_factory=dict, hash=False)
    good: bool = True
    """False for a passage that is only the nearest, and that a search returns only when asked for weak ones."""

    def hit(self, explain: bool = False) -> Hit:
        passage = self.passage
        return Hit(
            id=passage.id,
            source=passage.source,
            record=passage.record,
            title=passage.shown_title,
            section=passage.section,
            page=passage.page,
            text=passage.text,
            score=self.score,
            via=self.via,
            explanation=dict(self.why) if explain else None,
        )


def no_match_hint(view: View, searched: View | None = None, filters: Filters | None = None) -> str:
    """Say why a search found nothing, and what to try. `searched` is the part of `view` that it was narrowed to."""
    if not view.count():
        return "There is nothing to search: the folder is empty, is not indexed yet, or holds nothing that can be read."
    if searched is not None and not searched.count():
        if filters and filters.dated:
            return f"No document is {filters}. One that gives no date is left out."
        return "No document is in that collection or under that path."
    topics = "; ".join((searched or view).titles(limit=5))
    return f"No good match. Try other words, or one part of the question. The documents include: {topics}."
