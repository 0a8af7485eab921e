"""What differs between two documents, or between two versions. Code finds every change; a model may only explain."""

from citewell.agent.planners.diff.job import Diff

__all__ = ["Diff"]
