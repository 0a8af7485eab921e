"""How answers and their steps are printed."""

import json
from typing import TYPE_CHECKING

from citewell.cli.output import note, say

if TYPE_CHECKING:
    from citewell.agent import Answer, AskOptions, Step

_QUOTE_CHARACTERS = 400
_QUOTE_OVERLAP = 0.9
"""A quotation is printed only if the answer has less than this share of its words."""


def show_answer(answer: "Answer", *, text: str | None = None) -> None:
    """Print the answer, then its sources, then its caveats. A quotation that the text lacks goes under its source.

    `text` is what is left to print of an answer that has been streamed.
    """
    from citewell.agent.messages import one_line, without_marks
    from citewell.text import words

    lines, said = [], set(words(answer.text))
    for citation in answer.citations:
        lines.append(f"[{citation.number}] {without_marks(one_line(citation.place, 300))}")
        quoted = words(citation.quote)
        if citation.query:
            lines += [f"    {line}" for line in (*citation.query.splitlines(), *citation.quote.splitlines()[:12])]
        elif sum(word in said for word in quoted) < _QUOTE_OVERLAP * len(quoted):
            lines.append(f'    "{without_marks(one_line(citation.quote, _QUOTE_CHARACTERS))}"')
    caveats = "\n".join(f"Note: {' '.join(caveat.split())}" for caveat in answer.caveats)
    charts = "\n".join(f"Chart: {chart.title}. {chart.description}" for chart in answer.charts)
    say("\n\n".join([answer.text if text is None else text, *filter(None, [charts, "\n".join(lines), caveats])]))


def suggest_a_model(answer: "Answer", options: "AskOptions") -> None:
    """After a refusal by the built-in planner that a chat model might have answered, say how to get one."""
    had_material = answer.caveats or any(step.found for step in answer.steps)
    if answer.stop in ("not_found", "unsupported") and had_material and not options.get("model"):
        note("note: a chat model may do better. --model local runs one on this machine, after one download.")


def describe_step(step: "Step", *, rejected: bool) -> str:
    if step.tool == "plan" and isinstance(questions := step.arguments.get("questions"), list):
        planned = (f"question {number}: {question}" for number, question in enumerate(questions, 1))
        return "\n   ".join([f"{step.number}. plan: {step.summary}", *planned])
    given = ", ".join(f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in step.arguments.items())
    what = f"{step.tool}({given})" if step.tool else step.kind
    who = f"{step.agent}: " if step.agent else ""
    lines = [f"{step.number}. {who}{what}{' (sent outside)' if step.outside else ''}: {step.summary}"]
    lines += [f"why: {step.reason}"] if step.reason else []
    lines += [f"rejected: {json.dumps(text, ensure_ascii=False)} ({why})" for text, why in step.rejected if rejected]
    return "\n   ".join(lines)


def failure_cause(answer: "Answer") -> str | None:
    """Return the cause, if the run failed."""
    return answer.steps[-1].reason if answer.stop == "model_error" else None
