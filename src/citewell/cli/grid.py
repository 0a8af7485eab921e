"""`citewell grid`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from citewell.cli import indexing
from citewell.cli.agent_options import model_options, record_option, take_ask_options
from citewell.cli.answers import failure_cause
from citewell.cli.options import caller_options, filter_options, json_option, library_options, open_library, option
from citewell.cli.output import note, printable, say_json
from citewell.errors import ModelError, UsageError
from citewell.text import counted

if TYPE_CHECKING:
    from citewell.agent.planners.grid.rows import Row

_CELL_CHARACTERS, _PIPED_WIDTH = 160, 1000


@click.command("grid")
@click.argument("questions", metavar="QUESTION...", nargs=-1)
@filter_options
@click.option(
    "--out", type=click.Path(path_type=Path), metavar="FILE", help="Also write it, with quotations, as .csv or .xlsx."
)
@click.option("--name", metavar="NAME", help="Save it as a table. With no question, bring that table up to date.")
@click.option("--remove", is_flag=True, help="Delete the saved grid that --name names.")
@option("--parallel", type=int, default=4, metavar="N", help="Requests to a chat model's server at once. Default: 4.")
@library_options
@caller_options
@model_options
@record_option
@json_option
def command(
    questions: tuple[str, ...],
    out: Path | None,
    name: str | None,
    remove: bool,
    parallel: int,
    as_json: bool,
    **flags: Any,
) -> None:
    """Put the same questions to every document: a row a document, and a cited answer a cell.

    \b
        citewell grid "Notice period?" "Annual fee?" --in contracts --out terms.xlsx
    """
    from citewell.agent.options import resolve_options
    from citewell.agent.planners.grid import export
    from citewell.agent.planners.grid.job import checked_questions

    options = take_ask_options(flags)
    # Indexing can take minutes, so mistakes are reported before it.
    if not (questions or name):
        raise UsageError('give the questions, as in citewell grid "Notice period?" "Annual fee?".')
    if remove and (questions or not name):
        raise UsageError("--remove takes the --name of a saved grid, and no question.")
    asked = checked_questions(questions) if questions else []
    resolve_options(options)
    if out:
        export.check_path(out, flags["folder"] and Path(flags["folder"]))
    with open_library(catch_up=indexing.wholly, **flags) as library:
        if out:
            export.check_path(out, library.folder)
        if name and remove:
            library.grids.remove(name, caller=options.get("caller"))
            return
        if name and not asked:
            saved = library.grids.get(name, caller=options.get("caller"))
            asked, options = saved.questions, {"path": saved.path, "collection": saved.collection, **options}
            options = {"since": saved.since, "until": saved.until, **options}
        rows = library.grid(asked, name=name, parallel=parallel, **options)
    if as_json:
        say_json(rows)
    elif rows:
        _show(asked, rows)
    else:
        note("note: there is no document to ask. Check the folder, --path and the dates.")
    if out:
        export.write(out, asked, rows)
    if causes := [cause for row in rows for answer in row.answers if answer.steps and (cause := failure_cause(answer))]:
        raise ModelError(f"some cells failed, and only those are read if you run it again: {causes[0]}")


def _show(questions: Sequence[str], rows: "Sequence[Row]") -> None:
    from rich import box, console, table, text

    from citewell.agent.messages import one_line
    from citewell.agent.planners.grid.job import shown

    def cell(words: str) -> text.Text:
        return text.Text(printable(one_line(words, _CELL_CHARACTERS)))

    headers = (table.Column(cell(question), overflow="fold") for question in ("Document", *questions))
    grid = table.Table(*headers, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        grid.add_row(cell(row.label), *(cell(shown(answer) or "-") for answer in row.answers))
    screen = console.Console()
    console.Console(width=None if screen.is_terminal else _PIPED_WIDTH).print(grid)
    answers = [answer for row in rows for answer in row.answers]
    empty = sum(not shown(answer) for answer in answers)
    note(f"note: {empty:,} of {counted(len(answers), 'cell')} are empty (-). --out and --json give the quotations.")
