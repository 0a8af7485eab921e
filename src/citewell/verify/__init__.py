"""Decide whether evidence supports a sentence.

`gate.review` checks a draft, and `fact_check.check_text` any text. Each sentence goes through exact checks (numbers,
quotations, addresses), then a fitted scorer over NLI log-odds (`scoring`), then an optional model (`verifier`).
"""

from citewell.verify.claims import Verdict, check_claim
from citewell.verify.conflicts import Conflict, find_conflicts
from citewell.verify.evidence import Evidence, Support
from citewell.verify.fact_check import CheckedSentence, check_text
from citewell.verify.figures import numbers_are_in
from citewell.verify.gate import Check, review
from citewell.verify.outcome import Review, Sentence
from citewell.verify.verifier import CitedClaim, Verifier, VerifierVerdict

__all__ = [
    "Check",
    "CheckedSentence",
    "CitedClaim",
    "Conflict",
    "Evidence",
    "Review",
    "Sentence",
    "Support",
    "Verdict",
    "Verifier",
    "VerifierVerdict",
    "check_claim",
    "check_text",
    "find_conflicts",
    "numbers_are_in",
    "review",
]
