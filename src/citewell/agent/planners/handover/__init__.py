"""Route a question to the job that it calls for. A model classifies its intent, and code finds the documents."""

from citewell.agent.planners.handover.choice import RESEARCH, job_for_question

__all__ = ["RESEARCH", "job_for_question"]
