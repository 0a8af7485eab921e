"""Read a path or a title as a name, a period and an edition, as in `hr/Travel_2024_v2.docx`."""

import re
from functools import lru_cache
from typing import NamedTuple

from citewell.quantities.dates import Period, split_periods
from citewell.text import name_key

RETIRED = frozenset(
    ["archived", "deprecated", "obsolete", "outdated", "replaced", "rescinded", "retired", "superseded", "withdrawn"]
)
"""The statuses of a document that no longer holds."""

STAGES = dict.fromkeys([*RETIRED, "archive", "draft", "legacy", "old", "previous"], -1) | dict.fromkeys(
    ["current", "final", "latest", "new", "revised", "updated"], 1
)
_VERSION = re.compile(r"\b(?:v|ver|version|rev|revision|edition)[ .]?(\d{1,4}(?:\.\d{1,4}){0,3})\b", re.IGNORECASE)
_SEPARATOR = re.compile(r"(?<=[^\W\d_])[-_]|[-_](?=[^\W\d_])")
_LONGEST = 400


class Edition(NamedTuple):
    """What a name says of a document."""

    family: tuple[str, ...]
    """Its path segments without any of the below, which all editions of the document share. The last may be empty."""
    periods: tuple[Period, ...]
    version: tuple[int, ...]
    stage: int
    """Below 0 for such as `old` and `draft`, and above for such as `final`."""


@lru_cache(maxsize=4096)
def edition_of(*parts: str) -> Edition:
    """Read the names of some folders, and then that of a file or a title."""
    spaced = _SEPARATOR.sub(" ", "/".join(part[:_LONGEST] for part in parts)).replace("_", "-")
    versions = _VERSION.findall(spaced)
    periods, rest = split_periods(_VERSION.sub(" ", spaced))
    *folders, own = (name_key(part).split() for part in rest.split("/"))
    # Only a whole folder's name or a last word is a stage: "final pay" is no edition of "pay".
    stages = [folder.pop() for folder in folders if len(folder) == 1 and folder[0] in STAGES]
    while len(own) > 1 and own[-1] in STAGES:
        stages.append(own.pop())
    family = (*(" ".join(folder) for folder in folders if folder), " ".join(own))
    version = tuple(map(int, versions[-1].split("."))) if versions else ()
    return Edition(family, tuple(periods), version, min((STAGES[stage] for stage in stages), default=0))
