"""The two views of a run under its filters: the one that it searches, and the one that it may read."""

from typing import NamedTuple

from citewell.store.filters import Filters
from citewell.store.view import View
from citewell.tables import data_tables


class RunViews(NamedTuple):
    searched: View
    """What passes the filters."""
    readable: View
    """The same, and the dictionaries of its tables. Without its rules and units, a table would give other figures."""


def run_views(view: View, filters: Filters) -> RunViews:
    searched = filters.applied(view)
    dictionaries = _dictionaries(view, searched) if filters and searched.tables() else frozenset()
    return RunViews(searched, filters.applied(view, also=dictionaries) if dictionaries else searched)


def _dictionaries(view: View, searched: View) -> frozenset[str]:
    """Return the sources that describe the tables of `searched`, but for those that would bring other data along."""
    from citewell.semantic.glossary import glossary_of

    tables, chosen = data_tables(view.tables()), {table.source for table in searched.tables()}
    pages = {page for table in tables if table.source in chosen for page in glossary_of(view, table).pages}
    sources = [table.source for table in tables]
    return frozenset(page for page in pages - chosen if sources.count(page) <= 1)
