"""The loop, its tools, budget, memory and trace, and the planners."""

from citewell.agent.answer import Answer
from citewell.agent.budgets import Budget
from citewell.agent.chat import Chat
from citewell.agent.history.runs import Runs
from citewell.agent.options import AgentDeps, AskOptions
from citewell.agent.runs.record import Run
from citewell.agent.types import Citation, Step

__all__ = ["AgentDeps", "Answer", "AskOptions", "Budget", "Chat", "Citation", "Run", "Runs", "Step"]
