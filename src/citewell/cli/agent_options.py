"""What `ask`, `chat` and `replay` share: the agent's flags, and how steps and answers are shown."""

import json
import re
import sys
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import click

from citewell.cli import defaults
from citewell.cli.options import option, together
from citewell.cli.output import note, plain, say
from citewell.settings import setting

if TYPE_CHECKING:
    from citewell.agent import Answer, AskOptions, Step

_LIMITS = ("steps", "searches", "tokens", "seconds")
_SCOPE = ("caller", "at", "path", "since", "until", "collection")
_QUOTE_CHARACTERS = 400
_MOSTLY = 0.9

model_options = together(
    option(
        "--model",
        metavar="M",
        help="local, ollama:NAME, openai:NAME, anthropic:NAME, hf:NAME or built-in. Default: see `citewell config`.",
    ),
    option("--base-url", metavar="URL", help="The address of the chat model's server."),
    option("--verifier", metavar="M", help="The model that rechecks doubtful sentences, or off. Default: --model."),
    option("--strategy", metavar="S", help="auto (the default), pipeline, agent, reflect, whole or research."),
    option("--routing", metavar="FILE", help="For auto: a file from `citewell compare --save-routing`."),
    option("--tools", metavar="NAMES", multiple=True, help="More tools for the chat model: web,weather,hub,python."),
    option(
        "--min-confidence",
        type=click.FloatRange(0, 1),
        metavar="P",
        help="Refuse when less sure than this. Lower answers more, and is wrong more.",
    ),
    option("--approve", is_flag=True, help="Ask before each call that leaves this machine."),
    option("--max-steps", type=click.IntRange(min=1), metavar="N", help="Turns of the planner. Default: 6 to 16."),
    option("--max-searches", type=click.IntRange(min=0), metavar="N", help="Default: 5 to 16, by the model."),
    option("--max-tokens", type=click.IntRange(min=0), metavar="N", help="Default: 100000 to 800000."),
    option("--max-seconds", type=click.FloatRange(min=0), metavar="N", help="Default: 300 or more."),
    option("--trace", is_flag=True, help="Show each step on standard error, with any rejected wording."),
)
collection_option = option("--collection", metavar="NAME", help="Use only this collection.")
record_option = option("--record/--no-record", default=True, help="Whether runs are stored with the index.")


def take_ask_options(flags: dict[str, Any], *, saved: bool = True) -> "AskOptions":
    """Take the agent's flags out of `flags`, which leaves those that open the library.

    With `saved`, the user's default model stands in for one that is not named.
    """
    from citewell.agent.budgets import DefaultBudget

    if saved and flags.get("model") is None and (kept := defaults.load()).get("model"):
        flags |= {"model": kept["model"], "base_url": flags.get("base_url") or kept.get("base-url")}
    if flags.get("model") == defaults.BUILT_IN:
        flags["model"] = None
    limits = {name: value for name in _LIMITS if (value := flags.pop(f"max_{name}")) is not None}
    names = (*_SCOPE, "model", "base_url", "verifier", "strategy", "routing", "min_confidence", "record")
    options: Any = {name: value for name in names if (value := flags.pop(name, None)) is not None}
    if "model" not in options and options.get("base_url", "") == setting("base_url"):
        del options["base_url"]  # Left in the environment for the times when a model is named.
    if "model" not in options and options.get("verifier", "") == setting("verifier"):
        del options["verifier"]
    options["budget"] = DefaultBudget(**limits, chosen=frozenset(limits))
    options["tools"] = names_in(flags.pop("tools"))
    options["approve"] = _ask_user if flags.pop("approve") else None
    options["on_step"] = _live_steps(trace=flags.pop("trace"), chat_model="model" in options)
    return options  # type: ignore[no-any-return]


def names_in(given: Iterable[str]) -> list[str]:
    """Return the names of a flag that can be repeated, or list several with commas."""
    return [name for listed in given for name in re.findall(r"[^,\s]+", listed)]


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
        elif sum(word in said for word in quoted) < _MOSTLY * len(quoted):
            lines.append(f'    "{without_marks(one_line(citation.quote, _QUOTE_CHARACTERS))}"')
    caveats = "\n".join(f"Note: {' '.join(caveat.split())}" for caveat in answer.caveats)
    charts = "\n".join(f"Chart: {chart.title}. {chart.description}" for chart in answer.charts)
    say("\n\n".join([answer.text if text is None else text, *filter(None, [charts, "\n".join(lines), caveats])]))


def suggest_a_model(answer: "Answer", options: "AskOptions") -> None:
    """After a refusal of the built-in planner's that a better reader might mend, say in one line where to get one."""
    had_material = answer.caveats or any(step.found for step in answer.steps)
    if answer.stop in ("not_found", "unsupported") and had_material and not options.get("model"):
        note("note: a chat model may do better. --model local runs one on this machine, after one download.")


def describe(step: "Step", *, rejected: bool) -> str:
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


def failure(answer: "Answer") -> str | None:
    """Return the cause, if the run failed."""
    return answer.steps[-1].reason if answer.stop == "model_error" else None


def _live_steps(*, trace: bool, chat_model: bool) -> Callable[["Step"], None]:
    """A chat model can take a while, so its steps show on a terminal. What leaves the machine always shows."""

    def show(step: "Step") -> None:
        if trace or step.outside or (chat_model and sys.stderr.isatty() and step.kind != "stop"):
            note(describe(step, rejected=trace))

    return show


def _ask_user(tool: str, arguments: dict[str, Any]) -> bool:
    click.echo(plain(f"Send to {tool}: {json.dumps(arguments, ensure_ascii=False)}? [y/N] "), err=True, nl=False)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
