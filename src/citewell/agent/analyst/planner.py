"""Take a question that a table answers."""

from typing import TYPE_CHECKING, Any

from citewell.agent.planner import Planner, State

if TYPE_CHECKING:
    from citewell.models import Models


class AnalystPlanner:
    @classmethod
    def taking(cls, question: str, state: State, models: "Models") -> Planner | None:
        return None

    @staticmethod
    def doubt(question: str, state: State, models: "Models") -> Any:
        return None
