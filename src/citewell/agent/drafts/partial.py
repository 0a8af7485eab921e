"""Partial answers: what is kept of a chat model's draft when its lead sentence has failed."""

from dataclasses import replace
from typing import TYPE_CHECKING

from citewell import verify
from citewell.agent.drafts.relevance import may_answer

if TYPE_CHECKING:
    from citewell.models import Models

NOT_THE_ANSWER = "I could not confirm a direct answer to this question. The sources do say the following."
MOST_CONFIDENCE = 0.4
_STANDS_ALONE = 0.0
"""The reader's log-odds that a sentence answers the question."""


def failed_lead(review: verify.Review) -> verify.Sentence | None:
    """Return the first sentence that states anything, if it failed. Models are told to lead with the answer."""
    lead = next((sentence for sentence in review.sentences if sentence.kind == "claim"), None)
    return lead if lead and lead.status == "failed" else None


def without_leftovers(review: verify.Review, question: str, models: "Models", *, had_short: bool) -> verify.Review:
    """Fail the rest too, unless some of it answers the question. `had_short`: only the lead gave the short answer."""
    if not had_short and may_answer(review, question, models, least=_STANDS_ALONE):
        return review
    reason = "It is in the passage, but does not answer the question without the sentence that failed."
    return verify.Review(
        tuple(
            replace(each, status="failed", reason=reason, caveat="", supports=()) if each.supports else each
            for each in review.sentences
        )
    )
