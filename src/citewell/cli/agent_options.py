"""The flags that become the options of `Library.ask`."""

import json
import re
import sys
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import click

from citewell.cli import defaults
from citewell.cli.answers import describe_step
from citewell.cli.options import option, option_group
from citewell.cli.output import note, printable
from citewell.settings import setting

if TYPE_CHECKING:
    from citewell.agent import AskOptions, Step

_LIMITS = ("steps", "searches", "tokens", "seconds")
_SCOPE = ("caller", "at", "path", "since", "until", "collection")

model_options = option_group(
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
    options["tools"] = split_names(flags.pop("tools"))
    options["approve"] = _ask_user if flags.pop("approve") else None
    options["on_step"] = _live_steps(trace=flags.pop("trace"), chat_model="model" in options)
    return options  # type: ignore[no-any-return]


def split_names(given: Iterable[str]) -> list[str]:
    """Return the names of a flag that can be repeated, or list several with commas."""
    return [name for listed in given for name in re.findall(r"[^,\s]+", listed)]


def _live_steps(*, trace: bool, chat_model: bool) -> Callable[["Step"], None]:
    """A chat model can take a while, so its steps show on a terminal. What leaves the machine always shows."""

    def show(step: "Step") -> None:
        if trace or step.outside or (chat_model and sys.stderr.isatty() and step.kind != "stop"):
            note(describe_step(step, rejected=trace))

    return show


def _ask_user(tool: str, arguments: dict[str, Any]) -> bool:
    click.echo(printable(f"Send to {tool}: {json.dumps(arguments, ensure_ascii=False)}? [y/N] "), err=True, nl=False)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
