"""`citewell find`."""

from typing import Any

import click

from citewell.cli import indexing
from citewell.cli.options import caller_options, filter_options, json_option, library_options, open_library
from citewell.cli.output import note, say, say_json
from citewell.text import counted
from citewell.types import Caller, Match


@click.command("find")
@click.argument("text")
@filter_options
@library_options
@caller_options
@json_option
def command(
    text: str,
    path: str | None,
    since: str | None,
    until: str | None,
    caller: Caller | None,
    at: int | None,
    as_json: bool,
    **where: Any,
) -> None:
    """List every source that has a word, a code or a phrase.

    Case, accents and line wraps do not matter. A part of a word is no match.
    """
    from citewell.library import service_of
    from citewell.search import no_match_hint
    from citewell.search.exact import checked_text, unread_rows_note
    from citewell.store.filters import Filters

    # Indexing can take minutes, so mistakes are reported before it.
    checked_text(text)
    filters = Filters.of(path, since, until)
    with open_library(catch_up=indexing.for_text, **where) as library:
        matches = library.find(text, path=path, since=since, until=until, caller=caller, at=at)
        view = service_of(library).view(caller, at)
        if as_json:
            say_json(matches)
        elif matches:
            say("\n\n".join(map(_shown, matches)))
            note(
                f"\nFound {counted(sum(each.count for each in matches), 'time')} in {counted(len(matches), 'source')}."
            )
        if view.partial:
            note("note: the folder's first indexing is not finished, so some documents were not searched.")
        searched = filters.applied(view)
        if unread := unread_rows_note(searched):
            note(f"note: {unread}")
        if not matches:
            hint = "No source has that text." if searched.count() else no_match_hint(view, searched, filters)
            (note if as_json else say)(hint)


def _shown(match: Match) -> str:
    pages = f", on page{'s' * (len(match.pages) > 1)} {', '.join(map(str, match.pages))}" if match.pages else ""
    return "\n   ".join([f"{match.source}: {counted(match.count, 'time')}{pages}", *match.snippets])
