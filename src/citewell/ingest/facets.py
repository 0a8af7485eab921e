"""A passage's terms in the keyword index: those of its text, then facets that say which document it is in.

A facet is a term that no text can give. Kept among the terms, it needs no field of its own in any store, and is
counted and matched under the same access rules.
"""

import hashlib
import re
from functools import lru_cache
from pathlib import PurePosixPath

from citewell.ingest.editions import RETIRED, Edition, edition_of
from citewell.quantities.dates import Period, iso_days, split_periods
from citewell.text import STOP_WORDS, name_key, terms, words
from citewell.types import Passage

FACET = "@"
MAY_BE_RETIRED = f"{FACET}status:retired"
"""On the first passage of a file that has one of `RETIRED` in its path or its opening."""
OPENING = 600
"""The characters at the top of a document in which it may give its status."""

_CAMEL_CASE = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_REPLACES = re.compile(r"^\W{0,4}(?:supersedes|replaces)\W{0,2}:(.*)", re.IGNORECASE | re.MULTILINE)
_MOST_NAMES = 32


def index_terms(passage: Passage, date: str | None) -> list[str]:
    """Return all that a passage is indexed under. `date` is the one that its document gives itself."""
    periods = dict.fromkeys([*periods_of(passage), *(split_periods(date)[0] if date else ())])
    facets = [*map(name_facet, names_of(passage)), *map(period_facet, periods)]
    if passage.number == 1 and passage.record is None:
        opening = f"{passage.source} {passage.trail} {passage.text[:OPENING]}"
        facets += [*families_of(passage), *map(successor_facet, _replaced(passage))]
        facets += [MAY_BE_RETIRED] * (not RETIRED.isdisjoint(name_key(opening).split()))
    return [*text_terms(passage), *facets]


def text_terms(passage: Passage) -> list[str]:
    """Return the terms of its `searched_text`, with each date in one spelling besides its own."""
    found = terms(passage.searched_text)
    return found + [day for day in iso_days(passage.embedded_text) if day not in found]


def names_of(passage: Passage) -> tuple[str, ...]:
    """Return the terms of its document's folders, file name and title. A record's title is only its own."""
    title = passage.title if passage.record is None else ""
    return _names(" ".join([*passage.folders, PurePosixPath(passage.source).stem, title]))


def periods_of(passage: Passage) -> tuple[Period, ...]:
    """Return the periods in its document's path or, failing that, its title."""
    by_path, by_title = editions_of(passage)
    return by_path.periods or by_title.periods


def editions_of(passage: Passage) -> tuple[Edition, Edition]:
    """Return what its document's path says, and what its folders and title say."""
    title = passage.title.replace("/", "-") if passage.record is None else ""
    return edition_of(*passage.folders, PurePosixPath(passage.source).stem), edition_of(*passage.folders, title)


def families_of(passage: Passage) -> list[str]:
    """Return the facets that its document's first passage shares with those of its other editions."""
    families = (edition.family for edition in editions_of(passage) if edition.family[-1])
    return list(dict.fromkeys(f"{FACET}family:{_digest('/'.join(family))}" for family in families))


def name_facet(term: str) -> str:
    return f"{FACET}name:{term}"


def period_facet(period: Period) -> str:
    return f"{FACET}{period.unit}:{period.number}"


def successor_facet(name: str) -> str:
    """Return the facet of a document that says that it replaces the one with this file name or title."""
    return f"{FACET}replaces:{_digest(name_key(name.rpartition('/')[2]))}"


@lru_cache(maxsize=4096)
def _names(label: str) -> tuple[str, ...]:
    content = (word for word in words(f"{label} {_CAMEL_CASE.sub(' ', label)}") if word not in STOP_WORDS)
    parts = (part for word in content for part in name_key(word).split() if part not in STOP_WORDS)
    found = (term for part in parts for term in terms(part) if not term.isdigit())
    return tuple(dict.fromkeys(found))[:_MOST_NAMES]


def _replaced(passage: Passage) -> list[str]:
    listed = (name for line in _REPLACES.findall(passage.text[:OPENING]) for name in re.split("[,;]", line))
    return [name for name in listed if words(name)]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:12]
