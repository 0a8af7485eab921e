"""The planner that needs no chat model: the built-in reader, and rules."""

from citewell.agent.planners.extractive.confidence import MIN_CONFIDENCE
from citewell.agent.planners.extractive.planner import BuiltinPlanner

__all__ = ["MIN_CONFIDENCE", "BuiltinPlanner"]
