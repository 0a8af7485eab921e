"""`citewell runs`."""

from datetime import datetime
from typing import TYPE_CHECKING, Any

import click

from citewell.cli import indexing
from citewell.cli.options import group_option, json_option, library_options, open_library
from citewell.cli.output import say, say_json
from citewell.errors import UsageError
from citewell.text import counted
from citewell.types import Caller

if TYPE_CHECKING:
    from citewell.agent import Run
    from citewell.agent.history.gaps import Gap

_WORDINGS = 5


@click.command("runs")
@click.option("--gaps", is_flag=True, help="Group the refused questions that the documents still do not answer.")
@click.option("--dismiss", metavar="ID", help="Put a gap aside, until its subject is asked about again.")
@click.option("-n", "--limit", type=click.IntRange(min=1), default=20, show_default=True, help="How many to show.")
@click.option("--erase", metavar="ID", help="Erase a run, a conversation, or 'all'.")
@library_options
@group_option
@json_option
def command(
    gaps: bool, dismiss: str | None, limit: int, erase: str | None, caller: Caller | None, as_json: bool, **where: Any
) -> None:
    """List stored runs, newest first, or what the documents lack."""
    given = [name for name, value in (("--gaps", gaps or None), ("--dismiss", dismiss), ("--erase", erase)) if value]
    if given[1:]:
        raise UsageError(f"{given[0]} and {given[1]} do not go together. Give one of them.")
    if dismiss and caller:
        raise UsageError("only the owner dismisses a gap. Leave out --group.")
    # Gaps and a caller's view of old runs depend on today's files and rules, which a sync brings in.
    where["no_sync"] |= caller is None and not gaps
    with open_library(catch_up=indexing.for_text, **where) as library:
        result: object
        if erase is not None:
            erased = library.runs.erase(None if erase == "all" else erase, caller=caller)
            result, text = {"erased": erased}, f"Erased {counted(erased, 'run')}."
        elif dismiss:
            library.runs.dismiss(dismiss)
            result, text = {"dismissed": dismiss}, "Dismissed the gap."
        elif gaps:
            result = found = library.runs.gaps(caller=caller, limit=limit)
            text = "\n\n".join(map(_gap, found)) or "There are no gaps."
        else:
            result = runs = library.runs.list(caller=caller, limit=limit)
            text = "\n".join(map(_line, runs)) or "No runs are stored."
    if as_json:
        say_json(result)
    else:
        say(text)


def _line(run: "Run") -> str:
    from citewell.agent.messages import one_line

    when = datetime.fromisoformat(run.time).astimezone()
    who = f"  ({one_line(run.caller.name, 30)})" if run.caller else ""
    return f"{run.id}  {when:%Y-%m-%d %H:%M}  {run.answer.stop:<13}  {one_line(run.question, 70)}{who}"


def _gap(gap: "Gap") -> str:
    from citewell.agent.messages import one_line

    lines = [f"{counted(len(gap.runs), 'run')}: {one_line(gap.topic, 100)}"]
    lines += [f"  also: {one_line(wording, 100)}" for wording in gap.questions[1:][:_WORDINGS]]
    return "\n".join(
        [*lines, f"  last asked {datetime.fromisoformat(gap.time).astimezone():%Y-%m-%d}, id {gap.runs[0]}"]
    )
