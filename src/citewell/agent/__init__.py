"""The loop, its tools, budget, memory and trace, and the planners."""

from citewell.agent.answer import Answer, Budget, Citation, Step
from citewell.agent.chat import Chat
from citewell.agent.options import AgentDeps, AskOptions
from citewell.agent.runs.history import Runs
from citewell.agent.runs.record import Run

__all__ = ["AgentDeps", "Answer", "AskOptions", "Budget", "Chat", "Citation", "Run", "Runs", "Step"]
