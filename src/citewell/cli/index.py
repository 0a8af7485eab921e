"""`citewell index`."""

import json
from contextlib import suppress
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from citewell.cli.options import (
    in_option,
    index_options,
    json_option,
    names_a_library,
    one_folder,
    open_library,
    option,
)
from citewell.cli.output import note, say
from citewell.cli.sync_report import details, show_report, summary
from citewell.errors import CitewellError, UsageError

if TYPE_CHECKING:
    from citewell.library import Library
    from citewell.sync import Report


@click.command("index")
@click.argument("named", metavar="FOLDER", required=False)
@in_option(hidden=True)
@click.option("--watch", is_flag=True, help="Keep following the folder, until Ctrl-C.")
@option("--poll", is_flag=True, help="With --watch, only poll: ask the system for no notifications.")
# These four act once and cannot be undone, so no variable left in a shell may set them.
@click.option("--rebuild", is_flag=True, help="Read and embed everything again. Old versions are dropped.")
@click.option("--accept-access", is_flag=True, help="Put in force a citewell.toml that is looser than before, or gone.")
@click.option("--accept-deletions", is_flag=True, help="Confirm that a large folder is meant to be almost empty now.")
@click.option("--moved-from", metavar="OLD", help="Take over the index, tokens and runs that the folder had at OLD.")
@option("--scheduler", metavar="ADDRESS", help="Read and embed on the Dask cluster at this address.")
@index_options
@json_option
def command(
    named: str | None,
    folder: str | None,
    watch: bool,
    poll: bool,
    rebuild: bool,
    accept_access: bool,
    accept_deletions: bool,
    as_json: bool,
    **where: Any,
) -> None:
    """Bring a folder's index up to date.

    Only what has changed is read, and an interrupted run goes on where it stopped. Added sources are refreshed
    if they are due.
    """
    from citewell.library import service_of

    from_a_variable = click.get_current_context().get_parameter_source("folder") == ParameterSource.ENVIRONMENT
    folder = named if from_a_variable and named is not None else one_folder(named, folder)
    if not names_a_library(folder, where["index"]):
        raise UsageError("name the folder, as in `citewell index FOLDER`.")
    with open_library(folder, no_sync=True, **where) as library:
        from citewell.sync.embedder import FOREGROUND_SECONDS

        if not watch:
            service_of(library).sources.refresh(only_due=True)
        accepted = {"accept_access": accept_access, "accept_deletions": accept_deletions}
        report = library.sync(rebuild=rebuild, embed_seconds=FOREGROUND_SECONDS if watch else None, **accepted)
        if watch:
            with suppress(KeyboardInterrupt):
                _watch(library, report, poll=poll, as_json=as_json)
        else:
            show_report(report, as_json)


def _watch(library: "Library", first: "Report", *, poll: bool, as_json: bool) -> None:
    """Print each report that has something new: as JSON, one object a line."""
    from citewell.sync.embedder import FOREGROUND_SECONDS, Embedder

    printed: set[str] = set()
    version = None

    def show(report: "Report") -> None:
        nonlocal printed, version
        lines = details(report)
        new = ([summary(report)] if report.version != version else []) + [line for line in lines if line not in printed]
        printed, version = set(lines), report.version
        if new:
            say(json.dumps(asdict(report)) if as_json else "\n".join(new))

    show(first)
    note("Watching for changes. Ctrl-C stops.")
    with Embedder(lambda stop: library.embed(stop=stop)).running() as embedder:
        for outcome in library.watch(poll=poll, embed_seconds=FOREGROUND_SECONDS):
            embedder.wake()
            if not isinstance(outcome, CitewellError):
                show(outcome)
            elif (line := f"error: {outcome}") not in printed:
                printed.add(line)
                note(line)
