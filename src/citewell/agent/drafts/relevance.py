"""Answer relevance: whether a chat model's answer is about what was asked. The gate checks only faithfulness."""

from dataclasses import replace
from typing import TYPE_CHECKING

from citewell import verify
from citewell.agent.protocol import State
from citewell.verify.language import is_foreign

if TYPE_CHECKING:
    from citewell.models import Models

_DOUBTFUL, _WEAK = 0.4, 0.2
"""Search scores. Under the first the reader is asked, and under the second even an answer that passes has a caveat."""
_NO_ANSWER = -3.0
"""The reader's log-odds. It leans to no, so only a firm no counts."""
_MOST_ASKED, _LONGEST = 8, 500
_ASKS = 'Does the sentence "{}" provide a valid answer to the question "{}"\nOPTIONS:\n- yes\n- no'
_REASON = "It is in the passage, but does not answer the question."
_CAVEAT = "What is cited matches the question only weakly. Check that it is about what you asked."


def check_relevance(review: verify.Review, question: str, state: State, models: "Models") -> verify.Review:
    """Fail an answer that cites only passages with low search scores, if the reader too finds no answer in it."""
    best = weak_score(review, state)
    if best is None:
        return review
    if may_answer(review, question, models, least=_NO_ANSWER):
        if best >= _WEAK:
            return review
        first = next(each for each in review.sentences if each.supports)
        noted = replace(first, caveat=f"{first.caveat} {_CAVEAT}".strip())
        return verify.Review(tuple(noted if each is first else each for each in review.sentences))
    failed = (
        verify.Sentence(each.text, "failed", _REASON, "it does not answer the question") if each.supports else each
        for each in review.sentences
    )
    return verify.Review(tuple(failed))


def weak_score(review: verify.Review, state: State) -> float | None:
    """Return the best search score of what is cited, if even that one is low."""
    cited = {support.evidence.id for support in review.supports}
    found = [piece for seen in state.observations for piece in seen.result.evidence if piece.id in cited]
    scores = [piece.score for piece in found if piece.score is not None]
    # What was read, computed or kept from an earlier turn has no score to go by.
    unscored = len(scores) < len(found) or cited != {piece.id for piece in found}
    return None if not scores or unscored or max(scores) >= _DOUBTFUL else max(scores)


def may_answer(review: verify.Review, question: str, models: "Models", *, least: float) -> bool:
    """Whether any sentence, or its supporting quotation, may answer it: "Yes" says too little by itself."""
    texts = dict.fromkeys(
        f"{support.evidence.trail.rpartition(' > ')[2]}: {text}"[:_LONGEST]
        for sentence in review.sentences
        for support in sentence.supports
        for text in (sentence.text, support.quote)
    )
    if len(texts) > _MOST_ASKED or any(map(is_foreign, (question, *texts))):
        return True
    prompts = [_ASKS.format(text, question[-_LONGEST:]) for text in texts]
    readings = models.reader.read(prompts, max_tokens=1, watch=["yes", "no"])
    return any(reading.first["yes"] - reading.first["no"] >= least for reading in readings)
