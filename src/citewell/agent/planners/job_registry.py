"""The jobs that can be replayed, by the name that their runs are stored with."""

from collections.abc import Callable, Mapping
from typing import Any

from citewell.agent.planners.diff import Diff
from citewell.agent.planners.grid.job import GridJob
from citewell.agent.planners.jobs import Job
from citewell.agent.planners.summary import Summarize

_JOBS: dict[str, Callable[..., Job]] = {job.name: job for job in (Diff, GridJob, Summarize)}


def stored_job(stored: Mapping[str, Any] | None) -> Job | None:
    """Return the job of a run, if it had one that can be replayed."""
    return _JOBS[stored["name"]](**stored["arguments"]) if stored and stored["name"] in _JOBS else None
