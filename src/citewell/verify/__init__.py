"""Does the evidence support the sentence?"""

from citewell.verify.claims import Verdict, check_claim
from citewell.verify.conflicts import Conflict, find_conflicts
from citewell.verify.evidence import Evidence, Support
from citewell.verify.figures import numbers_are_in
from citewell.verify.gate import Check, review
from citewell.verify.outcome import Review, Sentence
from citewell.verify.prose import CheckedSentence, check_text
from citewell.verify.verifier import Doubt, Opinion, Verifier

__all__ = [
    "Check",
    "CheckedSentence",
    "Conflict",
    "Doubt",
    "Evidence",
    "Opinion",
    "Review",
    "Sentence",
    "Support",
    "Verdict",
    "Verifier",
    "check_claim",
    "check_text",
    "find_conflicts",
    "numbers_are_in",
    "review",
]
