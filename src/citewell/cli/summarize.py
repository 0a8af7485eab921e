"""`citewell summarize`."""

from typing import Any

import click

from citewell.cli.jobs import as_source, job_options, run_job


@click.command("summarize")
@click.argument("source")
@click.option("--focus", metavar="TEXT", help="Keep to what bears on this subject, such as pricing.")
@job_options
def command(source: str, focus: str | None, **flags: Any) -> None:
    """Summarise a whole document, or a folder, with citations.

    SOURCE is a file, a folder or a pattern inside --in; a full stop stands for everything.
    """
    from citewell.agent.planners.summary import Summarize

    run_job(Summarize.of(as_source(source, flags["folder"]), focus), **flags)
