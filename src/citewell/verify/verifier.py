"""The gate's third layer: which sentences go to a verifier model, and how its verdicts are checked."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from citewell.quantities.extract import find_quantities
from citewell.text import fold
from citewell.verify.claims import MEANING, Judgement
from citewell.verify.evidence import Evidence, Support
from citewell.verify.language import is_foreign
from citewell.verify.quotes import locate
from citewell.verify.segments import best_support, topics

CONFIDENT_SCORE = 0.9
LEAST_SCORE = 0.01
"""Under this score a verifier is not asked, so that one which agrees with everything cannot pass everything."""
REFUTED = "the verifier found that the source that it cites does not support it"

_MODAL_OR_CONDITION = re.compile(
    r"\b(?:must|may|can|cannot|shall|should|will|need|needs|ha(?:ve|s) to|not|no|never|only|if|unless|except|provided"
    r"|when|until|require[sd]?|allow(?:s|ed)?|permit(?:s|ted)?|entitled|eligible|responsible|you|your)\b|n't"
)


@dataclass(frozen=True, slots=True)
class CitedClaim:
    """A sentence that has passed the exact checks, with what it cites."""

    text: str
    cited: tuple[Evidence, ...]


@dataclass(frozen=True, slots=True)
class VerifierVerdict:
    """A verifier's reply on one claim. Nothing in it is trusted."""

    supported: bool
    quotes: tuple[str, ...] = ()
    problem: str = ""


Verifier = Callable[[Sequence[CitedClaim], str, str], Sequence[VerifierVerdict | None]]
"""Is given a draft's uncertain claims, its whole text and the question. Returns None for a claim with no verdict."""


def needs_verifier(claim: CitedClaim, judgement: Judgement) -> bool:
    """Whether the scorer was unsure, or the sentence gives a rule: the scorer cannot see a dropped condition."""
    if judgement.fault:
        return judgement.fault == MEANING and judgement.score >= LEAST_SCORE
    if judgement.settled:
        return False
    nearest = [best_support(claim.text, piece).quote for piece in claim.cited]
    is_rule = any(_MODAL_OR_CONDITION.search(fold(text)) for text in (claim.text, *nearest))
    has_cases = any(len(find_quantities(text)) > 1 for text in nearest)  # "$500 for managers and $100 for others".
    return judgement.score < CONFIDENT_SCORE or is_rule or has_cases


def apply_verdict(claim: CitedClaim, verdict: VerifierVerdict, judgement: Judgement) -> tuple[Judgement, list[Support]]:
    """Return the new judgement and the verifier's quotations. A pass counts only if they are all in the evidence."""
    if not verdict.supported:
        return Judgement(0.0, verdict.problem or "The evidence does not support it.", REFUTED), []
    located = [locate(quote, claim.cited) for quote in verdict.quotes]
    supports = [support for support in located if support]
    if len(supports) < len(located) or not any(_is_relevant(claim.text, support) for support in supports):
        return Judgement(0.0, "No words of the evidence were found that bear it out.", MEANING), []
    return Judgement(max(judgement.score, CONFIDENT_SCORE), "The verifier quoted its support."), supports


def _is_relevant(sentence: str, support: Support) -> bool:
    about = set(topics(sentence))
    if len(about) < 2 or support.evidence.query or is_foreign(sentence) or is_foreign(support.evidence.text):
        return True  # There are no words to share: a result's rows may be figures alone.
    return bool(about.intersection(topics(f"{support.evidence.trail} {support.quote}")))
