"""Tune `min_confidence`, the threshold below which an answer is refused."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Unpack

from citewell.agent import AskOptions
from citewell.agent.options import takes_ask_options
from citewell.evaluate.runner import run_suite
from citewell.evaluate.scoring import Result
from citewell.evaluate.suite import Suite
from citewell.library import Library
from citewell.text import counted

_FEW = 10


@dataclass(frozen=True, slots=True)
class Threshold:
    """The suite's outcomes at one value of `min_confidence`."""

    min_confidence: float
    right: int
    wrong: int
    refused_answerable: int
    refused_unanswerable: int


@dataclass(frozen=True, slots=True)
class Suggestion:
    """The best `min_confidence`, or None if the suite cannot tell, and in `lines` the outcomes at other values."""

    min_confidence: float | None
    lines: Sequence[Threshold]
    notes: Sequence[str]


@takes_ask_options
def suggest_min_confidence(library: Library, suite: Suite | str | Path, **options: Unpack[AskOptions]) -> Suggestion:
    """Run a suite, and return the `min_confidence` at which right answers most outnumber wrong ones."""
    options["min_confidence"] = 0
    report = run_suite(library, suite, **options)
    return suggest(report.results, report.notes)


def suggest(results: Sequence[Result], notes: Sequence[str] = ()) -> Suggestion:
    tenths = [_threshold(results, tenth / 10) for tenth in range(10)]
    right, wrong = tenths[0].right, tenths[0].wrong
    if not right or not wrong:
        lack = "wrong. Add harder questions, and some with `refuse: true`" if right else "right. Check its facts"
        return Suggestion(None, tenths, [*notes, f"This suite cannot place the line: no answer was {lack}."])
    confidences = sorted({0.0, 1.0, *(result.answer.confidence for result in results)})
    # Between two neighbouring confidences every setting does the same, and the middle is the safest.
    lines = [_threshold(results, _middle(low, high)) for low, high in pairwise(confidences)]
    useful = [line for line in (*lines, tenths[0]) if line.right]
    best = max(useful, key=lambda line: (line.right - line.wrong, -line.wrong))
    basis = f"It was fitted to {right} right and {counted(wrong, 'wrong answer')}"
    basis += ", which is few: take it as a hint." if min(right, wrong) < _FEW else ". Confirm it on other questions."
    shown = sorted({*tenths, best}, key=lambda line: line.min_confidence)
    return Suggestion(best.min_confidence, shown, [*notes, basis])


def _middle(low: float, high: float) -> float:
    return round((low + high) / 2, 2 if high - low > 0.02 else 4)


def _threshold(results: Sequence[Result], setting: float) -> Threshold:
    finished = [result for result in results if result.outcome != "error"]
    outcomes = [each.outcome if each.answer.confidence >= setting else "refused" for each in finished]
    refusals = [each.case.refuse for each, outcome in zip(finished, outcomes, strict=True) if outcome == "refused"]
    return Threshold(
        setting, outcomes.count("right"), outcomes.count("wrong"), refusals.count(False), refusals.count(True)
    )
