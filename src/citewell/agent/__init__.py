"""The agent loop, its tools and its planners.

A module imports only from those after it: history, chat, planners, postprocess, options, loop, drafts, executor, llm,
runs, answer, render, questions, protocol, tools, budgets, types, messages.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from citewell.agent.answer import Answer
    from citewell.agent.budgets import Budget
    from citewell.agent.chat import Chat
    from citewell.agent.history.runs import Runs
    from citewell.agent.options import AskOptions
    from citewell.agent.runs.record import Run
    from citewell.agent.types import Citation, Step

__all__ = ["Answer", "AskOptions", "Budget", "Chat", "Citation", "Run", "Runs", "Step"]

# Imported on first use, so that a library opens without loading the planners.
_MODULES = {
    "Answer": "answer",
    "AskOptions": "options",
    "Budget": "budgets",
    "Chat": "chat",
    "Citation": "types",
    "Run": "runs.record",
    "Runs": "history.runs",
    "Step": "types",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'citewell.agent' has no attribute {name!r}")
    return getattr(importlib.import_module(f"citewell.agent.{_MODULES[name]}"), name)
