"""`citewell ask`."""

from pathlib import Path
from typing import Any

import click

from citewell.cli import indexing
from citewell.cli.agent_options import collection_option, model_options, record_option, take_ask_options
from citewell.cli.answers import failure_cause, suggest_a_model
from citewell.cli.options import caller_options, filter_options, json_option, library_options, open_library
from citewell.cli.output import note, say_json
from citewell.cli.streaming import LiveAnswer, wants_stream
from citewell.errors import ModelError


@click.command("ask")
@click.argument("question")
@filter_options
@collection_option
@library_options
@caller_options
@model_options
@record_option
@click.option(
    "--report", type=click.Path(path_type=Path), metavar="FILE", help="Also write it to a .md, .html or .docx file."
)
@json_option
def command(question: str, report: Path | None, as_json: bool, **flags: Any) -> None:
    """Answer a question with citations, or say that the documents do not."""
    from citewell.agent.options import checked_question, resolve_options
    from citewell.agent.render.export import check_path, write

    streams = wants_stream(flags, as_json=as_json)
    options = take_ask_options(flags)
    live = LiveAnswer(options, streams=streams)
    # Indexing can take minutes, so mistakes are reported before it.
    checked_question(question)
    resolve_options(options)
    if report:
        check_path(report, flags["folder"] and Path(flags["folder"]))
    catching_up = indexing.AroundQuestion(question, options)
    with open_library(catch_up=catching_up.before, **flags) as library:
        if report:
            check_path(report, library.folder)
        with live.asking():
            answer = library.ask(question, **options)
            if not (as_json or failure_cause(answer)):
                live.show(answer)
        if as_json:
            say_json(answer)
        if cause := failure_cause(answer):
            raise ModelError(cause)
        if not as_json:
            suggest_a_model(answer, options)
        if report:
            write(report, question, answer)
        elif answer.charts and not as_json:
            note("To see the chart, add --report FILE.html.")
        catching_up.after(library, answer)
