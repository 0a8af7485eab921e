"""Measure citewell on your own documents, with a suite of questions whose answers you know."""

from citewell.evaluate.comparison import Comparison, compare
from citewell.evaluate.drafting import draft_suite
from citewell.evaluate.feedback import feedback_suite
from citewell.evaluate.refusal import suggest_min_confidence
from citewell.evaluate.report import Report
from citewell.evaluate.runner import run_suite
from citewell.evaluate.suite import Case, Suite

__all__ = [
    "Case",
    "Comparison",
    "Report",
    "Suite",
    "compare",
    "draft_suite",
    "feedback_suite",
    "run_suite",
    "suggest_min_confidence",
]
