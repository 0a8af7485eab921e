"""What a run is given and what it gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any, Literal

from citewell.agent.tools.base import EvidenceKind
from citewell.errors import UsageError
from citewell.sandbox.results import Chart

Stop = Literal["answered", "not_found", "unsupported", "repeated_call", "out_of_budget", "model_error", "cancelled"]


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
class Citation:
    """The evidence behind a `[number]` in an answer."""

    number: int
    kind: EvidenceKind
    id: str
    source: str
    title: str
    url: str | None
    section: str
    page: int | None
    quote: str
    span: tuple[int, int] | None
    """Where `quote` is in `library.read(source)`. None unless it is from a passage."""
    query: str | None = None
    """The SQL or the Python of which `quote` is the result."""
    version: int | None = None
    """Set if it is from an earlier version than the answer's. Then `span` is in `library.read(source, at=version)`."""

    @property
    def place(self) -> str:
        """Where it is from, as in `leave.pdf, page 2 > Annual leave > Carry-over`."""
        if self.kind != "passage":
            return f"{self.title} ({self.url})" if self.url else self.title
        within = self.section or ("" if self.title == PurePosixPath(self.source).stem else self.title)
        origin = (self.url or self.source) + (f" (version {self.version})" if self.version else "")
        return " > ".join(filter(None, [f"{origin}, page {self.page}" if self.page else origin, within]))


@dataclass(frozen=True, slots=True)
class Claim:
    """A sentence of an answer, with the id and the words of each piece of evidence that bears it out."""

    text: str
    supports: tuple[tuple[str, str], ...]
    """Empty for a sentence that is the model's own: a greeting, advice, a conclusion."""


@dataclass(frozen=True, slots=True)
class Choice:
    """One reading of an ambiguous question. To take it, ask `question`, with `path` as the filter if there is one."""

    label: str
    question: str
    path: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Step:
    """One thing that happened in a run."""

    number: int
    kind: Literal["tool", "draft", "critique", "stop"]
    reason: str = ""
    """Why the planner says that it took this step. A model's words, and unchecked."""
    tool: str | None = None
    arguments: Mapping[str, Any] = field(default_factory=dict, hash=False)
    outside: bool = False
    """Whether `arguments` left this machine."""
    found: tuple[str, ...] = ()
    """The ids of the evidence that came back."""
    summary: str = ""
    """What came of it, in a line."""
    failed: bool = False
    rejected: tuple[tuple[str, str], ...] = ()
    """The sentences of a draft that failed their checks, each with the reason."""
    passed: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """The sentences of a draft that passed, each with the ids that bear it out."""
    agent: str | None = None
    """The sub-agent that took the step, if it was one."""
    seconds: float = 0.0


@dataclass(frozen=True, slots=True, kw_only=True)
class Usage:
    """What a run spent. The built-in models count no tokens."""

    steps: int = 0
    searches: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0.0


@dataclass(frozen=True, slots=True, kw_only=True)
class Answer:
    """A checked answer, or a refusal."""

    text: str
    short: str | None = None
    value: float | None = None
    abstained: bool
    confidence: float = 0.0
    citations: list[Citation] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    stop: Stop
    steps: list[Step] = field(default_factory=list)
    usage: Usage = Usage()
    version: int
    run_id: str
    choices: list[Choice] = field(default_factory=list)
    """What a refusal asks the user to choose between."""

    def to_markdown(self) -> str:
        """Return the answer, its sources with their quotations, its queries and its caveats."""
        from citewell.agent.render.markdown import to_markdown

        return to_markdown(self)
