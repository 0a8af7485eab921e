"""Compare contenders, each a model with a strategy, on the same cases, and recommend one."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path
from typing import Unpack

from citewell.agent import AskOptions
from citewell.agent.options import takes_ask_options
from citewell.agent.routing import NEED_A_MODEL, Routing, question_type
from citewell.errors import UsageError
from citewell.evaluate.page import render_page
from citewell.evaluate.report import Report
from citewell.evaluate.runner import run_contenders
from citewell.evaluate.stats import SIGNIFICANCE, Estimate, mcnemar_test, paired_difference, share
from citewell.evaluate.suite import Suite, as_suite
from citewell.library import Library
from citewell.models.chat import ChatModel
from citewell.text import counted

BUILT_IN = "built-in"
MIN_CASES_TO_DOWNGRADE = 10
"""The cases of one type on which a cheaper strategy must lose nothing, to be given that type."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Difference:
    """Two contenders on the same cases. `ahead` passed at least as many."""

    ahead: str
    behind: str
    wins: int
    """The cases that only `ahead` passed."""
    losses: int
    passed: Estimate
    p: float
    """From McNemar's exact test, with the Bonferroni correction for the number of pairs."""
    within_noise: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Comparison:
    """The result of `compare`: a report for each contender, their paired differences, and which to deploy."""

    recommendation: str
    """What to deploy and why, in a sentence or two."""
    deploy: str
    """The name of the cheapest contender that was not clearly beaten."""
    within_noise: bool
    """Whether no two contenders clearly differ."""
    routing: Routing
    """The strategy for each type of question. Pass it to `Library.ask` as `routing`."""
    differences: Sequence[Difference]
    by_type: Mapping[str, Mapping[str, Estimate]]
    """For each type of question, the share that each contender passed."""
    notes: Sequence[str]
    reports: Sequence[Report]

    def to_html(self) -> str:
        """Return the comparison as an HTML page with charts, which needs no other file, script or network."""
        return render_page(self)


@takes_ask_options
def compare(
    library: Library,
    suite: Suite | str | Path,
    *,
    strategies: Sequence[str] = (),
    models: Sequence[str | ChatModel | None] = (),
    k: int = 5,
    judge: str | ChatModel | None = None,
    judge_url: str | None = None,
    **options: Unpack[AskOptions],
) -> Comparison:
    """Run a suite with each strategy and each model, and test their differences for significance.

    In `models`, None or "built-in" stands for the built-in models. The rest is as in `run_suite`. No run is stored.
    """
    chosen_options = contenders(strategies, models, options)
    reports = run_contenders(library, as_suite(suite), chosen_options, k=k, judge=judge, judge_url=judge_url)
    seen: Counter[str] = Counter()
    for place, report in enumerate(reports):
        seen[report.name] += 1
        if seen[report.name] > 1:
            reports[place] = replace(report, name=f"{report.name} ({seen[report.name]})")
    return compare_reports(reports)


def contenders(
    strategies: Sequence[str], models: Sequence[str | ChatModel | None], options: AskOptions
) -> list[AskOptions]:
    """Return the options of each contender, leaving out what the built-in models cannot do."""
    if not isinstance(strategies, list | tuple) or not isinstance(models, list | tuple) or "strategy" in options:
        raise UsageError('give lists, as in strategies=["pipeline", "agent"] and models=["ollama:NAME"].')
    chosen = [None if model == BUILT_IN else model for model in models or [options.get("model")]]
    chosen_options: list[AskOptions] = []
    for model in (model for place, model in enumerate(chosen) if model not in chosen[:place]):
        for strategy in dict.fromkeys(strategies or ["pipeline", "agent", *(["reflect"] if model else [])]):
            contender: AskOptions = {**options, "model": model, "strategy": strategy}
            if strategy != "auto" and "auto" in strategies:
                contender["routing"] = None
            if strategy in ("pipeline", "whole") or (model is None and any(chosen)):
                contender["tools"] = ()
            if model is None and any(chosen):
                contender["base_url"] = contender["verifier"] = None
            if model or not any(chosen) or strategy not in NEED_A_MODEL:
                chosen_options.append(contender)
    if len(chosen_options) < 2:
        raise UsageError("a comparison needs two strategies or two models. For one, use `citewell eval`.")
    return chosen_options


def compare_reports(reports: Sequence[Report]) -> Comparison:
    """Recommend the cheapest contender that no other beats significantly."""
    ranked = sorted(reports, key=lambda report: (-_passes(report), _cost(report)))
    pairs = list(combinations(ranked, 2))
    differences = [_difference(ahead, behind, len(pairs)) for ahead, behind in pairs]
    beaten = {difference.behind for difference in differences if not difference.within_noise}
    close = [report for report in ranked if report.name not in beaten]
    choice = min(close, key=_cost)
    routing = _routing(choice, [report for report in reports if report.model == choice.model and report is not choice])
    types = dict.fromkeys(result.type for result in choice.results)
    return Comparison(
        recommendation=" ".join(filter(None, [_verdict(choice, close, len(reports)), _how_to_route(routing)])),
        deploy=choice.name,
        within_noise=not beaten,
        routing=routing,
        differences=differences,
        by_type={
            name: {each.name: share([r.passed for r in each.results if r.type == name]) for each in reports}
            for name in types
        },
        notes=list(dict.fromkeys(note for report in reports for note in report.notes)),
        reports=reports,
    )


def _difference(ahead: Report, behind: Report, pairs: int) -> Difference:
    cases = range(len(ahead.results))
    wins, losses = _wins(ahead, behind, cases), _wins(behind, ahead, cases)
    p = min(mcnemar_test(wins, losses) * pairs, 1.0)
    return Difference(
        ahead=ahead.name,
        behind=behind.name,
        wins=wins,
        losses=losses,
        passed=paired_difference(wins, losses, len(cases)),
        p=round(p, 4),
        within_noise=p >= SIGNIFICANCE,
    )


def _routing(choice: Report, others: Sequence[Report]) -> Routing:
    """Group by the type that `ask` will see, whatever a case calls itself, and route away only for a clear gain."""
    groups: dict[str, list[int]] = {}
    for place, result in enumerate(choice.results):
        groups.setdefault(question_type(result.case.question), []).append(place)
    routes = {}
    for name, cases in groups.items():
        fit = []
        for other in others:
            wins, losses = _wins(other, choice, cases), _wins(choice, other, cases)
            is_better = wins > losses and mcnemar_test(wins, losses) * len(groups) * len(others) < SIGNIFICANCE
            saves = not losses and len(cases) >= MIN_CASES_TO_DOWNGRADE and _cost(other, cases) < _cost(choice, cases)
            if is_better or saves:
                fit.append((losses - wins, _cost(other, cases), other.strategy))
        if fit:
            routes[name] = min(fit)[-1]
    return Routing(choice.strategy, routes, choice.model)


def _verdict(choice: Report, close: Sequence[Report], contenders: int) -> str:
    cases, best = counted(len(choice.results), "case"), close[0]
    if len(close) == 1:
        return f"Deploy {choice.name}. It passed {_passes(choice)} of {cases}, and its lead is more than noise."
    who = "The difference" if len(close) == contenders else f"The difference between {_listed(close)}"
    if choice is best:
        return f"{who} is within noise on {cases}. Deploy {choice.name}: of these, none passed more or costs less."
    return (
        f"{who} is within noise on {cases}. {choice.name} costs least and passed {_passes(choice)}; "
        f"{best.name} passed {_passes(best)}. Deploy the first to save cost, or add cases to settle it."
    )


def _how_to_route(routing: Routing) -> str:
    routes = ", ".join(f"{name} questions to {strategy}" for name, strategy in routing.routes.items())
    return routes and f"Better still, route {routes}, and the rest to {routing.default}."


def _wins(one: Report, other: Report, cases: Sequence[int]) -> int:
    return sum(one.results[place].passed and not other.results[place].passed for place in cases)


def _passes(report: Report) -> int:
    return sum(result.passed for result in report.results)


def _cost(report: Report, cases: Sequence[int] | None = None) -> tuple[float, ...]:
    """Tokens, then searches. Latency is left out, since it changes with whatever else the machine is doing."""
    results = report.results if cases is None else [report.results[place] for place in cases]
    return tuple(sum(result.scores[name] for result in results) for name in ("tokens", "searches"))


def _listed(reports: Sequence[Report]) -> str:
    return f"{', '.join(report.name for report in reports[:-1])} and {reports[-1].name}"
