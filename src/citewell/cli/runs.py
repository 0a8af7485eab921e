"""`citewell runs`."""

from datetime import datetime
from typing import TYPE_CHECKING, Any

import click

from citewell.cli.options import group_option, json_option, library_options, open_library
from citewell.cli.output import say, say_json
from citewell.errors import UsageError
from citewell.text import counted
from citewell.types import Caller

if TYPE_CHECKING:
    from citewell.agent import Run
    from citewell.agent.gaps import Gap

_WORDINGS = 5


@click.command("runs")
@click.option("--gaps", is_flag=True, help="Group the refused questions and the searches that found nothing.")
@click.option("-n", "--limit", type=click.IntRange(min=1), default=20, show_default=True, help="How many to show.")
@click.option("--erase", metavar="ID", help="Erase a run, a conversation, or 'all'.")
@library_options
@group_option
@json_option
def command(gaps: bool, limit: int, erase: str | None, caller: Caller | None, as_json: bool, **where: Any) -> None:
    """List stored runs, newest first, or what the documents lack."""
    if gaps and erase is not None:
        raise UsageError("--gaps and --erase do not go together. Give one of them.")
    # A caller's view of old runs depends on today's rules, which a sync brings in. The owner's does not.
    where["no_sync"] |= caller is None
    with open_library(**where) as library:
        result: object
        if erase is not None:
            erased = library.runs.erase(None if erase == "all" else erase, caller=caller)
            result, text = {"erased": erased}, f"Erased {counted(erased, 'run')}."
        elif gaps:
            result = found = library.runs.gaps(caller=caller)[:limit]
            text = "\n\n".join(map(_gap, found)) or "No question was refused, and every search found something."
        else:
            result = runs = library.runs.list(caller=caller, limit=limit)
            text = "\n".join(map(_line, runs)) or "No runs are stored."
    if as_json:
        say_json(result)
    else:
        say(text)


def _line(run: "Run") -> str:
    from citewell.agent.wording import one_line

    when = datetime.fromisoformat(run.time).astimezone()
    who = f"  ({one_line(run.caller.name, 30)})" if run.caller else ""
    return f"{run.id}  {when:%Y-%m-%d %H:%M}  {run.answer.stop:<13}  {one_line(run.question, 70)}{who}"


def _gap(gap: "Gap") -> str:
    from citewell.agent.wording import one_line

    lines = [f"{counted(len(gap.runs), 'run')}: {one_line(gap.topic, 100)}"]
    for label, wordings in (("refused", gap.questions), ("nothing found for", gap.searches)):
        others = [
            wording
            for wording in wordings
            if wording != gap.topic and (label == "refused" or wording not in gap.questions)
        ]
        lines += [f"  {label}: {one_line(wording, 100)}" for wording in others[:_WORDINGS]]
    return "\n".join(lines)
