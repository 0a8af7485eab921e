"""Where a definition or a rule is written, so that an answer can cite it."""

from dataclasses import dataclass

from citewell.types import Passage


@dataclass(frozen=True, slots=True)
class Provenance:
    """The span `passage.text[start:end]`, or else `citewell.toml`."""

    passage: Passage | None = None
    start: int = 0
    end: int = 0

    @property
    def quote(self) -> str:
        return self.passage.text[self.start : self.end] if self.passage else ""

    @property
    def place(self) -> str:
        return self.passage.source if self.passage else "citewell.toml"
