"""`citewell eval`."""

from collections.abc import Sequence
from dataclasses import astuple, fields
from itertools import groupby
from typing import TYPE_CHECKING, Any

import click

from citewell.cli import indexing
from citewell.cli.agent_options import model_options, take_ask_options
from citewell.cli.eval_options import (
    cancel_on_ctrl_c,
    load_suite,
    require_writable,
    say_notes,
    say_table,
    suite_options,
)
from citewell.cli.options import caller_options, json_option, library_options, open_library
from citewell.cli.output import note, say, say_json
from citewell.errors import UsageError
from citewell.settings import expanded
from citewell.text import counted

if TYPE_CHECKING:
    from citewell.agent import AskOptions
    from citewell.evaluate import Report
    from citewell.evaluate.refusal import Suggestion


def _thresholds(context: click.Context, parameter: click.Parameter, given: Sequence[str]) -> dict[str, float]:
    from citewell.evaluate.report import check_threshold

    limits = {}
    for name, _, limit in (each.partition("=") for each in given):
        try:
            limits[name.strip()] = float(limit[:-1]) / 100 if limit.endswith("%") else float(limit)
        except ValueError:
            raise UsageError(f"write a threshold as METRIC=NUMBER, as in {parameter.opts[0]} correct=0.8.") from None
        check_threshold(name.strip(), limits[name.strip()])
    return limits


@click.command("eval")
@click.argument("path", metavar="SUITE")
@click.option("--min", "at_least", metavar="METRIC=N", multiple=True, callback=_thresholds, help="Exit with 1 below N.")
@click.option("--max", "at_most", metavar="METRIC=N", multiple=True, callback=_thresholds, help="Exit with 1 above N.")
@click.option("--draft", is_flag=True, help="Have a model write SUITE from the folder: 20 cases, or --sample N.")
@click.option("--suggest", is_flag=True, help="Suggest --min-confidence, the line between answering and refusing.")
@suite_options
@library_options
@caller_options
@model_options
@json_option
def command(path: str, sample: int | None, draft: bool, suggest: bool, as_json: bool, **flags: Any) -> int:
    """Score retrieval and answers on a YAML or JSON Lines file of questions."""
    from citewell.agent.options import resolve_options
    from citewell.evaluate import run_suite, suggest_min_confidence

    limits = {name: flags.pop(name) for name in ("at_least", "at_most")}
    scoring = {name: flags.pop(name) for name in ("k", "judge", "judge_url")}
    options = take_ask_options(flags)
    resolve_options(options)
    if draft + suggest + any(limits.values()) > 1:
        raise UsageError("--draft, --suggest and thresholds are separate jobs. Use one at a time.")
    if scoring["judge"] and (draft or suggest):
        raise UsageError("--judge has no part in --draft or --suggest. Leave it out.")
    if draft:
        _draft(path, sample or 20, options, flags, as_json=as_json)
        return 0
    suite = load_suite(path, sample)
    with open_library(catch_up=indexing.wholly, **flags) as library, cancel_on_ctrl_c() as cancel:
        options["cancel"] = cancel
        if suggest:
            (say_json if as_json else _show_suggestion)(suggest_min_confidence(library, suite, **options))
            return 130 if cancel.is_set() else 0
        report = run_suite(library, suite, **scoring, **options)
    unmet = report.unmet(**limits)
    if as_json:
        say_json({"unmet": unmet} | {field.name: getattr(report, field.name) for field in fields(report)})
    else:
        _show(report)
    for line in unmet:
        note(f"Not met: {line}.")
    return 130 if cancel.is_set() else int(bool(unmet) or any(each.outcome == "error" for each in report.results))


def _draft(path: str, size: int, options: "AskOptions", where: dict[str, Any], *, as_json: bool) -> None:
    from citewell.evaluate import draft_suite

    if expanded(path).exists():
        raise UsageError(f"{path} already exists. Give the draft another name.")
    require_writable(path, where["folder"])
    given: dict[str, Any] = {name: options.get(name) for name in ("model", "base_url", "caller", "at")}
    with open_library(catch_up=indexing.wholly, **where) as library:
        require_writable(path, library.folder)  # With only --index, the folder was not known before.
        suite = draft_suite(library, size=size, **given)
    suite.save(path)
    if as_json:
        say_json({"path": path, "written_by": suite.written_by, "cases": suite.cases})
        return
    say(f"Wrote {counted(len(suite.cases), 'model-written case')} to {path}. Review them before you trust a score.")
    if not any(case.refuse for case in suite.cases):
        say("Add some questions that the documents do not answer, with `refuse: true`.")


def _show(report: "Report") -> None:
    from citewell.agent.messages import one_line
    from citewell.evaluate.report import METRICS, figure, interval

    for result in (result for result in report.results if not result.passed):
        say(f"FAILED {one_line(f'{result.case.id} {result.case.question}', 200)}")
        say(f"       {'; '.join(result.faults)}")
        say("" if result.answer.abstained else f"       > {one_line(result.answer.text, 200)}\n")
    passed = sum(result.passed for result in report.results)
    say(f"{report.name}: {passed} of {counted(len(report.results), 'case')} passed.\n")
    rows: list[Sequence[str]] = [("", "", "95% interval", "cases", "")]
    for group, metrics in groupby(report.metrics.items(), lambda item: METRICS[item[0]].group):
        rows.append([group])
        for name, each in metrics:
            meaning = METRICS[name].meaning.format(k=report.k)
            rows.append((name, figure(name, each.value), interval(name, each), str(each.n), meaning))
    say_table(rows)
    say_notes(report.notes)


def _show_suggestion(suggestion: "Suggestion") -> None:
    rows = [("min-confidence", "right", "wrong", "refused answerable", "refused unanswerable", "")]
    for line in suggestion.lines:
        mark = "<- suggested" if line.min_confidence == suggestion.min_confidence else ""
        rows.append((*(f"{number:g}" for number in astuple(line)), mark))  # type: ignore[arg-type]
    say_table(rows)
    if suggestion.min_confidence is not None:
        say(f"\nUse --min-confidence {suggestion.min_confidence:g}")
    say_notes(suggestion.notes)
