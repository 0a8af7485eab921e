"""A path and dates as a tool's arguments. They narrow the tool's view, and can never widen it."""

from collections.abc import Mapping
from typing import Any

from citewell.store.filters import Filters

FILTERS = {
    "path": {"type": "string", "description": "Only this folder, file or pattern, such as hr/**/*.pdf."},
    "since": {"type": "string", "description": "Only documents dated from then on: 2024, 2024-03 or 2024-03-31."},
    "until": {"type": "string", "description": "Only documents dated up to then. Either date leaves out undated ones."},
}


def filters_in(arguments: Mapping[str, Any]) -> Filters:
    """Some models fill every argument, with an empty string for those that they do not want."""
    return Filters.of(*(arguments.get(name) or None for name in FILTERS))
