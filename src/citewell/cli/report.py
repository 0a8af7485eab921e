"""`citewell report`."""

from pathlib import Path
from typing import Any

import click

from citewell.cli import indexing
from citewell.cli.options import group_option, json_option, library_options, open_library
from citewell.cli.output import say, say_json
from citewell.types import Caller


@click.command("report")
@click.argument("id")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--conversation", is_flag=True, help="Include every turn of the conversation that ID is or is in.")
@library_options
@group_option
@json_option
def command(id: str, file: Path, conversation: bool, caller: Caller | None, as_json: bool, **where: Any) -> None:
    """Write a stored run, or a whole conversation, to a .md, .html or .docx file.

    ID is from `citewell runs`, or 'last'.
    """
    from citewell.agent.render.export import check_path

    check_path(file)
    # A caller's view of old runs depends on today's rules, which a sync brings in. The owner's does not.
    where["no_sync"] |= caller is None
    with open_library(catch_up=indexing.for_text, **where) as library:
        library.runs.report(id, file, conversation=conversation, caller=caller)
    if as_json:
        say_json({"file": file})
    else:
        say(f"Wrote {file}.")
