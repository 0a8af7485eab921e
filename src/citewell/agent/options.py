"""The options of `ask`: their one declaration, their validation, and their place in signatures.

Opening a library imports this module, so it imports the rest of the agent only when a question is asked.
"""

import inspect
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, TypedDict, TypeVar, cast, get_args

from citewell.errors import UsageError
from citewell.settings import setting
from citewell.store.filters import Day, Filters, Paths
from citewell.text import clean
from citewell.types import Caller

if TYPE_CHECKING:
    from threading import Event

    from citewell.agent.budgets import Budget
    from citewell.agent.runs.trace import Approve, OnStep, OnText
    from citewell.agent.tools.base import Tool
    from citewell.models.chat.protocol import ChatModel
    from citewell.verify import Check

F = TypeVar("F", bound=Callable[..., Any])
QUESTION_CHARACTERS = 4000


class Option(NamedTuple):
    default: object
    meaning: str


@dataclass(frozen=True, slots=True, repr=False)
class _Computed:
    """A default that is worked out at each call."""

    shown: str
    compute: Callable[[], object]

    def __repr__(self) -> str:
        return f"<{self.shown}>"


def _default_budget() -> "Budget":
    from citewell.agent.budgets import DefaultBudget

    return DefaultBudget()


def _records_by_default() -> bool:
    return (setting("record") or "").lower() not in ("0", "false", "no", "off")


class AskOptions(TypedDict, total=False):
    """The keyword options of `Library.ask`, and of everything else that asks."""

    caller: Annotated["Caller | None", Option(None, "Whose access rules apply. None is the owner, who sees all.")]
    at: Annotated["int | None", Option(None, "The version of the library to use. None is the latest.")]
    path: Annotated["Paths | None", Option(None, "Use only this folder, file or pattern, or any of a list of them.")]
    since: Annotated["Day | None", Option(None, "Use only documents dated from this ISO day, month or year on.")]
    until: Annotated["Day | None", Option(None, "Use only documents dated up to the end of this day, month or year.")]
    collection: Annotated["str | None", Option(None, "Use only this collection of citewell.toml.")]
    model: Annotated[
        "str | ChatModel | None",
        Option(None, "A chat model, such as 'local' or 'ollama:NAME'. None is the built-in planner."),
    ]
    base_url: Annotated["str | None", Option(None, "The address of the chat model's server.")]
    strategy: Annotated["str", Option("auto", "One of auto, pipeline, agent, reflect, whole and research.")]
    routing: Annotated[
        "str | Path | None", Option(None, "For the auto strategy: a file from `citewell compare --save-routing`.")
    ]
    tools: Annotated[
        "Sequence[str | Callable[..., Any] | Tool]",
        Option((), "More tools for a chat model: 'web', 'weather', 'hub', 'python', or your own functions."),
    ]
    checks: Annotated[
        "Sequence[Check]", Option((), "Your own checks of each sentence. They can only reject, never approve.")
    ]
    budget: Annotated[
        "Budget",
        Option(_Computed("fitted to the model", _default_budget), "Limits on steps, searches, tokens and seconds."),
    ]
    min_confidence: Annotated[
        "float | None",
        Option(None, "Refuse when less sure than this. None is the built-in planner's threshold; a model has none."),
    ]
    approve: Annotated[
        "Approve | None",
        Option(None, "Called with the tool and arguments of each call that would leave this machine. True allows it."),
    ]
    on_step: Annotated["OnStep | None", Option(None, "Called with each `Step` as it happens.")]
    cancel: Annotated["Event | None", Option(None, "A `threading.Event`. Set it to stop the run.")]
    record: Annotated[
        "bool",
        Option(_Computed("True unless CITEWELL_RECORD is off", _records_by_default), "Whether the run is stored."),
    ]
    resume: Annotated["str | None", Option(None, "The id of a stored conversation to go on with.")]
    verifier: Annotated[
        "str | ChatModel | bool | None",
        Option(
            None,
            "The chat model that rechecks doubtful sentences. True is `model`, and False or 'off' is none. "
            "None is `model` if that names a server's model.",
        ),
    ]
    on_text: Annotated[
        "OnText | None",
        Option(None, "Called with a chat model's answer so far, as each sentence passes. The `Answer` replaces it."),
    ]


class Options(AskOptions):
    """What `resolve_options` returns: every option is present and valid."""

    filters: Filters


_DECLARED: dict[str, tuple[str, Option]] = {
    name: (get_args(hint)[0].__forward_arg__, get_args(hint)[1]) for name, hint in AskOptions.__annotations__.items()
}


def takes_ask_options(function: F) -> F:
    """Spell out `**options: Unpack[AskOptions]` for `help` and `inspect.signature`. Calls are not affected."""
    signature = inspect.signature(function)
    own = [each for each in signature.parameters.values() if each.kind is not each.VAR_KEYWORD]
    keywords = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=option.default, annotation=annotation)
        for name, (annotation, option) in _DECLARED.items()
    ]
    vars(function)["__signature__"] = signature.replace(parameters=[*own, *keywords])
    return function


def explains_ask_options(function: F) -> F:
    """Add the meaning of each option to a docstring, as a Markdown list."""
    lines = (f"- `{name}`: {option.meaning}" for name, (_, option) in _DECLARED.items())
    listed = "\n".join(textwrap.fill(line, 116, subsequent_indent="  ") for line in lines)
    function.__doc__ = f"{inspect.getdoc(function) or ''}\n\n{listed}"
    return function


def resolve_options(given: AskOptions) -> Options:
    """Return the options with their defaults filled in, or raise UsageError for one that is wrong."""
    for name in given.keys() - _DECLARED.keys():
        raise UsageError(f"there is no option {name!r}. The options are: {', '.join(_DECLARED)}.")
    values = {name: option.default for name, (_, option) in _DECLARED.items()} | given
    options = cast(Options, {name: v.compute() if isinstance(v, _Computed) else v for name, v in values.items()})
    options["filters"] = Filters.of(options["path"], options["since"], options["until"], options["collection"])
    _validate(options)
    return options


def checked_question(question: str) -> str:
    """Return a question without control characters, or raise UsageError if it is empty or too long."""
    if not isinstance(question, str):
        raise UsageError(f"a question is a string, not {type(question).__name__}.")
    if len(question) > QUESTION_CHARACTERS:
        raise UsageError(f"the question has {len(question):,} characters. Shorten it to {QUESTION_CHARACTERS:,}.")
    if not (cleaned := clean(question).strip()):
        raise UsageError("the question is empty. Say what you want to know.")
    return cleaned


def _validate(options: Options) -> None:
    from citewell.agent.budgets import Budget
    from citewell.agent.routing import STRATEGIES, load_routing

    strategy, model, verifier, budget = options["strategy"], options["model"], options["verifier"], options["budget"]
    if strategy not in STRATEGIES:
        raise UsageError(f"there is no strategy {strategy!r}. Use one of: {', '.join(STRATEGIES)}.")
    if not isinstance(budget, Budget):
        raise UsageError(f"budget takes a Budget, such as Budget(steps=4), not {budget!r}.")
    if (least := options["min_confidence"]) is not None and not (isinstance(least, int | float) and 0 <= least <= 1):
        raise UsageError(f"min_confidence is a number from 0 to 1, not {least!r}.")
    for name, listed in {"tools": options["tools"], "checks": options["checks"]}.items():
        if not isinstance(listed, list | tuple):
            raise UsageError(f"{name} takes a list, as in {name}=[...].")
    if not all(map(callable, options["checks"])):
        raise UsageError("each of checks must be a function of a sentence and its evidence.")
    if options["tools"] and strategy in ("pipeline", "whole"):
        raise UsageError(f"the {strategy} strategy calls no other tools. Use the agent strategy.")
    if model is None:
        _refuse_what_needs_a_model(options)
    elif not isinstance(model, str) and not hasattr(model, "complete"):
        raise UsageError(f"model takes a name such as 'ollama:NAME', not {model!r}.")
    if not (verifier is None or isinstance(verifier, str | bool) or hasattr(verifier, "complete")):
        raise UsageError(f"verifier takes a name such as 'ollama:NAME', True or False, not {verifier!r}.")
    if options["routing"] is not None:
        load_routing(options["routing"], strategy=strategy, has_model=model is not None)


def _refuse_what_needs_a_model(options: Options) -> None:
    from citewell.agent.routing import NEED_A_MODEL

    strategy, verifier = options["strategy"], options["verifier"]
    wanted = {
        f"the {strategy} strategy needs": strategy in NEED_A_MODEL,
        "tools need": bool(options["tools"]),
        "a base URL needs": bool(options["base_url"]),
        "a verifier checks what a chat model writes, and needs": verifier not in (None, False, "off"),
    }
    for what in filter(wanted.get, wanted):
        raise UsageError(f"{what} a chat model. Name one, as in --model ollama:NAME.")
