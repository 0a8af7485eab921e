"""`citewell diff`."""

from typing import Any

import click

from citewell.cli.jobs import as_source, job_options, run_job


@click.command("diff")
@click.argument("source")
@click.argument("other", required=False)
@click.option("--since-version", type=int, metavar="N", help="Without OTHER. Default: the last version that differs.")
@job_options
def command(source: str, other: str | None, since_version: int | None, **flags: Any) -> None:
    """List what changed from one document to another, or since a version.

    SOURCE and OTHER are files, folders or patterns inside --in; a full stop stands for everything.
    Moved and rewrapped text is no change.
    """
    from citewell.agent.planners.diff import Diff

    folder = flags["folder"]
    run_job(Diff.of(as_source(source, folder), other and as_source(other, folder), since_version), **flags)
