"""Answers over tables with no chat model: run a question's plan, and say what was done."""

from citewell.agent.planners.analyst.planner import AnalystPlanner, analyse_turn, refused

__all__ = ["AnalystPlanner", "analyse_turn", "refused"]
