"""Hand a question over to the job that it calls for. A model reads the request, and code finds the documents."""

from citewell.agent.planners.handover.choice import RESEARCH, handed_over

__all__ = ["RESEARCH", "handed_over"]
