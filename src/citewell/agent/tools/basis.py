"""The provenance of a computed result: table fingerprints, sources and passages. To see it, a caller must see them."""

from collections.abc import Iterable

from citewell.store.view import View
from citewell.types import Passage

_SOURCE, _PASSAGE = "source:", "passage:"


def of_source(source: str) -> str:
    return _SOURCE + source


def of_passage(passage: Passage) -> str:
    return _PASSAGE + passage.id


def is_visible(basis: Iterable[str], view: View, *others: View) -> bool:
    """Return whether `view` holds all of `basis`. A table may also be in one of the `others`."""
    tables = set()
    for entry in basis:
        if entry.startswith(_SOURCE):
            if not view.in_source(entry.removeprefix(_SOURCE), limit=1):
                return False
        elif not entry.startswith(_PASSAGE):
            tables.add(entry)
        elif not view.by_id(entry.removeprefix(_PASSAGE)):
            return False
    return not tables or tables <= {table.fingerprint for each in (view, *others) for table in each.tables()}
