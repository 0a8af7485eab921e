"""The parts of a library that the agent depends on."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from citewell.agent.answer import Answer
from citewell.store.blobs import BlobStore
from citewell.store.protocol import Version
from citewell.store.runs import RunLog
from citewell.store.view import View
from citewell.types import Caller

if TYPE_CHECKING:
    from citewell.models import Models


@dataclass(frozen=True, slots=True, kw_only=True)
class AgentDeps:
    """The agent reads documents only through `view`, which applies a caller's access rules."""

    view: Callable[[Caller | None, int | None], View]
    models: "Models"
    runs: RunLog
    blobs: Callable[[str], BlobStore]
    uploaders: Callable[[], Mapping[str, str]] = dict
    """Returns the name of whoever has each directory of uploads. Only the owner may be told."""
    original: Callable[[View, str], bytes] | None = None
    """Returns a source's file, if the view holds all of it."""
    with_origins: Callable[[Answer], Answer] = lambda answer: answer
    """Adds what is known of the added sources that an answer cites."""
    folder: Path | None = None
    """Where no report may be written."""
    versions: Callable[[], Sequence[Version]] = tuple
    """They name sources that a caller may not see."""
