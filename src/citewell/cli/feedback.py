"""`citewell feedback`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from citewell.cli import indexing
from citewell.cli.options import group_option, json_option, library_options, open_library
from citewell.cli.output import say, say_json
from citewell.errors import UsageError
from citewell.text import counted
from citewell.types import Caller

if TYPE_CHECKING:
    from citewell.agent.history.feedback import Feedback
    from citewell.library import Library


@click.command("feedback")
@click.argument("run", required=False)
@click.option("--right/--wrong", default=None, help="Your verdict on RUN.")
@click.option("--note", default="", metavar="TEXT", help="Why.")
@click.option("--expected", default="", metavar="TEXT", help="What a right answer would state, in a few words.")
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE", help="Write a suite for `citewell eval`."
)
@library_options
@group_option
@json_option
def command(
    run: str | None,
    right: bool | None,
    note: str,
    expected: str,
    out: Path | None,
    caller: Caller | None,
    as_json: bool,
    **where: Any,
) -> None:
    """Mark the answer of RUN (an id, or 'last') right or wrong. With no RUN, list what readers have marked."""
    if (run is None) != (right is None) or (run is None and (note or expected)):
        raise UsageError("to mark an answer, give its run and --right or --wrong, as in `feedback last --wrong`.")
    if out and out.exists():
        raise UsageError(f"{out} exists, and may have been edited. Name a new file.")
    where["no_sync"] |= caller is None
    with open_library(catch_up=indexing.for_text, **where) as library:
        result: object
        if run is not None and right is not None:
            result = library.runs.rate(run, right=right, note=note, expected=expected, caller=caller)
            text = f"Marked {'right' if right else 'wrong'}."
        else:
            result = found = library.runs.feedback(caller=caller)
            text = "\n".join(map(_lines, found)) or "There is no feedback yet."
        if out:
            cases = _write(library, caller, out)
            result, text = {"cases": cases}, f"Wrote {counted(cases, 'case')} to {out}."
    if as_json:
        say_json(result)
    else:
        say(text)


def _write(library: "Library", caller: Caller | None, out: Path) -> int:
    from citewell.evaluate import feedback_suite

    suite = feedback_suite(library, caller=caller)
    try:
        suite.save(out)
    except OSError as error:
        raise UsageError(f"cannot write {out}: {error.strerror}. Check its directory.") from None
    return len(suite.cases)


def _lines(feedback: "Feedback") -> str:
    from citewell.agent.messages import one_line

    run, rating = feedback.run, feedback.rating
    who = f"  ({one_line(run.caller.name, 30)})" if run.caller else ""
    lines = [f"{run.id}  {'right' if rating.right else 'wrong'}  {one_line(run.question, 70)}{who}"]
    said = (("note", rating.note), ("expected", rating.expected))
    return "\n".join(lines + [f"  {label}: {one_line(text, 200)}" for label, text in said if text])
