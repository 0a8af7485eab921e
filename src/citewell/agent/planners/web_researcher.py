"""A sub-agent for the web. It is given a question and nothing else, so no passage can reach a search engine."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from citewell.agent.budgets import Budget
from citewell.agent.loop import Loop
from citewell.agent.planners.chat_model import ModelPlanner
from citewell.agent.protocol import State
from citewell.agent.runs import telemetry
from citewell.agent.runs.trace import Trace
from citewell.agent.tools.base import ToolResult
from citewell.agent.tools.registry import RESEARCH
from citewell.models.chat.protocol import ChatModel, ToolSpec
from citewell.store.view import View

if TYPE_CHECKING:
    from citewell.models import Models

BUDGET = Budget(steps=5, searches=3, tokens=30_000, seconds=120)


class WebResearcher:
    """Returns the quotations from the web that support its own checked answer."""

    outside = False  # Its tools are: each of their calls is capped, approved and traced.
    spec = ToolSpec(
        RESEARCH,
        "Have a question researched on the public web, when the documents do not cover it. Include nothing private.",
        {
            "type": "object",
            "properties": {"question": {"type": "string", "description": "One short question that stands alone."}},
            "required": ["question"],
        },
    )

    def __init__(self, model: ChatModel, models: "Models", trace: Trace, view: View) -> None:
        self._model = model
        self._models = models
        self._trace = trace
        self._view = view

    def run(self, arguments: Mapping[str, Any], *, seconds: float) -> ToolResult:
        from citewell.agent.tools.web import web_tools

        state = State(
            question=arguments["question"],
            view=self._view,
            tools={tool.spec.name: tool for tool in web_tools()},
            budget=replace(BUDGET, seconds=min(BUDGET.seconds, seconds)),
        )
        planner = ModelPlanner(self._model, self._trace, role="researcher")
        with telemetry.span("invoke_agent", "researcher", {"agent.name": "researcher"}):
            outcome = Loop(planner, state, self._trace, self._models, agent="researcher").run()
        if outcome.stop == "model_error":
            # The cause is in the trace. It can name the model's address, which a model might repeat to a caller.
            return ToolResult(note="The researcher failed.", is_error=True)
        cited = outcome.checked.citations if outcome.checked else ()
        evidence = tuple(replace(state.evidence[citation.id], id="", text=citation.quote) for citation in cited)
        return ToolResult(evidence=evidence, note="" if evidence else "The researcher found no answer on the web.")
