"""The `research` strategy: plan sub-questions, give each its own run, and write a report from checked notes."""

from citewell.agent.planners.research.planner import research_loop

__all__ = ["research_loop"]
