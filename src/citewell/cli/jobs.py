"""What `summarize` and `diff` share."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from citewell.cli.agent_options import model_options, record_option, take_ask_options
from citewell.cli.answers import failure_cause, show_answer
from citewell.cli.options import (
    caller_options,
    filter_options,
    json_option,
    library_options,
    open_library,
    option_group,
)
from citewell.cli.output import say_json
from citewell.errors import ModelError

if TYPE_CHECKING:
    from citewell.agent.planners.jobs import Job

job_options = option_group(
    filter_options,
    library_options,
    caller_options,
    model_options,
    record_option,
    click.option("--report", type=click.Path(path_type=Path), metavar="FILE", help="Also write it as a report."),
    json_option,
)


def as_source(name: str, folder: str | None) -> str:
    """Return a path that the shell completed, such as handbook/leave.md, as it is known inside the folder."""
    if folder is None:
        return name
    root = Path(folder).expanduser().absolute()
    path = Path(name).absolute()
    is_inside = path.is_relative_to(root) and os.path.lexists(path)
    means_another = root / name != path and os.path.lexists(root / name)
    return path.relative_to(root).as_posix() if is_inside and not means_another else name


def run_job(job: "Job", report: Path | None, as_json: bool, **flags: Any) -> None:
    from citewell.agent.options import resolve_options
    from citewell.agent.render.export import check_path, write
    from citewell.library import service_of

    options = take_ask_options(flags)
    # Indexing can take minutes, so mistakes are reported before it.
    resolve_options(options)
    if report:
        check_path(report, flags["folder"] and Path(flags["folder"]))
    with open_library(**flags) as library:
        if report:
            check_path(report, library.folder)
        answer = service_of(library).chat(**options).turn(job).answer
    if as_json:
        say_json(answer)
    if cause := failure_cause(answer):
        raise ModelError(cause)
    if not as_json:
        show_answer(answer)
    if report:
        write(report, job.question, answer)
