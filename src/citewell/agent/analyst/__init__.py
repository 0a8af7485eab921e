"""Answers over tables with no chat model."""

from citewell.agent.analyst.planner import AnalystPlanner

__all__ = ["AnalystPlanner"]
