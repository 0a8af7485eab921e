"""`citewell ask`."""

from pathlib import Path
from typing import Any

import click

from citewell.cli.asking import (
    collection_option,
    failure,
    model_options,
    record_option,
    show_answer,
    suggest_a_model,
    take_ask_options,
)
from citewell.cli.options import caller_options, filter_options, json_option, library_options, open_library
from citewell.cli.output import note, say_json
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
    "--report", type=click.Path(path_type=Path), metavar="FILE", help="Also write it, with charts, as .md or .html."
)
@json_option
def command(question: str, report: Path | None, as_json: bool, **flags: Any) -> None:
    """Answer a question with citations, or say that the documents do not."""
    from citewell.agent.options import Options, checked_question
    from citewell.agent.report import check_path, write

    options = take_ask_options(flags)
    # Indexing can take minutes, so a slip is reported before it.
    checked_question(question)
    Options(**options)
    if report:
        check_path(report, flags["folder"] and Path(flags["folder"]))
    with open_library(**flags) as library:
        if report:
            check_path(report, library.folder)
        answer = library.ask(question, **options)
    if as_json:
        say_json(answer)
    if cause := failure(answer):
        raise ModelError(cause)
    if not as_json:
        show_answer(answer)
        suggest_a_model(answer, options)
    if report:
        write(report, question, answer)
    elif answer.charts and not as_json:
        note("To see the chart, add --report FILE.html.")
