"""`citewell copy`."""

from typing import Any

import click

from citewell.cli import indexing
from citewell.cli.options import in_option, index_options, json_option, no_sync_option, open_library
from citewell.cli.output import note, say, say_json
from citewell.text import counted


@click.command("copy")
@click.argument("address")
@in_option(help="The folder whose index to copy.")
@no_sync_option
@index_options
@json_option
def command(address: str, as_json: bool, **where: Any) -> None:
    """Copy an index into Solr, without embedding again.

    ADDRESS is that of a new library, as in solr://HOST:8983/NAME. It gets the current version, the access rules,
    original files, tokens, uploads and runs. An interrupted copy goes on where it stopped.
    """
    with open_library(catch_up=indexing.wholly, **where) as library:
        copied = library.copy_to(address)
    if as_json:
        say_json(copied)
        return
    held = ", ".join(map(counted, (copied.sources, copied.passages, copied.runs), ("source", "passage", "run")))
    say(f"Copied version {copied.version} to {copied.index} ({held}).")
    if copied.without_original:
        changed = counted(len(copied.without_original), "file")
        note(f"note: {changed} changed since the last sync. `citewell index` with the new address brings them in.")
