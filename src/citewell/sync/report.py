"""What a sync did, and what it could not do."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, order=True)
class Skipped:
    """A file or folder that was not read."""

    source: str
    reason: str


@dataclass(frozen=True, slots=True, order=True)
class Warned:
    """Something the owner should know about a source, or about citewell.toml."""

    source: str
    message: str


@dataclass(frozen=True, slots=True)
class Report:
    """The three lists of sources are what this sync changed; the rest describes the whole folder."""

    version: int
    added: list[str]
    changed: list[str]
    removed: list[str]
    skipped: list[Skipped]
    warnings: list[Warned]
    left_out: dict[str, int]
    """How many files and folders the walk left out, for each reason. A folder counts as one."""
    sources: int
    passages: int
    embedded: int
    """How many texts went to the encoder."""
    partial: bool
    """Whether a first indexing has yet to finish. Only `doctor` reports on such a version."""
    pending: int = 0
    """How many passages wait to be embedded. Until then they are found by keywords."""
