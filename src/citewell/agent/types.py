"""The parts of an answer: citations, claims, choices, steps and usage."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any, Literal

EvidenceKind = Literal["passage", "query", "tool", "web"]
Stop = Literal["answered", "not_found", "unsupported", "repeated_call", "out_of_budget", "model_error", "cancelled"]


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
    """A sentence of an answer, with the id and quotation of each piece of supporting evidence."""

    text: str
    supports: tuple[tuple[str, str], ...]
    """Empty for a sentence that is the model's own: a greeting, advice, a conclusion."""


@dataclass(frozen=True, slots=True)
class Choice:
    """One meaning of an ambiguous question. To take it, ask `question`, with `path` as the filter if there is one."""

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
    """Its result, in a line."""
    failed: bool = False
    rejected: tuple[tuple[str, str], ...] = ()
    """The sentences of a draft that failed their checks, each with the reason."""
    passed: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """The sentences of a draft that passed, each with the ids that support it."""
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
