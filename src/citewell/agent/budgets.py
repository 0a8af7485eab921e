"""A run's limits. The defaults follow the context window, the one measure of a model's size that every server has."""

from dataclasses import dataclass, replace

from citewell.errors import UsageError
from citewell.models.chat.protocol import ChatModel
from citewell.models.local import is_local

_BROWSING_WINDOW, _LARGE_WINDOW = 32_000, 100_000
_LARGE_LIMITS = {"steps": 16, "searches": 16, "tokens": 800_000, "seconds": 600}
_LOCAL_LIMITS = {"seconds": 900}
_SMALL_PROMPT, _LARGEST_PROMPT = 8000, 64_000
_LONGEST_RESULT = 48_000


@dataclass(frozen=True, slots=True, kw_only=True)
class Budget:
    """What one run may spend. At a limit it makes one last, checked attempt from the evidence that it has."""

    steps: int = 6
    """Turns of the planner, the last attempt included. One turn may call several tools."""
    searches: int = 5
    repeats: int = 2
    """How many calls may repeat an earlier one before the run is stopped."""
    tokens: int = 100_000
    """A chat model's prompts and replies, added up."""
    seconds: float = 300
    verbatim: int = 2
    """How many of the latest observations stay whole when older ones must be condensed."""

    def __post_init__(self) -> None:
        for name in ("steps", "searches", "repeats", "tokens", "seconds", "verbatim"):
            value, least = getattr(self, name), 1 if name == "steps" else 0
            if isinstance(value, bool) or not isinstance(value, int | float) or not value >= least:
                raise UsageError(f"a budget's {name} must be a number of at least {least}, not {value!r}.")


@dataclass(frozen=True, slots=True, kw_only=True)
class DefaultBudget(Budget):
    """A budget whose limits follow the model, except those that the user has `chosen`."""

    chosen: frozenset[str] = frozenset()


def budget_for(budget: Budget, model: ChatModel | None) -> Budget:
    if model is None:
        return budget
    limits = _LOCAL_LIMITS if is_local(model.name) else _LARGE_LIMITS if model.window >= _LARGE_WINDOW else {}
    return with_defaults(budget, **limits)


def with_defaults(budget: Budget, **limits: float) -> Budget:
    """Return the budget with `limits` in place of those that the user has not chosen."""
    if not isinstance(budget, DefaultBudget):
        return budget
    return replace(budget, **{name: limit for name, limit in limits.items() if name not in budget.chosen})  # type: ignore[arg-type]


def long_result(model: ChatModel | None) -> int | None:
    """Return the characters of one long result, an eighth of the window. None for a small window."""
    return min(model.window // 2, _LONGEST_RESULT) if model and model.window >= _BROWSING_WINDOW else None


def largest_prompt(model: ChatModel) -> int:
    """Return the tokens at which old results are condensed. A large window is no reason to pay for them every turn."""
    return min(model.window // 2, _LARGEST_PROMPT) if model.window >= _BROWSING_WINDOW else _SMALL_PROMPT
