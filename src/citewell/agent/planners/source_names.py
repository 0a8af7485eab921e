"""Resolve the name that a job is given (a source, a folder or a pattern) to sources."""

from pathlib import Path

from citewell.agent.messages import one_line
from citewell.errors import NotFoundError, UsageError
from citewell.store.filters import Filters
from citewell.store.view import View

EVERYTHING = "."


def checked_name(name: str | Path) -> str:
    """Return a source, a folder or a pattern as a string."""
    pattern = Filters.of(name).path
    if not (isinstance(pattern, str) and pattern.strip()):
        raise UsageError(f"name a document, a folder or a pattern, or `{EVERYTHING}` for all the documents.")
    return pattern.removeprefix("./") or EVERYTHING


def sources_named(name: str, view: View) -> list[str]:
    """Return the source of that name, or else those under it as a folder or a pattern."""
    if name == EVERYTHING:
        return view.sources()
    return [name] if view.in_source(name, limit=1) else view.narrowed(path=name).sources()


def not_found(name: str) -> NotFoundError:
    return NotFoundError(f"there is no document or folder {one_line(name, 200)!r}. Give its path inside the folder.")


def shown_name(name: str) -> str:
    return "the library" if name == EVERYTHING else one_line(name, 200)
