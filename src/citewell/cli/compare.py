"""`citewell compare`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from citewell.cli import indexing
from citewell.cli.agent_options import model_options, split_names, take_ask_options
from citewell.cli.eval_options import (
    cancel_on_ctrl_c,
    load_suite,
    require_writable,
    say_notes,
    say_table,
    suite_options,
)
from citewell.cli.options import caller_options, json_option, library_options, open_library, option
from citewell.cli.output import note, say, say_json
from citewell.settings import expanded

if TYPE_CHECKING:
    from citewell.evaluate import Comparison


@click.command("compare")
@click.argument("path", metavar="SUITE")
@option("--model", "models", metavar="M", multiple=True, help="A chat model, or built-in. Repeat it to compare.")
@click.option("--strategy", "strategies", metavar="S,S", multiple=True, help="Default: pipeline, agent and reflect.")
@click.option("--html", metavar="FILE", help="Write a report with charts.")
@click.option("--save-routing", metavar="FILE", help="Write the routing, for `ask --routing FILE`.")
@suite_options
@library_options
@caller_options
@model_options
@json_option
def command(
    path: str, sample: int | None, html: str | None, save_routing: str | None, as_json: bool, **flags: Any
) -> int:
    """Run strategies and models head to head on a suite, and say what to deploy."""
    from citewell.agent.options import resolve_options
    from citewell.evaluate import compare
    from citewell.evaluate.comparison import BUILT_IN, contenders

    models, strategies = split_names(flags.pop("models")), split_names(flags.pop("strategies"))
    scoring = {name: flags.pop(name) for name in ("k", "judge", "judge_url")}
    flags["model"] = next((model for model in models if model != BUILT_IN), None)
    options = take_ask_options(flags, saved=not models)
    for way in contenders(strategies, models, options):
        resolve_options(way)
    suite = load_suite(path, sample)
    targets = [target for target in (html, save_routing) if target]
    for target in targets:
        require_writable(target, flags["folder"])
    with open_library(catch_up=indexing.wholly, **flags) as library, cancel_on_ctrl_c() as cancel:
        for target in targets:  # With only --index, the folder was not known before.
            require_writable(target, library.folder)
        options["cancel"] = cancel
        comparison = compare(library, suite, strategies=strategies, models=models, **scoring, **options)
    (say_json if as_json else _show)(comparison)
    if html:
        expanded(html).write_text(comparison.to_html(), encoding="utf-8")
        note(f"Wrote {html}.")
    if save_routing:
        comparison.routing.save(save_routing)
        note(f"Wrote {save_routing}.")
    failed = any(result.outcome == "error" for report in comparison.reports for result in report.results)
    return 130 if cancel.is_set() else int(failed)


# The flags of `ask` apply to every contender, but for these two, which are lists here.
command.params = [each for each in command.params if each.name not in ("model", "strategy")]


def _show(comparison: "Comparison") -> None:
    from citewell.evaluate.report import METRICS, figure, interval

    reports = comparison.reports
    rows: list[Sequence[str]] = [["", *(report.name for report in reports)]]
    for name in (name for name in METRICS if any(name in report.metrics for report in reports)):
        if [METRICS[name].group] not in rows:
            rows.append([METRICS[name].group])
        found = (report.metrics.get(name) for report in reports)
        rows.append(
            [name, *(f"{figure(name, each.value)} ({interval(name, each)})" if each else "-" for each in found)]
        )
    rows.append(["Passed, by type of question"])
    for name, shares in comparison.by_type.items():
        rows.append([name, *(f"{each.value * each.n:.0f} of {each.n}" for each in shares.values())])
    say_table(rows)
    say("Head to head")
    for each in comparison.differences:
        verdict = "within noise" if each.within_noise else "more than noise"
        say(f"  {each.ahead} against {each.behind}: won {each.wins}, lost {each.losses}, p = {each.p:.3f}, {verdict}")
    say(f"\n{comparison.recommendation}")
    say_notes(comparison.notes)
