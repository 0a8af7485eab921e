"""The metrics, and a report of them for one model and strategy."""

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from citewell.errors import UsageError
from citewell.evaluate.scoring import Result
from citewell.evaluate.stats import Estimate, amount, share
from citewell.evaluate.suite import did_you_mean


@dataclass(frozen=True, slots=True)
class Metric:
    group: str
    meaning: str
    summarise: Callable[[Sequence[float]], Estimate] = share


METRICS = {
    "recall": Metric("Retrieval", "expected sources among the first {k} hits"),
    "precision": Metric("Retrieval", "of the first {k} hits, those from an expected source"),
    "mrr": Metric("Retrieval", "reciprocal rank of the first expected source"),
    "ndcg": Metric("Retrieval", "nDCG@{k}"),
    "passed": Metric("Answers", "cases that met every expectation"),
    "correct": Metric("Answers", "answerable questions answered rightly"),
    "wrong": Metric("Answers", "all questions answered wrongly"),
    "refused_answerable": Metric("Answers", "answerable questions refused"),
    "refused_unanswerable": Metric("Answers", "unanswerable questions refused after a search"),
    "faithful_draft": Metric("Answers", "supported sentences, before the gate"),
    "faithful": Metric("Answers", "supported sentences, after the gate"),
    "judged_correct": Metric("The judge", "answerable questions answered rightly"),
    "judged_faithful_draft": Metric("The judge", "supported sentences, before the gate"),
    "judged_faithful": Metric("The judge", "supported sentences, after the gate"),
    "sources_seen": Metric("The agent", "expected sources that the run came across"),
    "tools": Metric("The agent", "cases whose rules for tools were kept"),
    "rewording_helped": Metric("The agent", "runs that searched again, and owe a right answer to it"),
    "searches": Metric("Cost", "searches a question", amount),
    "seconds": Metric("Cost", "median latency", partial(amount, percentile=50)),
    "slow_seconds": Metric("Cost", "95th percentile of latency", partial(amount, percentile=95)),
    "tokens": Metric("Cost", "a chat model's tokens a question", amount),
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Report:
    """How one model and strategy did on a suite."""

    name: str
    model: str | None
    strategy: str
    version: int
    """The version of the library that was asked."""
    k: int
    """How many hits the retrieval metrics count."""
    metrics: Mapping[str, Estimate]
    """By name, each with its 95% confidence interval. Only those that some case applies to."""
    notes: Sequence[str]
    results: Sequence[Result]
    """One for each case, in the suite's order."""

    def unmet(
        self, *, at_least: Mapping[str, float] | None = None, at_most: Mapping[str, float] | None = None
    ) -> list[str]:
        """Return a line for each threshold that is not met. One that no case measured is not met."""
        lines = []
        for limits, meets, side in ((at_least, operator.ge, "least"), (at_most, operator.le, "most")):
            for name, limit in (limits or {}).items():
                check_threshold(name, limit)
                if name not in self.metrics:
                    lines.append(f"{name} must be at {side} {limit:g}, but no case measured it")
                elif not meets(self.metrics[name].value, limit):
                    lines.append(f"{name} is {self.metrics[name].value:g}, and must be at {side} {limit:g}")
        return lines


def check_threshold(name: str, limit: float) -> None:
    if name not in METRICS:
        advice = did_you_mean(name, METRICS, f"Use one of: {', '.join(METRICS)}.")
        raise UsageError(f"there is no metric `{name}`. {advice}")
    is_share = METRICS[name].summarise is share
    if not isinstance(limit, int | float) or not 0 <= limit <= (1 if is_share else math.inf):
        raise UsageError(f"a threshold for {name} is a number from 0{' to 1' if is_share else ' up'}, not {limit!r}.")


def summarise(results: Sequence[Result]) -> dict[str, Estimate]:
    values = {name: [result.scores[name] for result in results if name in result.scores] for name in METRICS}
    return {name: METRICS[name].summarise(listed) for name, listed in values.items() if listed}


def figure(name: str, value: float) -> str:
    """Return a metric's value as people are shown it."""
    return f"{value:,.0f}" if name == "tokens" else f"{value:.2f}"


def interval(name: str, estimate: Estimate) -> str:
    return f"{figure(name, estimate.low)} to {figure(name, estimate.high)}"
