"""What a run returns."""

from dataclasses import dataclass, field

from citewell.agent.types import Choice, Citation, Step, Stop, Usage
from citewell.sandbox.results import Chart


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
    usage: Usage = field(default_factory=Usage)
    version: int
    run_id: str
    choices: list[Choice] = field(default_factory=list)
    """What a refusal asks the user to choose between."""

    def to_markdown(self) -> str:
        """Return the answer, its sources with their quotations, its queries and its caveats."""
        from citewell.agent.render.markdown import to_markdown

        return to_markdown(self)
