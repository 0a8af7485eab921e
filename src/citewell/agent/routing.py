"""Which strategy suits which type of question, as `citewell compare` measured it."""

import json
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

from citewell.errors import UsageError
from citewell.settings import expanded
from citewell.text import fold

STRATEGIES = ("auto", "pipeline", "agent", "reflect", "whole", "research")
NEED_A_MODEL = ("reflect", "whole", "research")
_MOST_BYTES = 100_000

_ASKS = r"(?:what|which|who|whom|when|where|why|how)\b"
_AUXILIARY = r"(?:am|is|are|was|were|do|does|did|can|could|may|must|should|will|would|has|have)(?:n't)?\b"
_OPENING = r"(?:^|[.?!,] )"
# The first pattern that fits names the type.
_PATTERNS = {
    "summary": r"^(?:summari[sz]e|outline|describe|explain|tell me about)\b|\b(?:summary|overview) of\b",
    "comparison": r"\b(?:compare[ds]?|differences?|differ|versus|vs|the same)\b"
    r"|\b(?:which|who|is|are|was)\b.{0,80}\b(?:more|less|first|(?:high|low|old|young|long|short|larg|small|bigg|earli"
    r"|lat|cheap)er)\b.{0,80}\bor\b",
    "two-part": rf"\w.{{8}} and (?:(?:by|on|in|to) )?(?:{_ASKS}|{_AUXILIARY} (?:i|we|it|they|there)\b)|\? .{{0,300}}\?",
    "multi-hop": r"\bthe [\w -]{1,30} (?:who|whose|that|which) \w|\bof the [\w -]{1,30} of\b|\w's [\w -]{1,30}'s\b",
    "how-to": r"\bhow (?:(?:do|can|should) (?:i|we|you)|to)\b|\bsteps\b|\bwhat (?:should|must|do) (?:i|we) do\b|^list ",
    "yes-no": rf"{_OPENING}{_AUXILIARY}(?! you (?:tell|explain))(?!.{{0,300}}\b(?:what|which|how)\b)",
    "quantity": r"\bhow (?:many|much|long|often|soon|quickly|far)\b|\b(?:when|minimum|maximum|limit|total|average)\b",
    "definition": r"^(?:what (?:is|are)|what's) (?:an? |the )?[\w-]+(?: [\w-]+)?\W*$|^define |\b(?:mean|stand for)\W*$",
}
QUESTION_TYPES = (*_PATTERNS, "lookup")


def question_type(question: str) -> str:
    """Return one of `QUESTION_TYPES`, from the wording alone. What is not in English is a lookup."""
    said = " ".join(fold(question).split())
    return next((name for name, pattern in _PATTERNS.items() if re.search(pattern, said)), "lookup")


@dataclass(frozen=True, slots=True)
class Routing:
    """A strategy for some types of question, and one for the rest."""

    default: str
    routes: Mapping[str, str] = field(default_factory=dict)
    measured_with: str | None = None
    """The chat model of the comparison. It is there for people: a routing never chooses a model."""

    def strategy_for(self, question: str) -> str:
        return self.routes.get(question_type(question), self.default)

    def save(self, path: str | Path) -> None:
        """Write the file that `routing=` and `--routing` take."""
        expanded(path).write_text(json.dumps(asdict(self), indent=2) + "\n", encoding="utf-8")


def load_routing(path: str | Path, *, strategy: str, has_model: bool) -> Routing:
    """Return the routing in a file, if it can be followed with these options."""
    if strategy != "auto":
        raise UsageError(f"a routing chooses the strategy, so it cannot go with {strategy!r}. Leave one of them out.")
    routing = _read(path)
    for name in routing.routes:
        if name not in QUESTION_TYPES:
            raise UsageError(f"{path}: there is no type of question {name!r}. Use: {', '.join(QUESTION_TYPES)}.")
    for name in (routing.default, *routing.routes.values()):
        if name not in STRATEGIES:
            raise UsageError(f"{path}: there is no strategy {name!r}. Use one of: {', '.join(STRATEGIES)}.")
        if name in NEED_A_MODEL and not has_model:
            raise UsageError(f"{path} routes to {name}, which needs a chat model. Name one, as in --model ollama:NAME.")
    return routing


def _read(path: str | Path) -> Routing:
    if not isinstance(path, str | Path):
        raise UsageError(f"routing takes the path of a file, not {type(path).__name__}.")
    try:
        with expanded(path).open("rb") as file:
            routing = Routing(**json.loads(file.read(_MOST_BYTES)))
        return Routing(routing.default, {**routing.routes}, routing.measured_with)
    except OSError as error:
        raise UsageError(f"cannot read the routing {path}: {error.strerror}.") from None
    except (ValueError, TypeError, RecursionError):
        raise UsageError(f"{path} is not a routing. Write one with `citewell compare --save-routing`.") from None
