"""What a sentence is checked against."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Evidence:
    """A passage or a tool's result that the run has seen."""

    id: str
    text: str
    trail: str = ""
    """The title and heading path of a passage, or the call that a tool's result answers."""
    source: str = ""
    query: str | None = None
    """For the result of a query that read a table, its SQL or Python. `text` is then a header and rows."""
    columns: tuple[str, ...] = ()
    """The columns of the tables that it read."""
    operands: str = ""
    """For a calculator's result, the expression that it was given."""


@dataclass(frozen=True, slots=True)
class Support:
    """The span of one piece of evidence that supports a sentence."""

    evidence: Evidence
    start: int
    end: int

    @property
    def quote(self) -> str:
        return self.evidence.text[self.start : self.end]
