"""The gate's third layer: which sentences a verifier is asked about, and how far its word is taken."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from citewell.quantities.extract import find_quantities
from citewell.text import fold
from citewell.verify.claims import MEANING, Finding
from citewell.verify.evidence import Evidence, Support
from citewell.verify.focus import best_support, topics
from citewell.verify.language import is_foreign
from citewell.verify.quotes import locate

SURE = 0.9
HOPELESS = 0.01
"""Under this score a verifier is not asked, so that one which agrees with everything cannot pass everything."""
REFUTED = "the verifier found that the source that it cites does not support it"

_MODAL_OR_CONDITION = re.compile(
    r"\b(?:must|may|can|cannot|shall|should|will|need|needs|ha(?:ve|s) to|not|no|never|only|if|unless|except|provided"
    r"|when|until|require[sd]?|allow(?:s|ed)?|permit(?:s|ted)?|entitled|eligible|responsible|you|your)\b|n't"
)


@dataclass(frozen=True, slots=True)
class Doubt:
    """A sentence that has passed the exact checks, with what it cites."""

    text: str
    cited: tuple[Evidence, ...]


@dataclass(frozen=True, slots=True)
class Opinion:
    """A verifier's word on one sentence. Nothing in it is trusted."""

    supported: bool
    quotes: tuple[str, ...] = ()
    problem: str = ""


Verifier = Callable[[Sequence[Doubt], str, str], Sequence[Opinion | None]]
"""Is given a draft's doubts, its whole text and the question. None stands for a doubt that it left open."""


def is_doubtful(doubt: Doubt, finding: Finding) -> bool:
    """Whether the scorer was unsure, or the sentence gives a rule: the scorer cannot see a dropped condition."""
    if finding.fault:
        return finding.fault == MEANING and finding.score >= HOPELESS
    if finding.settled:
        return False
    nearest = [best_support(doubt.text, piece).quote for piece in doubt.cited]
    is_rule = any(_MODAL_OR_CONDITION.search(fold(text)) for text in (doubt.text, *nearest))
    has_cases = any(len(find_quantities(text)) > 1 for text in nearest)  # "$500 for managers and $100 for others".
    return finding.score < SURE or is_rule or has_cases


def weigh_opinion(doubt: Doubt, opinion: Opinion, finding: Finding) -> tuple[Finding, list[Support]]:
    """Return the finding that replaces `finding`, and where the verifier's quotations stand."""
    if not opinion.supported:
        return Finding(0.0, opinion.problem or "The evidence does not support it.", REFUTED), []
    located = [locate(quote, doubt.cited) for quote in opinion.quotes]
    supports = [support for support in located if support]
    if len(supports) < len(located) or not any(_bears_on(doubt.text, support) for support in supports):
        return Finding(0.0, "No words of the evidence were found that bear it out.", MEANING), []
    return Finding(max(finding.score, SURE), "The verifier quoted its support."), supports


def _bears_on(sentence: str, support: Support) -> bool:
    about = set(topics(sentence))
    if len(about) < 2 or support.evidence.query or is_foreign(sentence) or is_foreign(support.evidence.text):
        return True  # There are no words to share: a result's rows may be figures alone.
    return bool(about.intersection(topics(f"{support.evidence.trail} {support.quote}")))
