"""Summaries of whole documents and folders: extractive with the built-in models, map-reduce with a chat model."""

from citewell.agent.planners.summary.job import LONGEST_FOCUS, Summarize

__all__ = ["LONGEST_FOCUS", "Summarize"]
