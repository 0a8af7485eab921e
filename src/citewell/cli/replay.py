"""`citewell replay`."""

from typing import TYPE_CHECKING, Any

import click

from citewell.cli.agent_options import model_options, take_ask_options
from citewell.cli.answers import describe_step, failure_cause, show_answer
from citewell.cli.options import filter_options, group_option, json_option, library_options, open_library
from citewell.cli.output import say, say_json
from citewell.errors import ModelError

if TYPE_CHECKING:
    from citewell.agent import Run
    from citewell.agent.history.runs import Rerun


@click.command("replay")
@click.argument("id")
@click.option("--rerun", is_flag=True, help="Ask again, and say whether today's version changes the answer.")
@filter_options
@library_options
@group_option
@model_options
@json_option
def command(id: str, rerun: bool, as_json: bool, **flags: Any) -> None:
    """Show a stored run: its steps, and which passage supports which sentence.

    ID is from `citewell runs`, or 'last'. The flags for filters, models, tools and limits apply to --rerun.
    """
    options = take_ask_options(flags, saved=False)
    with open_library(**flags) as library:
        run = library.runs.get(id, caller=options.get("caller"))
        again = library.runs.rerun(run.id, **options) if rerun else None
    if again and (cause := failure_cause(again.after)):
        raise ModelError(cause)
    if as_json:
        say_json(again or run)
        return
    _show_run(run)
    if again:
        _show_rerun(again)


def _show_run(run: "Run") -> None:
    from citewell.agent.messages import one_line, without_marks

    say(f"Run {run.id} at {run.time}, version {run.answer.version}, {run.model or 'built-in models'}")
    if run.filters:
        say(f"Only documents {run.filters}")
    say(f"Question: {run.question}\n")
    say("\n".join(describe_step(step, rejected=True) for step in run.answer.steps) + "\n")
    show_answer(run.answer)
    if run.claims:
        say("\nSupport:")
    for claim in run.claims:
        say(f"- {claim.text}")
        lines = [f'{id}: "{without_marks(one_line(quote, 600))}"' for id, quote in claim.supports]
        say("\n".join(f"    {line}" for line in lines or ["the model's own words"]))


def _show_rerun(again: "Rerun") -> None:
    say(f"\nAt version {again.after.version} the answer {'has changed:' if again.changed else 'is the same.'}")
    if again.changed:
        say()
        show_answer(again.after)
